package triangular

// Terms with branches would take as long together as apart. If each operand belongs either to a row or to a term, as in a longest
// increasing subsequence, the rows take the lanes of a vector instead, and the branches become selects.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

func (p *plan) hasBranches() bool { return len(p.terms.Blocks) > 2 }

// findLanes returns the formulas of a term, if lanes can compute those.
func (p *plan) findLanes() *recur.Formulas {
	f, err := p.Formulas(p.terms, nil)
	if err != nil || len(f.Updates) != len(p.Variables(p.terms))+len(p.sums) {
		return nil
	}
	for _, n := range f.All() {
		state := slices.ContainsFunc(f.Updates, func(u recur.Update) bool { return u.Old == n })
		if n.Kind == recur.Lookup || n.Kind == recur.Element && !state && p.moves(n, p.rows) && (p.moves(n, p.terms) || f.Loaded(n) != f.True) {
			return nil
		}
	}
	return f
}

// moves reports whether an element or an index changes with a loop.
func (p *plan) moves(n *recur.Node, l *loops.Loop) bool {
	polys := []scev.Poly{n.Poly}
	if a := n.Access; a != nil {
		if polys[0] = a.Poly; a.Row != nil {
			polys = append(polys, a.Row.Poly)
		}
	}
	return slices.ContainsFunc(polys, func(x scev.Poly) bool { return x.Has(p.Scope.Counter(l)) })
}

// inLanes runs so many terms of each row, which must be at least one. It returns the variables of all rows.
func (p *plan) inLanes(e *emit.Emitter, rows []*row, count ssa.Value) []ssa.Value {
	f, phis := p.lanes, len(p.Variables(p.terms))
	olds := seq.Map(f.Updates, func(u recur.Update) *recur.Node { return u.Old })
	scalar := func(r *row) *recur.Evaluator {
		e.Counters[p.Scope.Counter(p.rows)] = r.number
		return &recur.Evaluator{E: e, Poly: e.Poly}
	}
	byRow := func(n *recur.Node) ssa.Value {
		vector := ssa.Poison(ssa.VectorType(together, n.Type, false))
		for lane, r := range rows {
			var x ssa.Value
			switch n.Kind {
			case recur.Carried:
				x = r.variables[slices.Index(olds, n)]
			case recur.Before:
				x = r.Value(n.Value)
			default:
				x = scalar(r).Value(n)
			}
			vector = e.Emit(ssa.OpInsertElement, vector.Type(), vector, x, emit.I64(int64(lane)))
		}
		return vector
	}
	first := seq.Map(olds, byRow)
	last := e.Count(emit.I64(0), count, first, func(term ssa.Value, now []ssa.Value) []ssa.Value {
		e.Counters[p.Scope.Counter(p.terms)] = term
		v := &recur.Evaluator{E: e, Lanes: together, Poly: e.Poly}
		v.Given = func(n *recur.Node) ssa.Value {
			switch at := slices.Index(olds, n); {
			case at >= 0:
				return now[at]
			case n.Kind == recur.Before, p.moves(n, p.rows):
				return byRow(n)
			case n.IsLoad() && f.Loaded(n) != f.True:
				return v.LoadIfAny(n, f.Loaded(n))
			}
			return nil
		}
		return seq.Map(f.Updates, func(u recur.Update) ssa.Value { return v.Vector(u.New) })
	})
	var variables []ssa.Value
	for lane, r := range rows {
		own := func(vector ssa.Value) ssa.Value {
			return e.Emit(ssa.OpExtractElement, vector.Type().Elem, vector, emit.I64(int64(lane)))
		}
		variables = append(variables, seq.Map(last[:phis], own)...)
		for n := phis; n < len(olds); n++ {
			recur.StoreIfChanged(e, olds[n].Access, own(last[n]), own(first[n]), scalar(r).Address(olds[n]))
		}
	}
	return variables
}
