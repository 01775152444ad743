package heapsra

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// A program is the module, and where its pointers flow. Functions that never run, as after inlining,
// count for nothing but their calls, which must keep matching their callees.
type program struct {
	*ssa.Module
	pointer.Tracer
	graph *callgraph.Graph

	untouchable map[*ssa.Func]string
	depths      map[*ssa.Func]int
}

func newProgram(m *ssa.Module, graph *callgraph.Graph) *program {
	symbols := pointer.SymbolsOf(m)
	symbols.Ignore(graph.Live)
	return &program{Module: m, Tracer: pointer.Tracer{Symbols: symbols}, graph: graph, untouchable: map[*ssa.Func]string{}}
}

// allocations lists those that may run.
func (p *program) allocations() (sites []*ssa.Instr) {
	return seq.Filter(p.Instrs(), func(in *ssa.Instr) bool { return Allocates(in) && p.runs(in) })
}

func (p *program) runs(in *ssa.Instr) bool { return p.graph.Live(in.Block().Func()) }

// callers lists the calls of f that may run.
func (p *program) callers(f *ssa.Func) []*ssa.Instr {
	return slices.DeleteFunc(slices.Clone(p.Symbols.Calls[f]), func(call *ssa.Instr) bool { return !p.runs(call) })
}

func (p *program) whyUntouchable(f *ssa.Func) string {
	return seq.Memo(p.untouchable, f, func() string { return transform.Untouchable(f) })
}

// hasFixedSignature reports whether an internal function has callers or callees that rely on its type.
func (p *program) hasFixedSignature(f *ssa.Func) bool {
	special := func(call *ssa.Instr) bool {
		return call.Op != ssa.OpCall && call.Op != ssa.OpInvoke || call.IsMustTail() || len(call.Call.Bundles) > 0 ||
			p.whyUntouchable(call.Block().Func()) != ""
	}
	if f.Sig.Variadic || p.Symbols.Taken(f) || slices.ContainsFunc(p.Symbols.Calls[f], special) {
		return true
	}
	return seq.Any(f.Instrs(), (*ssa.Instr).IsMustTail)
}

// depth counts the loops around a block, those around the calls that lead to it too.
func (p *program) depth(b *ssa.Block) int {
	if p.depths == nil {
		p.depths = map[*ssa.Func]int{}
		for _, f := range slices.Backward(p.graph.BottomUp()) {
			deepest := 0
			for _, call := range p.callers(f) {
				deepest = max(deepest, p.depth(call.Block()))
			}
			if p.graph.Recursive(f) {
				deepest++
			}
			p.depths[f] = deepest
		}
	}
	if l := loops.Of(b.Func()).Innermost(b); l != nil {
		return p.depths[b.Func()] + l.Depth
	}
	return p.depths[b.Func()]
}
