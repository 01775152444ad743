package depend

import (
	"errors"
	"fmt"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/srcname"
	"github.com/weft-compiler/weft/ssa"
)

var errHasTasks = errors.New("it already has parallel tasks")

// Reorderable reports why an instruction must keep its turn or its thread, whatever it accesses.
func Reorderable(in *ssa.Instr, aa *alias.Analysis) error {
	line := srcname.OnLine(in)
	for _, arg := range in.Args() {
		var err error
		ssa.VisitSymbols(arg, func(symbol ssa.Value) {
			if g, ok := symbol.(*ssa.Global); ok && g.ThreadLocal != "" {
				err = fmt.Errorf("it takes the address of the thread-local %s%s", srcname.Of(g, ""), line)
			}
		})
		if err != nil {
			return err
		}
		if t := arg.Type(); t.Scalar().IsPtr() && t != ssa.Ptr {
			return fmt.Errorf("it uses a special kind of pointer%s", line)
		}
	}
	switch in.Op {
	case ssa.OpBr, ssa.OpCondBr, ssa.OpSwitch, ssa.OpPhi:
	case ssa.OpDetach, ssa.OpReattach, ssa.OpSync:
		return errHasTasks
	case ssa.OpLoad, ssa.OpStore:
		if !in.IsPlainAccess() {
			return fmt.Errorf("the volatile or atomic access to %s%s must keep its order", srcname.At(in.Address(), in, "memory"), line)
		}
	case ssa.OpCall:
		return reorderableCall(in, aa.Effects(in))
	case ssa.OpInvoke:
		return fmt.Errorf("the call of %s%s may throw", srcname.Callee(in), line)
	case ssa.OpAlloca:
		return fmt.Errorf("it allocates on the stack%s", line)
	default:
		if !in.Op.IsPure() {
			return fmt.Errorf("the operation%s must keep its order", line)
		}
	}
	return nil
}

func reorderableCall(call *ssa.Instr, effects callgraph.Effects) error {
	var why string
	switch {
	case call.Calls(ssa.SyncRegionStart):
		return errHasTasks
	case call.Calls("llvm.stacksave"), call.Calls("llvm.stackrestore"):
		return fmt.Errorf("it allocates on the stack%s", srcname.OnLine(call))
	case effects.Ordered:
		why = "may have effects, such as input or output, that must keep their order"
	case effects.MayExit:
		why = "may not return"
	case effects.ThreadLocal, call.HasCallAttr("convergent"), call.HasCallAttr("noduplicate"):
		why = "depends on the thread that runs it"
	case effects.Other&callgraph.Mod != 0:
		why = "writes memory that weft cannot keep track of"
	default:
		return nil
	}
	return fmt.Errorf("the call of %s%s %s", srcname.Callee(call), srcname.OnLine(call), why)
}

// TouchesErrno reports why accesses cannot be reordered with calls that set errno. It is a single
// int, so an access that moves is not to it.
func TouchesErrno(accesses []*Access, aa *alias.Analysis) error {
	for _, a := range accesses {
		if a.Poly.Invariant() && aa.MayBeErrno(a.Location) {
			return fmt.Errorf("the access%s may be to errno, which the loop also sets", srcname.OnLine(a.Instr))
		}
	}
	return nil
}
