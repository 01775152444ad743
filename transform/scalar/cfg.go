package scalar

// Control flow is simplified in sweeps over the whole function, until none finds anything. Only
// edges out of branches and switches are moved, so tasks keep their borders and invokes their
// targets. Nothing is moved across the header of a loop, so loops neither fuse nor gain entries.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

const loopID = "llvm.loop"

func simplifyCFG(f *ssa.Func) {
	for again := true; again; {
		// Selects come last: they would hide the constants that threading looks for.
		again = sweep(f, foldValues, foldBranches, mergeBlocks, bypassEmptyBlocks, threadEdges) || sweep(f, flattenBranches)
	}
}

// sweep runs each step once, and reports whether any changed something.
func sweep(f *ssa.Func, steps ...func(*shape) bool) (changed bool) {
	var s *shape
	for _, step := range steps {
		if s == nil {
			s = shapeOf(f)
		}
		if step(s) {
			s, changed = nil, true
		}
	}
	return changed
}

// A shape is what a step knows of the function from before it started.
type shape struct {
	fn      *ssa.Func
	blocks  []*ssa.Block // in reverse postorder
	headers map[*ssa.Block]bool
}

func shapeOf(f *ssa.Func) *shape {
	s := &shape{fn: f, blocks: flow.Prune(f), headers: map[*ssa.Block]bool{}}
	seen := make([]bool, f.NumBlockIDs())
	for _, b := range s.blocks {
		seen[b.ID()] = true
		for _, succ := range b.Succs() {
			if seen[succ.ID()] {
				s.headers[succ] = true
			}
		}
	}
	return s
}

// each applies a rewrite to the blocks that are still there, and reports whether any took place.
func (s *shape) each(rewrite func(*ssa.Block) bool) (changed bool) {
	for _, b := range s.blocks {
		changed = b.Func() != nil && rewrite(b) || changed
	}
	return changed
}

func foldValues(s *shape) bool {
	folded := foldAll(s.blocks, Fold)
	return flow.RemoveRedundantPhis(s.fn) || folded
}

// isBranch reports whether a terminator does nothing but pick one of its targets.
func isBranch(term *ssa.Instr) bool {
	return term.Op == ssa.OpBr || term.Op == ssa.OpCondBr || term.Op == ssa.OpSwitch
}

func foldBranches(s *shape) bool {
	return s.each(func(b *ssa.Block) bool {
		term := b.Terminator()
		if !isBranch(term) || term.Op == ssa.OpBr {
			return false
		}
		target := code.DecidedTarget(term, itself)
		if first := b.Succs()[0]; !slices.ContainsFunc(b.Succs(), func(succ *ssa.Block) bool { return succ != first }) {
			target = first
		}
		if target != nil {
			s.jump(b, target)
		}
		return target != nil
	})
}

// jump makes b go to just one of its targets.
func (s *shape) jump(b, target *ssa.Block) {
	b.FoldTerminator(target)
	if br := b.Terminator(); !s.headers[target] {
		br.Meta = br.Meta.Without(loopID)
	}
}

func mergeBlocks(s *shape) bool {
	return s.each(func(b *ssa.Block) bool {
		if len(b.Preds()) != 1 || b.Preds()[0].Terminator().Op != ssa.OpBr {
			return false
		}
		b.MergeIntoPred()
		return true
	})
}

// bypassEmptyBlocks leaves preheaders and latches in place.
func bypassEmptyBlocks(s *shape) bool {
	return s.each(func(b *ssa.Block) (changed bool) {
		if !isBranch(b.Terminator()) {
			return false
		}
		for i := range b.Succs() {
			for s.bypassEmptyBlock(b, i) {
				changed = true
			}
		}
		return changed
	})
}

// bypassEmptyBlock leads edge i out of b past its target, if that does nothing. It passes no header,
// so the edge only ever moves forwards, even in a cycle of empty blocks.
func (s *shape) bypassEmptyBlock(b *ssa.Block, i int) bool {
	via := b.Succs()[i]
	if via.First().Op != ssa.OpBr || s.headers[via] || s.headers[via.Succs()[0]] || !phisAgree(via.Succs()[0], via, b) {
		return false
	}
	bypass(b, i, via.Succs()[0])
	if len(via.Preds()) == 0 {
		s.fn.EraseBlocks(via)
	}
	return true
}

// phisAgree reports whether the phis of b take the same from other, if anything, as from pred.
func phisAgree(b, pred, other *ssa.Block) bool {
	return !seq.Any(b.Phis(), func(phi *ssa.Instr) bool {
		v := phi.ValueFrom(other)
		return v != nil && v != phi.ValueFrom(pred)
	})
}

// bypass leads edge i out of pred to a successor of its target.
func bypass(pred *ssa.Block, i int, successor *ssa.Block) {
	via := pred.Succs()[i]
	pred.Terminator().SetTarget(i, successor)
	for phi := range successor.Phis() {
		phi.AddIncoming(phi.ValueFrom(via), pred)
	}
}

// groupPreds sorts the predecessors of b by a key. Groups are in the order of their first members.
func groupPreds[K comparable](b *ssa.Block, key func(*ssa.Block) K) (keys []K, groups map[K][]*ssa.Block) {
	groups, seen := map[K][]*ssa.Block{}, make(map[*ssa.Block]bool, len(b.Preds()))
	for _, pred := range b.Preds() {
		if seen[pred] {
			continue
		}
		seen[pred] = true
		k := key(pred)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], pred)
	}
	return keys, groups
}
