package rotate

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A clock counts the steps of a loop that has events.
type clock struct {
	step            *ssa.Instr // a phi, the number of the current one
	now, quietSteps ssa.Value  // on the back edge: that of the coming one, and how many are quiet from there
}

// startClock returns nil if there are no events.
func (t *timeLoop) startClock(e *emit.Emitter) *clock {
	if len(t.events) == 0 {
		return nil
	}
	c := &clock{step: e.Func().NewInstr(ssa.OpPhi, ssa.I64)}
	c.now = e.Add(c.step, emit.I64(1))
	e.Counters[t.scope.Counter(t.Loop)] = c.now
	c.quietSteps = e.Poly(t.events[0].quietSteps)
	for _, event := range t.events[1:] {
		c.quietSteps = e.Min(c.quietSteps, e.Poly(event.quietSteps))
	}
	return c
}

// install puts the phi into the header, which must not happen before that is copied.
func (c *clock) install(header, preheader, latch *ssa.Block, next ssa.Value) {
	c.step.MoveBefore(header.First())
	c.step.AddIncoming(emit.I64(0), preheader)
	c.step.AddIncoming(next, latch)
}

func (c *clock) remove() {
	if c != nil {
		c.step.ReplaceWith(emit.I64(0))
	}
}
