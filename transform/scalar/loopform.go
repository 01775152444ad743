package scalar

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// formLoops takes exits first. After that no branch is the back edge of two loops, so each
// llvm.loop has one owner.
func formLoops(f *ssa.Func) {
	blocks, forest := flow.Prune(f), loops.Of(f)
	for _, b := range blocks {
		dedicateExits(forest, b)
	}
	for l := range loops.Of(f).All() {
		_, edges := groupPreds(l.Header, l.Contains)
		needsPreheader, needsLatch := l.Preheader() == nil, l.Latch() == nil
		if needsPreheader {
			funnel(edges[false], l.Header, "preheader")
		}
		if needsLatch {
			joinLatches(edges[true], l.Header)
		}
	}
}

// dedicateExits gives the edges from each loop to b a block of their own, unless b is that already.
func dedicateExits(forest *loops.Forest, b *ssa.Block) {
	if len(b.Preds()) < 2 {
		return
	}
	sources, edges := groupPreds(b, forest.Innermost)
	for _, l := range sources {
		if len(sources) == 1 || l == nil || l.Contains(b) {
			continue
		}
		exit := funnel(edges[l], b, "exit")
		// An edge may leave one loop as the back edge of another.
		for _, pred := range edges[l] {
			if term := pred.Terminator(); exit != nil && term.Meta.Get(loopID) != nil && !slices.Contains(pred.Succs(), l.Header) {
				moveLoopID(term, exit, forest.Innermost(b))
			}
		}
	}
}

func moveLoopID(from *ssa.Instr, latch *ssa.Block, l *loops.Loop) {
	if br := latch.Terminator(); l != nil && l.Header == br.Targets()[0] {
		br.Meta, from.Meta = br.Meta.With(loopID, from.Meta.Get(loopID)), from.Meta.Without(loopID)
	}
}

func joinLatches(latches []*ssa.Block, header *ssa.Block) {
	latch := funnel(latches, header, "latch")
	if latch == nil {
		return
	}
	var ids []*ssa.Node
	for _, old := range latches {
		if term := old.Terminator(); term.Meta.Get(loopID) != nil {
			ids, term.Meta = append(ids, term.Meta.Get(loopID)), term.Meta.Without(loopID)
		}
	}
	// Two loops of the source may share a header, and what one promises need not hold for the other.
	if br := latch.Terminator(); len(slices.Compact(ids)) == 1 {
		br.Meta = br.Meta.With(loopID, ids[0])
	}
}

// funnel leads the edges from preds to b through a new block. It gives nil if they cannot be split.
func funnel(preds []*ssa.Block, b *ssa.Block, role string) *ssa.Block {
	if b.IsPad() || slices.ContainsFunc(preds, flow.BordersTask) {
		return nil
	}
	mid := b.SplitPreds(preds)
	if b.Name != "" {
		mid.Name = b.Name + "." + role
	}
	return mid
}
