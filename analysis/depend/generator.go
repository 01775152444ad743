package depend

import (
	"math"

	"github.com/weft-compiler/weft/ssa"
)

// A Generator is a phi of the loop's header that each iteration takes from x to (Factor*x + Increment) & Mask, as a
// linear congruential generator does. Steps compose to one of the same form, so any iteration's value can be had
// in logarithmic time (Brown, Random Number Generation with Arbitrary Strides, 1994).
type Generator struct {
	Phi                     *ssa.Instr
	Factor, Increment, Mask uint64
}

func (l *Loop) generator(phi *ssa.Instr) (Generator, bool) {
	if !phi.Type().IsInt() || phi.Type().Bits > 64 {
		return Generator{}, false
	}
	g, next := Generator{Phi: phi, Mask: math.MaxUint64 >> (64 - phi.Type().Bits)}, phi.ValueFrom(l.Latch())
	if in, ok := next.(*ssa.Instr); ok && in.Op == ssa.OpAnd {
		if mask, constant := in.Arg(1).(ssa.Int); constant && mask.Uint64()&(mask.Uint64()+1) == 0 {
			g.Mask &= mask.Uint64()
		}
	}
	var ok bool
	g.Factor, g.Increment, ok = g.linear(next, 0)
	return g, ok && g.Factor != 0
}

// linear writes v as factor*Phi + increment, modulo Mask + 1.
func (g Generator) linear(v ssa.Value, depth int) (factor, increment uint64, ok bool) {
	const maxDepth = 48
	in, _ := v.(*ssa.Instr)
	switch c, constant := v.(ssa.Int); {
	case constant:
		return 0, c.Uint64(), true
	case in == g.Phi:
		return 1, 0, true
	case in == nil || depth == maxDepth || in.Op.Form() != ssa.FormBinary || in.Op == ssa.OpICmp || in.Op == ssa.OpFCmp:
		return 0, 0, false
	}
	x, by := in.Arg(0), in.Arg(1)
	if ssa.IsConst(x) && (in.Op == ssa.OpAdd || in.Op == ssa.OpMul) {
		x, by = by, x
	}
	c, constant := by.(ssa.Int)
	if !constant {
		return 0, 0, false
	}
	factor, increment, ok = g.linear(x, depth+1)
	switch in.Op {
	case ssa.OpAdd:
		return factor, increment + c.Uint64(), ok
	case ssa.OpSub:
		return factor, increment - c.Uint64(), ok
	case ssa.OpMul:
		return factor * c.Uint64(), increment * c.Uint64(), ok
	}
	return factor, increment, ok && in.Op == ssa.OpAnd && c.Uint64()&g.Mask == g.Mask
}
