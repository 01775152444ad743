package parallelize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

type rewriter struct {
	*plan
	e          *emit.Emitter
	apart      [][]*ssa.Instr    // accesses, in groups that share nothing that is written
	aliasing   []ssa.Attachments // for each group
	iterations ssa.Value         // those that run in parallel
	callees    map[*ssa.Instr][]callee
	dispatches []dispatch
}

func (p *plan) version() emit.Version {
	r := &rewriter{plan: p}
	v := emit.Version{
		Nests: []*loops.Loop{p.Loop.Loop}, Scope: p.Scope, Work: []cost.Work{p.work}, Checks: &p.Checks, GPU: p.gpu,
		Least: emit.AtLeast(cost.Parallel), Require: r.requireIterations, Code: r.rewrite, Marks: []emit.Mark{emit.Offered},
		Unsure: len(p.Temporaries) > 0, // LLVM may leave out the allocations too
	}
	if !p.gpu {
		alone := p.gainsAlone()
		v.Pays = func(e *emit.Emitter) {
			if !alone {
				e.RequireAtLeast(e.Workers(), emit.I64(2))
			}
			if p.needsWork {
				e.RequireAtLeast(e.Work(p.work.Iteration(), cost.Operations), emit.I64(p.leastWork()))
			}
		}
		if v.Marks = []emit.Mark{emit.Settled, emit.Spare}; cost.MayGetLanes(p.Loop.Loop) {
			v.Marks = append(v.Marks, emit.Scalar)
		}
	}
	return v
}

func (p *plan) isChecked() bool { return len(p.Checks.Clauses)+len(p.Checks.Others) > 0 }

// gainsAlone reports whether the version is worth running on one thread: its checks let LLVM hoist pointers and
// sizes that it must load again and again in the original, or it gets wider vectors; and it has no copies or records to pay for.
func (p *plan) gainsAlone() bool {
	reloads := len(p.Scope.Presumed()) > 0 || slices.ContainsFunc(p.Arrays, func(a *depend.Array) bool { return a.Rows })
	widens := seq.Any(p.Nest(), func(l *loops.Loop) bool {
		return len(l.Children) == 0 && cost.UsefulBytes(l, machine.Wider(l.Header.Func(), p.Instrs())) > 0
	})
	return (reloads && p.isChecked() || widens) && len(p.Copies)+len(p.Deferred.Phis)+len(p.Sums) == 0 && p.Inspection == nil
}

func (r *rewriter) requireIterations(e *emit.Emitter) {
	iterations, fewest := r.Count.Trips, int64(2)
	if r.leavesLast() {
		iterations = iterations.Plus(-1)
	}
	if r.gpu {
		fewest = 1
	}
	r.iterations = e.Exact(iterations)
	e.RequireAtLeast(r.iterations, emit.I64(fewest))
	r.requireRoom(e)
}

func (r *rewriter) rewrite(e *emit.Emitter) {
	if r.e, r.apart = e, r.accessesApart(); len(r.apart) > 0 {
		r.aliasing = e.AliasScopes(len(r.apart))
	}
	r.compareCallees()
	final := map[*ssa.Instr]ssa.Value{}
	if len(r.Accumulators)+len(r.Copies)+len(r.Deferred.Phis)+len(r.Generators)+len(r.Sums)+len(r.largeLocals())+len(r.Temporaries) == 0 {
		r.e.Parallel(r.iterations, func(index ssa.Value) { r.iteration(r.newTask(ssa.NewCloner()), index) }, r.scalar(r.properties()...)...)
	} else {
		r.inChunks(final)
	}
	r.e.Counters[r.Scope.Counter(r.Loop.Loop)] = r.iterations
	for _, induction := range r.Inductions {
		final[induction.Phi] = r.e.Expr(induction.Value, induction.Phi.Type())
	}
	r.finish(final)
	r.callDirectly()
}

// accessesApart groups the accesses by what the checks have told apart, and by temporary.
func (p *plan) accessesApart() (groups [][]*ssa.Instr) {
	for _, array := range p.Arrays {
		groups = append(groups, seq.Map(array.Accesses, func(a *depend.Access) *ssa.Instr { return a.Instr }))
	}
	if p.gpu || !p.isChecked() || p.Inspection != nil && p.Inspection.EachIteration {
		if len(p.Temporaries) == 0 {
			return nil
		}
		groups = [][]*ssa.Instr{slices.Concat(groups...)}
	}
	for _, t := range p.Temporaries {
		groups = append(groups, seq.Filter(p.Instrs(), func(in *ssa.Instr) bool {
			return in.Address() != nil && slices.Equal(p.Scope.Alias.Objects(in.Address()), []ssa.Value{t.Call})
		}))
	}
	return groups
}

// finish ends the new code where the original ends. If more than the last test is left to do, a copy
// of the loop does that, or the original itself.
func (r *rewriter) finish(final map[*ssa.Instr]ssa.Value) {
	e, l, c := r.e, r.Loop.Loop, ssa.NewCloner()
	if len(r.Scope.EarlyExits()) > 0 && r.endsWithoutOriginal() {
		e.Join(nil, nil)
		return
	}
	if len(r.Scope.EarlyExits()) > 0 || r.alone { // what it computes may also be used behind those
		e.ResumeWith(l.Header, final)
		return
	}
	results := depend.Results(l)
	if r.onlyTestIsLeft(results) {
		for phi, v := range final {
			c.Values[phi] = v
		}
	} else {
		from := e.Block()
		c = e.Copy(l)
		for phi, v := range final {
			copied := c.Value(phi).(*ssa.Instr)
			copied.SetArg(slices.Index(copied.Incoming(), from), v)
		}
	}
	e.Join(results, c.Value)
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

// scalar adds to a new loop's properties that it may still get vectors.
func (r *rewriter) scalar(properties ...ssa.Metadata) []ssa.Metadata {
	if r.gpu || !cost.MayGetLanes(r.Loop.Loop) {
		return properties
	}
	return append(properties, emit.Scalar.Property())
}

// leavesLast reports whether the last iteration runs by itself, to leave scratch space as it should be.
func (r *rewriter) leavesLast() bool {
	return slices.ContainsFunc(r.Copies, func(c *depend.Copy) bool { return c.Operator == nil && !c.Dead })
}

// newTask gives the task its own local variables, but for those that the cloner has, which it returns.
func (r *rewriter) newTask(c *ssa.Cloner) *ssa.Cloner {
	r.e.UseEarly(c)
	if len(r.inner) == 0 {
		r.declareLocals(c)
	}
	return c
}

func (r *rewriter) declareLocals(c *ssa.Cloner) {
	r.declareSized(c)
	for _, local := range r.Locals {
		if c.Values[local] == nil {
			r.e.Insert(c.CloneInstr(local, r.e.Func()))
		}
	}
}

// largeLocals lists the variables that a task keeps in scratch memory.
func (p *plan) largeLocals() (large []*ssa.Instr) {
	var total int64
	for _, local := range p.Locals {
		if local.Op != ssa.OpAlloca || p.gpu {
			continue
		}
		if bytes, _ := stackvar.Size(local); total+bytes > depend.StackBytes {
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
	for i, scopes := range r.aliasing {
		for _, access := range r.apart[i] {
			if access.Call == nil && !r.Scope.IsEarly(access) {
				copied := c.Value(access).(*ssa.Instr)
				copied.Meta = slices.Concat(copied.Meta.Without("alias.scope").Without("noalias"), scopes)
			}
		}
	}
	large := r.largeLocals()
	for in := range r.Instrs() {
		if object, _ := in.LifetimeObject().(*ssa.Instr); slices.Contains(large, object) {
			c.Value(in).(*ssa.Instr).Erase() // only an alloca may have markers
		}
	}
	r.noteDispatches(c)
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
	if len(inner) == 0 {
		e.MoveToEnd(emit.BodyOf(l.Loop, l.Count).Iteration(e.Writer, c, l.Blocks))
		return
	}
	c.Blocks[inner[0].Header] = e.NewBlock("")
	end := emit.BodyOf(l.Loop, l.Count).Iteration(e.Writer, c, slices.DeleteFunc(slices.Clone(l.Blocks), inner[0].Contains))
	r.innerLoop(inner, c)
	e.MoveToEnd(end)
}
