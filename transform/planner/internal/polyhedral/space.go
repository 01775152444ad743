package polyhedral

// This file gives the points of a product as inequalities. All their coefficients are -1, 0 or 1, which
// makes Fourier and Motzkin's elimination exact for integers.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// An inequality says that a sum of multiples of a row, a column and a step, plus rest, is not negative.
type inequality struct {
	coefs [3]int64
	rest  scev.Poly
}

type system []inequality

// A space is where a product runs. Several loops over steps count as one axis, from 0.
type space struct {
	points  system
	shadows [3]system // the points without each axis
	ends    [3]system // and with only that axis
	// lengths is for the dimensions that are no axis by themselves, and that start at 0.
	lengths map[int]scev.Poly
}

func (p *product) findSpace() bool {
	p.space = space{lengths: map[int]scev.Poly{}}
	axes := []int{p.row, p.column}
	if len(p.steps) == 1 {
		axes = append(axes, p.steps[0])
	}
	for dim, l := range p.Loops {
		counter, trips := p.scope.Counter(l).Poly(), p.scope.Count(l).Trips
		if p.scope.Count(l).Exit.From == l.Latch() { // it runs once even if it has no trips, which the guard rules out
			if trips = trips.Plus(1); !trips.Invariant() {
				return false
			}
		}
		if !slices.Contains(axes, dim) {
			p.lengths[dim] = trips
			if !trips.Invariant() || slices.ContainsFunc(p.basis[:dim], func(d direction) bool { return d[dim] != 0 }) {
				return false
			}
		} else if !p.bound(counter, axes) || !p.bound(trips.Plus(-1).Sub(counter), axes) {
			return false
		}
	}
	if len(p.steps) > 1 {
		total := scev.Const(1)
		for _, dim := range p.steps {
			total = total.Mul(p.lengths[dim])
		}
		p.points = append(p.points, inequality{[3]int64{stepAxis: 1}, scev.Poly{}}, inequality{[3]int64{stepAxis: -1}, total.Plus(-1)})
	}
	for axis := range 3 {
		p.shadows[axis] = p.points.without(axis)
	}
	for axis := range 3 {
		p.ends[axis] = p.shadows[(axis+1)%3].without((axis + 2) % 3)
	}
	const maxInequalities = 24
	return !slices.ContainsFunc(append(p.ends[:], p.shadows[:]...), func(s system) bool { return len(s) > maxInequalities || !s.isUnit() })
}

// bound adds that a polynomial of the counters is not negative, if only the axes move it.
func (p *product) bound(poly scev.Poly, axes []int) bool {
	in := inequality{rest: poly}
	for dim, l := range p.Loops {
		slope, constant := p.Stride(poly, p.basis[dim]).Const()
		axis := slices.Index(axes, dim)
		if !constant || axis < 0 && slope != 0 || max(slope, -slope) > 1 {
			return false
		}
		if axis >= 0 {
			in.coefs[axis] = slope
		}
		in.rest = p.scope.Substitute(in.rest, p.scope.Counter(l), scev.Poly{})
	}
	p.points = append(p.points, in)
	return in.rest.Invariant()
}

func (s system) isUnit() bool {
	return !slices.ContainsFunc(s, func(in inequality) bool { return slices.Max(in.coefs[:]) > 1 || slices.Min(in.coefs[:]) < -1 })
}

// without eliminates an axis.
func (s system) without(axis int) (rest system) {
	for _, lower := range s {
		if lower.coefs[axis] == 0 {
			rest = rest.with(lower)
		}
		for _, upper := range s {
			if lower.coefs[axis] > 0 && upper.coefs[axis] < 0 {
				sum := inequality{rest: lower.rest.Add(upper.rest)}
				for i := range sum.coefs {
					sum.coefs[i] = lower.coefs[i] + upper.coefs[i]
				}
				rest = rest.with(sum)
			}
		}
	}
	return rest
}

// with adds an inequality, and keeps only the stronger of two that differ by a constant.
func (s system) with(in inequality) system {
	for i, other := range s {
		if gap, constant := in.rest.Sub(other.rest).Const(); constant && in.coefs == other.coefs {
			if gap < 0 {
				s[i] = in
			}
			return s
		}
	}
	return append(s, in)
}

// couples reports whether an inequality has the given axis and another.
func (s system) couples(axis int) bool {
	return slices.ContainsFunc(s, func(in inequality) bool {
		return in.coefs[axis] != 0 && (in.coefs[(axis+1)%3] != 0 || in.coefs[(axis+2)%3] != 0)
	})
}

// length returns the number of values along an axis, if it is constant.
func (s space) length(axis int) (int64, bool) {
	only := slices.DeleteFunc(slices.Clone(s.ends[axis]), func(in inequality) bool { return in.coefs[axis] == 0 })
	if len(only) != 2 {
		return 0, false
	}
	if n, constant := only[0].rest.Add(only[1].rest).Const(); constant {
		return n + 1, true
	}
	return 0, false
}

// A span is the values from first to last, both included.
type span struct{ first, last ssa.Value }

// A box has a span on each axis that matters.
type box [3]span

func at(v ssa.Value) span { return span{v, v} }

// A quantifier says whether inequalities are to hold at every point of a box, or each at some point.
type quantifier bool

const (
	everywhere quantifier = true
	somewhere  quantifier = false
)

// slack computes an inequality's sum at the worst or the best corner of a box, less its term in skip.
func slack(e *emit.Emitter, in inequality, b box, where quantifier, skip int) ssa.Value {
	sum := e.Poly(in.rest)
	for axis, coef := range in.coefs {
		if coef != 0 && axis != skip {
			corner := b[axis].last
			if coef > 0 == (where == everywhere) {
				corner = b[axis].first
			}
			sum = e.Add(sum, e.Mul(corner, emit.I64(coef)))
		}
	}
	return sum
}

// along returns the span of an axis that the inequalities allow all over a box of the others, within the
// box's own span of it if it has one.
func (s system) along(e *emit.Emitter, axis int, b box) span {
	tighten := func(old, v ssa.Value, pick func(x, y ssa.Value) ssa.Value) ssa.Value {
		if old == nil {
			return v
		}
		return pick(old, v)
	}
	result := b[axis]
	for _, in := range s {
		switch in.coefs[axis] {
		case 1:
			result.first = tighten(result.first, e.Sub(emit.I64(0), slack(e, in, b, everywhere, axis)), e.Max)
		case -1:
			result.last = tighten(result.last, slack(e, in, b, everywhere, axis), e.Min)
		}
	}
	return result
}

// holds tests the inequalities in a box.
func (s system) holds(e *emit.Emitter, b box, where quantifier) ssa.Value {
	least := emit.I64(0)
	for _, in := range s {
		least = e.Min(least, slack(e, in, b, where, -1))
	}
	return e.Compare(ssa.SGE, least, emit.I64(0))
}
