package lower

import (
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

var lowered = []string{ssa.SyncRegionStart, ssa.Workers, ssa.WorkerNumber, ssa.ReducerBegin, ssa.ReducerEnd, ssa.ReducerView, ssa.GPUWanted,
	ssa.GPUBusy, ssa.GPURecall, ssa.GPURemember}

func isLowered(f *ssa.Func) bool { return slices.Contains(lowered, f.Name) }

func (l *lowering) lowerIntrinsics(f *ssa.Func) {
	for in := range f.Instrs() {
		callee := in.CalledFunc()
		if callee == nil || !isLowered(callee) {
			continue
		}
		if result := l.replacement(in); result != nil {
			in.ReplaceUses(result)
		}
		if in.Op == ssa.OpInvoke { // none of them throws
			in.Block().FoldTerminator(in.Targets()[0])
		} else {
			in.Erase()
		}
	}
}

// readsRuntime describes a function whose result only other calls of the runtime can change. So LLVM
// may share one lookup of a view among its uses, and take it out of a loop.
var readsRuntime = append(ssa.NewAttrs("nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(inaccessiblemem: read)"})

// replacement emits what an intrinsic does, and returns its result, or nil.
func (l *lowering) replacement(in *ssa.Instr) ssa.Value {
	switch b, name := ssa.Before(in), in.CalledFunc().Name; {
	case name == ssa.GPUWanted, name == ssa.GPUBusy:
		return ssa.False
	case name == ssa.GPURecall:
		return code.I64(0)
	case l.serial() && name == ssa.ReducerView:
		return in.Arg(0)
	case l.serial():
		return map[string]ssa.Value{ssa.Workers: code.I64(1), ssa.WorkerNumber: code.I64(0)}[name]
	case name == ssa.Workers:
		// It is a real call, which must stay behind the cheaper tests of a loop's guard.
		return b.CallNamed(l.Prefix+"workers", ssa.I64, ssa.PureAttrs().Without("speculatable"))
	case name == ssa.WorkerNumber:
		return b.CallNamed(l.Prefix+"worker_number", ssa.I64, readsRuntime)
	case name == ssa.ReducerView:
		return b.CallNamed("weft_rt_reducer_view", ssa.Ptr, readsRuntime, in.CallArgs()...)
	case name == ssa.ReducerBegin:
		code.CallRuntime(b, "weft_rt_reducer_begin", ssa.Void, in.Arg(0))
	case name == ssa.ReducerEnd:
		code.CallRuntime(b, "weft_rt_reducer_end", ssa.Void, in.Arg(0))
	}
	return nil
}
