package cost

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// An iteration takes the cycles to issue its instructions, or to stream its data, or those of its longest
// recurrence, whichever is most.

const (
	// loopCycles is the price of a scalar loop's own test and step, and entryCycles that of starting a loop.
	loopCycles, entryCycles = 0.4, 4
	// rare is how much less often a branch may be taken than is guessed.
	rare = 4
)

// price fills in the cycles of w's own blocks. lanes is the width of a loop around that LLVM vectorises, or 0.
func (m Model) price(w *Work, often map[*ssa.Block]guess, lanes int64) (innerLanes int64) {
	l, live := w.Loop, m.live(w.Loop)
	own := seq.Filter(l.Instrs(), func(in *ssa.Instr) bool { return live[in] && m.loopOf(in.Block()) == l })
	widest := m.lanes(l, live)
	if lanes == 0 && m.Vectorised(l) {
		lanes = max(min(widest, int64(min(w.mostTrips(), 64))), 1)
	}
	var streamed guess
	var seen []scev.Expr
	for _, in := range own {
		f, cycles := often[in.Block()], m.inLanes(in, lanes)
		if in.Address() != nil && !slices.ContainsFunc(seen, func(other scev.Expr) bool { return Neighbours(m.address(in), other) }) {
			seen = append(seen, m.address(in))
			step := m.step(in, l)
			if step > work.CacheLine && !m.address(in).Poly.Known() { // a table may be small
				step = 0
			} else if step > work.CacheLine {
				cycles += Far
			}
			traffic := f.sure * float64(min(step, work.CacheLine)) / streamBytes
			if streamed.likely += traffic; !m.reused(in) {
				streamed.sure += traffic
			}
		}
		w.Scalar += f.likely * m.inLanes(in, 1)
		if lanes > 1 { // a vector does both arms
			f = guess{1, 1}
		}
		w.Likely, w.Sure, w.Ideal = w.Likely+f.likely*cycles, w.Sure+f.sure*cycles, w.Ideal+f.likely*m.inLanes(in, widest)
	}
	least := streamed
	switch {
	case len(l.Children) > 0 && lanes == 0:
		least = guess{}
		w.Likely, w.Sure = w.Likely+entryCycles*float64(len(l.Children)), w.Sure+entryCycles
	case lanes <= 1 && l.Latch() != nil:
		latency := m.Recurrence(l, nil)
		least = guess{max(least.likely, latency), max(least.sure, latency)}
		w.Likely, w.Sure = w.Likely+loopCycles, w.Sure+loopCycles
	}
	w.Likely, w.Sure, w.Ideal = max(w.Likely, least.likely, 1.0/Tick), max(w.Sure, least.sure, 1.0/Tick), max(w.Ideal, 1.0/Tick)
	return lanes
}

// reused reports whether a loop around an access comes back to the same data, which may then be in the first-level cache.
func (m Model) reused(in *ssa.Instr) bool {
	return slices.ContainsFunc(m.Scope.LoopsAround(in.Block()), func(l *loops.Loop) bool { return m.step(in, l) == 0 })
}

// lanes returns how many iterations LLVM puts in a vector: as many as there is room for the widest that it loads,
// stores or carries.
func (m Model) lanes(l *loops.Loop, live map[*ssa.Instr]bool) int64 {
	widest := int64(1)
	for in := range l.Instrs() {
		switch {
		case in.Address() != nil && m.step(in, l) != 0:
			widest = max(widest, m.sizeOf(in.AccessType()))
		case live[in] && (in.Op == ssa.OpPhi || in.Type().IsFloat()):
			widest = max(widest, m.sizeOf(in.Type()))
		}
	}
	return max(m.VectorBytes/widest, 1)
}

// inLanes prices an instruction for each of so many iterations that run together.
func (m Model) inLanes(in *ssa.Instr, lanes int64) float64 {
	issue, _ := m.Scalar(in)
	switch {
	case lanes <= 1, m.ByLane(in):
		return issue
	case in.Address() != nil, in.Type().IsInt() && !in.Op.MayTrap(): // LLVM narrows integers to the bits that are used
		return max(issue, 0.4) / float64(lanes)
	case issue == 0:
		return 0
	}
	return m.Vector(in, lanes) / float64(lanes)
}

// A guess is a quantity as it is expected, and at the least.
type guess struct{ likely, sure float64 }

// frequencies returns how often each block runs in an iteration of l. It follows the weights of a profile
// where branches have them, and else takes each way alike.
func (m Model) frequencies(l *loops.Loop) map[*ssa.Block]guess {
	often := map[*ssa.Block]guess{l.Header: {1, 1}}
	for _, b := range l.Blocks {
		from := often[b]
		if inner := m.loopOf(b); inner != l { // the ways out of a loop inside are as frequent as the way in
			for inner.Parent != l {
				inner = inner.Parent
			}
			from = often[inner.Header]
		} else if from = (guess{min(from.likely, 1), min(from.sure, 1)}); l.Latch() != nil && m.Scope.Dominates(b, l.Latch()) {
			from = guess{1, 1}
		}
		often[b] = from
		for i, to := range b.Succs() {
			if share := shareOf(b, i, m.loopOf(b)); l.Contains(to) && to != l.Header && (m.loopOf(b) == l || m.loopOf(to) == l) {
				often[to] = guess{often[to].likely + from.likely*share.likely, often[to].sure + from.sure*share.sure}
			}
		}
	}
	return often
}

// shareOf returns how often a block of l goes on to its ith successor.
func shareOf(b *ssa.Block, i int, l *loops.Loop) guess {
	ways := b.Succs()
	if len(ways) == 1 || b.Terminator().Op == ssa.OpDetach || slices.ContainsFunc(ways, func(to *ssa.Block) bool { return !l.Contains(to) }) {
		return guess{1, 1}
	}
	if share, measured := profiled(b, i); measured {
		return guess{share, share}
	}
	if SkippedRarely(ways[i]) {
		return guess{1, 1}
	}
	return guess{1 / float64(len(ways)), 1 / float64(rare*len(ways))}
}

// profiled returns the share of a branch's runs that went to its ith successor, if it has weights.
func profiled(b *ssa.Block, i int) (share float64, ok bool) {
	var weights []float64
	var total float64
	for k, node := 1, b.Terminator().Meta.Get("prof"); node.At(k) != nil; k++ {
		if field, ok := node.At(k).(ssa.MDValue); ok && isInt(field.Value) {
			weight := float64(field.Value.(ssa.Int).Uint64())
			weights, total = append(weights, weight), total+weight
		}
	}
	if len(weights) != len(b.Succs()) || total == 0 {
		return 0, false
	}
	return weights[i] / total, true
}

// SkippedRarely reports whether b runs unless two integers are equal, as for all pairs but i and i.
func SkippedRarely(b *ssa.Block) bool {
	branch := b.Preds()[0].Terminator()
	if len(b.Preds()) > 1 || branch.Op != ssa.OpCondBr {
		return false
	}
	test, _ := branch.Arg(0).(*ssa.Instr)
	if test == nil || test.Op != ssa.OpICmp || ssa.IsConst(test.Arg(1)) {
		return false
	}
	return test.Pred == ssa.NE && b == branch.Targets()[0] || test.Pred == ssa.EQ && b == branch.Targets()[1]
}

// Neighbours reports whether two addresses are always close enough to share a cache line.
func Neighbours(a, b scev.Expr) bool {
	gap, constant := a.Poly.Sub(b.Poly).Const()
	return a.Base == b.Base && constant && max(gap, -gap) < work.CacheLine
}
