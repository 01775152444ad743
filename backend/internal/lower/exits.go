package lower

// Tasks use their parent's frame, so it must wait for them on every way out: at a return, at the end
// of a task, and when an exception passes. This file adds the syncs that the IR leaves implicit.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/unwind"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// openRegions maps each block of t to the sync regions that may have tasks there.
func openRegions(t *task.Task) map[*ssa.Block][]ssa.Value {
	open, tasks := map[*ssa.Block][]ssa.Value{}, task.Of(t.Entry.Func())
	for _, child := range t.Children {
		if child.Loop() != nil {
			continue
		}
		region := child.Detach.Arg(0)
		for _, b := range child.Shadow().Blocks {
			if tasks.Innermost(b) == t && !slices.Contains(open[b], region) {
				open[b] = append(open[b], region)
			}
		}
	}
	return open
}

// syncBefore makes t wait for its spawns at each of exits.
func syncBefore(exits []*ssa.Instr, t *task.Task) {
	open := openRegions(t)
	for _, exit := range exits {
		if call := exit.Prev(); call != nil && call.IsMustTail() {
			exit = call
		}
		for _, region := range open[exit.Block()] {
			b, tail := code.CutBefore(exit)
			b.Sync(region, tail)
		}
	}
}

func syncAtExits(f *ssa.Func) {
	if !f.Attrs.Has("nounwind") {
		open := openRegions(task.Of(f).Root)
		unwind.Intercept(f, seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return len(open[in.Block()]) > 0 }))
	}
	syncBefore(seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpRet || in.Op == ssa.OpResume }), task.Of(f).Root)
}
