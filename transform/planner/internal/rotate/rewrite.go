package rotate

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// minPeriods is the fewest iterations of the unrolled loop that tiles can gain from.
const minPeriods = 2

// draft puts the unrolled loop before the original or, if there are events, on its back edge.
func (t *timeLoop) draft() *planning.Draft {
	preheader, from := t.Preheader(), t.Preheader()
	if len(t.events) > 0 {
		from = t.Latch()
	}
	detour := t.Detour(from)
	e := emit.Before(detour.Branch, t.scope, t.Loc())
	clock := t.startClock(e)
	steps := t.quietSteps(e, clock)
	periods := e.FloorDiv(steps, emit.I64(int64(t.period)))
	e.RequireAtLeast(periods, emit.I64(minPeriods))
	e.Open()

	ids := e.Func().NumBlockIDs()
	final, header := t.unroll(e, periods, detour.State)
	var later ssa.Value
	if clock != nil {
		later = e.Add(clock.now, e.Mul(periods, emit.I64(int64(t.period))))
	}
	merge := e.Resume()
	for i, initial := range detour.State {
		final[i] = merge(initial, final[i])
	}
	if clock != nil {
		clock.install(t.Header, preheader, detour.Branch.Block(), merge(clock.now, later))
	}
	detour.Resume(final)
	emit.Tidy(e.Func(), ids)
	return &planning.Draft{Headers: []*ssa.Block{header}, Fallback: e.Fallback, Discard: func() {
		clock.remove()
		detour.Close()
	}}
}

// quietSteps tests what is known of the loop, and returns how many steps the unrolled one may run.
func (t *timeLoop) quietSteps(e *emit.Emitter, c *clock) ssa.Value {
	e.RequireAll(t.conditions...)
	for _, cells := range t.distinct {
		e.Require(e.Compare(ssa.NE, cells[0], cells[1]))
	}
	steps := e.Max(e.Exact(t.Count.Trips), emit.I64(0))
	if c != nil {
		steps = e.Min(e.Sub(steps, c.now), c.quietSteps)
	}
	return steps
}

// unroll returns the state after so many periods, and the header of the loop that runs them.
func (t *timeLoop) unroll(e *emit.Emitter, periods ssa.Value, initial []ssa.Value) (final []ssa.Value, header *ssa.Block) {
	held := map[*slot]ssa.Value{}
	for _, s := range t.slots {
		if s.phi != nil {
			held[s] = initial[slices.Index(t.Phis, s.phi)]
			continue
		}
		load := e.Load(ssa.Ptr, s.store.Address())
		load.Align, load.Meta, held[s] = s.store.Align, s.store.Meta.Only("tbaa"), load
	}
	final, backEdge := t.Repeat(e.Writer, emit.I64(0), periods, initial, func(state []ssa.Value) []ssa.Value {
		for range t.period {
			state, held = t.step(e, state, held)
		}
		return state
	})
	for i, phi := range t.Phis {
		if holding(t.slots, phi) != nil {
			final[i].(*ssa.Instr).ReplaceWith(initial[i])
			final[i] = initial[i]
		}
	}
	return final, backEdge.Targets()[0]
}

// step emits a quiet step. It leaves the cells alone, as they end each period the way they began it.
func (t *timeLoop) step(e *emit.Emitter, state []ssa.Value, held map[*slot]ssa.Value) ([]ssa.Value, map[*slot]ssa.Value) {
	c, next := ssa.NewCloner(), map[*slot]ssa.Value{}
	state = slices.Clone(state)
	for _, s := range t.slots {
		for _, in := range s.holders {
			c.Values[in] = held[s]
		}
		if next[s] = held[s.source]; s.phi != nil {
			state[slices.Index(t.Phis, s.phi)] = held[s]
		}
	}
	for _, store := range t.stores {
		c.Values[store] = nil
	}
	state = t.Copy(e.Writer, c, state)
	for _, event := range t.events {
		fork := c.Block(event.fork)
		fork.FoldTerminator(fork.Succs()[1-slices.Index(event.fork.Succs(), event.arm)])
	}
	for _, copied := range t.copies {
		t.expand(e, copied, c.Value(copied.call).(*ssa.Instr))
	}
	return state, next
}
