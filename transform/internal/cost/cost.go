// Package cost is the cost model of the loop optimisers. Its unit of work is one simple instruction.
package cost

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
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

	extent int64 // of an array that the loop walks, which Trips is not expected to pass; 0 if unknown
}

// OfLoop estimates one whole run of a loop of the scope.
func OfLoop(s *scev.Scope, l *loops.Loop, calls *callgraph.Graph) Work {
	w := Work{Trips: scev.Const(work.UnknownTrips), extent: shortestArray(s, l, l)}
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

// shortestArray returns the least declared length of the arrays that l indexes with its counter in every
// iteration of in, which is l or a loop inside it, or else 0.
func shortestArray(s *scev.Scope, l, in *loops.Loop) (length int64) {
	consider := func(n int64) {
		if n > 1 && (length == 0 || n < length) { // an array of 0 or 1 may end a struct, and go on
			length = n
		}
	}
	for _, b := range in.Blocks {
		if in.Latch() == nil || !s.Dominates(b, in.Latch()) {
			continue
		}
		if i := slices.IndexFunc(in.Children, func(inner *loops.Loop) bool { return inner.Contains(b) }); i >= 0 {
			if b == in.Children[i].Header {
				consider(shortestArray(s, l, in.Children[i]))
			}
			continue
		}
		for gep := range b.Instrs() {
			if gep.Op == ssa.OpGEP && gep.ElemType.Kind == ssa.ArrayKind && len(gep.Args()) == 3 && steps(s, l, gep.Arg(2), b) {
				consider(gep.ElemType.Len)
			}
		}
	}
	return length
}

func steps(s *scev.Scope, l *loops.Loop, index ssa.Value, at *ssa.Block) bool {
	if !index.Type().IsInt() || !l.Defines(index) {
		return false
	}
	counter := s.Counter(l)
	slope, rest := s.Signed(index, at).Poly.Split(counter)
	step, constant := slope.Const()
	return constant && step != 0 && rest.Known() && !rest.Mentions(func(a *scev.Atom) bool { return a == counter })
}

// Most returns the greatest value that the estimate is expected to have.
func (w Work) Most() float64 {
	sum := float64(w.Own)
	for _, inner := range w.Inner {
		sum += inner.Most()
	}
	trips := max(w.Trips.Interval().Hi, 0)
	if w.extent > 0 {
		trips = min(trips, float64(w.extent))
	}
	return trips * sum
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
