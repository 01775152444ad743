package device

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// legalise rewrites an instruction in the copy of original, if the back end would refuse it or would
// not compute what the host does.
func (cp *copier) legalise(in *ssa.Instr, original *ssa.Func) {
	f := in.CalledFunc()
	switch {
	case in.Atomic != nil:
		relax(in)
	case in.Op == ssa.OpFCmp:
		keepZeros(in)
	case in.Op == ssa.OpFRem:
		cp.callRoutine(in)
	case f == nil || f.Module() == cp.module:
	case isHint(f):
		in.Erase()
	case f.Name == ssa.GPUWanted:
		in.ReplaceWith(ssa.False)
	case stem(f) == "fmuladd":
		host := machine.Of(original)
		code.PinContraction(in, host.FMA || !host.Known)
	case isNative(f):
		in.SetArg(len(in.Args())-1, cp.module.Declare(f.Name, f.Sig, nil))
	default:
		cp.callRoutine(in)
	}
}

// keepZeros hides from the back end what a comparison is of. It would take `x > -0.0 ? x : -0.0` for a maximum, which
// has the other zero. Against any other constant no two zeros can meet.
func keepZeros(test *ssa.Instr) {
	if !test.Flags.Has(ssa.NoSignedZeros) && !slices.ContainsFunc(test.Args(), isNonZero) {
		test.SetArg(0, code.At(ssa.Before(test)).Math("llvm.arithmetic.fence", test.Arg(0)))
	}
}

// callRoutine hands an frem or a call to the library.
func (cp *copier) callRoutine(in *ssa.Instr) {
	b, args := ssa.Before(in), in.Operands()
	original, err := cp.routineFor(in)
	if err != nil {
		cp.fail("a kernel calls %s, %w", routineName(in), err)
		return
	}
	if isSquare(in) {
		in.ReplaceWith(b.Binary(ssa.OpFMul, in.Flags, args[0], args[0]))
		return
	}
	routine := cp.constant(original).(*ssa.Func)
	switch t := in.Type(); {
	case t.Kind == ssa.VectorKind && isComplexProduct(in):
		pair, parts := callForPair(b, routine, ssa.StructType(false, t.Elem, t.Elem), args), ssa.Poison(t)
		for i := range t.Len {
			parts = b.Emit(ssa.OpInsertElement, t, parts, b.ExtractValue(pair, i), ssa.ConstInt(ssa.I32, i))
		}
		in.ReplaceWith(parts)
	case t.Kind == ssa.VectorKind:
		in.ReplaceWith(callByElement(b, routine, t, args))
	case t.Kind == ssa.StructKind:
		in.ReplaceWith(callForPair(b, routine, t, args))
	default:
		in.ReplaceWith(b.Call(routine, args...))
	}
}

func callByElement(b *ssa.Builder, routine *ssa.Func, t *ssa.Type, args []ssa.Value) ssa.Value {
	result := ssa.Poison(t)
	for i := range t.Len {
		index, elements := ssa.ConstInt(ssa.I32, i), slices.Clone(args)
		for j, arg := range args {
			if arg.Type().Kind == ssa.VectorKind {
				elements[j] = b.Emit(ssa.OpExtractElement, arg.Type().Elem, arg, index)
			}
		}
		result = b.Emit(ssa.OpInsertElement, t, result, b.Call(routine, elements...), index)
	}
	return result
}

// callForPair gathers the members of t: the routine's result, if any, then those that it stores.
func callForPair(b *ssa.Builder, routine *ssa.Func, t *ssa.Type, args []ssa.Value) ssa.Value {
	stored := t.Fields[len(t.Fields)-(len(routine.Params)-len(args)):]
	slots := seq.Map(stored, func(member *ssa.Type) ssa.Value { return ssa.Before(b.Func().Entry().First()).Alloca(member) })
	var members []ssa.Value
	if call := b.Call(routine, slices.Concat(args, slots)...); call.Type() != ssa.Void {
		members = append(members, call)
	}
	for i, slot := range slots {
		members = append(members, b.Load(stored[i], slot))
	}
	return code.Pack(b, ssa.Poison(t), members)
}

// Before version 20, LLVM refuses fences and ordered loads and stores for NVPTX, and silently ignores
// the ordering of a read-modify-write. So each access is made relaxed, between fences of PTX's own.

func relax(in *ssa.Instr) {
	ordered := in.Atomic.Orders()
	if ordered {
		fence(ssa.Before(in))
	}
	switch in.Op {
	case ssa.OpFence:
		in.Erase()
		return
	case ssa.OpLoad, ssa.OpStore:
		in.Atomic, in.Flags = nil, in.Flags|ssa.Volatile // which in PTX means relaxed
	default:
		in.Atomic.Scope, in.Atomic.Ordering = "", ssa.Monotonic
		if in.Op == ssa.OpCmpXchg {
			in.Atomic.Failure = ssa.Monotonic
		}
		keepSubnormals(in)
	}
	if ordered {
		fence(ssa.Before(in.Next()))
	}
}

func fence(b *ssa.Builder) { b.CallNamed("llvm.nvvm.membar.gl", ssa.Void, nil) }

// keepSubnormals avoids atom.add.f32, which flushes them to zero. A subtraction becomes a loop of
// compare-and-swap.
func keepSubnormals(in *ssa.Instr) {
	if in.Atomic.Update == ssa.AtomicFAdd && in.Type() == ssa.F32 {
		in.Atomic.Update = ssa.AtomicFSub
		in.SetArg(1, ssa.Before(in).Emit(ssa.OpFNeg, ssa.F32, in.Arg(1)))
	}
}
