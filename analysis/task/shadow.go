package task

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// A Shadow is the part of a task's parent that may run while the task does: all that its
// continuation reaches before a sync of its region. Detaches and syncs end their blocks, so a block
// is either wholly in it or not at all. A task that a loop spawns again lies in its own shadow.
type Shadow struct {
	Blocks []*ssa.Block // those of other tasks too
	Syncs  []*ssa.Instr // that may have to wait for the task
	// Open says that the parent may end with no sync for the task.
	Open bool

	covered []bool // by block id
}

// Shadow computes the shadow of a task other than the root.
func (t *Task) Shadow() *Shadow {
	s := &Shadow{covered: make([]bool, len(t.tree.innermost))}
	visit := func(blocks []*ssa.Block) {
		for _, b := range blocks {
			if !t.Parent.Contains(b) {
				s.Open = true
			} else if !s.covered[b.ID()] {
				s.covered[b.ID()], s.Blocks = true, append(s.Blocks, b)
			}
		}
	}
	visit(t.Detach.Targets()[1:])
	for i := 0; i < len(s.Blocks); i++ {
		switch term := s.Blocks[i].Terminator(); {
		case term.Op == ssa.OpSync && term.Arg(0) == t.Region():
			s.Syncs = append(s.Syncs, term)
		case term.Op == ssa.OpRet, term.Op == ssa.OpResume:
			s.Open = true
		default:
			visit(term.Targets())
		}
	}
	return s
}

// Covers reports whether b is in the shadow.
func (s *Shadow) Covers(b *ssa.Block) bool { return b.ID() < len(s.covered) && s.covered[b.ID()] }

// SyncsChildren reports whether the task ends only after a sync for each task that it has spawned.
func (t *Task) SyncsChildren() bool {
	return !slices.ContainsFunc(t.Children, func(child *Task) bool { return child.Shadow().Open })
}
