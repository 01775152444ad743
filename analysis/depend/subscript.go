package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Two accesses to one array are kept apart by one of three arguments, each a few inequalities on
// symbolic bounds, so that a[i*n+j] needs no shape:
//
//   - their ranges over the whole scope do not meet;
//   - each iteration moves both by a stride that is at least as wide as what one iteration touches;
//   - modulo some stride, as that of a row or of a struct, one of the first two holds.

// A footprint is size bytes at an offset, whenever block at runs.
type footprint struct {
	offset, size scev.Poly
	at           *ssa.Block
}

func (a *Access) footprint() footprint { return footprint{a.Poly, a.Size, a.Instr.Block()} }

// neverMeet makes sure that two accesses to one array touch no common byte while the counter has two
// different values, or at all if it is nil.
func (p *Prover) neverMeet(x, y *Access, counter *scev.Atom) bool {
	if p.exhausted() {
		return false
	}
	var ways Clause
	if x.Row != nil {
		ways = p.ways(x.Row, y.Row, counter)
	} else if !x.Base.Invariant() {
		return false
	}
	return p.choose(append(ways, p.ways(x, y, counter)...))
}

func (p *Prover) ways(a, b *Access, counter *scev.Atom) Clause {
	given, ok := p.Scope.Require(slices.Concat(a.Needs, b.Needs))
	if !ok || a.Anywhere || b.Anywhere {
		return nil
	}
	x, y := a.footprint(), b.footprint()
	ways := p.directWays(x, y, counter)
	for _, modulus := range strides(x.offset, y.offset) {
		if slices.ContainsFunc(ways, proven) {
			break
		}
		rx, ry := x, y
		rx.offset = residue(x.offset, modulus)
		ry.offset = rx.offset.Add(residue(y.offset.Sub(rx.offset), modulus))
		window, ok := p.within(rx, ry, modulus)
		if !ok {
			continue
		}
		for _, way := range p.directWays(rx, ry, counter) {
			ways = append(ways, slices.Concat(window, way))
		}
	}
	for i := range ways {
		ways[i] = slices.Concat(given, ways[i])
	}
	return ways
}

func proven(conditions []scev.Poly) bool {
	return !slices.ContainsFunc(conditions, func(c scev.Poly) bool { return !c.NonNegative() })
}

func (p *Prover) directWays(x, y footprint, counter *scev.Atom) Clause {
	var ways Clause
	for _, pair := range [][2]footprint{{x, y}, {y, x}} {
		if way, ok := p.reachesAtMost(pair[0], pair[1], scev.Poly{}); ok {
			ways = append(ways, way)
		}
		if counter == nil {
			continue
		}
		stride, _ := pair[0].offset.Split(counter)
		if !stride.Invariant() || stride.IsZero() {
			continue
		}
		rx, ry := x, y
		rx.offset, ry.offset = x.offset.Sub(stride.Mul(counter.Poly())), y.offset.Sub(stride.Mul(counter.Poly()))
		if way, ok := p.within(rx, ry, stride.Abs()); ok {
			ways = append(ways, way)
		}
	}
	return ways
}

// reachesAtMost returns conditions under which x ends at most distance after y starts.
func (p *Prover) reachesAtMost(x, y footprint, distance scev.Poly) ([]scev.Poly, bool) {
	end, minusStart := p.upper(x.offset.Add(x.size), x.at), p.upper(y.offset.Neg(), y.at)
	if end == nil || minusStart == nil {
		return nil, false
	}
	return slices.Concat(end.Given, minusStart.Given, []scev.Poly{distance.Sub(end.Poly).Sub(minusStart.Poly)}), true
}

// within returns conditions under which x, moved by any multiple of width but 0, misses y.
func (p *Prover) within(x, y footprint, width scev.Poly) ([]scev.Poly, bool) {
	one, okOne := p.reachesAtMost(x, y, width)
	other, okOther := p.reachesAtMost(y, x, width)
	return slices.Concat(one, other, []scev.Poly{width}), okOne && okOther
}

// strides lists the amounts by which the offsets move, and their common divisor.
func strides(x, y scev.Poly) []scev.Poly {
	common := scev.Const(arith.GCD(stepsOf(x, x), stepsOf(y, y)))
	return slices.DeleteFunc(seq.Union(x.Strides(), y.Strides(), []scev.Poly{common}), scev.Poly.IsZero)
}

// residue returns a small polynomial that differs from p by a multiple of modulus.
func residue(p, modulus scev.Poly) scev.Poly {
	m, _ := modulus.Const()
	return p.Sub(p.Plus(m / 2).Quotient(modulus).Mul(modulus))
}
