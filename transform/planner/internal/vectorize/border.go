package vectorize

// Masks that come from the borders of an image are full in nearly all vectors. Loads test for that, and the cost model counts on it.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/ssa"
)

// mostlyFull reports whether lanes are idle in b only at borders, if at all.
func (p *plan) mostlyFull(b *ssa.Block) bool {
	l := p.loopOf(b)
	return !p.masked(b) || p.withinBorders(b) && (l == p.Loop.Loop || (!p.divergent[l] || p.isClamped(l)) && p.mostlyFull(l.Preheader()))
}

// withinBorders reports whether only bounds on the counters keep lanes from a block in an iteration of its loop.
func (p *plan) withinBorders(b *ssa.Block) bool {
	l := p.loopOf(b)
	if p.onSpine(b) {
		return true
	}
	before := flood.Until((*ssa.Block).Preds, func(at *ssa.Block) bool { return at == l.Header }, b.Preds()...)
	return !slices.ContainsFunc(before, func(at *ssa.Block) bool {
		return p.loopOf(at) == l && p.forks(at) && !isBound(p.Scope.Branch(at, at.Succs()[0]))
	})
}

func isBound(c scev.Cond) bool {
	return c.Op == scev.NonNeg && c.Poly.Known() ||
		len(c.Parts) > 0 && !slices.ContainsFunc(c.Parts, func(part scev.Cond) bool { return !isBound(part) })
}

// isClamped reports whether the lanes disagree on a loop's length only where its ends are clamped, as from max(x - r, 0) to
// min(x + r, w - 1).
func (p *plan) isClamped(l *loops.Loop) bool {
	count := p.Scope.Count(l)
	if count == nil || len(l.Exits()) > 1 || !count.Trips.Known() || !count.Trips.Has(p.counter()) {
		return false
	}
	slope, known := p.slope(count.Trips)
	return known && slope == 0
}

// slope returns how much a polynomial grows from lane to lane, away from the borders.
func (p *plan) slope(poly scev.Poly) (sum int64, known bool) {
	for _, term := range poly.Terms() {
		if !term.Poly().Has(p.counter()) {
			continue
		}
		step, a := int64(1), term.Atoms[0]
		switch {
		case len(term.Atoms) > 1:
			return 0, false
		case a.Kind == scev.Min || a.Kind == scev.Max:
			moving := a.X
			if !moving.Has(p.counter()) {
				moving = a.Y
			}
			if step, known = p.slope(moving); !known {
				return 0, false
			}
		case a != p.counter():
			return 0, false
		}
		sum += term.Coef * step
	}
	return sum, true
}
