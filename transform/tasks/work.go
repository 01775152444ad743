package tasks

// The cost model guesses where it knows nothing. A guess is good enough to decide that a loop is worth
// sharing, but not to take away parallelism that the programmer asked for: so code is serialised only
// if its estimate is bounded, that is, rests on no guess.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// Amounts of work, in simple instructions.
const (
	// spawnWork is what it takes to offer a task to other workers and to take it back.
	spawnWork = 64
	// stealWork is what it takes another worker to get hold of one.
	stealWork = 1024
	// chunkWork makes the launch of a loop, and the claim of a chunk of it, a few percent at most.
	chunkWork = 16384
)

// isLengthy reports whether an instruction may take any time at all.
func isLengthy(in *ssa.Instr, calls *callgraph.Graph) bool { return in.Call != nil && !calls.Brief(in) }

// bounded reports whether the work of a scope is bounded, given that the loop known is.
func bounded(s *scev.Scope, known *loops.Loop, calls *callgraph.Graph) bool {
	seen := map[*ssa.Block]bool{}
	forest := loops.Of(s.Blocks[0].Func())
	for _, b := range s.Blocks {
		seen[b] = true
		irreducible := slices.ContainsFunc(b.Succs(), func(to *ssa.Block) bool { return seen[to] && !s.Dominates(to, b) })
		if irreducible || slices.ContainsFunc(slices.Collect(b.Instrs()), func(in *ssa.Instr) bool { return isLengthy(in, calls) }) {
			return false
		}
		if l := forest.Innermost(b); l != nil && l.Header == b && l != known {
			if _, counted := s.MostTrips(l); !counted {
				return false
			}
		}
	}
	return true
}

// atMost reports whether a task is sure to do no more than that much work.
func atMost(t *task.Task, limit float64, calls *callgraph.Graph) bool {
	s := scev.New(t.Blocks, alias.Of(t.Entry.Func(), calls))
	if !bounded(s, nil, calls) {
		return false
	}
	var work float64
	for _, b := range t.Blocks {
		switch around := s.LoopsAround(b); {
		case len(around) == 0:
			work += float64(size([]*ssa.Block{b}, calls))
		case around[0].Header == b:
			work += cost.OfLoop(s, around[0], calls).Most()
		}
	}
	return work <= limit
}

// size counts the instructions of blocks and of all that they call.
func size(blocks []*ssa.Block, calls *callgraph.Graph) (n int) {
	for _, b := range blocks {
		for in := range b.Instrs() {
			n++
			if callee := in.CalledFunc(); callee != nil {
				n += calls.Size(callee)
			}
		}
	}
	return n
}
