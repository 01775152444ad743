package scev

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/internal/base/arith"
)

// A Poly is a polynomial in atoms, over the mathematical integers. The zero value is 0. Polys are
// never changed; arithmetic that outgrows the representation gives one that is not Valid.
type Poly struct {
	terms   []Term // ordered by compareAtoms, none with a zero coefficient
	invalid bool
}

// A Term is Coef times the product of Atoms.
type Term struct {
	Coef  int64
	Atoms []*Atom // by id, repeated for a power
}

const (
	maxTerms  = 64
	maxDegree = 6
)

// Const returns the constant n.
func Const(n int64) Poly { return Term{Coef: n}.Poly() }

// Poly returns the term as a polynomial.
func (t Term) Poly() Poly {
	if t.Coef == 0 {
		return Poly{}
	}
	return Poly{terms: []Term{t}, invalid: t.Coef == math.MinInt64}
}

// compareAtoms is the graded lexicographic order, which multiplication respects, as division needs.
func compareAtoms(a, b Term) int {
	return cmp.Or(len(a.Atoms)-len(b.Atoms), slices.CompareFunc(a.Atoms, b.Atoms, func(x, y *Atom) int { return x.id - y.id }))
}

func collect(terms []Term, invalid bool) Poly {
	slices.SortFunc(terms, compareAtoms)
	p := Poly{terms: terms[:0], invalid: invalid}
	for _, t := range terms {
		if n := len(p.terms) - 1; n >= 0 && compareAtoms(p.terms[n], t) == 0 {
			p.invalid = p.invalid || overflows(float64(p.terms[n].Coef)+float64(t.Coef))
			p.terms[n].Coef += t.Coef
		} else {
			p.terms = append(p.terms, t)
		}
	}
	p.terms = slices.DeleteFunc(p.terms, func(t Term) bool { return t.Coef == 0 })
	if p.invalid || len(p.terms) > maxTerms || p.degree() > maxDegree {
		return Poly{invalid: true}
	}
	return p
}

// overflows leaves room for the rounding of its argument.
func overflows(x float64) bool { return math.Abs(x) > 0x1.fp62 }

func (p Poly) degree() int {
	if len(p.terms) == 0 {
		return 0
	}
	return len(p.terms[len(p.terms)-1].Atoms)
}

// size measures p with all that is inside its atoms, which nesting can double at each step.
func (p Poly) size() int {
	size := 0
	for _, t := range p.terms {
		for _, a := range t.Atoms {
			size += len(a.name)
		}
	}
	return size
}

// Valid reports whether p means anything.
func (p Poly) Valid() bool { return !p.invalid }

// Terms returns the terms, by ascending degree. The slice is read-only.
func (p Poly) Terms() []Term { return p.terms }

// Const returns p's value if it is a constant.
func (p Poly) Const() (int64, bool) {
	if p.invalid || p.degree() > 0 {
		return 0, false
	}
	if len(p.terms) == 0 {
		return 0, true
	}
	return p.terms[0].Coef, true
}

// IsZero reports whether p is the constant 0.
func (p Poly) IsZero() bool { return !p.invalid && len(p.terms) == 0 }

// Equal reports whether p and q are the same valid polynomial.
func (p Poly) Equal(q Poly) bool {
	return !p.invalid && !q.invalid && slices.EqualFunc(p.terms, q.terms, func(a, b Term) bool {
		return a.Coef == b.Coef && slices.Equal(a.Atoms, b.Atoms)
	})
}

// Add returns p + q.
func (p Poly) Add(q Poly) Poly {
	return collect(slices.Concat(p.terms, q.terms), p.invalid || q.invalid)
}

// Sub returns p - q.
func (p Poly) Sub(q Poly) Poly { return p.Add(q.Neg()) }

// Neg returns -p.
func (p Poly) Neg() Poly { return p.Times(-1) }

// Plus returns p + n.
func (p Poly) Plus(n int64) Poly { return p.Add(Const(n)) }

// Times returns p * n.
func (p Poly) Times(n int64) Poly { return p.Mul(Const(n)) }

// Mul returns p * q.
func (p Poly) Mul(q Poly) Poly {
	terms, invalid := make([]Term, 0, len(p.terms)*len(q.terms)), p.invalid || q.invalid
	for _, a := range p.terms {
		for _, b := range q.terms {
			atoms := a.Atoms // terms never change, so they may share
			if len(b.Atoms) > 0 {
				atoms = slices.Concat(a.Atoms, b.Atoms)
				slices.SortFunc(atoms, func(x, y *Atom) int { return x.id - y.id })
			}
			terms = append(terms, Term{a.Coef * b.Coef, atoms})
			invalid = invalid || overflows(float64(a.Coef)*float64(b.Coef))
		}
	}
	return collect(terms, invalid)
}

// Split returns the coefficient and the rest in p = coefficient*a + rest.
func (p Poly) Split(a *Atom) (coefficient, rest Poly) { return p.DivMod(a.Poly()) }

// DivMod returns q and r with p = q*d + r, where no term of r is a multiple of d's last term.
// Coefficients are not split: 5x divided by 2x leaves 5x.
func (p Poly) DivMod(d Poly) (q, r Poly) {
	if d.invalid || len(d.terms) == 0 {
		return Poly{}, p
	}
	lead := d.terms[len(d.terms)-1]
	for r = p; ; {
		var part Poly
		for _, t := range slices.Backward(r.terms) {
			if quotient, ok := t.over(lead); ok {
				part = quotient.Poly()
				break
			}
		}
		if part.IsZero() {
			return q, r
		}
		q, r = q.Add(part), r.Sub(part.Mul(d))
	}
}

func (t Term) over(d Term) (Term, bool) {
	atoms := slices.Clone(t.Atoms)
	for _, a := range d.Atoms {
		i := slices.Index(atoms, a)
		if i < 0 {
			return Term{}, false
		}
		atoms = slices.Delete(atoms, i, i+1)
	}
	return Term{t.Coef / d.Coef, atoms}, t.Coef%d.Coef == 0
}

// Abs returns p or -p, whichever is positive for large parameters.
func (p Poly) Abs() Poly {
	if len(p.terms) > 0 && p.terms[len(p.terms)-1].Coef < 0 {
		return p.Neg()
	}
	return p
}

// Strides lists the invariant amounts, made positive by Abs, that multiply the atoms which change.
func (p Poly) Strides() []Poly {
	var list []Poly
	for _, t := range p.terms {
		for _, a := range t.Atoms {
			if stride, _ := p.Split(a); !a.Invariant() && stride.Invariant() {
				list = append(list, stride.Abs())
			}
		}
	}
	return list
}

// Content returns the greatest common divisor of the coefficients, or 0 for 0.
func (p Poly) Content() int64 {
	var content int64
	for _, t := range p.terms {
		content = arith.GCD(content, t.Coef)
	}
	return content
}

// Mentions reports whether match holds for an atom of p, or for one inside those.
func (p Poly) Mentions(match func(*Atom) bool) bool {
	return slices.ContainsFunc(p.terms, func(t Term) bool {
		return slices.ContainsFunc(t.Atoms, func(a *Atom) bool { return match(a) || a.X.Mentions(match) || a.Y.Mentions(match) })
	})
}

// Has reports whether p depends on a.
func (p Poly) Has(a *Atom) bool { return p.Mentions(func(other *Atom) bool { return other == a }) }

// Invariant reports whether p has one value throughout its scope.
func (p Poly) Invariant() bool { return !p.invalid && p.latest() == nil }

// Known reports whether p is a function of the parameters and the counters alone.
func (p Poly) Known() bool {
	return !p.invalid && !p.Mentions(func(a *Atom) bool { return a.Kind == Varying })
}

// latest returns the atom of p that changes most often, or nil if none does.
func (p Poly) latest() *Atom {
	var latest *Atom
	for _, t := range p.terms {
		for _, a := range t.Atoms {
			if !a.Invariant() && (latest == nil || latest.before(a)) {
				latest = a
			}
		}
	}
	return latest
}

// String is a canonical spelling: within a scope, equal polynomials have equal strings.
func (p Poly) String() string {
	if p.invalid {
		return "invalid"
	}
	parts := []string{"0"}
	for _, t := range p.terms {
		part := strconv.FormatInt(t.Coef, 10)
		for _, a := range t.Atoms {
			part += "*" + a.name
		}
		parts = append(parts, part)
	}
	return strings.Join(parts[min(1, len(p.terms)):], " + ")
}

// Quotient divides so as to leave small coefficients, of either sign, and a constant that is not negative.
func (p Poly) Quotient(stride Poly) Poly {
	n, constant := stride.Const()
	if !constant {
		q, _ := p.DivMod(stride)
		return q
	}
	var q Poly
	for _, t := range p.Terms() {
		if len(t.Atoms) > 0 {
			t.Coef += n / 2
		}
		t.Coef = FloorDiv(t.Coef, n)
		q = q.Add(t.Poly())
	}
	return q
}
