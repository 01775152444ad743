package lower

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

var lowered = []string{ssa.SyncRegionStart, ssa.Workers, ssa.WorkerNumber, ssa.ReducerBegin, ssa.ReducerEnd, ssa.ReducerView, ssa.GPUWanted,
	ssa.GPUBusy}

func isLowered(f *ssa.Func) bool { return slices.Contains(lowered, f.Name) }

func (l *lowering) lowerIntrinsics(f *ssa.Func) {
	for in := range f.Instrs() {
		callee := in.CalledFunc()
		if callee == nil || !isLowered(callee) {
			continue
		}
		var result ssa.Value
		switch {
		case callee.Name == ssa.GPUWanted, callee.Name == ssa.GPUBusy:
			result = ssa.False
		case l.serial():
			result = serialResult(in)
		default:
			result = l.askRuntime(in)
		}
		if result != nil {
			in.ReplaceUses(result)
		}
		if in.Op == ssa.OpInvoke { // none of them throws
			in.Block().FoldTerminator(in.Targets()[0])
		} else {
			in.Erase()
		}
	}
}

func serialResult(in *ssa.Instr) ssa.Value {
	switch in.CalledFunc().Name {
	case ssa.Workers:
		return ssa.ConstInt(ssa.I64, 1)
	case ssa.WorkerNumber:
		return ssa.Zero(ssa.I64)
	case ssa.ReducerView:
		return in.Arg(0)
	}
	return nil
}

// readsRuntime describes a function whose result only other calls of the runtime can change. So LLVM
// may share one lookup of a view among its uses, and take it out of a loop.
var readsRuntime = append(ssa.NewAttrs("nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(inaccessiblemem: read)"})

func (l *lowering) askRuntime(in *ssa.Instr) ssa.Value {
	b := ssa.Before(in)
	switch in.CalledFunc().Name {
	case ssa.Workers:
		// It is a real call, which must stay behind the cheaper tests of a loop's guard.
		return b.CallNamed(l.Prefix+"workers", ssa.I64, ssa.PureAttrs().Without("speculatable"))
	case ssa.WorkerNumber:
		return b.CallNamed(l.Prefix+"worker_number", ssa.I64, readsRuntime)
	case ssa.ReducerView:
		return b.CallNamed("weft_rt_reducer_view", ssa.Ptr, readsRuntime, in.CallArgs()...)
	case ssa.ReducerBegin:
		CallRuntime(b, "weft_rt_reducer_begin", ssa.Void, in.Arg(0))
	case ssa.ReducerEnd:
		CallRuntime(b, "weft_rt_reducer_end", ssa.Void, in.Arg(0))
	}
	return nil
}
