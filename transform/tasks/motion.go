package tasks

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

func moveDetaches(c *transform.Context, f *ssa.Func) {
	if holdsView(f, c.Calls) {
		return
	}
	for _, entry := range entries(f) {
		for again := true; again; {
			again = moveDetach(c, task.At(entry))
		}
	}
}

// holdsView reports whether f may have a pointer to a view, which a detach must not come to outdate.
func holdsView(f *ssa.Func, calls *callgraph.Graph) bool {
	return seq.Any(f.Instrs(), func(in *ssa.Instr) bool {
		return in.Call != nil && in.Type().IsPtr() && !calls.Fresh(in) && calls.Of(in).Views
	})
}

// moveDetach reports whether the task has a new parent, in which it may climb further.
func moveDetach(c *transform.Context, t *task.Task) bool {
	f, loc := t.Entry.Func(), t.Detach.Loc
	if unwinds(t) || isLoopBody(t) || !c.NoCostModel && cost.AtMost(t, cost.Steal, c.Calls) {
		return false
	}
	switch climbed := climb(t, c.Calls); {
	case climbed.atTop && canLeaveParent(t):
		c.Applied(f, loc, "%v", finding.Of(finding.Task, finding.Optimised, "task moved out of its parent"))
		out := climbed.here
		out.before = t.Parent.Detach
		out.carried = slices.DeleteFunc(out.carried, func(in *ssa.Instr) bool { return in.Calls(ssa.SyncRegionStart) })
		respawn(t, out, t.Parent.Region())
		return true
	case climbed.best != nil:
		c.Applied(f, loc, "%v", finding.Of(finding.Task, finding.Optimised, "task spawned earlier, to run beside the code before it"))
		respawn(t, *climbed.best, t.Region())
	case climbed.obstacle != "":
		c.Missed(f, loc, "task not spawned earlier: %s", climbed.obstacle)
	}
	return false
}

// canLeaveParent reports whether the parent is a task that does nothing once it has waited for t, so
// that whoever waits for the parent can wait for t in its place.
func canLeaveParent(t *task.Task) bool {
	if p := t.Parent; p.Parent == nil || unwinds(p) || isLoopBody(p) || p.Shadow().Open {
		return false
	}
	shadow := t.Shadow()
	return !shadow.Open && !slices.ContainsFunc(shadow.Syncs, func(sync *ssa.Instr) bool {
		next := actionAfter(sync)
		return next == nil || next.Op != ssa.OpReattach
	})
}

// respawn moves the detach of a task to another place and region.
func respawn(t *task.Task, to spot, region ssa.Value) {
	detach, next, ends := t.Detach, continuation(t), elide.Reattaches(t)
	forgetInTask(to.passed, t)
	for _, in := range slices.Backward(to.carried) {
		in.MoveBefore(to.before)
	}
	head := to.before.Block()
	rest := ssa.SplitBefore(to.before)
	spawn := ssa.NewCloner().CloneInstr(detach, head.Func())
	spawn.SetArg(0, region)
	spawn.SetTarget(1, rest)
	for phi := range t.Entry.Phis() {
		phi.ReplaceWith(phi.Arg(0))
	}
	detach.Block().FoldTerminator(next)
	head.SetTerminator(spawn)
	for _, end := range ends {
		next.DropIncoming(end.Block())
		end.SetArg(0, region)
		end.SetTarget(0, rest)
	}
}

// forgetInTask tells the debugger that the task no longer has the values of instructions.
func forgetInTask(instrs []*ssa.Instr, t *task.Task) {
	for _, in := range instrs {
		for _, r := range in.Records() {
			r.Forget(func(v ssa.Value) bool { return v == ssa.Value(in) && t.Contains(r.Owner().Block()) })
		}
	}
}
