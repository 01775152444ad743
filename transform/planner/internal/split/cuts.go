package split

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// The cuts are computed without a branch or a check for overflow, so that to the analysis of a loop
// around they are plain invariants. Where a condition fails, they are all 0.

// polys lists all that the cuts are computed from.
func (p *cut) polys() []scev.Poly {
	list := slices.Concat([]scev.Poly{p.Count.Trips}, p.conditions, p.powers)
	for _, part := range p.parts {
		list = append(list, part.ends...)
	}
	return list
}

// computable adds the conditions on 64-bit parameters under which nothing overflows.
func (p *cut) computable() bool {
	p.conditions = slices.DeleteFunc(p.conditions, scev.Poly.NonNegative)
	polys := p.polys()
	for _, limit := range []int64{1 << 48, 1 << 29, 1 << 18} {
		if slices.ContainsFunc(polys, func(q scev.Poly) bool { return magnitude(q, float64(limit)) > 0x1.fp62 }) {
			continue
		}
		for _, q := range polys {
			for _, a := range params(q) {
				if limited(a) {
					p.conditions = seq.Union(p.conditions, []scev.Poly{a.Poly().Plus(limit), a.Poly().Neg().Plus(limit)})
				}
			}
		}
		return true
	}
	return false
}

func limited(a *scev.Atom) bool {
	return a.Value.Type().IsInt() && a.Poly().Interval().Magnitude() > 1<<32
}

// magnitude bounds q, and each step on the way to it.
func magnitude(q scev.Poly, limit float64) float64 {
	if !q.Invariant() {
		return math.Inf(1)
	}
	sum := 0.0
	for _, t := range q.Terms() {
		product := math.Abs(float64(t.Coef))
		for _, a := range t.Atoms {
			switch {
			case a.Kind != scev.Param:
				product *= max(magnitude(a.X, limit), magnitude(a.Y, limit), 1)
			case limited(a):
				product *= limit
			default:
				product *= max(a.Poly().Interval().Magnitude(), 1)
			}
		}
		sum += product
	}
	return sum
}

// cuts returns where each part ends. They ascend from 0 up to the trip count at most.
func (p *cut) cuts(w *emit.Emitter) []ssa.Value {
	zero := code.I64(0)
	total := w.Max(w.Poly(p.Count.Trips), zero)
	tests := seq.Map(p.conditions, func(condition scev.Poly) ssa.Value { return w.Compare(ssa.SGE, w.Poly(condition), zero) })
	for _, power := range p.powers {
		tests = append(tests, w.Compare(ssa.EQ, w.Binary(ssa.OpAnd, 0, w.Poly(power), w.Poly(power.Plus(-1))), zero))
	}
	if len(tests) > 0 {
		for _, test := range tests[1:] {
			tests[0] = w.Binary(ssa.OpAnd, 0, tests[0], test)
		}
		total = w.Select(tests[0], total, zero)
	}
	cuts, last := make([]ssa.Value, len(p.parts)), zero
	for i, part := range p.parts {
		cuts[i] = total
		for _, end := range part.ends {
			cuts[i] = w.Min(cuts[i], w.Max(w.Poly(end), last))
		}
		last = cuts[i]
	}
	return cuts
}
