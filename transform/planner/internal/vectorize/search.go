package vectorize

// In a search for the best, each lane keeps its own, and when it found that. In the end the lanes meet in pairs, and of
// two equal ones the earlier wins, as it does in the original:
//
//	for (j...)                               for (j...; j += 4)
//	  if (d(j) < best) best = d(j);    →       where (d(j:4) < best[0:4]) best[0:4] = d(j:4), when[0:4] = j:4;

import (
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// isSearch reports whether an accumulator is the best so far, or what is noted with that.
func isSearch(acc depend.Accumulator) bool {
	return acc.Leader != nil || acc.Operator != nil && acc.Operator.Op == ssa.OpSelect
}

// A search is the best so far, and then what is noted with it.
type search struct {
	members []int     // among the accumulators
	when    *variable // the first iteration of the vector in which each lane last found a better one, or -1
}

func (w *widener) startSearches() {
	for i, leader := range w.Accumulators {
		if !isSearch(leader) || leader.Leader != nil {
			continue
		}
		s := search{[]int{i}, w.newVariable(w.splat(emit.I64(-1)))}
		for j, acc := range w.Accumulators {
			if acc.Leader == leader.Phi {
				s.members = append(s.members, j)
			}
		}
		w.searches = append(w.searches, s)
	}
}

// noteFinds ends an iteration. A better one has other bits, and to compare those raises nothing.
func (w *widener) noteFinds(first ssa.Value) {
	asBits := func(v ssa.Value) ssa.Value {
		if v.Type().Elem.IsFloat() {
			return w.e.Emit(ssa.OpBitCast, bitsOf(v.Type()), v)
		}
		return v
	}
	for _, s := range w.searches {
		best := w.Accumulators[s.members[0]].Phi
		better := w.e.Compare(ssa.NE, asBits(w.vector(best.ValueFrom(w.Latch()))), asBits(w.values[best]))
		s.when.set(w.e.Select(better, w.splat(first), s.when.get()))
	}
}

// settle replaces the initial totals of a search by those of the winning lane, if any has found a better one.
func (w *widener) settle(s search, parts, totals []ssa.Value) {
	e, pred := w.e, w.Accumulators[s.members[0]].Operator.Pred
	of := func(values []ssa.Value) []ssa.Value {
		return seq.Map(s.members, func(i int) ssa.Value { return values[i] })
	}
	equal := ssa.EQ
	if totals[s.members[0]].Type().IsFloat() {
		equal = "oeq"
	}
	winner := func() []ssa.Value {
		lanes := append(of(parts), e.Binary(ssa.OpAdd, 0, s.when.get(), w.laneNumbers(ssa.I64)))
		for half, last := w.width/2, len(lanes)-1; half > 0; half /= 2 {
			low := seq.Map(lanes, func(v ssa.Value) ssa.Value { return w.slice(v, 0, half) })
			high := seq.Map(lanes, func(v ssa.Value) ssa.Value { return w.slice(v, half, half) })
			earlier := e.Binary(ssa.OpAnd, 0, e.Compare(equal, high[0], low[0]), e.Compare(ssa.SLT, high[last], low[last]))
			wins := e.Binary(ssa.OpOr, 0, e.Compare(pred, high[0], low[0]), earlier)
			for i := range lanes {
				lanes[i] = e.Select(wins, high[i], low[i])
			}
		}
		return seq.Map(lanes[:len(s.members)], func(v ssa.Value) ssa.Value { return w.lane(v, emit.I64(0)) })
	}
	found := w.anyOf(e.Compare(ssa.SGE, s.when.get(), w.splat(emit.I64(0))))
	for i, v := range e.Choose(found, winner, func() []ssa.Value { return of(totals) }) {
		totals[s.members[i]] = v
	}
}

// slice returns some consecutive lanes of a vector.
func (w *widener) slice(vector ssa.Value, from, count int64) ssa.Value {
	picks := &ssa.Aggregate{Typ: ssa.VectorType(count, ssa.I32, false)}
	for k := range count {
		picks.Elems = append(picks.Elems, ssa.ConstInt(ssa.I32, from+k))
	}
	return w.e.Emit(ssa.OpShuffleVector, picks.Typ.WithScalar(vector.Type().Elem), vector, ssa.Poison(vector.Type()), picks)
}
