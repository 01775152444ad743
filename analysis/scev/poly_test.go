package scev

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// An algebra makes random polynomials in three atoms, and evaluates them at a random point.
type algebra struct {
	*rand.Rand
	*Scope
	variables []*Atom
	point     map[*Atom]int64
}

func forRandomAlgebras(t *testing.T, property func(a algebra, equal func(what string, got Poly, want int64))) {
	for seed := range uint64(2000) {
		a := algebra{Rand: rand.New(rand.NewPCG(seed, 0)), Scope: &Scope{}, point: map[*Atom]int64{}}
		a.forget()
		for i, low := range []int64{-9, 0, 1} {
			v := a.intern(Atom{Kind: Param, name: fmt.Sprint("v", i), interval: Interval{float64(low), 9}})
			a.variables, a.point[v] = append(a.variables, v), low+a.Int64N(10-low)
		}
		property(a, func(what string, got Poly, want int64) {
			if value := a.value(got); !got.Valid() || value != want {
				t.Fatalf("seed %d: %s is %v = %d, want %d", seed, what, got, value, want)
			}
			if i := got.Interval(); float64(want) < i.Lo || float64(want) > i.Hi || got.NonNegative() && want < 0 || got.Negative() && want >= 0 {
				t.Fatalf("seed %d: %s is %v = %d, against its sign or its interval %v", seed, what, got, want, i)
			}
		})
	}
}

func (a algebra) poly() Poly {
	var sum Poly
	for range a.IntN(4) {
		term := Const(a.Int64N(13) - 6)
		for range a.IntN(3) {
			term = term.Mul(a.variables[a.IntN(3)].Poly())
		}
		sum = sum.Add(term)
	}
	return sum
}

func (a algebra) value(p Poly) (sum int64) {
	for _, t := range p.terms {
		for _, atom := range t.Atoms {
			x, y := a.value(atom.X), a.value(atom.Y)
			quotient := int64(math.Floor(float64(x) / float64(max(y, 1))))
			t.Coef *= [...]int64{Param: a.point[atom], Div: quotient, Mod: x - quotient*y, Min: min(x, y), Max: max(x, y)}[atom.Kind]
		}
		sum += t.Coef
	}
	return sum
}

func TestArithmetic(t *testing.T) {
	forRandomAlgebras(t, func(a algebra, equal func(string, Poly, int64)) {
		p, q, r := a.poly(), a.poly(), a.poly()
		x, y := a.value(p), a.value(q)
		equal("sum", p.Add(q), x+y)
		equal("difference", p.Sub(q), x-y)
		equal("product", p.Mul(q), x*y)
		equal("min", a.Min(p, q), min(x, y))
		equal("max less min", a.Max(p, q).Sub(a.Min(p, r)), max(x, y)-min(x, a.value(r)))
		if one, other := p.Mul(q.Add(r)), r.Mul(p).Add(q.Mul(p)); !one.Equal(other) || one.String() != other.String() {
			t.Fatalf("%v and %v differ", one, other)
		}
	})
}

func TestDivision(t *testing.T) {
	forRandomAlgebras(t, func(a algebra, equal func(string, Poly, int64)) {
		p, d := a.poly(), a.poly()
		if q, r := p.DivMod(d); !q.Mul(d).Add(r).Equal(p) {
			t.Fatalf("%v by %v gives %v and %v", p, d, q, r)
		}
		if x, y := a.value(p), a.value(d); y > 0 {
			remainder := (x%y + y) % y
			equal("quotient", a.Div(p, d), (x-remainder)/y)
			equal("remainder", a.Mod(p, d), remainder)
		}
	})
}

func TestSubstitute(t *testing.T) {
	forRandomAlgebras(t, func(a algebra, equal func(string, Poly, int64)) {
		p := a.poly().Add(a.Div(a.poly(), Const(3))).Add(a.Max(a.poly(), a.poly()))
		v, by := a.variables[0], a.variables[1].Poly().Plus(-4)
		got := a.Substitute(p, v, by)
		a.point[v] = a.value(by)
		if equal("substitution", got, a.value(p)); got.Has(v) {
			t.Fatalf("%v still has %s", got, v.name)
		}
	})
}

func TestOverflowIsInvalid(t *testing.T) {
	big := Const(1 << 62)
	for _, p := range []Poly{big.Add(big), big.Times(4), big.Times(4).Times(0), Const(math.MinInt64).Neg()} {
		if _, constant := p.Const(); p.Valid() || constant || p.NonNegative() || p.Negative() || p.Equal(Poly{}) {
			t.Errorf("%v is taken at face value", p)
		}
	}
}
