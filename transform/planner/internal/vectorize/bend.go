package vectorize

// An index that is clamped, wrapped or mirrored goes up by one from lane to lane, except where it bends at a border. So
// each load tests that, and gathers only there:
//
//	j[0:4] = clamp(x[0:4] + dx, 0, w - 1);
//	s[0:4] += j[0:4] == j[0] + (0, 1, 2, 3) ? in[j[0] : 4] : gather(in, j[0:4]);

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// findBend looks at a load that is not affine, and notes if it would be but for one such index.
func (p *plan) findBend(a *access, in *ssa.Instr) {
	b := in.Block()
	if in.Op != ssa.OpLoad || !p.mostlyFull(b) || !a.Poly.Valid() || !a.oneBase || !a.Base.Invariant() && !p.atHand(a.Base.Value, b) {
		return
	}
	for _, term := range a.Poly.Terms() {
		for _, atom := range term.Atoms {
			stride, start := a.Poly.Split(atom)
			if p.steady(atom.Poly(), b) || !p.steady(stride, b) || !p.steady(start, b) || !p.bends(atom, b) {
				continue
			}
			bent := *a
			bent.stride, bent.bend = stride, atom
			if p.findSteps(&bent, in); len(bent.steps) > 0 && p.Assume(a.Needs...) {
				*a = bent
			}
			return
		}
	}
}

func (p *plan) bends(index *scev.Atom, b *ssa.Block) bool {
	if index.Kind != scev.Varying {
		return p.creeps(index.Poly(), b)
	}
	if !index.Value.Type().IsInt() || !p.atHand(index.Value, b) {
		return false
	}
	sources := flood.From(func(v ssa.Value) []ssa.Value {
		if in, _ := v.(*ssa.Instr); p.varying[v] && in.Block() != p.Header {
			return in.Args()
		}
		return nil
	}, index.Value)
	return p.varying[index.Value] && !slices.ContainsFunc(sources, func(v ssa.Value) bool { return p.varying[v] && !p.keepsPace(v.(*ssa.Instr)) })
}

// keepsPace reports whether an instruction is one that such an index is made by.
func (p *plan) keepsPace(in *ssa.Instr) bool {
	if in.Op == ssa.OpPhi && in.Block() == p.Header {
		step, _ := p.Scope.Wrapped(in, p.Header).Poly.Split(p.counter())
		return step.Equal(scev.Const(1))
	}
	return in.Type().IsInt() && (code.Elementwise(in) != "" || ssa.Match(in, ssa.OpPhi, ssa.OpAdd, ssa.OpSub, ssa.OpSelect, ssa.OpICmp,
		ssa.OpSRem, ssa.OpURem, ssa.OpAnd, ssa.OpOr, ssa.OpXor, ssa.OpSExt, ssa.OpZExt, ssa.OpTrunc, ssa.OpFreeze) != nil)
}

// creeps reports whether a known polynomial rises by at most one from each lane to the next.
func (p *plan) creeps(poly scev.Poly, b *ssa.Block) bool {
	if !poly.Known() {
		return false
	}
	if step, start := poly.Split(p.counter()); p.steady(start, b) {
		n, constant := step.Const()
		return constant && n <= 1
	}
	for _, term := range poly.Terms() {
		if term.Coef != 1 || len(term.Atoms) != 1 || !p.steady(poly.Sub(term.Poly()), b) {
			continue
		}
		switch a := term.Atoms[0]; a.Kind {
		case scev.Min, scev.Max:
			return p.creeps(a.X, b) && p.creeps(a.Y, b)
		case scev.Mod:
			return p.steady(a.X.Sub(p.counter().Poly()), b)
		}
	}
	return false
}

// straight returns whether an index goes up by one across all the lanes. For one that creeps, the ends tell.
func (w *widener) straight(index *scev.Atom) ssa.Value {
	e := w.e
	switch {
	case index == nil:
		return ssa.True
	case index.Kind == scev.Varying:
		// A run that wraps around would not be one of addresses.
		t, all := index.Value.Type(), w.vector(index.Value)
		first := w.lane(all, emit.I64(0))
		run := e.Binary(ssa.OpAdd, 0, w.splat(first), w.laneNumbers(t))
		return w.both(w.not(w.anyOf(e.Compare(ssa.NE, all, run))), e.Compare(ssa.SLT, first, w.lane(all, emit.I64(w.width-1))))
	}
	first, low := e.Counters[w.counter()], e.Poly(index.Poly())
	e.Counters[w.counter()] = e.Add(first, emit.I64(w.width-1))
	high := e.Poly(index.Poly())
	e.Counters[w.counter()] = first
	return e.Compare(ssa.EQ, e.Sub(high, low), emit.I64(w.width-1))
}
