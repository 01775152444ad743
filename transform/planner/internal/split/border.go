package split

import (
	"math/bits"
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
)

// A clamp, a wrapped index or a guard has one outcome wherever a few inequalities hold. Each that
// moves with the counter holds from some iteration on, or up to one. If that is near an end of the
// loop it is a border, and the interior is where all of them hold.

// A fold gives the value that an instruction has throughout a part.
type fold struct {
	in *ssa.Instr
	// value may emit code before the copy of the instruction.
	value func(copied *ssa.Instr) ssa.Value
}

type borders struct {
	*subject
	interior
	folds []fold
	radii []*scev.Atom // what the lengths of the inner loops depend on
	// chosen holds the operand that each select picks in the interior.
	chosen map[*ssa.Instr]ssa.Value
}

func atBorders(s *subject) *cut {
	b := &borders{subject: s, chosen: map[*ssa.Instr]ssa.Value{}}
	for _, inner := range s.scope.Loops()[1:] {
		most, ok := s.scope.MostTrips(inner)
		if !ok {
			return nil
		}
		if most.Interval().Hi > 2*maxWidth+1 {
			b.radii = append(b.radii, params(most)...)
			if len(params(most)) == 0 {
				return nil
			}
		}
	}
	if slices.ContainsFunc(s.Phis, b.restsOnPast) {
		return nil
	}
	for in := range s.Instrs() {
		if s.scope.AfterTest(s.Count, in.Block()) || s.Count.Exit.From == s.Latch() && in != s.Latch().Terminator().Arg(0) {
			b.consider(in)
		}
	}
	if len(b.folds) == 0 || !b.onlyFilters() {
		return nil
	}
	return b.cut()
}

// restsOnPast reports whether the formula of a phi has needs that the interior alone cannot meet.
func (b *borders) restsOnPast(phi *ssa.Instr) bool {
	return scev.Analyzable(phi.Type()) && slices.ContainsFunc(b.scope.Wrapped(phi, b.Header).Needs, func(need scev.Need) bool {
		return !need.Poly.Invariant()
	})
}

// onlyFilters reports whether each long inner loop sweeps a window that is as wide as a border.
func (b *borders) onlyFilters() bool {
	edges := slices.Concat(b.starts, b.ends)
	return !slices.ContainsFunc(b.radii, func(radius *scev.Atom) bool {
		return b.Count.Trips.Has(radius) || !slices.ContainsFunc(edges, func(edge scev.Poly) bool { return edge.Has(radius) })
	})
}

func (b *borders) cut() *cut {
	s := b.subject
	s.conditions = append(s.conditions, b.interior.conditions...)
	p := &cut{subject: s, where: "at its borders", forIndependence: !slices.ContainsFunc(b.folds, divides)}
	var start scev.Poly
	for _, from := range b.starts {
		start = s.scope.Max(start, from)
	}
	if !start.IsZero() {
		p.parts = append(p.parts, part{ends: []scev.Poly{start}, thin: b.thin(start)})
	}
	p.parts = append(p.parts, part{ends: b.ends, folds: b.folds})
	p.whole = len(b.ends) == 0
	p.thinRest = !slices.ContainsFunc(b.ends, func(end scev.Poly) bool { return !b.thin(s.Count.Trips.Sub(end)) })
	return p
}

// divides reports whether a fold saves a division, which is a gain in any loop.
func divides(f fold) bool { return f.in.Op == ssa.OpSRem || f.in.Op == ssa.OpURem }

func (b *borders) consider(in *ssa.Instr) {
	if v := b.chosen[in]; v != nil {
		if x := b.scope.Signed(v, in.Block()); x.Poly.Has(b.counter) && b.assume(interior{}, x.Needs) {
			b.scope.Equate(in, x.Poly)
		}
	}
	if len(in.Args()) < 2 || !in.Arg(0).Type().IsInt() || !scev.Analyzable(in.Arg(0).Type()) || in.Type() == ssa.I1 && in.Op != ssa.OpICmp {
		return
	}
	switch {
	case in.Op == ssa.OpICmp && steers(in, 0):
		b.comparison(in)
	case (in.Op == ssa.OpSRem || in.Op == ssa.OpURem) && steers(in, 0):
		b.wrap(in, 0, 0)
	case in.Op == ssa.OpAnd && steers(in, 0):
		_ = b.wrap(in, 0, 1) || b.wrap(in, 1, 1)
	case in.Calls("llvm.smin"), in.Calls("llvm.umin"):
		b.clamp(in, 1)
	case in.Calls("llvm.smax"), in.Calls("llvm.umax"):
		b.clamp(in, -1)
	}
}

// steers reports whether a value soon decides an address or a branch.
func steers(in *ssa.Instr, depth int) bool {
	const maxDepth = 6
	return depth < maxDepth && slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool {
		return u.User.Op == ssa.OpGEP || u.User.Op == ssa.OpCondBr || u.User.Type().IsInt() && steers(u.User, depth+1)
	})
}

func (s *subject) operands(in *ssa.Instr) (x, y scev.Poly, needs []scev.Need) {
	a, b := s.scope.Signed(in.Arg(0), in.Block()), s.scope.Signed(in.Arg(1), in.Block())
	return a.Poly, b.Poly, slices.Concat(a.Needs, b.Needs)
}

// whileNotNegative adds to needs that unsigned order is signed order.
func whileNotNegative(needs []scev.Need, at *ssa.Block, values ...scev.Poly) []scev.Need {
	for _, v := range values {
		needs = append(slices.Clip(needs), scev.Need{Poly: v, At: at})
	}
	return needs
}

func (b *borders) comparison(in *ssa.Instr) {
	x, y, needs := b.operands(in)
	if in.Pred.Unsigned() {
		needs = whileNotNegative(needs, in.Block(), x, y)
	}
	for _, truth := range []bool{true, false} {
		pred, value := in.Pred, ssa.Value(ssa.True)
		if !truth {
			pred, value = pred.Negated(), ssa.False
		}
		for _, margin := range margins(pred, x, y) {
			// An unsigned comparison tests for a negative value too.
			if b.narrowTo(in, needs, false, margin) || in.Pred.Unsigned() && b.narrowTo(in, needs, false, margin, x, y) {
				b.folds = append(b.folds, fold{in, func(*ssa.Instr) ssa.Value { return value }})
				b.follow(in, truth)
				return
			}
		}
	}
}

// margins lists polynomials of which any one, if it is not negative, makes a comparison true.
func margins(pred ssa.Predicate, x, y scev.Poly) []scev.Poly {
	switch pred {
	case ssa.SLT, ssa.ULT:
		return []scev.Poly{y.Sub(x).Plus(-1)}
	case ssa.SLE, ssa.ULE:
		return []scev.Poly{y.Sub(x)}
	case ssa.SGT, ssa.UGT, ssa.SGE, ssa.UGE:
		return margins(pred.Swapped(), y, x)
	case ssa.NE:
		return []scev.Poly{y.Sub(x).Plus(-1), x.Sub(y).Plus(-1)}
	}
	return nil
}

// follow notes what the selects on a decided condition pick, as one clamp often feeds the next.
func (b *borders) follow(cond *ssa.Instr, truth bool) {
	for _, u := range cond.Uses() {
		choice := u.User
		if choice.Op != ssa.OpSelect || u.Index != 0 || !b.Defines(choice) || choice.Type() == ssa.I1 || !choice.Type().IsInt() ||
			!scev.Analyzable(choice.Type()) {
			continue
		}
		b.chosen[choice] = choice.Arg(2)
		if truth {
			b.chosen[choice] = choice.Arg(1)
		}
	}
}

// clamp takes a minimum, for sign 1, or a maximum.
func (b *borders) clamp(in *ssa.Instr, sign int64) {
	x, y, needs := b.operands(in)
	if in.Calls("llvm.umin") || in.Calls("llvm.umax") {
		needs = whileNotNegative(needs, in.Block(), x, y)
	}
	for i, sides := range [][2]scev.Poly{{x, y}, {y, x}} {
		if sides[0].Has(b.counter) && steers(in, 0) && b.narrowTo(in, needs, true, sides[1].Sub(sides[0]).Times(sign)) {
			b.folds = append(b.folds, fold{in, func(copied *ssa.Instr) ssa.Value { return copied.Arg(i) }})
			b.scope.Equate(in, sides[0])
			return
		}
	}
}

// wrap takes the remainder of operand i by the other plus extra, which is 1 for a mask. In the interior
// the quotient is a constant.
func (b *borders) wrap(in *ssa.Instr, i int, extra int64) bool {
	const maxQuotient = 2
	x, period, needs := b.operands(in)
	if i == 1 {
		x, period = period, x
	}
	period = period.Plus(extra)
	n, constant := period.Const()
	if !period.Invariant() || constant && (n < minTrips || extra == 1 && bits.OnesCount64(uint64(n)) != 1) {
		return false
	}
	for quotient := range int64(maxQuotient + 1) {
		rest := x.Sub(period.Times(quotient))
		if !b.narrowTo(in, needs, true, rest, period.Sub(rest).Plus(-1)) {
			continue
		}
		if extra == 1 && !constant {
			b.powers = append(b.powers, period)
		}
		b.folds = append(b.folds, fold{in, func(copied *ssa.Instr) ssa.Value {
			v, w := copied.Arg(i), ssa.Before(copied)
			for range quotient {
				v = w.Binary(ssa.OpSub, ssa.NSW, v, copied.Arg(1-i))
				v = w.Binary(ssa.OpSub, ssa.NSW, v, ssa.ConstInt(v.Type(), extra))
			}
			return v
		}})
		b.scope.Equate(in, rest)
		return true
	}
	return false
}
