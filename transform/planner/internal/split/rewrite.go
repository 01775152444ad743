package split

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/flow"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// draft puts the parts before the loop.
func (p *cut) draft() *planning.Draft {
	f := p.Header.Func()
	ids, detour := f.NumBlockIDs(), p.Detour(p.Preheader())
	// The original compares its bounds, so those are no poison.
	compared := p.Count.Exit.From.Terminator().Arg(0).(*ssa.Instr).Op == ssa.OpICmp
	e := emit.Unguarded(detour.Branch, p.scope, p.Loc(), func(a *scev.Atom) bool { return compared && p.Count.Trips.Has(a) })
	w := e.Writer

	var large []*ssa.Block
	from, state := code.I64(0), detour.State
	for i, to := range p.cuts(e) {
		var backEdge *ssa.Instr
		state, backEdge = p.emitPart(w, p.parts[i], from, to, state)
		if p.parts[i].thin {
			leaveAlone(backEdge)
		} else {
			large = append(large, backEdge.Targets()[0])
		}
		from, state = to, p.advance(w, detour.State, to, state)
	}
	w.Br(e.Fallback)
	detour.Resume(state)
	emit.Tidy(f, ids)
	for _, header := range large {
		widenIndices(loops.Of(f).Innermost(header))
	}
	return &planning.Draft{Headers: large, Keep: p.finish, Discard: detour.Close}
}

func (p *cut) emitPart(w *code.Writer, part part, from, to ssa.Value, state []ssa.Value) (after []ssa.Value, backEdge *ssa.Instr) {
	c := ssa.NewCloner()
	loop := func() {
		for _, load := range part.steady {
			code.Recompute(w.Builder, c, load, p.Defines)
		}
		after, backEdge = p.Repeat(w, from, to, state, func(state []ssa.Value) []ssa.Value { return p.Copy(w, c, state) })
		for _, fold := range part.folds {
			copied := c.Value(fold.in).(*ssa.Instr)
			copied.ReplaceWith(fold.value(copied))
		}
	}
	if len(part.steady) == 0 {
		loop()
		return after, backEdge
	}
	// The loads may be made only if there is an iteration that makes them.
	fork, join := w.Block(), w.NewBlock("")
	some := w.NewBlock("")
	w.CondBr(w.Compare(ssa.SLT, from, to), some, join)
	w.MoveToEnd(some)
	loop()
	end := w.Br(join).Block()
	w.MoveToEnd(join)
	for i, v := range after {
		if p.step(i) == nil {
			phi := w.Phi(v.Type())
			phi.AddIncoming(state[i], fork)
			phi.AddIncoming(v, end)
			after[i] = phi
		}
	}
	return after, backEdge
}

// step returns the constant that each iteration adds to the i-th phi, or nil.
func (p *cut) step(i int) *ssa.Int {
	next, ok := p.Next[i].(*ssa.Instr)
	if !ok || next.Op != ssa.OpAdd || next.Arg(0) != ssa.Value(p.Phis[i]) || next.Type().Bits > 64 {
		return nil
	}
	if step, ok := next.Arg(1).(ssa.Int); ok {
		return &step
	}
	return nil
}

// advance computes the indices after so many iterations anew, so that no part waits for the last.
func (p *cut) advance(w *code.Writer, initial []ssa.Value, iterations ssa.Value, state []ssa.Value) []ssa.Value {
	state = slices.Clone(state)
	for i, start := range initial {
		if step := p.step(i); step != nil {
			sum := w.Add(w.Mul(iterations, code.I64(step.Int64())), w.Resize(start, ssa.I64, true))
			state[i] = w.Resize(sum, start.Type(), true)
		}
	}
	return state
}

// leaveAlone keeps weft and LLVM from spending code on a loop of a few iterations.
func leaveAlone(backEdge *ssa.Instr) {
	backEdge.AddLoopProperties(emit.Settled.Property(), emit.NoVectors(), ssa.NewProperty("llvm.loop.unroll.runtime.disable"))
}

// finish deals with the original, once the split is there to stay.
func (p *cut) finish() {
	original := loops.Of(p.Header.Func()).Innermost(p.Header)
	switch {
	case p.whole && len(p.conditions)+len(p.powers) == 0 && p.Count.Exit.From == p.Header:
		p.Header.FoldTerminator(p.Count.Exit.To)
		flow.Prune(p.Header.Func())
		p.Header.MergeIntoPred()
	case p.thinRest && len(p.conditions)+len(p.powers) == 0:
		leaveAlone(original.Latch().Terminator())
	case p.thinRest:
		emit.Settled.Put(original)
	}
}
