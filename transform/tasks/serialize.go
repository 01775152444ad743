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
	"github.com/weft-compiler/weft/transform/internal/flow"
	"github.com/weft-compiler/weft/transform/tapir"
)

func serializeTasks(c *transform.Context, f *ssa.Func) {
	for _, entry := range slices.Backward(entries(f)) {
		t := task.At(entry) // a parent may be tiny once its children are part of it
		if isLoopBody(t) {
			continue
		}
		gain := serialGain(c, t)
		if gain == "" || tapir.InAwaitedSpawner(t, c.Calls) {
			continue
		}
		if obstacle := serialObstacle(t); obstacle != "" {
			c.Missed(f, t.Detach.Loc, "task not serialised: %s", obstacle)
			continue
		}
		c.Applied(f, t.Detach.Loc, "%v", finding.Of(finding.Task, finding.Serial, "task serialised: ", gain))
		elide.Task(t, t.Parent.Entry)
	}
}

// serialGain says why a task is better run in place, or "".
func serialGain(c *transform.Context, t *task.Task) string {
	switch {
	case flow.SyncsAtOnce(continuation(t), t.Region()):
		return "its parent waits for it at once"
	case c.NoCostModel:
		return ""
	case cost.AtMost(t, cost.Spawn, c.Calls):
		return "it is tiny"
	case !touchesMemory(t, c.Calls) && cost.AtMost(t, cost.Steal, c.Calls):
		return "it is cheap and touches no memory"
	}
	return ""
}

func touchesMemory(t *task.Task, calls *callgraph.Graph) bool {
	return seq.Any(t.Instrs(), func(in *ssa.Instr) bool {
		return in.Call != nil && calls.Of(in).Access() != 0 || in.Call == nil && !isForkJoin(in) && (in.Op.MayRead() || in.Op.MayWrite())
	})
}

// serialObstacle says why a task cannot become part of its parent, or "".
func serialObstacle(t *task.Task) string {
	if unwinds(t) {
		return "it may throw"
	}
	if !t.SyncsChildren() {
		return "it leaves it to its end to wait for its own tasks"
	}
	if seq.Any(t.Instrs(), func(in *ssa.Instr) bool {
		return in.Op == ssa.OpAlloca && task.At(in.Block()) == t && !isFixedAlloca(in, t)
	}) {
		return "its frame has no fixed size"
	}
	return ""
}
