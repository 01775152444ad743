package parallelize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/nests"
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
	r.e = emit.Before(entry, p.Scope, p.Loc())
	r.e.Fork()
	r.guard(always)

	final := map[*ssa.Instr]ssa.Value{}
	if len(p.Accumulators)+len(p.Copies)+len(p.Deferred.Phis)+len(p.largeLocals()) == 0 {
		r.e.Parallel(r.iterations, func(index ssa.Value) { r.iteration(r.newTask(ssa.NewCloner()), index) }, r.handOver(r.properties()...)...)
	} else {
		r.inChunks(final)
	}
	r.e.Counters[p.Scope.Counter(p.Loop.Loop)] = r.iterations
	for _, induction := range p.Inductions {
		final[induction.Phi] = r.e.Expr(induction.Value, induction.Phi.Type())
	}
	r.finish(final)
	if p.gpu {
		emit.Offer(p.Loop.Loop)
		return
	}
	emit.Settle(p.Loop.Loop)
	p.Latch().Terminator().AddLoopProperties(r.handOver(ssa.NewProperty(nests.Spare))...)
}

// finish ends the new code where the original ends. If more than the last test is left to do, a copy
// of the loop does that.
func (r *rewriter) finish(final map[*ssa.Instr]ssa.Value) {
	e, l, c := r.e, r.Loop.Loop, ssa.NewCloner()
	results := depend.Results(l)
	if r.onlyTestIsLeft(results) {
		for phi, v := range final {
			c.Values[phi] = v
		}
	} else {
		from := e.Block()
		c = e.Copy(l, r.Count.Exit)
		for phi, v := range final {
			copied := c.Value(phi).(*ssa.Instr)
			copied.SetArg(slices.Index(copied.Incoming(), from), v)
		}
	}
	e.Join(r.Count.Exit, results, c.Value)
}

func (r *rewriter) onlyTestIsLeft(results []*ssa.Instr) bool {
	for in := range r.Header.Instrs() {
		if in.Op != ssa.OpPhi && !in.Op.IsTerminator() &&
			(!in.Op.IsPure() && !in.IsPlainAccess() || in.Op == ssa.OpStore || slices.Contains(results, in)) {
			return false
		}
	}
	return r.Count.Exit.From == r.Header && !r.leavesLast()
}

// handOver adds to a loop's properties that it may still be vectorised.
func (r *rewriter) handOver(properties ...ssa.Metadata) []ssa.Metadata {
	if r.gpu || len(r.Children) == 0 {
		return properties
	}
	return append(properties, ssa.NewProperty(nests.Vectorisable))
}

// guard tests what is cheapest first, so that a small loop pays for one comparison.
func (r *rewriter) guard(always bool) {
	e := r.e
	if !always {
		r.work = e.Work(r.plan.work)
		r.requireEnough()
	}
	iterations := r.Count.Trips
	if r.leavesLast() {
		iterations = iterations.Plus(-1)
	}
	r.iterations = e.Exact(iterations)
	if r.gpu {
		e.RequireAtLeast(r.iterations, emit.I64(1))
		e.Check(r.Checks, r.work)
		e.RequireGPU()
	} else {
		e.RequireAtLeast(r.iterations, emit.I64(2))
		if len(r.Deferred.Phis) > 0 && r.work != nil {
			e.RequireAtLeast(r.work, e.Mul(r.iterations, emit.I64(r.leastWork())))
		}
		e.Check(r.Checks, r.work)
	}
	e.Open()
}

// leavesLast reports whether the last iteration runs by itself, to leave scratch space as it should be.
func (r *rewriter) leavesLast() bool {
	return slices.ContainsFunc(r.Copies, func(c *depend.Copy) bool { return c.Operator == nil })
}

func (r *rewriter) requireEnough() {
	if r.gpu {
		r.e.RequireWorthAsking(r.work)
		return
	}
	r.e.RequireWork(r.work, emit.I64(cost.Parallel))
	r.e.RequireAtLeast(r.e.Workers(), emit.I64(2))
}

// newTask gives the task its own local variables, but for those that the cloner has, which it returns.
func (r *rewriter) newTask(c *ssa.Cloner) *ssa.Cloner {
	for in := range r.Instrs() {
		if r.Scope.IsEarly(in) {
			c.Values[in] = r.e.Invariant(in)
		}
	}
	if len(r.inner) == 0 {
		r.declareLocals(c)
	}
	return c
}

func (r *rewriter) declareLocals(c *ssa.Cloner) {
	for _, local := range r.Locals {
		if c.Values[local] == nil {
			r.e.Insert(c.CloneInstr(local, r.e.Func()))
		}
	}
}

// largeLocals lists the variables that a task keeps in scratch memory. The calling thread has the
// original's on its stack already, and may have no room for them twice.
func (p *plan) largeLocals() (large []*ssa.Instr) {
	const stackBytes = 4 << 10
	var total int64
	for _, local := range p.Locals {
		if local.Op != ssa.OpAlloca || p.gpu {
			continue
		}
		if bytes, _ := stackvar.Size(local); total+bytes > stackBytes {
			large = append(large, local)
		} else {
			total += bytes
		}
	}
	return large
}

// iteration emits one iteration. The cloner must have the values of the accumulators.
func (r *rewriter) iteration(c *ssa.Cloner, index ssa.Value) {
	r.iterationOf(depend.Level{Loop: r.Loop.Loop, Count: r.Count, Inductions: r.Inductions}, r.inner, c, index)
	large := r.largeLocals()
	for in := range r.Instrs() {
		if object, _ := in.LifetimeObject().(*ssa.Instr); slices.Contains(large, object) {
			c.Value(in).(*ssa.Instr).Erase() // only an alloca may have markers
		}
	}
	for _, histogram := range r.atomic {
		updateInPlace(c, histogram)
	}
}

func (r *rewriter) iterationOf(l depend.Level, inner []depend.Level, c *ssa.Cloner, index ssa.Value) {
	e := r.e
	e.Counters[r.Scope.Counter(l.Loop)] = index
	for _, induction := range l.Inductions {
		c.Values[induction.Phi] = e.Expr(induction.Value, induction.Phi.Type())
	}
	for in := range l.Instrs() {
		if x, ok := r.widened[in]; ok && (len(inner) == 0 || !inner[0].Defines(in)) {
			c.Values[in] = e.Poly(x.Poly)
		}
	}
	blocks, end := l.Blocks, e.NewBlock("")
	if len(inner) > 0 {
		blocks = slices.DeleteFunc(slices.Clone(blocks), inner[0].Contains)
		c.Blocks[inner[0].Header] = e.NewBlock("")
	}
	e.Br(c.CloneBlocks(blocks, e.Func(), e.Block())[0])

	code.BranchTo(c.Block(l.Count.Exit.From), c.Block(l.Count.Stay))

	backEdge := c.Block(l.Latch()).Terminator()
	backEdge.SetTarget(slices.Index(backEdge.Targets(), c.Block(l.Header)), end)
	backEdge.Meta = nil
	if len(inner) > 0 {
		r.innerLoop(inner, c)
	}
	e.MoveToEnd(end)
}
