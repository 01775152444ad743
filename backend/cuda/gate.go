package cuda

// A gate is the branch that picks the version of a nest for the GPU. This file closes those whose
// kernels cannot be made, and gives the runtime the figures by which it decides the others.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cuda/internal/kernel"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/scalar"
)

// A gate is a call of ssa.GPUWanted, just before the branch on it.
type gate struct{ *ssa.Instr }

func gatesOf(f *ssa.Func) (gates []gate) {
	for in := range f.Instrs() {
		if in.Calls(ssa.GPUWanted) && len(in.Uses()) == 1 && in.Uses()[0].User == in.Next() && in.Next().Op == ssa.OpCondBr {
			gates = append(gates, gate{in})
		}
	}
	return gates
}

func (g gate) leadsTo(b *ssa.Block) bool {
	return dom.Of(b.Func()).Dominates(g.Next().Targets()[0], b)
}

func (g gate) blocks() []*ssa.Block {
	return slices.DeleteFunc(slices.Clone(g.Block().Func().ReversePostorder()), func(b *ssa.Block) bool { return !g.leadsTo(b) })
}

// kernelsOf lists the loops directly in a task that are meant to be kernels.
func kernelsOf(t *task.Task) (list []*task.Loop) {
	return seq.Keep(seq.Map(t.Children, (*task.Task).Loop), func(l *task.Loop) bool { return l != nil && l.Has(ssa.GPUKernel) })
}

func (g gate) kernels() []*task.Loop {
	all := kernelsOf(task.At(g.Block()))
	return slices.DeleteFunc(all, func(l *task.Loop) bool { return !g.leadsTo(l.Header) })
}

// closeUnfitGates drops each version in which some loop cannot be a kernel.
func (h *host) closeUnfitGates() {
	var unfit []gate
	for _, g := range gatesOf(h.f) {
		for _, l := range g.kernels() {
			if _, err := h.planKernel(l, nil); err != nil {
				h.Missed(h.f, l.Natural().Loc(), "%v", finding.Of(finding.Loop, finding.Serial, "loop stays on the CPU: ", err).ForGPU())
				unfit = append(unfit, g)
				break
			}
		}
	}
	for _, g := range unfit {
		g.Block().FoldTerminator(g.Next().Targets()[1])
		g.Erase()
	}
	if len(unfit) > 0 {
		scalar.DeadCode.Func(h.Context, h.f)
	}
}

// A choice is the runtime's struct weft_choice.
type choice struct {
	gate
	table                 *footprint.Table
	work, depth, launches footprint.Range
	always                bool
}

func (s *session) planChoice(g gate) *choice {
	r := footprint.NewRegion(g.blocks(), s.aliases())
	r.Steady = s.steady
	r.OnlySteady = !slices.ContainsFunc(s.kernels, func(k *plan) bool { return g.leadsTo(k.loop.Header) && !k.region.OnlySteady })
	none := r.Const(0)
	c := &choice{gate: g, work: none, depth: none, launches: none, always: s.NoCostModel}
	var accesses []footprint.Access
	for _, k := range s.kernels {
		if !g.leadsTo(k.loop.Header) {
			continue
		}
		natural, times := k.loop.Natural(), r.Const(1)
		for l := natural.Parent; l != nil && g.leadsTo(l.Header); l = l.Parent {
			times = r.Mul(times, r.Trips(l))
		}
		spread := slices.Concat(append([]kernel.Chain{k.Grid}, k.Phases...)...)
		c.launches = r.Add(c.launches, times)
		c.work = r.Add(c.work, r.Mul(times, s.workOf(r, natural, nil)))
		c.depth = r.Add(c.depth, r.Mul(times, s.workOf(r, natural, spread)))
		c.always = c.always || k.loop.Has(ssa.GPUHint)
		accesses = append(accesses, k.accesses...)
	}
	c.table = r.Table(r.Estimate(accesses))
	return c
}

// workOf estimates one run of a loop, in which only one iteration of the spread loops counts.
func (s *session) workOf(r *footprint.Region, l *loops.Loop, spread kernel.Chain) footprint.Range {
	var own int64
	for in := range l.Instrs() {
		if loops.Of(s.f).Innermost(in.Block()) == l && !in.Calls(ssa.SyncRegionStart) {
			own += work.Of(in, s.Calls)
		}
	}
	each := r.Const(own)
	for _, inner := range l.Children {
		each = r.Add(each, s.workOf(r, inner, spread))
	}
	if slices.ContainsFunc(spread, func(parallel *task.Loop) bool { return parallel.Header == l.Header }) {
		return each
	}
	return r.Mul(each, r.Trips(l))
}

func (s *session) emitChoice(c *choice) {
	m, t, b := s.f.Module(), c.table, ssa.Before(c.Instr)
	figures := []ssa.Value{t.Index(c.work), t.Index(c.depth), t.Index(c.launches), flag(c.always)}
	described := footprint.Private(m, "weft.choice", ssa.Constant, footprint.Struct(slices.Insert(figures, 0, t.Footprint(m))...))
	wanted := callRuntime(b, "wanted", ssa.I64, s.state, described, s.pass(b, t))
	c.ReplaceWith(b.Compare(ssa.NE, wanted, ssa.Zero(ssa.I64)))
}
