package scalar

// A container keeps its size as two pointers. Once its constructor is inlined, these rewrites give the number back:
//
//	end = n == 0 ? p : p + n;  size = end - p;    →    end = p + n;  size = n;

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/ssa"
)

// A span is the address base + scale * (index + steps). The index may be nil.
type span struct {
	base, index  ssa.Value
	scale, steps int64
}

// spanOf takes apart a chain of steps, within one object, over elements of one size.
func spanOf(layout *ssa.Layout, p ssa.Value, stop ssa.Value) span {
	s, bytes := span{base: p}, int64(0)
	for s.base != stop {
		a, ok := layout.AddressOf(s.base)
		if !ok || !a.Flags.Has(ssa.InBounds) || len(a.Terms) > 1 || len(a.Terms) == 1 && (s.index != nil || a.Terms[0].Index.Type() != ssa.I64) {
			break
		}
		if s.base, bytes = a.Base, bytes+a.Offset; len(a.Terms) == 1 {
			s.scale = a.Terms[0].Scale
			s.index, s.steps = lessConstants(a.Terms[0].Index)
		}
	}
	switch {
	case s.index == nil:
		s.scale, s.steps = 1, bytes
	case s.scale <= 0 || bytes%s.scale != 0:
		return span{base: p, scale: 1}
	default:
		s.steps += bytes / s.scale
	}
	return s
}

// lessConstants returns x and n such that v is x + n.
func lessConstants(v ssa.Value) (x ssa.Value, n int64) {
	for {
		sum := ssa.Match(v, ssa.OpAdd, ssa.OpSub)
		if sum == nil {
			return v, n
		}
		c, constant := sum.Arg(1).(ssa.Int)
		const small = 1 << 20
		if !constant || c.Int64() > small || c.Int64() < -small {
			return v, n
		}
		if v = sum.Arg(0); sum.Op == ssa.OpAdd {
			n += c.Int64()
		} else {
			n -= c.Int64()
		}
	}
}

func (s span) count(b *ssa.Builder) ssa.Value {
	if s.steps == 0 {
		return s.index
	}
	return b.Binary(ssa.OpAdd, 0, s.index, ssa.ConstInt(ssa.I64, s.steps))
}

// joinEnds replaces a phi of two addresses by the one, if that equals the other wherever the other is chosen.
func joinEnds(phi *ssa.Instr) ssa.Value {
	if phi.Type() != ssa.Ptr || len(phi.Args()) != 2 || phi.Block().IsPad() {
		return nil
	}
	f := phi.Block().Func()
	for i, pred := range phi.Incoming() {
		fixed := spanOf(f.Module().Layout, phi.Arg(i), nil)
		general := spanOf(f.Module().Layout, phi.Arg(1-i), fixed.base)
		if fixed.index != nil || general.index == nil || fixed.base != general.base {
			continue
		}
		index, known := valueOn(general.index, pred, phi.Block())
		if !known || (index+general.steps)*general.scale != fixed.steps || general.base == ssa.Value(phi) ||
			!dom.Of(f).Available(general.base, phi.Block().First()) || !dom.Of(f).Available(general.index, phi.Block().First()) {
			continue
		}
		b := ssa.Before(phi.Block().InsertionPoint())
		return b.GEP(ssa.InBounds, ssa.ArrayType(general.scale, ssa.I8), general.base, general.count(b))
	}
	return nil
}

// valueOn returns the value that the branch before an edge leaves to x, if there is just one.
func valueOn(x ssa.Value, from, to *ssa.Block) (int64, bool) {
	if from.Terminator().Op == ssa.OpBr && len(from.Preds()) == 1 {
		from, to = from.Preds()[0], from
	}
	branch := from.Terminator()
	if branch.Op != ssa.OpCondBr || branch.Targets()[0] == branch.Targets()[1] || ssa.Match(branch.Arg(0), ssa.OpICmp) == nil {
		return 0, false
	}
	test := branch.Arg(0).(*ssa.Instr)
	holds := test.Pred
	if branch.Targets()[0] != to {
		holds = holds.Negated()
	}
	tested, n := lessConstants(test.Arg(0))
	return -n, tested == x && is(test.Arg(1), 0) && slices.Contains([]ssa.Predicate{ssa.EQ, ssa.ULE}, holds)
}

// distance rewrites the difference of two pointers, one of which is computed from the other, and its quotients.
func distance(difference *ssa.Instr) ssa.Value {
	s, ok := between(difference)
	if !ok {
		return nil
	}
	b := ssa.Before(difference)
	count := s.count(b)
	for _, user := range difference.Users() {
		if user.Op == ssa.OpSDiv && is(user.Arg(1), s.scale) {
			user.ReplaceUses(count)
		}
	}
	return b.Binary(ssa.OpMul, 0, count, ssa.ConstInt(ssa.I64, s.scale))
}

func between(difference *ssa.Instr) (span, bool) {
	end, start := ssa.Match(difference.Arg(0), ssa.OpPtrToInt), ssa.Match(difference.Arg(1), ssa.OpPtrToInt)
	if end == nil || start == nil || difference.Type() != ssa.I64 {
		return span{}, false
	}
	layout := difference.Block().Func().Module().Layout
	s := spanOf(layout, end.Arg(0), start.Arg(0))
	return s, s.base == start.Arg(0) && s.index != nil && layout.IntPtr() == ssa.I64
}
