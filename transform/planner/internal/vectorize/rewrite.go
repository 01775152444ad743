package vectorize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A widener writes the vector loop.
type widener struct {
	*plan
	e *emit.Emitter

	values  map[*ssa.Instr]ssa.Value // a scalar for what is uniform, and else a vector
	defined []*ssa.Instr             // in the order in which they got those
	blocks  map[*ssa.Block]lanes
	edges   map[loops.Edge]lanes
	quieted map[quietKey]ssa.Value
	idle    idleBits
	arrays  map[*local]ssa.Value
	lone    *[2]row // the addresses and results of a load by lane

	searches []search

	level *level    // the loop that is being written
	mask  ssa.Value // the lanes that run the code being written, or nil for all

	negative *variable  // whether any lane took the square root of a negative number
	sqrt     *ssa.Instr // a call that would have said so in errno
}

// unrolled keeps LLVM from copying a loop whose several vectors already do what unrolling would.
func unrolled() ssa.Metadata { return ssa.NewProperty("llvm.loop.unroll.runtime.disable") }

// version puts the vector loop before the scalar one, which goes on from where that ends.
func (p *plan) version() emit.Version {
	var trips ssa.Value
	least := emit.I64(p.narrowest().width)
	if len(p.Children) == 0 && p.scattered() != nil { // a list of neighbours gains nothing from a single vector
		least = emit.I64(2 * p.narrowest().width)
	}
	v := emit.Version{
		Nests: []*loops.Loop{p.Loop.Loop}, Scope: p.Scope, Work: []cost.Work{p.work}, Checks: &p.Checks, Marks: []emit.Mark{emit.Settled},
		Require: func(e *emit.Emitter) {
			trips = e.Exact(p.Count.Trips)
			e.RequireAtLeast(trips, p.hideFromNeighbours(e, least))
			for _, panel := range p.panels {
				e.RequireAtLeast(emit.I64(longestPanel), e.Exact(panel.steps))
			}
		},
		Pays: func(e *emit.Emitter) {
			for _, l := range p.limits {
				e.RequireAtLeast(emit.I64(l.most), e.Poly(l.trips))
			}
		},
		Code: func(e *emit.Emitter) {
			var final map[*ssa.Instr]ssa.Value
			p.withPanels(e, func() { final = p.vectorLoops(e, trips) })
			e.ResumeWith(p.Header, final)
		},
	}
	// The tests that a short loop in new code could afford are those that it needs.
	if !p.declared && (!p.model.Unrolled(p.Loop.Loop) || !code.InVersion(p.Header)) {
		v.Least = func(e *emit.Emitter) ssa.Value {
			const never = 1 << 50
			return e.Select(e.Compare(ssa.SGE, e.Poly(p.Count.Trips), least), emit.I64(cost.Call), emit.I64(never))
		}
	}
	// A task and new code leave their function, and anywhere else the user's loop is to stay as it was.
	if task.At(p.Header).Parent == nil && !code.InVersion(p.Header) {
		v.Original = emit.Used
	}
	return v
}

// vectorLoops returns the values that the original's variables have after all whole vectors.
func (p *plan) vectorLoops(e *emit.Emitter, trips ssa.Value) map[*ssa.Instr]ssa.Value {
	// The state is the iterations that are done, and then the accumulators.
	state := append([]ssa.Value{emit.I64(0)}, seq.Map(p.Accumulators, func(acc depend.Accumulator) ssa.Value { return e.Initial(acc.Phi) })...)
	for _, s := range slices.Backward(p.shapes) {
		w := &widener{
			plan: p.in(s), e: e, values: map[*ssa.Instr]ssa.Value{}, blocks: map[*ssa.Block]lanes{}, edges: map[loops.Edge]lanes{},
			quieted: map[quietKey]ssa.Value{}, arrays: map[*local]ssa.Value{},
		}
		end := e.Binary(ssa.OpAnd, 0, trips, emit.I64(-s.width))
		run, skip := func() []ssa.Value { return w.vectorLoop(state, end) }, func() []ssa.Value { return state }
		switch {
		case s.variant != nil:
			state = e.ChooseVariant(*s.variant, e.Compare(ssa.SLT, state[0], end), run, skip)
		case len(p.shapes) > 1:
			state = e.Choose(e.Compare(ssa.SLT, state[0], end), run, skip)
		default:
			state = run()
		}
	}
	final := map[*ssa.Instr]ssa.Value{}
	e.Counters[p.counter()] = state[0]
	for _, induction := range p.Inductions {
		final[induction.Phi] = e.Expr(induction.Value, induction.Phi.Type())
	}
	for i, acc := range p.Accumulators {
		final[acc.Phi] = state[1+i]
	}
	return final
}

// vectorLoop takes a state on to the iteration end, which must be a whole number of vectors away.
func (w *widener) vectorLoop(state []ssa.Value, end ssa.Value) []ssa.Value {
	e := w.e
	var parts []ssa.Value
	for i, acc := range w.Accumulators {
		if w.inOrder(acc) {
			parts = append(parts, state[1+i])
		} else {
			parts = append(parts, w.splat(emit.StartOfPart(acc, state[1+i])))
		}
	}
	w.startSearches()
	w.negative = w.newVariable(ssa.False)
	below := func(index ssa.Value) ssa.Value { return e.Compare(ssa.SLT, index, end) }
	parts = e.While(state[0], emit.I64(w.width), below, parts, w.iteration, unrolled())
	e.Loc = w.Loc()
	w.reportNegative()
	w.idle.completePhis()

	totals := slices.Clone(state[1:])
	for i, acc := range w.Accumulators {
		switch {
		case w.inOrder(acc):
			totals[i] = parts[i]
		case !isSearch(acc):
			for k := range w.width {
				totals[i] = acc.Operator.Apply(e.Builder, totals[i], w.lane(parts[i], emit.I64(k)))
			}
		}
	}
	for _, s := range w.searches {
		w.settle(s, parts, totals)
	}
	return append([]ssa.Value{end}, totals...)
}

func (w *widener) iteration(first ssa.Value, parts []ssa.Value) []ssa.Value {
	w.e.Counters[w.counter()] = first
	for _, induction := range w.Inductions {
		w.values[induction.Phi] = w.steps(induction)
	}
	totals := map[*ssa.Instr]*variable{}
	for i, acc := range w.Accumulators {
		if w.values[acc.Phi] = w.splat(parts[i]); w.inOrder(acc) {
			totals[acc.Phi] = w.newVariable(parts[i])
		}
	}
	w.level = &level{Loop: w.Loop.Loop}
	w.body(nil)
	w.e.Loc = w.Loc()
	if w.addInOrder(totals); w.tail != nil {
		w.runTail(totals)
	}
	w.noteFinds(first)
	return seq.Map(w.Accumulators, func(acc depend.Accumulator) ssa.Value {
		if w.inOrder(acc) {
			return totals[acc.Phi].get()
		}
		return w.vector(acc.Phi.ValueFrom(w.Latch()))
	})
}

// steps returns an induction's value in each lane.
func (w *widener) steps(induction depend.Induction) ssa.Value {
	e, t := w.e, induction.Phi.Type()
	step, _ := induction.Value.Poly.Split(w.counter())
	offsets := func(t *ssa.Type) ssa.Value {
		return e.Binary(ssa.OpMul, 0, w.splat(e.Resize(e.Poly(step), t, true)), w.laneNumbers(t))
	}
	first := w.splat(e.Expr(induction.Value, t))
	if t.IsPtr() {
		return e.GEP(0, ssa.I8, first, offsets(ssa.I64))
	}
	return e.Binary(ssa.OpAdd, 0, first, offsets(t))
}
