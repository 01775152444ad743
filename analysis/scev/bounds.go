package scev

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// Bounds come from eliminating one atom after another, the innermost first, in the manner of Blume
// and Eigenmann's range test: in c*a + r, put for a whichever of its own bounds the sign of c calls
// for. The bounds of a counter rest on its loop's Count, which ValidateCounts makes sure of.

// A Bound is an invariant polynomial that bounds another, provided that nothing in Given is negative.
type Bound struct {
	Poly  Poly
	Given []Poly
}

// A site is a block, and what is known there besides its own facts.
type site struct {
	*ssa.Block
	facts []Cond
}

// Lower returns a bound that p is never below when block at runs.
func (s *Scope) Lower(p Poly, at *ssa.Block) (Bound, bool) {
	return s.bound(p, false, site{Block: at})
}

// Upper returns a bound that p is never above when block at runs.
func (s *Scope) Upper(p Poly, at *ssa.Block) (Bound, bool) { return s.upper(p, site{Block: at}) }

func (s *Scope) bound(p Poly, up bool, at site) (Bound, bool) {
	if up {
		return s.upper(p, at)
	}
	b, ok := s.upper(p.Neg(), at)
	b.Poly = b.Poly.Neg()
	return b, ok
}

func (s *Scope) upper(p Poly, at site) (Bound, bool) {
	a := p.latest()
	if a == nil || !s.spend() {
		return Bound{Poly: p}, p.Invariant()
	}
	coefficient, rest := p.Split(a)
	up, given, ok := s.sign(coefficient, at.Block)
	if !ok {
		return Bound{}, false
	}
	with := func(limit Bound) (Bound, bool) {
		b, ok := s.upper(coefficient.Mul(limit.Poly).Add(rest), at)
		return Bound{b.Poly, slices.Concat(given, limit.Given, b.Given)}, ok
	}
	var best *Bound
	var limits []Bound
	if a.Kind >= Min && (a.Kind == Max) == up { // the atom equals one side, and not the better bound
		x, okX := with(Bound{Poly: a.X})
		if y, okY := with(Bound{Poly: a.Y}); okX && okY {
			best = &Bound{s.Max(x.Poly, y.Poly), slices.Concat(x.Given, y.Given)}
		}
	} else {
		limits = s.limits(a, up, at)
	}
	for _, limit := range s.refine(limits, a, up, at) {
		switch b, ok := with(limit); {
		case !ok:
		case best == nil:
			best = &b
		case !b.Poly.Sub(best.Poly).NonNegative():
			best = &Bound{s.Min(best.Poly, b.Poly), slices.Concat(best.Given, b.Given)}
		}
	}
	if best == nil {
		return Bound{}, false
	}
	return *best, best.Poly.Valid()
}

// sign decides whether p is at least 0 or at most 0, if need be by a likely assumption.
func (s *Scope) sign(p Poly, at *ssa.Block) (positive bool, given []Poly, ok bool) {
	if n, constant := p.Const(); constant {
		return n > 0, nil, true
	}
	for i, signed := range []Poly{p, p.Neg()} {
		if given, ok := s.Require([]Need{{signed, at}}); ok {
			return i == 0, given, true
		}
	}
	return false, nil, false
}

// Require turns needs into invariant polynomials that must not be negative. It fails if they cannot
// be tested before the scope, or hold for no ordinary input.
func (s *Scope) Require(needs []Need) ([]Poly, bool) {
	var conditions []Poly
	for _, need := range needs {
		least, ok := s.Lower(need.Poly, need.At)
		if !ok || !Satisfiable(least.Poly) {
			return nil, false
		}
		conditions = append(append(conditions, least.Given...), least.Poly)
	}
	conditions = slices.DeleteFunc(conditions, Poly.NonNegative)
	return conditions, !s.exact || len(conditions) == 0
}

// limits lists upper or lower bounds of an atom in terms of atoms that come before it.
func (s *Scope) limits(a *Atom, up bool, at site) []Bound {
	switch a.Kind {
	case Min, Max:
		return []Bound{{Poly: a.X}, {Poly: a.Y}}
	case Mod:
		if up {
			return []Bound{{Poly: a.Y.Plus(-1)}}
		}
		return []Bound{{}}
	case Div:
		b, ok := s.bound(a.X, up, at)
		if !ok {
			return nil
		}
		return []Bound{{s.Div(b.Poly, a.Y), b.Given}}
	}
	return s.ownLimits(a, up, at.Block)
}

// ownLimits lists the bounds that a counter has from its loop, or a value from its operation.
func (s *Scope) ownLimits(a *Atom, up bool, at *ssa.Block) []Bound {
	if a.Kind == Counter {
		if !up {
			return []Bound{{}}
		}
		switch count := s.Count(a.Loop); {
		case count == nil:
			return nil
		case s.AfterTest(count, at) && a.Loop.Contains(at):
			return []Bound{{Poly: count.Trips.Plus(-1)}}
		default:
			return []Bound{{Poly: s.Max(count.Trips, Poly{})}}
		}
	}
	const informative = 1 << 30 // the range of an int says nothing about an array
	end := a.interval.Lo
	if up {
		end = a.interval.Hi
	}
	if max(end, -end) < informative {
		return []Bound{{Poly: Const(int64(end))}}
	}
	in := a.Value.(*ssa.Instr)
	if in.Op == ssa.OpSelect || in.Op == ssa.OpPhi {
		return slices.Clone(s.choiceLimits(side{in, up}))
	}
	if (in.Op == ssa.OpURem || in.Op == ssa.OpSRem) && s.IsInvariant(in.Arg(1)) {
		by := s.Signed(in.Arg(1), at)
		given, ok := s.Require(append([]Need{{by.Poly.Plus(-1), at}}, by.Needs...))
		switch {
		case !ok:
		case up:
			return []Bound{{by.Poly.Plus(-1), given}}
		case in.Op == ssa.OpURem:
			return []Bound{{Given: given}}
		default:
			return []Bound{{by.Poly.Neg().Plus(1), given}}
		}
	}
	return nil
}

// A side asks for the upper or the lower bound of a select or a phi.
type side struct {
	choice *ssa.Instr
	up     bool
}

// choiceLimits bounds each of the values to choose from under the condition that chooses it, which
// is how an index is clamped or wrapped round.
func (s *Scope) choiceLimits(q side) []Bound {
	if limits, ok := s.choices[q]; ok {
		return limits
	}
	remember(s, s.choices, q, nil)
	in, widen := q.choice, s.Min
	if !Analyzable(in.Type()) || in.Op == ssa.OpPhi && s.isHeader(in.Block()) {
		return nil
	}
	if q.up {
		widen = s.Max
	}
	var hull []Bound
	for i, v := range in.Args() {
		var at site
		switch {
		case in.Op == ssa.OpPhi:
			at = site{in.Incoming()[i], s.Branch(in.Incoming()[i], in.Block()).facts()}
		case i == 0:
			continue
		default:
			at = site{in.Block(), s.cond(in.Arg(0), i == 1, in.Block(), 0).facts()}
		}
		x := s.Signed(v, at.Block)
		given, exact := s.Require(x.Needs)
		b, ok := s.bound(x.Number(), q.up, at)
		if !exact || !ok {
			return nil
		}
		if b.Given = slices.Concat(given, b.Given); hull != nil {
			b = Bound{widen(hull[0].Poly, b.Poly), slices.Concat(hull[0].Given, b.Given)}
		}
		hull = []Bound{b}
	}
	return remember(s, s.choices, q, hull)
}

func (s *Scope) isHeader(b *ssa.Block) bool {
	l := s.forest.Innermost(b)
	return b == s.Blocks[0] || l != nil && l.Header == b
}

// refine adds the bounds that the conditions on the way to block at put on an atom.
func (s *Scope) refine(limits []Bound, a *Atom, up bool, at site) []Bound {
	inward := int64(1)
	if up {
		inward = -1
	}
	for _, fact := range slices.Concat(s.factsAt(at.Block), at.facts) {
		if fact.Poly.latest() != a {
			continue
		}
		slope, rest := fact.Poly.Split(a)
		n, _ := slope.Const()
		if n != 1 && n != -1 || fact.Op == NonNeg && n != inward {
			continue
		}
		edge := rest.Times(-n)
		if fact.Op == NonZero { // it tells something only at the end of the range
			i := slices.IndexFunc(limits, func(b Bound) bool { return len(b.Given) == 0 && b.Poly.Equal(edge) })
			if edge = edge.Plus(inward); i < 0 {
				continue
			}
		}
		if given, ok := s.Require(fact.Needs); ok {
			limits = append(limits, Bound{edge, given})
		}
	}
	return limits
}
