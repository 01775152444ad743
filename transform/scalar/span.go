package scalar

// A container keeps its size as two pointers. Once its constructor is inlined, these rewrites give the number back:
//
//	end = n == 0 ? p : p + n;  size = end - p;    →    end = p + n;  size = n;

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/seq"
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

// joinEnds rewrites a phi of addresses, as rewrite does.
func joinEnds(phi *ssa.Instr) ssa.Value {
	if phi.Type() != ssa.Ptr || len(phi.Args()) != 2 || phi.Block().IsPad() {
		return nil
	}
	if twin := phiOf(phi, phi.Args()...); twin != nil {
		return twin
	}
	for i := range phi.Args() {
		if end := endReached(phi.Arg(i), phi.Incoming()[i], phi.Block()); end != nil {
			phi.SetArg(i, end)
			return phi
		}
		if joined := coverBy(phi, i); joined != nil {
			return joined
		}
	}
	return nil
}

// phiOf finds another phi of the same block that has some values on its two edges, or nil.
func phiOf(phi *ssa.Instr, values ...ssa.Value) ssa.Value {
	for _, other := range ssa.UsesOf(seq.Find(slices.Values(values), func(v ssa.Value) bool { return !ssa.IsConst(v) })) {
		if twin := other.User; twin != phi && twin.Op == ssa.OpPhi && twin.Block() == phi.Block() &&
			twin.ValueFrom(phi.Incoming()[0]) == values[0] && twin.ValueFrom(phi.Incoming()[1]) == values[1] {
			return twin
		}
	}
	return nil
}

// endReached returns the end of the range that a cursor has walked through, if an edge is taken only once it is there.
func endReached(v ssa.Value, from, to *ssa.Block) ssa.Value {
	cursor := ssa.Match(v, ssa.OpPhi)
	test, holds := testOn(from, to)
	if cursor == nil || len(cursor.Args()) != 2 || holds != ssa.EQ || test.Arg(0) != v || ssa.Match(test.Arg(1), ssa.OpGEP) == nil {
		return nil
	}
	// Equal addresses may yet belong to different objects.
	layout := from.Func().Module().Layout
	for i, start := range cursor.Args() {
		if spanOf(layout, cursor.Arg(1-i), v).base == v && spanOf(layout, test.Arg(1), start).base == start {
			return test.Arg(1)
		}
	}
	return nil
}

// coverBy returns one address for a phi, if its other value's formula also gives the one on edge i.
func coverBy(phi *ssa.Instr, i int) ssa.Value {
	f, first := phi.Block().Func(), phi.Block().First()
	fixed := spanOf(f.Module().Layout, phi.Arg(i), nil)
	general := spanOf(f.Module().Layout, phi.Arg(1-i), fixed.base)
	test, holds := testOn(phi.Incoming()[i], phi.Block())
	if fixed.index != nil || general.index == nil || holds != ssa.EQ && holds != ssa.ULE || !is(test.Arg(1), 0) {
		return nil
	}
	tested, n := lessConstants(test.Arg(0))
	if tested != general.index || (general.steps-n)*general.scale != fixed.steps || !dom.Of(f).Available(tested, first) {
		return nil
	}
	base := general.base
	if base != fixed.base {
		bases := []ssa.Value{base, base}
		bases[i] = fixed.base
		base = phiOf(phi, bases...)
	} else if !dom.Of(f).Available(base, first) {
		return nil
	}
	if base == nil {
		return nil
	}
	b := ssa.Before(phi.Block().InsertionPoint())
	return b.GEP(ssa.InBounds, ssa.ArrayType(general.scale, ssa.I8), base, general.count(b))
}

// testOn returns the comparison just before an edge, and what holds of its operands there; or nil and "".
func testOn(from, to *ssa.Block) (*ssa.Instr, ssa.Predicate) {
	if from.Terminator().Op == ssa.OpBr && len(from.Preds()) == 1 {
		from, to = from.Preds()[0], from
	}
	branch := from.Terminator()
	if branch.Op != ssa.OpCondBr || branch.Targets()[0] == branch.Targets()[1] || ssa.Match(branch.Arg(0), ssa.OpICmp) == nil {
		return nil, ""
	}
	test := branch.Arg(0).(*ssa.Instr)
	if branch.Targets()[0] != to {
		return test, test.Pred.Negated()
	}
	return test, test.Pred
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
