package lower

// Tasks use their parent's frame, so it must wait for them on every way out: at a return, at the end
// of a task, and when an exception passes. This file adds the syncs that the IR leaves implicit.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/internal/unwind"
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
		if call := exit.Prev(); call != nil && call.Call != nil && call.Call.Tail == "musttail" {
			exit = call
		}
		for _, region := range open[exit.Block()] {
			b, tail := cutBefore(exit)
			b.Sync(region, tail)
		}
	}
}

// cutBefore moves at and what follows it to a new block, and returns a builder for the terminator
// that the old block now lacks.
func cutBefore(at *ssa.Instr) (*ssa.Builder, *ssa.Block) {
	b := ssa.AtEnd(at.Block())
	b.Loc = at.Loc
	tail := ssa.SplitBefore(at)
	b.Block().Terminator().Erase()
	return b, tail
}

func syncAtExits(f *ssa.Func) {
	if !f.Attrs.Has("nounwind") {
		interceptExceptions(f)
	}
	var exits []*ssa.Instr
	for b := range f.Blocks() {
		if term := b.Terminator(); term.Op == ssa.OpRet || term.Op == ssa.OpResume {
			exits = append(exits, term)
		}
	}
	syncBefore(exits, task.Of(f).Root)
}

// interceptExceptions leads to a resume each exception that could leave f while it has tasks.
func interceptExceptions(f *ssa.Func) {
	open := openRegions(task.Of(f).Root)
	var calls []*ssa.Instr
	for in := range f.Instrs() {
		switch {
		case len(open[in.Block()]) == 0:
		case in.Op == ssa.OpLandingPad:
			unwind.EnterAlways(in)
		case outline.MayUnwind(in) && in.Call.Tail != "musttail":
			calls = append(calls, in)
		}
	}
	if len(calls) > 0 {
		unwind.Through(f, calls)
	}
}
