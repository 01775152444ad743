package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// inPlace returns the condition that two arrays are one, as in scale(v, v, n), if the loop is independent then too.
//
// The new code tells LLVM that they are apart. That does no harm while each element is stored once, and all that
// is computed from its old value is over by then.
func (p *Prover) inPlace(xs, ys []*Access) Clause {
	all := slices.Concat(xs, ys)
	writes := seq.Keep(all, isWrite)
	if p.inspection == nil || !p.inspection.Loop.mayCoincide || len(writes) != 1 || writes[0].Instr.Op != ssa.OpStore {
		return nil
	}
	l, store := p.inspection.Loop, writes[0]
	if slices.ContainsFunc(l.Copies, func(c *Copy) bool { return c.Base == xs[0].Base || c.Base == ys[0].Base }) || !l.storesOnce(store) {
		return nil
	}
	var gaps []scev.Poly
	for _, read := range seq.Keep(all, func(a *Access) bool { return a.Base != store.Base }) {
		gap := read.Number().Sub(store.Number())
		if !gap.Invariant() || !read.Size.Equal(store.Size) || !p.Assumed(read.Needs...) || !l.isOverBy(read.Instr, store.Instr) {
			return nil
		}
		gaps = append(gaps, gap, gap.Neg())
	}
	return Clause{gaps}
}

// storesOnce reports whether a store in a single loop, or in the rows of a matrix, is sure never to hit an element twice.
func (l *Loop) storesOnce(store *Access) bool {
	around := l.Scope.LoopsAround(store.Instr.Block())
	stride, rest := store.Poly.Split(l.Scope.Counter(around[len(around)-1]))
	walks := stride.Abs().Sub(store.Size).NonNegative() && !scev.ChangesIn(rest, around[len(around)-1])
	return len(around) <= 2 && l.Assumed(store.Needs...) && walks
}

// isOverBy reports whether nothing but a store, and arithmetic that leads to it, uses what a load reads.
func (l *Loop) isOverBy(load, store *ssa.Instr) bool {
	own := loops.Of(l.Header.Func()).Innermost(store.Block())
	after := flood.Until((*ssa.Block).Succs, func(b *ssa.Block) bool { return b == own.Header }, store.Block())
	outlasts := func(in *ssa.Instr) bool {
		carried, late := in.Op == ssa.OpPhi && in.Block() == own.Header, !runsBefore(in, store) && slices.Contains(after, in.Block())
		return in != store && (!own.Defines(in) || in.Op == ssa.OpStore || in.Op.IsTerminator() || late || carried)
	}
	return load.Op == ssa.OpLoad && !slices.ContainsFunc(flood.From((*ssa.Instr).Users, load), outlasts)
}
