package scev

import (
	"math"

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

func typeInterval(t *ssa.Type) Interval {
	if t.IsPtr() {
		return Interval{-0x1p56, 0x1p56} // as far as addresses differ: what lies above is a tag
	}
	half := math.Ldexp(1, t.Bits-1)
	return outward(-half, half-1)
}

// intervalOf returns the signed range of a value from the operations that make it.
func intervalOf(v ssa.Value, depth int) Interval {
	const maxDepth = 6
	whole := typeInterval(v.Type())
	switch v := v.(type) {
	case ssa.Int:
		return outward(float64(v.Int64()), float64(v.Int64()))
	case *ssa.Instr:
		if depth == maxDepth || !v.Type().IsInt() {
			break
		}
		if i, ok := resultInterval(v, func(n int) Interval { return intervalOf(v.Arg(n), depth+1) }); ok && i.Lo >= whole.Lo && i.Hi <= whole.Hi {
			return i
		}
	}
	return whole
}

func resultInterval(in *ssa.Instr, arg func(int) Interval) (Interval, bool) {
	unsigned := func(n int) Interval {
		if i := arg(n); i.Lo >= 0 {
			return i
		}
		return outward(0, math.Ldexp(1, in.Arg(n).Type().Bits)-1)
	}
	switch in.Op {
	case ssa.OpSExt, ssa.OpTrunc:
		return arg(0), true
	case ssa.OpZExt:
		return unsigned(0), true
	case ssa.OpAdd:
		return arg(0).Add(arg(1)), true
	case ssa.OpMul:
		return arg(0).Mul(arg(1)), true
	case ssa.OpAnd:
		return Interval{0, min(unsigned(0).Hi, unsigned(1).Hi)}, true
	case ssa.OpOr, ssa.OpXor:
		_, bits := math.Frexp(max(unsigned(0).Hi, unsigned(1).Hi))
		return outward(0, math.Ldexp(1, bits)-1), true
	case ssa.OpURem:
		return Interval{0, max(unsigned(1).Hi-1, 0)}, true
	case ssa.OpSRem:
		most := max(arg(1).Magnitude()-1, 0)
		return Interval{max(min(arg(0).Lo, 0), -most), most}, true
	case ssa.OpUDiv:
		return Interval{0, math.Floor(unsigned(0).Hi / max(unsigned(1).Lo, 1))}, true
	case ssa.OpSDiv:
		x, by := arg(0), arg(1)
		return Interval{0, math.Floor(x.Hi / max(by.Lo, 1))}, x.Lo >= 0 && by.Lo >= 0
	case ssa.OpLShr, ssa.OpAShr:
		x := unsigned(0)
		return Interval{0, math.Floor(math.Ldexp(x.Hi, -int(min(unsigned(1).Lo, 64))))}, in.Op == ssa.OpLShr || arg(0).Lo >= 0
	case ssa.OpSelect:
		x, y := arg(1), arg(2)
		return Interval{min(x.Lo, y.Lo), max(x.Hi, y.Hi)}, true
	}
	return Interval{}, false
}
