package depend

// This file bounds what accesses touch over a whole scope.

import (
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// upper is Scope.Upper, remembered, and nil if there is none.
func (p *Prover) upper(poly scev.Poly, at *ssa.Block) *scev.Bound {
	return seq.Memo(p.bounds, boundKey{poly.String(), at}, func() *scev.Bound {
		if b, ok := p.Scope.Upper(poly, at); ok {
			return &b
		}
		return nil
	})
}

// extent returns a range that holds all that the accesses touch, each after its own base.
func (p *Prover) extent(accesses []*Access) (Range, bool) {
	var hull Range
	for i, a := range accesses {
		r, ok := p.extentOf(a)
		if !ok {
			return hull, false
		}
		if i > 0 {
			r = Range{p.Scope.Min(hull.Lo, r.Lo), p.Scope.Max(hull.Hi, r.Hi)}
		}
		hull = r
	}
	return hull, hull.Lo.Valid() && hull.Hi.Valid()
}

// extentOf falls back on the ends of the object where the subscript has no bound.
func (p *Prover) extentOf(a *Access) (Range, bool) {
	var below, above *scev.Bound
	if !a.Anywhere && p.Assume(a.Needs...) {
		below, above = p.upper(a.Poly.Neg(), a.Instr.Block()), p.upper(a.Poly.Add(a.Size), a.Instr.Block())
	}
	size, sized := objectSize(p.Scope, a.Base)
	if !sized && (below == nil || above == nil) {
		return Range{}, false
	}
	r := Range{Hi: size}
	if below != nil {
		r.Lo = below.Poly.Neg()
		p.demand(below.Given)
	}
	if above != nil {
		r.Hi = above.Poly
		p.demand(above.Given)
	}
	if sized && !a.Poly.Known() { // the range of a loaded index may be far wider than its array
		r = Range{p.Scope.Max(r.Lo, scev.Poly{}), p.Scope.Min(r.Hi, size)}
	}
	return r, true
}

// objectSize returns the size of the object that starts at base, if it is known.
func objectSize(s *scev.Scope, base *scev.Atom) (scev.Poly, bool) {
	if !base.Invariant() {
		return scev.Poly{}, false
	}
	layout := s.Blocks[0].Func().Module().Layout
	size, factors := scev.Const(1), []ssa.Value(nil)
	switch object := base.Value.(type) {
	case *ssa.Global:
		if object.Kind == ssa.Alias || object.Init == nil || s.Blocks[0].Func().Module().Interposable(&object.Symbol) {
			return size, false
		}
		size = scev.Const(layout.Size(object.ValueType))
	case *ssa.Instr:
		switch sizes := libc.Called(object).Sizes(object); {
		case object.Op == ssa.OpAlloca && layout.Sized(object.ElemType):
			size, factors = scev.Const(layout.Size(object.ElemType)), object.Args()
		case sizes != nil && s.Alias.Identified(object):
			factors = sizes
		default:
			return size, false
		}
	default:
		return size, false
	}
	for _, factor := range factors {
		if factor.Type() != ssa.I64 {
			return size, false
		}
		size = size.Mul(s.Opaque(factor))
	}
	return size, size.Valid()
}
