package polyhedral

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// A nest that the programmer has made parallel means what its serial elision does. So it is planned
// on an elided copy, which is then thrown away: where a check fails, the nest runs as it was written.

// explicitNests lists, by the entries of their tasks, the outermost parallel loops that have loops
// inside, and no tasks but parallel loops whose grain is left open.
func explicitNests(f *ssa.Func) []*ssa.Block {
	var plain func(t *task.Task) bool
	plain = func(t *task.Task) bool {
		l := t.Loop()
		return l != nil && l.Grain == 0 && t.Entry.First().Op != ssa.OpAlloca &&
			!slices.ContainsFunc(t.Children, func(child *task.Task) bool { return !plain(child) })
	}
	var entries []*ssa.Block
	for _, t := range task.Of(f).Root.Children {
		if l := loops.Of(f).Innermost(t.Detach.Block()); plain(t) && len(l.Children) > 0 && l.Preheader() != nil && !emit.Settled(l) {
			entries = append(entries, t.Entry)
		}
	}
	return entries
}

// rewriteExplicit reports whether the nest got a new order.
func rewriteExplicit(c *transform.Context, entry *ssa.Block, gpu bool) bool {
	f := entry.Func()
	original := task.Of(f).Innermost(entry).Loop()
	if gpu && (len(original.Task.Children) > 0 || original.Has(ssa.GPUHint) || original.Has(ssa.CPUHint)) {
		return false // the programmer has laid it out
	}
	fork := original.Preheader
	written := ssa.SplitBefore(fork.Terminator())
	fork.Terminator().Erase()
	b := ssa.AtEnd(fork)
	trial := b.NewBlock("")
	b.CondBr(ssa.True, trial, written)
	copied := elide.CopyLoop(original, ssa.AtEnd(trial))
	elide.Nest(copied)

	nest := loops.Of(f).Innermost(copied)
	s := newSearch(c, f, gpu)
	s.explicit = true
	err := s.replace(nest, written)
	if err != nil {
		if !gpu {
			c.Missed(f, nest.Loc(), "loop nest not rescheduled: %v", err)
		}
		fork.FoldTerminator(written)
	} else {
		fork.FoldTerminator(trial)
		if gpu {
			emit.Offer(loops.Of(f).Innermost(original.Header))
		}
	}
	flow.Prune(f)
	return err == nil
}
