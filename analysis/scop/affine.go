package scop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/scev"
)

// MaxParam bounds the magnitude of each parameter, which must be tested at run time. With the limit
// on coefficients, it keeps the generated loop bounds far from overflow.
const MaxParam = 1 << 36

const maxCoefficient = 1 << 16

// isAffine reports whether isl can be told of p. Each product of invariant atoms is one parameter.
func isAffine(p scev.Poly) bool {
	return p.Known() && !slices.ContainsFunc(p.Terms(), func(t scev.Term) bool {
		magnitude := max(t.Coef, -t.Coef)
		switch {
		case len(t.Atoms) == 0:
			return magnitude > MaxParam
		case magnitude > maxCoefficient:
			return true
		case t.Poly().Invariant():
			return slices.ContainsFunc(t.Atoms, func(a *scev.Atom) bool { return a.Kind == scev.Param && a.Value.Type().IsPtr() })
		case len(t.Atoms) > 1:
			return true
		}
		a := t.Atoms[0]
		_, constant := a.Y.Const()
		return !isAffine(a.X) || !isAffine(a.Y) || !constant && (a.Kind == scev.Div || a.Kind == scev.Mod)
	})
}

// spell writes an affine polynomial for isl, in which the counter of the n-th loop around is in.
func (s *Scop) spell(p scev.Poly) string {
	parts := []string{"0"}
	for _, t := range p.Terms() {
		switch {
		case len(t.Atoms) == 0:
			parts[0] = s.spellConst(t.Coef)
		case t.Poly().Invariant():
			parts = append(parts, fmt.Sprintf("%d*p%d", t.Coef, s.param(scev.Term{Coef: 1, Atoms: t.Atoms}.Poly())))
		default:
			parts = append(parts, fmt.Sprintf("%d*%s", t.Coef, s.spellAtom(t.Atoms[0])))
		}
	}
	return "(" + strings.Join(parts, " + ") + ")"
}

// large is the least constant that is hidden from isl behind a parameter. isl's scheduler is far
// quicker, and finds simpler schedules, when a size is a name and not a number.
const large = 48

func (s *Scop) spellConst(n int64) string {
	rest, multiple, param := s.splitConst(n)
	if multiple == 0 {
		return fmt.Sprint(rest)
	}
	return fmt.Sprintf("%d + %d*p%d", rest, multiple, param)
}

// splitConst returns a constant as a small one and a multiple of a parameter.
func (s *Scop) splitConst(n int64) (rest, multiple int64, param int) {
	const near = 8
	magnitude, sign := max(n, -n), max(min(n, 1), -1)
	for i, p := range s.Params {
		if size, ok := p.Const(); ok && max(magnitude-size, size-magnitude) <= near {
			return sign * (magnitude - size), sign, i
		}
	}
	if magnitude < large {
		return n, 0, 0
	}
	return 0, sign, s.param(scev.Const(magnitude))
}

// context spells what isl may know of the hidden constants.
func (s *Scop) context() string {
	known := []string{"true"}
	for i, p := range s.Params {
		if _, ok := p.Const(); ok {
			known = append(known, fmt.Sprintf("p%d >= %d", i, large))
		}
	}
	return strings.Join(known, " and ")
}

// Linear returns the multiples of a statement's counters and of the parameters, by isl's names, and the constant that add up
// to a subscript. It fails on one with a division, a minimum or a maximum.
func (s *Scop) Linear(st *Statement, p scev.Poly) (counters []int64, params map[string]int64, constant int64, ok bool) {
	counters, params = make([]int64, len(st.Loops)), map[string]int64{}
	for _, t := range p.Terms() {
		switch {
		case len(t.Atoms) == 0:
			multiple, param := int64(0), 0
			if constant, multiple, param = s.splitConst(t.Coef); multiple != 0 {
				params[fmt.Sprint("p", param)] = multiple
			}
		case t.Poly().Invariant():
			params[fmt.Sprint("p", s.param(scev.Term{Coef: 1, Atoms: t.Atoms}.Poly()))] = t.Coef
		case t.Atoms[0].Kind == scev.Counter && slices.Contains(st.Loops, t.Atoms[0].Loop):
			counters[slices.Index(st.Loops, t.Atoms[0].Loop)] = t.Coef
		default:
			return nil, nil, 0, false
		}
	}
	return counters, params, constant, true
}

func (s *Scop) spellAtom(a *scev.Atom) string {
	divisor, _ := a.Y.Const()
	switch a.Kind {
	case scev.Div:
		return fmt.Sprintf("floor(%s/%d)", s.spell(a.X), divisor)
	case scev.Mod:
		return fmt.Sprintf("(%s mod %d)", s.spell(a.X), divisor)
	case scev.Min:
		return fmt.Sprintf("min(%s, %s)", s.spell(a.X), s.spell(a.Y))
	case scev.Max:
		return fmt.Sprintf("max(%s, %s)", s.spell(a.X), s.spell(a.Y))
	}
	return fmt.Sprint("i", len(s.Scope.LoopsAround(a.Loop.Header))-1)
}

func (s *Scop) param(p scev.Poly) int {
	if !slices.ContainsFunc(s.Params, p.Equal) {
		s.Params = append(s.Params, p)
	}
	return slices.IndexFunc(s.Params, p.Equal)
}

// Names lists n variables that start with prefix, such as "i0, i1".
func Names(prefix string, n int) string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i)
	}
	return strings.Join(names, ", ")
}

// Notation returns the union of pieces, with the declaration of the parameters.
func (s *Scop) Notation(pieces ...string) string {
	union := "{ " + strings.Join(pieces, "; ") + " }"
	if len(s.Params) == 0 {
		return union // in a schedule tree, isl would take "[]" for a band of no rows
	}
	return "[" + Names("p", len(s.Params)) + "] -> " + union
}

// spellCond writes a condition for isl, if it is affine, and makes sure of what it needs.
func (s *Scop) spellCond(c scev.Cond) (string, bool) {
	var needs []scev.Need
	var affine func(scev.Cond) bool
	affine = func(c scev.Cond) bool {
		needs = append(needs, c.Needs...)
		return c.Op != scev.Unknown && isAffine(c.Poly) && !slices.ContainsFunc(c.Parts, func(part scev.Cond) bool { return !affine(part) })
	}
	if !affine(c) || !s.Assume(needs...) {
		return "", false
	}
	return s.formula(c), true
}

func (s *Scop) formula(c scev.Cond) string {
	switch c.Op {
	case scev.And:
		return "(" + s.formula(c.Parts[0]) + " and " + s.formula(c.Parts[1]) + ")"
	case scev.Or:
		return "(" + s.formula(c.Parts[0]) + " or " + s.formula(c.Parts[1]) + ")"
	case scev.Zero:
		return "0 = " + s.spell(c.Poly)
	case scev.NonZero:
		return "0 != " + s.spell(c.Poly)
	}
	return "0 <= " + s.spell(c.Poly)
}
