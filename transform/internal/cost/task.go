package cost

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
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// The work of scheduling.
const (
	// Spawn is what it takes to offer a task to other workers and to take it back.
	Spawn = 64
	// Steal is what it takes another worker to get hold of one.
	Steal = 1024
	// Chunk makes the launch of a loop, and the claim of a chunk of it, a few percent at most.
	Chunk = 16384
)

// Fetching returns the work that an iteration of l takes to get the lines that it writes, if other cores have them.
// Only a walk down a column counts: on a row many iterations share a line, and a table may be small.
func (m Model) Fetching(l *loops.Loop) int64 {
	const line = 32
	forest := loops.Of(l.Header.Func())
	var lines []scev.Expr
	for in := range l.Instrs() {
		if in.Op != ssa.OpStore || forest.Innermost(in.Block()) != l || m.step(in, l) <= work.CacheLine {
			continue
		}
		if at := m.address(in); at.Poly.Known() && !slices.ContainsFunc(lines, func(other scev.Expr) bool { return Neighbours(at, other) }) {
			lines = append(lines, at)
		}
	}
	return line * int64(len(lines))
}

// Lengthy reports whether an instruction may take any time at all.
func Lengthy(in *ssa.Instr, calls *callgraph.Graph) bool { return in.Call != nil && !calls.Brief(in) }

// Bounded reports whether the work of a scope is bounded, given that the loop known is.
func Bounded(s *scev.Scope, known *loops.Loop, calls *callgraph.Graph) bool {
	seen := map[*ssa.Block]bool{}
	forest := loops.Of(s.Blocks[0].Func())
	for _, b := range s.Blocks {
		seen[b] = true
		irreducible := slices.ContainsFunc(b.Succs(), func(to *ssa.Block) bool { return seen[to] && !s.Dominates(to, b) })
		if irreducible || seq.Any(b.Instrs(), func(in *ssa.Instr) bool { return Lengthy(in, calls) }) {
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

// AtMost reports whether a task is sure to do no more than that much work.
func AtMost(t *task.Task, limit float64, calls *callgraph.Graph) bool {
	s := scev.New(t.Blocks, alias.Of(t.Entry.Func(), calls))
	if !Bounded(s, nil, calls) {
		return false
	}
	var sum float64
	for _, b := range t.Blocks {
		switch around := s.LoopsAround(b); {
		case len(around) == 0:
			for in := range b.Instrs() {
				sum += float64(work.Of(in, calls))
			}
		case around[0].Header == b:
			sum += OfLoop(s, around[0], calls).Most()
		}
	}
	return sum <= limit
}
