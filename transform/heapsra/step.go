package heapsra

import (
	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
)

// maxOffset bounds all constant offsets and sizes, so that sums of them cannot overflow.
const maxOffset = 1 << 40

// A step is what a getelementptr adds: offset, and each term.
type step struct {
	offset int64
	terms  []term
	passed int64 // once it is placed: the whole elements in offset
}

type term struct {
	ssa.Term
	// length is that of the array that Index is a subscript of, or 0.
	length int64
}

// newStep returns nil for arithmetic that it cannot describe.
func newStep(layout *ssa.Layout, gep *ssa.Instr) *step {
	address, ok := layout.AddressOf(gep)
	if !ok || address.Offset < -maxOffset || address.Offset > maxOffset {
		return nil
	}
	s, lengths := &step{offset: address.Offset}, subscriptLengths(gep)
	for i, t := range address.Terms {
		if t.Scale > maxOffset || t.Index.Type().Bits > 64 {
			return nil
		}
		if product := ssa.Match(t.Index, ssa.OpMul, ssa.OpShl); t.Scale == 1 && product != nil && product.Flags.Has(ssa.NSW) {
			if t.Index, t.Scale = scaled(product); t.Scale != 1 {
				lengths[i] = 0
			}
		}
		if t.Scale > 0 {
			s.terms = append(s.terms, term{t, lengths[i]})
		}
	}
	return s
}

// subscriptLengths has, for each index that is no constant, the length of its array, or 0.
func subscriptLengths(gep *ssa.Instr) []int64 {
	var lengths []int64
	t := gep.ElemType
	for i, index := range gep.Args()[1:] {
		c, known := constant(index)
		if !known {
			lengths = append(lengths, 0)
			if i > 0 && t.Kind == ssa.ArrayKind {
				lengths[len(lengths)-1] = t.Len
			}
		}
		if i > 0 {
			t = t.Member(c)
		}
	}
	return lengths
}

// bounds returns the least and the most bytes that a term adds, if they are less than an element apart.
// Where nothing can be proved, and if trusting, it takes C's word that a subscript stays in its array.
func (p *placer) bounds(gep *ssa.Instr, t term) (lo, hi int64, ok bool) {
	r := scev.RangeAt(t.Index, gep.Block(), alias.Of(gep.Block().Func(), p.graph))
	fits := func() bool { return r.Magnitude()*float64(t.Scale) < float64(p.size) }
	if (r.Lo < 0 || !fits()) && p.trusting && t.length > 1 { // a length of 1 may stand for a flexible array
		last := float64(t.length)
		if onlyDereferenced(gep) {
			last--
		}
		r = scev.Interval{Hi: max(min(r.Hi, last), 0)}
	}
	return int64(r.Lo) * t.Scale, int64(r.Hi) * t.Scale, fits()
}

// onlyDereferenced reports whether a pointer cannot be one past the end of its array.
func onlyDereferenced(p *ssa.Instr) bool {
	for _, u := range p.Uses() {
		switch in := u.User; {
		case in.Address() != nil && u.Index == len(in.Args())-1:
		case in.Op == ssa.OpGEP && len(in.Args()) > 2 && in.Arg(1) == ssa.Zero(in.Arg(1).Type()) && onlyDereferenced(in):
		default:
			return false
		}
	}
	return true
}
