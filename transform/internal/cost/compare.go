package cost

import (
	"maps"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// Plans are compared by their cycles on a large input and a typical machine. A test at run time keeps
// each from the inputs that are too small for it.

const (
	usualWorkers = 8
	// largeTrips stands for the length of a loop that only the input decides.
	largeTrips = 1000
	// launchCycles is what it takes to start a parallel loop, and to move its data between caches.
	launchCycles = Parallel / 4

	// ProductGain is how much faster than Ideal a packed product is.
	ProductGain = 2
	// ReuseGain is the speed-up from data that tiles or fusion keep in the cache.
	ReuseGain = 1.5

	// Margin is the speed-up by which a plan must beat a simpler one, since estimates are rough.
	Margin = 1.1
)

// UsualTrips is the length at which plans for the loop are compared.
func (w Work) UsualTrips() float64 {
	if trips, constant := w.Trips.Const(); constant {
		return float64(max(trips, 1))
	}
	return max(min(w.mostTrips(), largeTrips), 1)
}

// Cycles estimates one run of the loop. gain returns the speed-up of a loop that has a plan, and else 0.
// It is not asked about the loops inside such a one, and may be nil.
func (w Work) Cycles(gain func(*loops.Loop) float64) float64 {
	if gain != nil {
		if speedUp := gain(w.Loop); speedUp > 0 {
			return w.Cycles(nil) / speedUp
		}
	}
	sum := w.Likely
	for _, inner := range w.Inner {
		sum += inner.Cycles(gain)
	}
	return w.UsualTrips() * sum
}

// InParallel returns what so many cycles come to on threads that are started so many times.
func InParallel(cycles, launches float64) float64 {
	return min(cycles, cycles/usualWorkers+launches*launchCycles)
}

// ThreadGain is the speed-up of running the loop in parallel as it stands.
func (w Work) ThreadGain() float64 { return w.Cycles(nil) / InParallel(w.Cycles(nil), 1) }

// MostInspection is the greatest share of a loop's own time that its inspector may take.
const MostInspection = 0.5

// Inspection returns the time of an inspector as a share of its loop's.
func (m Model) Inspection(w Work, in *depend.Inspection) float64 {
	own := map[*loops.Loop]float64{}
	for kept := range in.Loop.Instrs() {
		if l := m.loopOf(kept.Block()); in.Slice[kept] && l.Moves(kept) { // with no stores beside it, the rest is hoisted
			issue, _ := m.Scalar(kept)
			own[l] += issue
		}
	}
	for _, probe := range in.Probes {
		own[m.loopOf(probe.At)] += ProbeCycles(probe)
	}
	for l := range own {
		if m.Vectorised(l) {
			own[l] /= float64(m.VectorBytes / 8)
		}
	}
	if in.EachIteration { // its hulls are then sorted
		own[in.Loop.Loop] += float64(CheckStep * len(in.Written))
	}
	return w.Weigh(own) / w.Cycles(nil)
}

// MostScan is the share of a loop's time that a scan may take. It runs on one thread.
const MostScan = 0.2

// Scan returns that share. LLVM makes one test of an inner loop that does nothing but count up to its checks.
func (m Model) Scan(w Work, scan *depend.Scan) float64 {
	own, loads := map[*loops.Loop]float64{}, map[*loops.Loop]bool{scan.Loop.Loop: true}
	for kept := range scan.Loop.Instrs() {
		if l := m.loopOf(kept.Block()); scan.Slice[kept] && (kept.Op.IsTerminator() || l.Moves(kept)) {
			issue, latency := m.Scalar(kept)
			own[l] += issue
			if alias.Rounds(kept) {
				own[l] += latency
			}
			loads[l] = loads[l] || kept.Op == ssa.OpLoad && l.Moves(kept.Address()) || alias.Rounds(kept) || len(l.Children) > 0
		}
	}
	maps.DeleteFunc(own, func(l *loops.Loop, _ float64) bool { return !loads[l] })
	return w.Weigh(own) / w.Cycles(nil)
}

// ProbeCycles is the price of one run of a probe.
func ProbeCycles(p depend.Probe) float64 {
	if p.Over == nil {
		return 0.5
	}
	return 1 + 0.25*float64(len(p.Again))
}

// Part sums what each run of some blocks counts, over one run of w: as often as they are likely to run, and at the least.
func (m Model) Part(w Work, each map[*ssa.Block]float64) (likely, sure float64) {
	often := m.frequencies(w.Loop)
	for _, b := range w.Loop.Blocks {
		if m.loopOf(b) == w.Loop {
			likely, sure = likely+often[b].likely*each[b], sure+often[b].sure*each[b]
		}
	}
	for _, inner := range w.Inner {
		f := often[inner.Loop.Header]
		innerLikely, innerSure := m.Part(inner, each)
		likely, sure = likely+min(f.likely, 1)*innerLikely, sure+min(f.likely, 1)*innerSure
	}
	return w.UsualTrips() * likely, w.UsualTrips() * sure
}

// Weigh sums what each iteration of some loops counts, over one run of w.
func (w Work) Weigh(each map[*loops.Loop]float64) float64 {
	sum := each[w.Loop]
	for _, inner := range w.Inner {
		sum += inner.Weigh(each)
	}
	return w.UsualTrips() * sum
}
