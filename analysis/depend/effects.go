package depend

import (
	"cmp"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

var errHasTasks = finding.New("it already has parallel code inside").Weakly()

var errHasVersion = finding.New("a loop inside it has been given new code of its own").Weakly()

func callsRuntime(in *ssa.Instr) bool {
	return in.CalledFunc() != nil && strings.HasPrefix(in.CalledFunc().Name, "weft_rt_")
}

// Reorderable reports why an instruction must keep its turn or its thread, whatever it accesses.
func Reorderable(in *ssa.Instr, aa *alias.Analysis) error {
	if err := immovable(in); err != nil {
		return err
	}
	if in.Call != nil && aa.Calls().Appends(in) != nil {
		return theCall(in, "adds to a container in order, which only a loop with much other work can run ahead of").Advise(advisePresizing)
	}
	switch in.Op {
	case ssa.OpBr, ssa.OpCondBr, ssa.OpSwitch, ssa.OpPhi:
	case ssa.OpDetach, ssa.OpReattach, ssa.OpSync:
		return errHasTasks
	case ssa.OpLoad, ssa.OpStore:
		if !in.IsPlainAccess() {
			return orderedAccess(in, in.Address())
		}
	case ssa.OpCall:
		return reorderableCall(in, aa.Effects(in), aa.Calls())
	case ssa.OpInvoke:
		return cmp.Or(reorderableCall(in, aa.Effects(in), aa.Calls()), mayThrow(in))
	case ssa.OpAtomicRMW, ssa.OpCmpXchg:
		return orderedAccess(in, in.Arg(0))
	case ssa.OpAlloca:
		return growsStack(in)
	default:
		if !in.Op.IsPure() {
			return finding.New("the operation", finding.Line(in, "it is here"), " has effects that must keep their order")
		}
	}
	return nil
}

// immovable reports why an instruction must stay in its place or on its thread, whatever its effects.
func immovable(in *ssa.Instr) error {
	if mark, ok := in.Foldable(); ok {
		return mayFold(mark)
	}
	for _, arg := range in.Args() {
		var err error
		ssa.VisitSymbols(arg, func(symbol ssa.Value) {
			if g, ok := symbol.(*ssa.Global); ok && g.ThreadLocal != "" {
				err = finding.New("it uses the thread-local ", srcname.Of(g, "variable"), finding.Line(in, "used here"),
					", and other threads have their own").
					Advise("if the loop only reads it, copy it to a local variable first")
			}
		})
		if err != nil {
			return err
		}
		if t := arg.Type(); t.Scalar().IsPtr() && t != ssa.Ptr {
			return finding.New("it uses a pointer into another address space", finding.Line(in, "used here"))
		}
	}
	return nil
}

func orderedAccess(in *ssa.Instr, address ssa.Value) error {
	what, line := finding.Access(in, srcname.At(address, in, "memory")), finding.Line(in, "accessed here")
	if in.Flags.Has(ssa.Volatile) && in.Address() != nil {
		return finding.New(what, line, " is volatile, so its accesses must keep their order").
			Advise("if nothing else changes or watches it meanwhile, use a plain copy of it in the loop")
	}
	return finding.New(what, line, " is atomic, so its accesses must keep their order").
		Advise("if no other thread uses it meanwhile, use a plain variable in the loop")
}

func growsStack(in *ssa.Instr) error {
	if l := loops.Of(in.Block().Func()).Innermost(in.Block()); l != nil && managesScope(in, l) {
		return finding.New("it declares an array of variable length", finding.Line(in, "declared here"))
	}
	return finding.New("it allocates on the stack", finding.Line(in, "allocated here"), ", for longer than the iteration").
		Advise("use a variable-length array that the loop's body declares")
}

func reorderableCall(call *ssa.Instr, effects callgraph.Effects, calls *callgraph.Graph) error {
	switch {
	case call.Calls(ssa.SyncRegionStart):
		return errHasTasks
	case call.Calls("llvm.stacksave"), call.Calls("llvm.stackrestore"):
		return growsStack(call)
	case effects.Ordered:
		return orderedCall(call, effects, calls.CausesOf(call))
	case effects.MayExit:
		return mayFail(call, calls.CausesOf(call))
	case libc.Called(call).Has(libc.Locale):
		return theCall(call, "depends on the locale, and each thread may have its own")
	case effects.ThreadLocal && effects.Opaque:
		return theCall(call, "reads memory that weft cannot see, which may differ from thread to thread")
	case effects.ThreadLocal, call.HasCallAttr("convergent") && !call.Calls("llvm.is.constant"), call.HasCallAttr("noduplicate"):
		return theCall(call, "depends on the thread that runs it, as errno, thread-locals and reducers do")
	case effects.Other&callgraph.Mod != 0:
		return theCall(call, "writes through pointers that weft cannot follow")
	}
	return nil
}

// TouchesErrno reports why accesses cannot be reordered with calls that set errno. It is a single
// int, so an access that moves is not to it.
func TouchesErrno(accesses []*Access, aa *alias.Analysis) error {
	for _, a := range accesses {
		if a.Poly.Invariant() && aa.MayBeErrno(a.Location) {
			reason := finding.New(a.mention(), a.line(), " may be errno, which a call in the loop sets")
			if a.Instr.Call != nil {
				reason = theCall(a.Instr, "gets a pointer that may lead to errno, which a call in the loop sets")
			}
			return reason.Advise("-fno-math-errno keeps the calls of libm from setting it")
		}
	}
	return nil
}
