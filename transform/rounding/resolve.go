package rounding

// A mark leaves a loop alone because nobody can tell which constants LLVM will find. But LLVM can be asked. Once it
// has optimised a module, each operation rounds as it will in clang's build, and can be pinned to that. The loops
// that were held back are then free.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// fence hides a value from LLVM's folding, and costs no instruction.
const fence = "llvm.arithmetic.fence"

// Sensitive reports whether constants can change the bits of an instruction's result.
func Sensitive(in *ssa.Instr) bool { return kindOf(in) != insensitive }

// Hide returns a pointer or an integer of at most 64 bits, or any floating-point number, as a value that LLVM cannot fold.
func Hide(b *ssa.Builder, v ssa.Value) ssa.Value {
	if v.Type().IsFloat() {
		return b.Math(fence, v)
	}
	if v.Type().IsPtr() {
		return b.Emit(ssa.OpIntToPtr, v.Type(), Hide(b, b.Emit(ssa.OpPtrToInt, ssa.I64, v)))
	}
	hidden := b.Math(fence, b.Emit(ssa.OpBitCast, ssa.F64, b.Resize(v, ssa.I64, false)))
	return b.Resize(b.Emit(ssa.OpBitCast, ssa.I64, hidden), v.Type(), false)
}

// holdBack reports the marked loops that may well be worth asking about.
func holdBack(c *transform.Context, f *ssa.Func, calls *callgraph.Graph) {
	if !calls.Live(f) || !seq.Any(f.Instrs(), (*ssa.Instr).IsFoldable) {
		return
	}
	for l := range loops.Of(f).All() {
		if l.ID() != nil && seq.Any(l.Instrs(), (*ssa.Instr).IsFoldable) && mayGain(l, calls, c.NoCostModel) {
			c.HoldBack(l.ID())
		}
	}
}

// mayGain guesses whether a loop is long, has much to do in each iteration, and does only what threads may.
func mayGain(l *loops.Loop, calls *callgraph.Graph, always bool) bool {
	const fewestTrips, leastSize = 32, 100
	size, nested := 0, len(l.Children) > 0
	for in := range l.Instrs() {
		if size++; in.Call == nil {
			continue
		}
		if calls.Hoped(in).Ordered {
			return false
		}
		size, nested = size+calls.Size(in.CalledFunc()), nested || calls.HasLoop(in.CalledFunc())
	}
	if count := scev.Of(l, nil).Count(l); count != nil && !always {
		if trips, fixed := count.Trips.Const(); fixed && trips < fewestTrips {
			return false
		}
	}
	return nested || size >= leastSize
}

// Pin keeps LLVM, which has optimised a module, from finding any more constants that change a bit. It reports
// whether that can be done.
func Pin(m *ssa.Module) bool {
	for _, f := range m.Funcs() {
		target := machine.Of(f)
		if kindOfFunc(libc.Declared(f), f.Sig.Elem) != insensitive && pointer.SymbolsOf(m).Taken(f) {
			return false // LLVM might yet find out which calls lead there
		}
		for _, in := range slices.Collect(f.Instrs()) {
			if in.Op.IsTerminator() && in.LoopID() != nil { // LLVM has unrolled it as far as it does for clang
				in.AddLoopProperties(ssa.NewProperty("llvm.loop.unroll.disable"))
			}
			switch kind := kindOf(in); {
			case kind == insensitive:
			case !target.Known || kind == contraction && in.Type().Scalar().Bits < 32:
				return false
			case kind == contraction:
				code.PinContraction(in, target.FMA && isReal(in.Type().Scalar()))
			default:
				for i, arg := range in.CallArgs() {
					// A fence would hide that an operand is no NaN.
					if !ssa.IsConst(arg) && arg.Type().Scalar().IsFloat() && (kind != extremum || i == 0 || !mayBeKnownNumber(arg)) {
						in.SetArg(i, ssa.Before(in).Math(fence, arg))
					}
				}
			}
		}
	}
	return true
}
