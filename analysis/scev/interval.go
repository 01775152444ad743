package scev

import (
	"math"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/ssa"
)

// limit bounds the 64-bit numbers that are taken at face value, so that comparing with it cannot
// itself overflow.
const limit = 1 << 62

// An Interval holds every value that something can have, whatever the inputs. Floating point gives
// it the reach that products need; each operation rounds outwards.
type Interval struct{ Lo, Hi float64 }

func outward(lo, hi float64) Interval {
	const exact, slack = 1 << 52, 0x1p-40
	if math.Abs(lo) > exact {
		lo -= math.Abs(lo) * slack
	}
	if math.Abs(hi) > exact {
		hi += math.Abs(hi) * slack
	}
	return Interval{lo, hi}
}

// Add returns the interval of a sum.
func (i Interval) Add(j Interval) Interval { return outward(i.Lo+j.Lo, i.Hi+j.Hi) }

// Mul returns the interval of a product.
func (i Interval) Mul(j Interval) Interval {
	a, b, c, d := i.Lo*j.Lo, i.Lo*j.Hi, i.Hi*j.Lo, i.Hi*j.Hi
	return outward(min(a, b, c, d), max(a, b, c, d))
}

// Magnitude returns the greatest absolute value.
func (i Interval) Magnitude() float64 { return max(-i.Lo, i.Hi) }

// Interval returns the range of p.
func (p Poly) Interval() Interval {
	if p.invalid {
		return Interval{-math.MaxFloat32, math.MaxFloat32}
	}
	var sum Interval
	for _, t := range p.terms {
		product := outward(float64(t.Coef), float64(t.Coef))
		for _, a := range t.Atoms {
			product = product.Mul(a.interval)
		}
		sum = sum.Add(product)
	}
	return sum
}

// NonNegative reports whether p >= 0 whatever the inputs.
func (p Poly) NonNegative() bool {
	const cases = 3
	return p.nonNegative(cases)
}

// nonNegative tries both sides of up to depth minima and maxima, so that x - min(x, y) is seen.
func (p Poly) nonNegative(depth int) bool {
	if p.Interval().Lo >= 0 {
		return true
	}
	for _, t := range p.terms {
		if len(t.Atoms) != 1 || t.Atoms[0].Kind < Min || depth == 0 {
			continue
		}
		a, rest := t.Atoms[0], p.Sub(t.Poly())
		with := func(side Poly) bool { return rest.Add(side.Times(t.Coef)).nonNegative(depth - 1) }
		if (a.Kind == Max) == (t.Coef > 0) {
			return with(a.X) || with(a.Y)
		}
		return with(a.X) && with(a.Y)
	}
	return false
}

// Negative reports whether p < 0 whatever the inputs.
func (p Poly) Negative() bool { return p.Neg().Plus(-1).NonNegative() }

func (i Interval) hull(j Interval) Interval { return Interval{min(i.Lo, j.Lo), max(i.Hi, j.Hi)} }

// wrap returns i if it lies within the whole range of a type, and else that.
func (i Interval) wrap(whole Interval) Interval {
	if i.hull(whole) == whole {
		return i
	}
	return whole
}

func signedInterval(bits int) Interval {
	half := math.Ldexp(1, bits-1)
	return outward(-half, half-1)
}

// intervalOf returns the signed range of a value from the operations that make it. A check may compute
// the value where the original would not, so the range allows for wrapping whatever the flags say.
func intervalOf(v ssa.Value, depth int) Interval {
	const maxDepth = 6
	if v.Type().IsPtr() {
		return Interval{-0x1p56, 0x1p56} // as far as addresses differ: what lies above is a tag
	}
	if c, ok := v.(ssa.Int); ok {
		return rules.Const(c.Int64())
	}
	if in, ok := v.(*ssa.Instr); ok && depth < maxDepth && Analyzable(v.Type()) {
		return rules.Signed(rules.Result(in, func(v ssa.Value) Interval { return intervalOf(v, depth+1) }), v.Type().Bits)
	}
	return signedInterval(v.Type().Bits)
}

// intervals is the domain in which package ranges computes with Intervals.
type intervals struct{}

func (intervals) Constant(i Interval) (int64, bool) { return int64(i.Lo), i.Lo == i.Hi }

func (intervals) UnlessNegative(x, wide, r Interval) Interval {
	if x.Lo < 0 {
		return r.hull(wide)
	}
	return r
}

func (intervals) Apply(op ranges.Op, a, b Interval, k int64) Interval {
	switch natural := a.Lo >= 0 && b.Lo >= 0; {
	case op == ranges.Const:
		return outward(float64(k), float64(k))
	case op == ranges.Add:
		return a.Add(b)
	case op == ranges.Sub:
		return a.Add(Interval{-b.Hi, -b.Lo})
	case op == ranges.Mul:
		return a.Mul(b)
	case op == ranges.Div && natural:
		return Interval{0, math.Floor(a.Hi / max(b.Lo, 1))}
	case op == ranges.Rem:
		most := max(b.Magnitude()-1, 0)
		return Interval{max(min(a.Lo, 0), -most), most}
	case op == ranges.Shr:
		return Interval{math.Floor(math.Ldexp(a.Lo, -int(k))), math.Floor(math.Ldexp(a.Hi, -int(k)))}
	case op == ranges.And && natural:
		return Interval{0, min(a.Hi, b.Hi)}
	case op == ranges.And && a.Lo >= 0:
		return Interval{0, a.Hi}
	case op == ranges.And && b.Lo >= 0:
		return Interval{0, b.Hi}
	case op == ranges.Or && natural:
		_, bits := math.Frexp(max(a.Hi, b.Hi))
		return outward(0, math.Ldexp(1, bits)-1)
	case op == ranges.Min:
		return Interval{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
	case op == ranges.Max:
		return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
	case op == ranges.Hull:
		return a.hull(b)
	case op == ranges.Meet:
		return Interval{max(a.Lo, b.Lo), min(a.Hi, b.Hi)}
	case op == ranges.Between: // an Interval is never empty
		return Interval{a.Lo, max(a.Lo, b.Hi)}
	case op == ranges.Signed:
		return a.wrap(signedInterval(int(k)))
	case op == ranges.Unsigned:
		return a.wrap(outward(0, math.Ldexp(1, int(k))-1))
	}
	return signedInterval(64)
}

var rules = ranges.Algebra[Interval]{Domain: intervals{}}

// tableInterval returns the range of an integer that is loaded from a small table which never
// changes, such as the offsets of a cell's neighbours.
func (s *Scope) tableInterval(v ssa.Value) (Interval, bool) {
	const maxBytes = 1024
	load, ok := v.(*ssa.Instr)
	if !ok || load.Op != ssa.OpLoad || !load.IsPlainAccess() || !load.Type().IsInt() || load.Type().Bits > 64 {
		return Interval{}, false
	}
	address := pointer.Sum(s.layout, load.Address())
	steps := address.Offset
	for _, term := range address.Terms {
		steps = arith.GCD(steps, term.Scale)
	}
	table, ok := address.Base.(*ssa.Global)
	if !ok || steps%s.layout.Size(load.Type()) != 0 || table.Init == nil || table.ExternallyInitialized ||
		s.Blocks[0].Func().Module().Interposable(&table.Symbol) ||
		s.Alias == nil || !s.Alias.ReadOnly(alias.LocationOf(load)) || s.layout.Size(table.Init.Type()) > maxBytes {
		return Interval{}, false
	}
	return elementInterval(table.Init, load.Type())
}

// elementInterval returns the range of the elements of an array, if all have type t.
func elementInterval(c ssa.Value, t *ssa.Type) (Interval, bool) {
	if c.Type() == t {
		return intervalOf(c, 0), true
	}
	array, ok := c.(*ssa.Aggregate)
	if !ok || c.Type().Kind != ssa.ArrayKind {
		return Interval{}, c == ssa.Zero(c.Type())
	}
	var hull Interval
	for _, element := range array.Elems {
		i, ok := elementInterval(element, t)
		if !ok {
			return Interval{}, false
		}
		hull = hull.hull(i)
	}
	return hull, true
}
