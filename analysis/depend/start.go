package depend

// A time loop that swaps two buffers leaves pointers of which alias analysis knows only that each is one of the two.
// But pointers to the starts of objects lead to different ones unless they are equal, whatever the subscripts are.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// compareStarts tests that two such pointers differ.
func compareStarts(p *Prover, h overlap) bool {
	x, y := h.xs[0].Base, h.ys[0].Base
	if !p.startsObject(x) || !p.startsObject(y) {
		return false
	}
	distance := y.Poly().Sub(x.Poly())
	before := len(p.Checks.Clauses)
	ok := p.choose(Clause{{distance.Plus(-1)}, {distance.Neg().Plus(-1)}})
	if len(p.Checks.Clauses) > before {
		p.noteApart(h.xs, h.ys)
	}
	return ok
}

func (p *Prover) startsObject(base *scev.Atom) bool {
	choices := func(v ssa.Value) []ssa.Value {
		if phi := ssa.Match(v, ssa.OpPhi); phi != nil {
			return phi.Args()
		} else if choice := ssa.Match(v, ssa.OpSelect); choice != nil {
			return choice.Args()[1:]
		}
		return nil
	}
	return base.Invariant() && base.Value != nil && !slices.ContainsFunc(flood.From(choices, base.Value), func(v ssa.Value) bool {
		switch v := v.(type) {
		case *ssa.Global:
			return !p.Scope.Alias.Identified(v)
		case *ssa.Instr:
			allocated := v.Call != nil && libc.Called(v).Sizes(v) != nil && p.Scope.Alias.Identified(v)
			return choices(v) == nil && v.Op != ssa.OpAlloca && !allocated
		}
		return v != ssa.Zero(ssa.Ptr)
	})
}
