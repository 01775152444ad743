package vectorize

// What the loop carries in order is done a lane at a time, after each vector has computed its operands:
//
//	for (j...)                    for (j...; j += 4) {
//	  if (c(j)) s += f(j);    →     t[0:4] = f(j:4);
//	                                for (k in the lanes with c(j + k)) s += t[k];
//	                              }

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// isSum reports whether an accumulator is a floating-point sum that no inner loop adds to.
func isSum(l *loops.Loop, acc *depend.Accumulator) bool {
	forest := loops.Of(l.Header.Func())
	return acc != nil && acc.Operator != nil && acc.Operator.Op == ssa.OpFAdd &&
		!slices.ContainsFunc(acc.Chain, func(in *ssa.Instr) bool { return forest.Innermost(in.Block()) != l })
}

// onlySumsRound reports whether a loop has such sums, and carries nothing else that rounds.
func onlySumsRound(l *loops.Loop) bool {
	sums := 0
	for phi := range l.Header.Phis() {
		switch acc := depend.Folds(l, phi); {
		case isSum(l, acc):
			sums++
		case acc != nil && acc.Operator.Rounds():
			return false
		}
	}
	return sums > 0
}

// inOrder reports whether an accumulator stays a scalar.
func (p *plan) inOrder(acc depend.Accumulator) bool {
	return p.tail != nil || p.adds(acc.Phi)
}

func inChain(acc depend.Accumulator, v ssa.Value) bool {
	in, _ := v.(*ssa.Instr)
	return in == acc.Phi || slices.Contains(acc.Chain, in)
}

// inputs lists what the steps of a sum take besides the sum.
func inputs(acc depend.Accumulator) []ssa.Value {
	return slices.DeleteFunc(seq.Flat(acc.Chain, func(in *ssa.Instr) []ssa.Value { return slices.Clone(in.Args()) }), func(v ssa.Value) bool {
		return inChain(acc, v) || v.Type().IsPtr()
	})
}

// An addition is a step of a sum, with its other operands in memory.
type addition struct {
	*ssa.Instr
	total    *variable
	lanes    ssa.Value // the bits of those whose sum goes through it
	operands map[ssa.Value]row
}

// additions follows a sum back from the end of the body, to find the lanes of each step.
func (w *widener) additions(acc depend.Accumulator, total *variable) (steps []addition) {
	e, all := w.e, w.splat(ssa.True)
	through := map[ssa.Value]ssa.Value{acc.Phi.ValueFrom(w.Latch()): all}
	flow := func(to, mask ssa.Value) {
		if through[to] != nil {
			mask = e.Binary(ssa.OpOr, 0, through[to], mask)
		}
		through[to] = mask
	}
	for _, in := range slices.Backward(acc.Chain) {
		switch mask := through[in]; {
		case mask == nil:
		case in.Op == ssa.OpPhi:
			for _, from := range w.sources(in.Block()) {
				flow(in.ValueFrom(from), w.both(mask, w.flatten(w.edges[loops.Edge{From: from, To: in.Block()}])))
			}
		case in.Op == ssa.OpSelect:
			flow(in.Arg(1), w.both(mask, w.vector(in.Arg(0))))
			flow(in.Arg(2), w.both(mask, w.not(w.vector(in.Arg(0)))))
		default:
			step := addition{Instr: in, total: total, lanes: w.bits(mask), operands: map[ssa.Value]row{}}
			for _, v := range in.Args() {
				if inChain(acc, v) {
					flow(v, mask)
				} else if isVector(w.value(v)) {
					step.operands[v] = w.spill(w.value(v))
				}
			}
			steps = slices.Insert(steps, 0, step)
		}
	}
	return steps
}

func isConditional(acc depend.Accumulator) bool {
	return slices.ContainsFunc(acc.Chain, func(in *ssa.Instr) bool { return in.Op == ssa.OpPhi || in.Op == ssa.OpSelect })
}

// addInOrder goes over the lanes once for all sums, so that their latencies overlap.
func (w *widener) addInOrder(totals map[*ssa.Instr]*variable) {
	e, sums := w.e, w.sums
	steps := seq.Map(sums, func(acc depend.Accumulator) []addition { return w.additions(acc, totals[acc.Phi]) })
	always := !slices.ContainsFunc(sums, isConditional)
	lane := func(k ssa.Value) {
		for i, acc := range sums {
			for _, step := range steps[i] {
				if always {
					w.add(acc, step, k)
					continue
				}
				bit := e.Binary(ssa.OpLShr, 0, e.Resize(step.lanes, ssa.I64, false), k)
				e.If(e.Emit(ssa.OpTrunc, ssa.I1, bit), func() { w.add(acc, step, k) }, nil)
			}
		}
	}
	switch {
	case len(sums) == 0:
	case always:
		e.For(emit.I64(0), emit.I64(w.width), 1, lane, emit.Settled.Property(), emit.NoVectors())
	default:
		some := ssa.Zero(ssa.IntType(int(w.width)))
		for _, step := range slices.Concat(steps...) {
			some = e.Binary(ssa.OpOr, 0, some, step.lanes)
		}
		w.eachOf(some, lane)
	}
}

func (w *widener) add(acc depend.Accumulator, step addition, k ssa.Value) {
	step.total.set(w.copyOf(step.Instr, func(v ssa.Value) ssa.Value {
		if inChain(acc, v) {
			return step.total.get()
		}
		if operand, varies := step.operands[v]; varies {
			return operand.lane(k)
		}
		return w.value(v)
	}))
}

// orderedCycles returns what the lanes of a vector take for all that, to issue and to wait for each other.
func (p *plan) orderedCycles(width int64) (issue, latency float64) {
	share := 1.0
	if p.tail != nil {
		if share = p.likelihood(p.tail.start, 1); share < 1 {
			issue = mispredict
		}
		each := p.tailCycles(p.Loop.Loop) + 1 + 0.25*float64(len(p.tail.inputs))
		return issue + share*float64(width)*each, issue + share*float64(width)*p.model.Recurrence(p.Loop.Loop, nil)
	}
	if slices.ContainsFunc(p.sums, isConditional) {
		share, issue, latency = 0.5, mispredict, mispredict
	}
	var longest float64
	for _, acc := range p.sums {
		var chain float64
		for _, in := range acc.Chain {
			if in.Op != ssa.OpPhi && in.Op != ssa.OpSelect {
				_, cycles := p.model.Scalar(in)
				chain, issue = chain+cycles, issue+share*float64(width)
			}
		}
		longest = max(longest, chain)
	}
	if slices.ContainsFunc(p.Accumulators, isSearch) {
		issue += 1 + p.model.Fills(ssa.I64, width)
	}
	return issue, latency + share*float64(width)*longest
}

// adds reports whether an instruction is a step of a sum.
func (p *plan) adds(in *ssa.Instr) bool {
	return slices.ContainsFunc(p.sums, func(acc depend.Accumulator) bool { return inChain(acc, in) })
}
