package parallelize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

type rewriter struct {
	*plan
	e          *emit.Emitter
	iterations ssa.Value // those that run in parallel
	work       ssa.Value // nil without the cost model
	initial    map[*ssa.Instr]ssa.Value
}

func (p *plan) rewrite(always bool) {
	entry := p.Preheader().Terminator()
	r := &rewriter{plan: p, initial: map[*ssa.Instr]ssa.Value{}}
	for phi := range p.Header.Phis() {
		r.initial[phi] = phi.ValueFrom(entry.Block())
	}
	emit.Settle(p.Loop.Loop)
	r.e = emit.Before(entry, p.Scope, p.Loc())
	r.guard(always)

	final := map[*ssa.Instr]ssa.Value{}
	if len(p.Accumulators)+len(p.Copies) == 0 {
		r.e.Parallel(r.iterations, func(index ssa.Value) { r.iteration(r.newTask(), index) })
	} else {
		r.inChunks(final)
	}
	r.e.Counters[p.Scope.Counter(p.Loop.Loop)] = r.iterations
	for _, induction := range p.Inductions {
		final[induction.Phi] = r.e.Expr(induction.Value, induction.Phi.Type())
	}

	resume := ssa.SplitBefore(entry)
	r.e.Br(resume)
	for phi := range p.Header.Phis() {
		start := ssa.Before(entry).Phi(phi.Type())
		start.AddIncoming(r.initial[phi], r.e.Fallback)
		start.AddIncoming(final[phi], r.e.Block())
		phi.SetArg(slices.Index(phi.Incoming(), resume), start)
	}
}

// guard tests what is cheapest first, so that a small loop pays for one comparison.
func (r *rewriter) guard(always bool) {
	e := r.e
	if !always {
		r.work = e.Work(r.plan.work)
		e.RequireAtLeast(r.work, emit.I64(cost.Parallel))
		e.RequireAtLeast(e.Workers(), emit.I64(2))
	}
	iterations := r.Count.Trips
	if slices.ContainsFunc(r.Copies, func(c *depend.Copy) bool { return c.Operator == nil }) {
		iterations = iterations.Plus(-1) // the original does the last, which leaves the scratch space as it should be
	}
	r.iterations = e.Exact(iterations)
	e.RequireAtLeast(r.iterations, emit.I64(2))
	e.Check(r.Checks, r.work)
	e.Open()
}

// newTask gives the task its own local variables, and returns a cloner that knows of them.
func (r *rewriter) newTask() *ssa.Cloner {
	c := ssa.NewCloner()
	for in := range r.Instrs() {
		if r.Scope.IsEarly(in) {
			c.Values[in] = r.e.Invariant(in)
		}
	}
	for _, local := range r.Locals {
		r.e.Insert(c.CloneInstr(local, r.e.Func()))
	}
	return c
}

// iteration emits one iteration. The cloner must have the values of the accumulators.
func (r *rewriter) iteration(c *ssa.Cloner, index ssa.Value) {
	e := r.e
	e.Counters[r.Scope.Counter(r.Loop.Loop)] = index
	for _, induction := range r.Inductions {
		c.Values[induction.Phi] = e.Expr(induction.Value, induction.Phi.Type())
	}
	for in := range r.Instrs() {
		if x, ok := r.widened[in]; ok {
			c.Values[in] = e.Poly(x.Poly)
		}
	}
	end := e.NewBlock("")
	e.Br(c.CloneBlocks(r.Blocks, e.Func(), e.Block())[0])

	test := c.Block(r.Count.Exit.From)
	stay := e.Func().NewInstr(ssa.OpBr, ssa.Void)
	stay.Loc = test.Terminator().Loc
	stay.AddTarget(c.Block(r.Count.Stay))
	test.SetTerminator(stay)

	backEdge := c.Block(r.Latch()).Terminator()
	backEdge.SetTarget(slices.Index(backEdge.Targets(), c.Block(r.Header)), end)
	backEdge.Meta = nil
	e.MoveToEnd(end)
}
