package vectorize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// An access is a load or a store.
type access struct {
	scev.Expr
	// affine says that each lane's offset from Base is stride after the last one's.
	affine bool
	stride scev.Poly
	// consecutive says that the lanes' elements are one vector in memory.
	consecutive bool
	// kept says that a lane would load the same each time round the inner loop, but perhaps must not
	// load at all. It does so once, when it first gets there.
	kept bool
}

func (p *plan) findAccesses() {
	p.accesses = map[*ssa.Instr]*access{}
	for in := range p.Instrs() {
		if in.Address() == nil {
			continue
		}
		b := in.Block()
		a := &access{Expr: p.Scope.Signed(in.Address(), b)}
		if p.accesses[in] = a; p.uniformAt(in.Address(), b) {
			continue
		}
		p.findStride(a, in)
		l := p.loopOf(b)
		a.kept = in.Op == ssa.OpLoad && p.masked(b) && l != p.Loop.Loop && !l.Defines(in.Address()) && !p.overwritten(in, l)
	}
}

func (p *plan) findStride(a *access, in *ssa.Instr) {
	b := in.Block()
	stride, start := a.Poly.Split(p.counter())
	if !a.Poly.Valid() || !p.steady(stride, b) || !p.steady(start, b) || !a.Base.Invariant() && !p.atHand(a.Base.Value, b) {
		return
	}
	oneBase := a.Base.Invariant() || p.uniformAt(a.Base.Value, b)
	consecutive := oneBase && stride.Equal(scev.Const(p.sizeOf(in.AccessType())))
	if (consecutive || !p.masked(b)) && p.Assume(a.Needs...) {
		a.affine, a.stride, a.consecutive = true, stride, consecutive
	}
}

// steady reports whether the lanes in b agree on a polynomial, and the vector loop can compute it there.
func (p *plan) steady(poly scev.Poly, b *ssa.Block) bool {
	return !poly.Mentions(func(a *scev.Atom) bool {
		switch {
		case a.Invariant():
			return false
		case a.Kind == scev.Counter:
			return a == p.counter() || !a.Loop.Contains(b)
		case a.Kind == scev.Varying:
			return !a.Value.Type().IsInt() || !p.atHand(a.Value, b) || !p.uniformAt(a.Value, b)
		}
		return !a.Poly().Known()
	})
}

// atHand reports whether v is computed before b, and not in a loop that has ended by then.
func (p *plan) atHand(v ssa.Value, b *ssa.Block) bool {
	in, _ := v.(*ssa.Instr)
	return p.Defines(v) && p.tree.Dominates(in.Block(), b) && p.loopOf(in.Block()).Contains(b)
}

// operands lists the values of the loop that an affine address is computed from.
func (a *access) operands() []ssa.Value {
	atoms := []*scev.Atom{a.Base}
	for _, term := range a.Poly.Terms() {
		atoms = append(atoms, term.Atoms...)
	}
	atoms = slices.DeleteFunc(atoms, func(atom *scev.Atom) bool { return atom.Kind != scev.Varying })
	return seq.Map(atoms, func(atom *scev.Atom) ssa.Value { return atom.Value })
}

func (p *plan) sizeOf(t *ssa.Type) int64 { return p.Header.Func().Module().Layout.Size(t) }
