package tasks

// A sync is needed only if it ends the shadow of some task. Two regions can be one if that makes no
// sync wait for anything that the code would not have waited for before its next action.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

func simplifySyncs(c *transform.Context, f *ssa.Func) {
	for again := true; again; again = mergeTwoRegions(c, f) {
		for _, sync := range redundantSyncs(f) {
			c.Applied(f, sync.Loc, "sync removed: no task can be outstanding")
			sync.Block().FoldTerminator(sync.Targets()[0])
		}
		for _, start := range regionsOf(f) {
			if len(start.Uses()) == 0 {
				c.Applied(f, start.Loc, "sync region removed: nothing is spawned in it")
				start.Erase()
			}
		}
	}
}

func redundantSyncs(f *ssa.Func) []*ssa.Instr {
	needed := map[*ssa.Instr]bool{}
	for t := range task.Of(f).All() {
		for _, sync := range t.Shadow().Syncs {
			needed[sync] = true
		}
	}
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpSync && !needed[in] && !carriesExceptions(in.Arg(0)) })
}

// A region is a sync region and the shadows of its tasks.
type region struct {
	start   *ssa.Instr
	shadows []*task.Shadow
	// apart says that it must stay as it is: a parallel loop has it, or not all its tasks are synced.
	apart bool
}

// spawningRegions lists the regions that have tasks.
func spawningRegions(f *ssa.Func) []*region {
	var regions []*region
	named := map[ssa.Value]*region{}
	for t := range task.Of(f).All() {
		r := named[t.Region()]
		if r == nil {
			r = &region{start: t.Region().(*ssa.Instr)}
			regions, named[r.start] = append(regions, r), r
		}
		shadow := t.Shadow()
		r.shadows, r.apart = append(r.shadows, shadow), r.apart || shadow.Open || unwinds(t) || isLoopBody(t)
	}
	return regions
}

func mergeTwoRegions(c *transform.Context, f *ssa.Func) bool {
	regions := spawningRegions(f)
	for _, kept := range regions {
		for _, gone := range regions {
			if kept != gone && kept.canAbsorb(gone) {
				c.Applied(f, gone.start.Loc, "sync region merged with an earlier one")
				gone.start.ReplaceWith(kept.start)
				return true
			}
		}
	}
	return false
}

func (r *region) canAbsorb(other *region) bool {
	home := r.start.Block()
	return !r.apart && !other.apart && task.At(home) == task.At(other.start.Block()) &&
		dom.Of(home.Func()).Available(r.start, other.start) && !other.outstandingIn(home) &&
		!r.wouldDelay(other) && !other.wouldDelay(r)
}

func (r *region) outstandingIn(b *ssa.Block) bool {
	return slices.ContainsFunc(r.shadows, func(s *task.Shadow) bool { return s.Covers(b) })
}

// wouldDelay reports whether to wait for the tasks of r at the syncs of other would hold anything up.
func (r *region) wouldDelay(other *region) bool {
	return slices.ContainsFunc(other.start.Uses(), func(u ssa.Use) bool {
		return u.User.Op == ssa.OpSync && r.outstandingIn(u.User.Block()) && !isSyncOf(actionAfter(u.User), r.start)
	})
}
