package parallelize

// A loop with checks that may leave it, a call through a pointer, temporaries or inspected subscripts becomes a kernel
// on the same terms as it gets threads: the host tests first that it is a plain parallel loop.
//
//	for (i...) y.at(i) = f(x[i]);   →   if (n <= y.size() && (f == g || f == h))
//	                                      kernel (i...) y[i] = f == g ? g(x[i]) : h(x[i]);

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

func analyseForGPU(f *planning.Facts, l *loops.Loop) (*plan, error) {
	if f.Calls.Recursive(f.Func) {
		return nil, planning.ErrRecursive
	}
	p, err := analyse(f, l, depend.HopingOnDevice)
	switch {
	case err != nil:
		return nil, err
	case p.needsWork && p.work.Iteration().Most() < float64(p.leastWork()), len(p.Sums) > 0 && !p.outweighsSums():
		return nil, p.Deferred.Reasons()
	case slices.ContainsFunc(p.Copies, func(c *depend.Copy) bool { return c.Unbounded && !hasAtomic(c) }):
		return nil, errors.New("it is not known how many bins its histogram has")
	case p.Scan != nil && !f.NoCostModel && cost.For(p.Scope, f.Calls).Scan(p.work, p.Scan) > cost.MostScan:
		return nil, p.Scan.Declined()
	}
	return p, nil
}

func (p *plan) inspectsEach() bool { return p.Inspection != nil && p.Inspection.EachIteration }

// isDoubtful reports whether the checks may well fail, and a loop inside may be long enough for a kernel of its own. That
// would keep this one from the CPU's threads.
func (p *plan) isDoubtful() bool {
	return p.inspectsEach() && seq.Any(p.Nest(), func(l *loops.Loop) bool {
		count := p.Scope.Count(l)
		if l == p.Loop.Loop || count == nil {
			return false
		}
		_, constant := count.Trips.Const()
		return !constant && count.Trips.Invariant()
	})
}

// mayShareInner reports whether the threads of a kernel may also share out the loops inside.
func (p *plan) mayShareInner() bool {
	return len(p.Accumulators)+len(p.Generators)+len(p.Temporaries)+len(p.Deferred.Phis)+len(p.Sums) == 0 && !p.inspectsEach()
}

// A callee is a function that a call through a pointer may reach, and whether it does.
type callee struct {
	*ssa.Func
	taken ssa.Value
}

// compareCallees has the host find out where each call through a pointer leads, as the device has other addresses.
func (r *rewriter) compareCallees() {
	r.callees = map[*ssa.Instr][]callee{}
	for in := range r.Instrs() {
		if in.Call == nil || !r.gpu {
			continue
		}
		for _, f := range r.Scope.Alias.Calls().Targets(in) {
			r.callees[in] = append(r.callees[in], callee{f, r.e.Compare(ssa.EQ, r.e.Invariant(in.Callee()), f)})
		}
	}
}

// A dispatch is a kernel's copy of such a call.
type dispatch struct {
	call    *ssa.Instr
	callees []callee
}

func (r *rewriter) noteDispatches(c *ssa.Cloner) {
	for in := range r.Instrs() {
		if len(r.callees[in]) > 0 {
			r.dispatches = append(r.dispatches, dispatch{c.Value(in).(*ssa.Instr), r.callees[in]})
		}
	}
}

// callDirectly comes last, since it cuts blocks that the cloner still names.
func (r *rewriter) callDirectly() {
	for _, d := range r.dispatches {
		b, rest := code.CutBefore(d.call)
		w := code.At(b)
		results := callOneOf(w, d.call, d.callees)
		w.Br(rest)
		if len(results) > 0 {
			d.call.ReplaceUses(results[0])
		}
		d.call.Erase()
	}
}

func callOneOf(w *code.Writer, indirect *ssa.Instr, callees []callee) []ssa.Value {
	first := func() []ssa.Value {
		call := w.Insert(ssa.NewCloner().CloneInstr(indirect, w.Func()))
		call.SetArg(len(call.Args())-1, callees[0].Func)
		call.Call.Attrs = call.Call.Attrs.With(ssa.Attr{Name: "noinline"}) // the host's LLVM must see no more constants than for clang
		if call.Type() == ssa.Void {
			return nil
		}
		return []ssa.Value{call}
	}
	if len(callees) == 1 {
		return first()
	}
	return w.Choose(callees[0].taken, first, func() []ssa.Value { return callOneOf(w, indirect, callees[1:]) })
}

// endsWithoutOriginal reports whether a kernel can go straight to the end of a loop that has early exits. To enter the
// original for its last test would bring its data back from the device.
func (r *rewriter) endsWithoutOriginal() bool {
	if !r.gpu || !r.onlyTestIsLeft(nil) {
		return false
	}
	exit := r.e.Exit
	after := seq.Set(flood.From(func(b *ssa.Block) []*ssa.Block {
		return slices.DeleteFunc(slices.Clone(b.Succs()), r.Contains)
	}, exit.To))
	usedAfter := func(use ssa.Use) bool {
		if use.User.Op != ssa.OpPhi {
			return after[use.User.Block()]
		}
		from := use.User.Incoming()[use.Index]
		return after[from] || from == exit.From && use.User.Block() == exit.To
	}
	return !seq.Any(r.Instrs(), func(in *ssa.Instr) bool { return slices.ContainsFunc(in.Uses(), usedAfter) })
}
