// Package tasks optimises fork-join code before a target outlines it.
//
// The passes rely on two things that every target relies on too: to run a task where it is spawned
// is a correct schedule, and tasks that share memory without synchronising do not race. They never
// count on a return or a reattach to wait for anything.
package tasks

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// The passes.
var (
	Motion        = pass("detach-motion", "start a task earlier, or outside its parent", moveDetaches)
	Serialize     = pass("serialize", "run a task in place where spawning it gains nothing", serializeTasks)
	Syncs         = pass("sync-elim", "remove needless syncs and sync regions, and merge regions", simplifySyncs)
	TailRecursion = pass("tail-sync", "turn recursion that only a sync follows into a loop", loopTailCalls)
	LoopSpawning  = pass("loop-spawn", "choose the grain of each parallel loop, and when it runs serially", spawnLoops)
)

// pass leaves alone the functions that have no sync region.
func pass(name, summary string, run func(*transform.Context, *ssa.Func)) transform.Pass {
	return transform.Pass{Name: name, Summary: summary, Needs: transform.Values, Spoils: transform.LoopForm,
		Func: func(c *transform.Context, f *ssa.Func) {
			if len(regionsOf(f)) == 0 {
				return
			}
			flow.Prune(f)
			before := f.Version()
			if run(c, f); f.Version() != before {
				c.Improved(f)
			}
		}}
}

func regionsOf(f *ssa.Func) []*ssa.Instr {
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Type() == ssa.Token && in.Calls(ssa.SyncRegionStart) })
}

// entries names the tasks of f, outer ones first, in a way that outlives changes to the tree.
func entries(f *ssa.Func) []*ssa.Block {
	return seq.Map(slices.Collect(task.Of(f).All()), func(t *task.Task) *ssa.Block { return t.Entry })
}

// isLoopBody reports whether a task is that of a parallel loop, be it in canonical form or not yet.
func isLoopBody(t *task.Task) bool {
	l := loops.Of(t.Entry.Func()).Innermost(t.Detach.Block())
	return t.Loop() != nil || l != nil && l.Property("tapir.loop.spawn.strategy") != nil && task.At(l.Header) == t.Parent
}

func continuation(t *task.Task) *ssa.Block { return t.Detach.Targets()[1] }

func unwinds(t *task.Task) bool { return len(t.Detach.Targets()) > 2 || carriesExceptions(t.Region()) }

// carriesExceptions reports whether an intrinsic names a region, as those do that rethrow.
func carriesExceptions(region ssa.Value) bool {
	return slices.ContainsFunc(ssa.UsesOf(region), func(u ssa.Use) bool { return !isForkJoin(u.User) })
}

func isForkJoin(in *ssa.Instr) bool { return in.Op.Form() == ssa.FormForkJoin }

func isSyncOf(in *ssa.Instr, region ssa.Value) bool {
	return in != nil && in.Op == ssa.OpSync && in.Arg(0) == region
}

// actionAfter returns what the code does next once a sync is over, or nil.
func actionAfter(sync *ssa.Instr) *ssa.Instr {
	return flow.NextAction(sync.Targets()[0].First())
}

func isFixedAlloca(in *ssa.Instr, t *task.Task) bool {
	return in.Block() == t.Entry && in.Flags == 0 && stackvar.IsFixed(in)
}
