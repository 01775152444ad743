package split

import (
	"math/bits"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
)

// A clamp, a wrapped index or a guard has one outcome wherever a few inequalities hold. Each that
// moves with the counter holds from some iteration on, or up to one. If that is near an end of the
// loop it is a border, and the interior is where all of them hold.

// maxWidth is the widest border of constant width.
const maxWidth = 32

// A fold gives the value that an instruction has throughout a part.
type fold struct {
	in *ssa.Instr
	// value may emit code before the copy of the instruction.
	value func(copied *ssa.Instr) ssa.Value
}

// An interior is the iterations from the greatest of starts up to the least of ends, given conditions.
type interior struct{ starts, ends, conditions []scev.Poly }

type borders struct {
	*subject
	interior
	folds []fold
	radii []*scev.Atom // what the lengths of the inner loops depend on
	// chosen holds the operand that each select picks in the interior.
	chosen map[*ssa.Instr]ssa.Value
}

func atBorders(s *subject) *plan {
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
	return b.plan()
}

// restsOnPast reports whether the formula of a phi has needs that the interior alone cannot meet.
func (b *borders) restsOnPast(phi *ssa.Instr) bool {
	return scev.Analyzable(phi.Type()) && slices.ContainsFunc(b.scope.Wrapped(phi, b.Header).Needs, func(need scev.Need) bool { return !need.Poly.Invariant() })
}

// onlyFilters reports whether each long inner loop sweeps a window that is as wide as a border.
func (b *borders) onlyFilters() bool {
	edges := slices.Concat(b.starts, b.ends)
	return !slices.ContainsFunc(b.radii, func(radius *scev.Atom) bool {
		return b.Count.Trips.Has(radius) || !slices.ContainsFunc(edges, func(edge scev.Poly) bool { return edge.Has(radius) })
	})
}

func (b *borders) plan() *plan {
	s := b.subject
	s.conditions = append(s.conditions, b.interior.conditions...)
	p := &plan{subject: s, where: "at its borders", onlyIfFree: !slices.ContainsFunc(b.folds, divides)}
	var start scev.Poly
	for _, from := range b.starts {
		start = s.scope.Max(start, from)
	}
	end := s.Count.Trips
	for _, to := range b.ends {
		end = s.scope.Min(end, to)
	}
	if !start.IsZero() {
		p.parts = append(p.parts, part{ends: []scev.Poly{start}, thin: b.thin(start)})
	}
	p.parts = append(p.parts, part{ends: b.ends, folds: b.folds})
	p.whole, p.thinRest = end.Equal(s.Count.Trips), !slices.ContainsFunc(b.ends, func(end scev.Poly) bool { return !b.thin(s.Count.Trips.Sub(end)) })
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
		if choice.Op != ssa.OpSelect || u.Index != 0 || !b.Defines(choice) || choice.Type() == ssa.I1 || !choice.Type().IsInt() || !scev.Analyzable(choice.Type()) {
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

// narrowTo makes the interior one in which needs hold and no margin is negative at in, if some margin
// moves with the counter and each that does is a border. With anyWidth, that may be a parameter.
func (b *borders) narrowTo(in *ssa.Instr, needs []scev.Need, anyWidth bool, margins ...scev.Poly) bool {
	var found interior
	for _, margin := range margins {
		if !b.solve(&found, margin, in.Block()) {
			return false
		}
	}
	widths := slices.Clone(found.starts)
	for _, end := range found.ends {
		widths = append(widths, b.Count.Trips.Sub(end))
	}
	if len(widths) == 0 || slices.ContainsFunc(widths, func(w scev.Poly) bool { return !b.thin(w) && (!anyWidth || !b.unrelated(unrounded(w))) }) {
		return false
	}
	return b.assume(found, needs)
}

// assume makes the interior part of another, and one in which needs hold.
func (b *borders) assume(found interior, needs []scev.Need) bool {
	for _, need := range needs {
		if throughout, ok := b.scope.Require([]scev.Need{need}); ok {
			found.conditions = append(found.conditions, throughout...)
		} else if !b.solve(&found, need.Poly, need.At) {
			return false
		}
	}
	if !scev.Satisfiable(found.conditions...) {
		return false
	}
	b.starts, b.ends = union(b.starts, found.starts), union(b.ends, found.ends)
	b.interior.conditions = union(b.interior.conditions, found.conditions)
	return true
}

// solve adds what makes sure that p is not negative in block at.
func (b *borders) solve(to *interior, p scev.Poly, at *ssa.Block) bool {
	slope, rest := p.Split(b.counter)
	step, constant := slope.Const()
	if !constant {
		step, rest = 0, p
	}
	least, ok := b.scope.Lower(rest, b.plainly(at))
	if !ok {
		return false
	}
	to.conditions = append(to.conditions, least.Given...)
	switch {
	case step > 0:
		to.starts = append(to.starts, b.scope.Div(least.Poly, scev.Const(step)).Neg())
	case step < 0:
		to.ends = append(to.ends, b.scope.Div(least.Poly, scev.Const(-step)).Plus(1))
	default:
		to.conditions = append(to.conditions, least.Poly)
	}
	return true
}

// plainly returns a block that has the loops of at, but not the guards on the way to it.
func (b *borders) plainly(at *ssa.Block) *ssa.Block {
	l := loops.Of(at.Func()).Innermost(at)
	if !b.Contains(at) {
		return at
	}
	if count := b.scope.Count(l); count != nil && b.scope.AfterTest(count, at) && b.scope.Dominates(count.Stay, at) {
		return count.Stay
	}
	return l.Header
}

// thin reports whether a border is at most as wide as a small constant, or as a filter.
func (b *borders) thin(width scev.Poly) bool {
	width = unrounded(width)
	return width.Interval().Hi <= min(maxWidth, b.Count.Trips.Interval().Hi/4) ||
		b.unrelated(width) && !slices.ContainsFunc(params(width), func(a *scev.Atom) bool { return !slices.Contains(b.radii, a) })
}

// unrelated reports whether a width is a matter of parameters, and of others than the loop's length.
func (b *borders) unrelated(width scev.Poly) bool {
	if len(params(width)) == 0 || slices.ContainsFunc(params(width), b.Count.Trips.Has) {
		return false
	}
	offset, _ := width.Terms()[0].Poly().Const()
	return max(offset, -offset) <= maxWidth/2
}

// unrounded turns a number of iterations into a distance, if the loop takes steps of more than one.
func unrounded(width scev.Poly) scev.Poly {
	var quotients, rest, step scev.Poly
	for _, t := range width.Terms() {
		if len(t.Atoms) == 1 && t.Atoms[0].Kind == scev.Div && (step.IsZero() || step.Equal(t.Atoms[0].Y)) {
			quotients, step = quotients.Add(t.Atoms[0].X.Times(t.Coef)), t.Atoms[0].Y
		} else {
			rest = rest.Add(t.Poly())
		}
	}
	if step.IsZero() {
		return width
	}
	return quotients.Add(rest.Mul(step))
}

func params(p scev.Poly) (list []*scev.Atom) {
	p.Mentions(func(a *scev.Atom) bool {
		if a.Kind == scev.Param && !slices.Contains(list, a) {
			list = append(list, a)
		}
		return false
	})
	return list
}

func union(list, more []scev.Poly) []scev.Poly {
	for _, p := range more {
		if !slices.ContainsFunc(list, p.Equal) {
			list = append(list, p)
		}
	}
	return list
}
