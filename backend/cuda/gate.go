package cuda

// A gate is the branch that picks the version of a nest for the GPU. This file finds them, and closes those
// whose kernels cannot be made.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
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
