package licm

import (
	"cmp"

	"github.com/weft-compiler/weft/ssa"
)

// sureToRun finds the instructions that run whenever the loop is entered, before anything can be
// observed. It follows the first iteration for as long as it knows where each branch goes, which
// takes it past the test of a loop with constant bounds, and through the tasks that it spawns.
func (h *hoister) sureToRun() map[*ssa.Instr]bool {
	sure := map[*ssa.Instr]bool{}
	first := firstValues{}
	for from, b := h.loop.Preheader(), h.loop.Header; b != nil && h.loop.Contains(b) && !sure[b.First()]; {
		for in := range b.Instrs() {
			sure[in] = true
			if in.Op == ssa.OpPhi {
				first[in] = first.of(in.ValueFrom(from))
			} else if h.mayStop(in) {
				return sure
			}
		}
		from, b = b, first.successor(b.Terminator())
	}
	return sure
}

func (h *hoister) mayStop(in *ssa.Instr) bool {
	if in.Call != nil {
		e := h.aliases.Effects(in)
		return e.MayExit || e.MayLoop || e.Ordered
	}
	return (in.Op.MayRead() || in.Op.MayWrite()) && !in.IsPlainAccess() && in.Op != ssa.OpDetach
}

// firstValues holds what the phis are in the first iteration.
type firstValues map[ssa.Value]ssa.Value

func (f firstValues) of(v ssa.Value) ssa.Value { return cmp.Or(f[v], v) }

// successor returns where a terminator goes, or nil if that is not known.
func (f firstValues) successor(term *ssa.Instr) *ssa.Block {
	if term.Op == ssa.OpBr || term.Op == ssa.OpDetach || term.Op == ssa.OpReattach {
		return term.Targets()[0]
	}
	if term.Op != ssa.OpCondBr {
		return nil
	}
	test, ok := term.Arg(0).(*ssa.Instr)
	if !ok || test.Op != ssa.OpICmp {
		return nil
	}
	x, xKnown := f.of(test.Arg(0)).(ssa.Int)
	y, yKnown := f.of(test.Arg(1)).(ssa.Int)
	switch {
	case !xKnown || !yKnown:
		return nil
	case holds(test.Pred, x, y):
		return term.Targets()[0]
	}
	return term.Targets()[1]
}

func holds(p ssa.Predicate, x, y ssa.Int) bool {
	order := cmp.Compare(x.Int64(), y.Int64())
	if p.Unsigned() { // sign extension keeps the unsigned order
		order = cmp.Compare(uint64(x.Int64()), uint64(y.Int64()))
	}
	switch p {
	case ssa.EQ:
		return order == 0
	case ssa.NE:
		return order != 0
	case ssa.SLT, ssa.ULT:
		return order < 0
	case ssa.SGT, ssa.UGT:
		return order > 0
	}
	return !holds(p.Negated(), x, y)
}
