// Package cost is the one cost model. It estimates loops in cycles, as LLVM would compile them for their
// function's processor. Tasks and GPUs, whose code is yet to be shaped, are judged by their operations.
package cost

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// The least that a nest must take, in cycles, for each of these to pay.
const (
	// Parallel is for threads: several times what it takes to start a loop and to move its data between caches.
	Parallel = 20_000
	// CheckStep is for one step of a check, such as comparing a row with the others.
	CheckStep = 40
	// SystemCall is for one that a check makes.
	SystemCall = 5_000
	// Call is for the call of new code, with the chooser and the usual checks.
	Call = 600
)

// Confidence is how many times the least a nest must take, at its shortest, for the model to be sure of a gain.
const Confidence = 2

// Scratch is the most bytes that a version may take for private copies and expanded scalars, however many workers there are.
const Scratch = 32 << 20

// Offload is the fewest operations for which a GPU is asked.
const Offload = 120_000

// Tick is how many units a cycle has in estimates that are computed at run time.
const Tick = 64

// Work estimates a loop: Trips times the sum of its own part and Inner.
type Work struct {
	Loop  *loops.Loop
	Trips scev.Poly // invariant
	Inner []Work

	// Own counts the operations of an iteration, without the loops inside.
	Own int64
	// Likely is the cycles of those. Sure is that if the branches and loops that nothing is known of turn out
	// short. Scalar is that on consecutive data in the cache, with no recurrence, and Ideal is Scalar in vectors.
	Likely, Sure, Scalar, Ideal float64

	shortfall float64
	extent    int64 // of an array that the loop walks, which Trips is not expected to pass; 0 if unknown
}

// A Measure picks one of the estimates, as a whole number.
type Measure func(Work) int64

// Operations measures Own.
func Operations(w Work) int64 { return w.Own }

// LikelyTicks measures Likely.
func LikelyTicks(w Work) int64 { return int64(math.Ceil(w.Likely * Tick)) }

// SureTicks measures Sure.
func SureTicks(w Work) int64 { return int64(math.Ceil(w.Sure * Tick)) }

// LaneTicks measures what the loop would take in vector lanes, which seldom come near to Ideal.
func LaneTicks(w Work) int64 {
	return int64(math.Ceil(min(w.Likely, w.shortfall*w.Ideal) * Tick))
}

// shortfallOf is how many times Ideal a loop takes in lanes. They do best if the loop around stores nothing, so that
// its sums only feed a choice: their rows are then packed, and the lanes get any wider vectors.
func shortfallOf(l *loops.Loop) float64 {
	switch {
	case l.Parent == nil || len(l.Children) > 0 || seq.Any(l.Parent.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpStore }):
		return 4
	case len(machine.Wider(l.Header.Func(), l.Instrs())) > 0:
		return 1
	}
	return 2
}

// OfLoop estimates one whole run of a loop of the scope.
func OfLoop(s *scev.Scope, l *loops.Loop, calls *callgraph.Graph) Work {
	return For(s, calls).estimate(l, guess{1, 1}, 0)
}

func (m Model) estimate(l *loops.Loop, entered guess, lanes int64) Work {
	w := Work{Loop: l, Trips: scev.Const(work.UnknownTrips), extent: shortestArray(m.Scope, l, l)}
	if most, ok := m.Scope.MostTrips(l); ok {
		w.Trips = most
	} else if trips, ok := profiledTrips(l); ok {
		w.Trips = scev.Const(trips)
	} else {
		entered.sure /= work.UnknownTrips
	}
	for in := range l.Instrs() {
		if m.loopOf(in.Block()) == l {
			w.Own += work.Of(in, m.Calls)
		}
	}
	w.shortfall = shortfallOf(l)
	often := m.frequencies(l)
	lanes = m.price(&w, often, lanes)
	w.Likely, w.Sure, w.Ideal = w.Likely*entered.likely, w.Sure*entered.sure, w.Ideal*entered.likely
	w.Scalar *= entered.likely
	for _, inner := range l.Children {
		f := often[inner.Header]
		w.Inner = append(w.Inner, m.estimate(inner, guess{entered.likely * min(f.likely, 1), entered.sure * min(f.sure, 1)}, lanes))
	}
	return w
}

// profiledTrips returns the mean length of a loop, if a profile has weighed its exits.
func profiledTrips(l *loops.Loop) (int64, bool) {
	var leaves float64
	for _, exit := range l.Exits() {
		share, ok := profiled(exit.From, slices.Index(exit.From.Succs(), exit.To))
		if !ok {
			return 0, false
		}
		leaves += share
	}
	return int64(math.Ceil(1 / max(leaves, 1e-6))), leaves > 0
}

// shortestArray returns the least declared length of the arrays that l indexes with its counter in every
// iteration of in, which is l or a loop inside it, or else 0. An integer that it shifts by its counter counts as an array of bits.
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
		for use := range b.Instrs() {
			switch {
			case use.Op == ssa.OpGEP && use.ElemType.Kind == ssa.ArrayKind && len(use.Args()) == 3 && steps(s, l, use.Arg(2), b):
				consider(use.ElemType.Len)
			case (use.Op == ssa.OpShl || use.Op == ssa.OpLShr || use.Op == ssa.OpAShr) && use.Type().IsInt() && steps(s, l, use.Arg(1), b):
				consider(int64(use.Type().Bits))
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

// Most returns the most operations that the loop is expected to have.
func (w Work) Most() float64 { return w.most(Operations) }

// MostCycles returns the most cycles that the loop is expected to take.
func (w Work) MostCycles() float64 { return w.most(LikelyTicks) / Tick }

func (w Work) most(measure Measure) float64 {
	sum := float64(measure(w))
	for _, inner := range w.Inner {
		sum += inner.most(measure)
	}
	return w.mostTrips() * sum
}

func (w Work) mostTrips() float64 {
	trips := max(w.Trips.Interval().Hi, 0)
	if w.extent > 0 {
		return min(trips, float64(w.extent))
	}
	return trips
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
