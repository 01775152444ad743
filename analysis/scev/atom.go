package scev

import (
	"cmp"
	"fmt"
	"math"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// AtomKind says what an atom stands for.
type AtomKind uint8

// The kinds of atoms. An integer Value counts as signed, and a pointer as its address.
const (
	Param   AtomKind = iota // Value, which is the same throughout the scope
	Varying                 // Value, of which nothing is known but its range
	Counter                 // the number of the current iteration of Loop, from 0
	Div                     // X / Y rounded down, where Y is invariant and positive
	Mod                     // the remainder of that
	Min                     // of X and Y
	Max
)

// An Atom is a variable of a polynomial. Within a scope, equal atoms are equal pointers.
type Atom struct {
	Kind  AtomKind
	Value ssa.Value
	Loop  *loops.Loop // also the innermost one around a Varying value, or nil
	X, Y  Poly

	id       int
	name     string
	rank     int // 0 if invariant; the more often it changes, the higher
	interval Interval
}

// Poly returns the atom as a polynomial.
func (a *Atom) Poly() Poly { return Term{1, []*Atom{a}}.Poly() }

// Invariant reports whether the atom has one value throughout its scope.
func (a *Atom) Invariant() bool { return a.rank == 0 }

// before is the order in which atoms may bound each other: each comes after its own parts.
func (a *Atom) before(b *Atom) bool { return cmp.Or(a.rank-b.rank, a.id-b.id) < 0 }

func (s *Scope) intern(a Atom) *Atom {
	if known := s.atoms[a.name]; known != nil {
		return known
	}
	a.id = len(s.atoms)
	s.atoms[a.name] = &a
	return &a
}

// Counter returns the atom for the iterations of a loop in the scope.
func (s *Scope) Counter(l *loops.Loop) *Atom {
	return s.intern(Atom{
		Kind: Counter, Loop: l, name: fmt.Sprint("k", l.Header.ID()), rank: 2 * l.Depth, interval: Interval{0, limit},
	})
}

// opaque returns the atom for a value that is not looked into.
func (s *Scope) opaque(v ssa.Value) *Atom {
	if a := s.opaques[v]; a != nil {
		return a
	}
	a := Atom{Kind: Param, Value: v, interval: intervalOf(v, 0)}
	if entries, ok := s.tableInterval(v); ok {
		a.interval = entries
	}
	if !s.IsInvariant(v) {
		a.Kind, a.Loop, a.rank = Varying, s.forest.Innermost(v.(*ssa.Instr).Block()), 1
		if a.Loop != nil {
			a.rank += 2 * a.Loop.Depth
		}
	}
	if in, ok := v.(*ssa.Instr); ok && s.twins[in] != nil {
		return s.opaque(s.twins[in])
	}
	if s.opaques[v] == nil { // IsInvariant may have come here first
		a.name = fmt.Sprint("v", len(s.opaques))
		s.opaques[v] = s.intern(a)
	}
	return s.opaques[v]
}

func (s *Scope) compound(kind AtomKind, x, y Poly, interval Interval) Poly {
	const maxSize = 1 << 14
	if x.invalid || y.invalid || x.size()+y.size() > maxSize {
		return Poly{invalid: true}
	}
	name := fmt.Sprintf("%s(%s, %s)", [...]string{Div: "div", Mod: "mod", Min: "min", Max: "max"}[kind], x, y)
	a := Atom{Kind: kind, X: x, Y: y, name: name, interval: interval}
	for _, part := range []*Atom{x.latest(), y.latest()} {
		if part != nil {
			a.rank = max(a.rank, part.rank)
		}
	}
	return s.intern(a).Poly()
}

// Min returns the lesser of x and y.
func (s *Scope) Min(x, y Poly) Poly {
	switch {
	case y.Sub(x).NonNegative():
		return x
	case x.Sub(y).NonNegative():
		return y
	}
	return s.compound(Min, x, y, rules.Min(x.Interval(), y.Interval()))
}

// Max returns the greater of x and y.
func (s *Scope) Max(x, y Poly) Poly {
	switch {
	case y.Sub(x).NonNegative():
		return y
	case x.Sub(y).NonNegative():
		return x
	}
	return s.compound(Max, x, y, rules.Max(x.Interval(), y.Interval()))
}

// Div returns x / y rounded down, for an invariant and positive y.
func (s *Scope) Div(x, y Poly) Poly {
	whole, rest := x.DivMod(y)
	n, constant := rest.Const()
	d, known := y.Const()
	switch {
	case rest.IsZero():
		return whole
	case constant && known && d > 0:
		return whole.Plus(FloorDiv(n, d))
	}
	r, by := rest.Interval(), max(float64(d), 1)
	return whole.Add(s.compound(Div, rest, y, Interval{math.Floor(min(r.Lo, 0) / by), math.Ceil(max(r.Hi, 0) / by)}))
}

// Mod returns the remainder of Div, which is not negative.
func (s *Scope) Mod(x, y Poly) Poly {
	_, rest := x.DivMod(y)
	n, constant := rest.Const()
	if d, known := y.Const(); constant && known && d > 0 {
		return Const(n - d*FloorDiv(n, d))
	}
	return s.compound(Mod, rest, y, Interval{0, max(y.Interval().Hi-1, 0)})
}

// FloorDiv returns n / d rounded down, for a positive d.
func FloorDiv(n, d int64) int64 {
	if n%d < 0 {
		return n/d - 1
	}
	return n / d
}

// Substitute returns p with value in place of a.
func (s *Scope) Substitute(p Poly, a *Atom, value Poly) Poly {
	if !p.Has(a) {
		return p
	}
	var sum Poly
	for _, t := range p.terms {
		product := Const(t.Coef)
		for _, factor := range t.Atoms {
			switch {
			case factor == a:
				product = product.Mul(value)
			case factor.Kind >= Div:
				rebuild := [...]func(x, y Poly) Poly{Div: s.Div, Mod: s.Mod, Min: s.Min, Max: s.Max}[factor.Kind]
				product = product.Mul(rebuild(s.Substitute(factor.X, a, value), s.Substitute(factor.Y, a, value)))
			default:
				product = product.Mul(factor.Poly())
			}
		}
		sum = sum.Add(product)
	}
	return sum
}
