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
	// linear says that each lane's offset from Base is stride after the last one's, given Needs. affine says that those are
	// made sure of, and that the vector loop computes the addresses so.
	linear, affine bool
	stride         scev.Poly
	oneBase        bool
	// indexed says that each lane's address is computed as a scalar, from that lane's indices.
	indexed bool
	// bend, if set, is an index for which stride holds only where it is straight.
	bend *scev.Atom
	// steps lists the strides, in elements, at which a load is done by whole vectors.
	steps []int64
	panel *panel
	// consecutive says that the lanes' elements are one vector in memory.
	consecutive bool
	// kept says that a lane would load the same each time round the inner loop, but perhaps must not
	// load at all. It does so once, when it first gets there.
	kept bool
}

func (p *plan) findAccesses() {
	p.accesses = map[*ssa.Instr]*access{}
	for in := range p.Instrs() {
		if in.Address() == nil || !p.inHead(in) {
			continue
		}
		b := in.Block()
		a := &access{Expr: p.Scope.Signed(in.Address(), b)}
		if p.accesses[in] = a; p.uniformAt(in.Address(), b) || p.locals[in] != nil {
			continue
		}
		a.oneBase = a.Base.Invariant() || p.uniformAt(a.Base.Value, b)
		if p.findStride(a, in); a.linear {
			if p.findSteps(a, in); len(a.steps) > 0 && p.Assume(a.Needs...) {
				a.affine = true
			} else {
				a.steps = nil
			}
		} else {
			p.findBend(a, in)
			a.indexed = a.bend == nil && p.isIndexed(a, in)
		}
		l := p.loopOf(b)
		a.kept = in.Op == ssa.OpLoad && p.masked(b) && l != p.Loop.Loop && !l.Defines(in.Address()) && !p.overwritten(in, l)
		if p.findPanel(a, in); a.kept && !a.consecutive {
			a.steps, a.bend, a.affine = nil, nil, false
		}
	}
}

func (p *plan) findStride(a *access, in *ssa.Instr) {
	b := in.Block()
	stride, start := a.Poly.Split(p.counter())
	if !a.Poly.Valid() || !p.steady(stride, b) || !p.steady(start, b) || !a.Base.Invariant() && !p.atHand(a.Base.Value, b) {
		return
	}
	a.linear, a.stride = true, stride
	consecutive := a.oneBase && stride.Equal(scev.Const(p.sizeOf(in.AccessType())))
	if (consecutive || !p.masked(b)) && p.Assume(a.Needs...) {
		a.affine, a.consecutive = true, consecutive
	}
}

// isIndexed reports whether a gather is better done by plain loads. Each lane must be sure to load.
func (p *plan) isIndexed(a *access, in *ssa.Instr) bool {
	b := in.Block()
	awkward := func(atom *scev.Atom) bool {
		index := atom.Kind == scev.Varying && atom.Value.Type().IsInt() && p.atHand(atom.Value, b)
		return !index && atom != p.counter() && !p.steady(atom.Poly(), b)
	}
	return in.Op == ssa.OpLoad && !p.masked(b) && a.Poly.Valid() && a.Base.Invariant() && !a.linear &&
		!slices.ContainsFunc(a.Poly.Terms(), func(t scev.Term) bool { return slices.ContainsFunc(t.Atoms, awkward) }) &&
		slices.ContainsFunc(a.operands(), func(v ssa.Value) bool { return p.varying[v] && ssa.Match(v, ssa.OpLoad) != nil }) && p.Assume(a.Needs...)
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

// inVectors reports whether an access mostly goes by whole vectors.
func (a *access) inVectors() bool { return a.consecutive || len(a.steps) > 0 || a.panel != nil }

func (p *plan) sizeOf(t *ssa.Type) int64 { return p.Header.Func().Module().Layout.Size(t) }
