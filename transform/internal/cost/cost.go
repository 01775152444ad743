// Package cost is the cost model of the loop optimisers. Its unit of work is one simple instruction.
package cost

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/work"
)

const (
	// Parallel is the least work that is worth sharing. Vectorised, it takes some 10 µs, several
	// times what it takes to start a loop and to move its data between caches.
	Parallel = 120_000
	// RowCheck is the work of checking one row of a table of pointers against the others.
	RowCheck = 400
)

// Work estimates a piece of code: Trips times the sum of Own and Inner.
type Work struct {
	Trips scev.Poly // invariant
	Own   int64
	Inner []Work
}

// OfLoop estimates one whole run of a loop of the scope.
func OfLoop(s *scev.Scope, l *loops.Loop, calls *callgraph.Graph) Work {
	w := Work{Trips: scev.Const(work.UnknownTrips)}
	if most, ok := s.MostTrips(l); ok {
		w.Trips = most
	}
	for _, b := range l.Blocks {
		if around := s.LoopsAround(b); around[len(around)-1] == l {
			for in := range b.Instrs() {
				w.Own += work.Of(in, calls)
			}
		}
	}
	for _, inner := range l.Children {
		w.Inner = append(w.Inner, OfLoop(s, inner, calls))
	}
	return w
}

// Most returns the greatest value that the estimate can have.
func (w Work) Most() float64 {
	sum := float64(w.Own)
	for _, inner := range w.Inner {
		sum += inner.Most()
	}
	return max(w.Trips.Interval().Hi, 0) * sum
}

// Iteration returns the estimate for one of the trips.
func (w Work) Iteration() Work {
	w.Trips = scev.Const(1)
	return w
}

// Fixed reports whether the estimate is a constant.
func (w Work) Fixed() bool {
	_, constant := w.Trips.Const()
	return constant && !slices.ContainsFunc(w.Inner, func(inner Work) bool { return !inner.Fixed() })
}
