package heapsra

import (
	"math"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
)

// rangeOf bounds the signed value of an integer in block at. Scalar evolution would know more, but
// needs loops in canonical form, and rests on tests at run time.
func rangeOf(v ssa.Value, at *ssa.Block, depth int) scev.Interval {
	const maxDepth = 6
	if c, ok := constant(v); ok {
		return scev.Interval{Lo: float64(c), Hi: float64(c)}
	}
	half := math.Ldexp(1, min(v.Type().Bits, 64)-1)
	if in, ok := v.(*ssa.Instr); ok && depth < maxDepth {
		r, ok := derivedRange(in, at, func(v ssa.Value) scev.Interval { return rangeOf(v, at, depth+1) })
		if ok && r.Lo >= -half && r.Hi < half {
			return r
		}
	}
	return scev.Interval{Lo: -half, Hi: half - 1}
}

// derivedRange bounds the result of an instruction, provided that it does not wrap.
func derivedRange(in *ssa.Instr, at *ssa.Block, of func(ssa.Value) scev.Interval) (scev.Interval, bool) {
	switch in.Op {
	case ssa.OpSExt, ssa.OpTrunc:
		return of(in.Arg(0)), true
	case ssa.OpZExt:
		if r := of(in.Arg(0)); r.Lo >= 0 {
			return r, true
		}
		return scev.Interval{Hi: math.Ldexp(1, in.Arg(0).Type().Bits) - 1}, true
	case ssa.OpAdd:
		return of(in.Arg(0)).Add(of(in.Arg(1))), true
	case ssa.OpSub:
		y := of(in.Arg(1))
		return of(in.Arg(0)).Add(scev.Interval{Lo: -y.Hi, Hi: -y.Lo}), true
	case ssa.OpMul:
		return of(in.Arg(0)).Mul(of(in.Arg(1))), true
	case ssa.OpAnd:
		mask := of(in.Arg(1))
		return scev.Interval{Hi: mask.Hi}, mask.Lo >= 0
	case ssa.OpURem, ssa.OpSRem:
		divisor := of(in.Arg(1))
		if in.Op == ssa.OpSRem && of(in.Arg(0)).Lo < 0 {
			return scev.Interval{Lo: 1 - divisor.Hi, Hi: divisor.Hi - 1}, divisor.Lo > 0
		}
		return scev.Interval{Hi: divisor.Hi - 1}, divisor.Lo > 0
	case ssa.OpSelect:
		x, y := of(in.Arg(1)), of(in.Arg(2))
		return scev.Interval{Lo: min(x.Lo, y.Lo), Hi: max(x.Hi, y.Hi)}, true
	case ssa.OpPhi:
		return counterRange(in, at, of)
	}
	return scev.Interval{}, false
}

// counterRange bounds a phi that counts up by one, and is tested against a constant before each
// iteration or after it.
func counterRange(phi *ssa.Instr, at *ssa.Block, of func(ssa.Value) scev.Interval) (scev.Interval, bool) {
	if len(phi.Args()) != 2 {
		return scev.Interval{}, false
	}
	for i, latch := range phi.Incoming() {
		next := match(phi.Arg(i), ssa.OpAdd)
		if next == nil || next.Arg(0) != ssa.Value(phi) || next.Arg(1) != ssa.Value(ssa.ConstInt(phi.Type(), 1)) {
			continue
		}
		first, tree := of(phi.Arg(1-i)), dom.Of(at.Func())
		if end, stay := limitOf(latch, next); stay == phi.Block() {
			return scev.Interval{Lo: first.Lo, Hi: end - 1}, first.Lo >= 0 && first.Hi < end
		}
		if end, body := limitOf(phi.Block(), phi); body != nil && len(body.Preds()) == 1 && tree.Dominates(body, latch) {
			r := scev.Interval{Lo: first.Lo, Hi: end}
			if tree.Dominates(body, at) {
				r.Hi--
			}
			return r, first.Lo >= 0 && first.Hi < end
		}
	}
	return scev.Interval{}, false
}

// limitOf returns the target that b takes only until a counter has reached end, or nil.
func limitOf(b *ssa.Block, counter ssa.Value) (end float64, until *ssa.Block) {
	branch := b.Terminator()
	if branch.Op != ssa.OpCondBr || b.Succs()[0] == b.Succs()[1] {
		return 0, nil
	}
	test := match(branch.Arg(0), ssa.OpICmp)
	if test == nil || test.Arg(0) != counter {
		return 0, nil
	}
	c, ok := constant(test.Arg(1))
	if !ok {
		return 0, nil
	}
	switch test.Pred {
	case ssa.SLT, ssa.ULT, ssa.NE:
		return float64(c), b.Succs()[0]
	case ssa.EQ:
		return float64(c), b.Succs()[1]
	}
	return 0, nil
}
