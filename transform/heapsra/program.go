package heapsra

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// A program is the module, with the use lists that its symbols lack. Functions that never run, as
// after inlining, count for nothing but their calls, which must keep matching their callees.
type program struct {
	*ssa.Module
	graph *callgraph.Graph

	sites    []*ssa.Instr
	calls    map[*ssa.Func][]*ssa.Instr
	mentions map[ssa.Value][]ssa.Use // of symbols, other than as callees
	taken    map[ssa.Value]bool      // symbols that a constant of the module holds

	objects     map[ssa.Value]*object
	untouchable map[*ssa.Func]string
	depths      map[*ssa.Func]int
}

func newProgram(m *ssa.Module, graph *callgraph.Graph) *program {
	p := &program{
		Module: m, graph: graph, calls: map[*ssa.Func][]*ssa.Instr{}, mentions: map[ssa.Value][]ssa.Use{},
		taken: map[ssa.Value]bool{}, objects: map[ssa.Value]*object{}, untouchable: map[*ssa.Func]string{},
	}
	take := func(symbol ssa.Value) { p.taken[symbol] = true }
	for _, g := range m.Globals() {
		ssa.VisitSymbols(g.Init, take)
	}
	for _, f := range m.Funcs() {
		for _, v := range []ssa.Value{f.PrefixData, f.Prologue, f.Personality} {
			ssa.VisitSymbols(v, take)
		}
		live := graph.Live(f)
		for in := range f.Instrs() {
			p.index(in, live)
		}
	}
	return p
}

func (p *program) index(in *ssa.Instr, live bool) {
	operands := in.Args()
	if callee := in.CalledFunc(); callee != nil {
		p.calls[callee] = append(p.calls[callee], in)
		operands = operands[:len(operands)-1]
	}
	if !live {
		return
	}
	if heapCallOf(in).allocates() {
		p.sites = append(p.sites, in)
	}
	for i, v := range operands {
		ssa.VisitSymbols(v, func(symbol ssa.Value) {
			p.mentions[symbol] = append(p.mentions[symbol], ssa.Use{User: in, Index: i})
		})
	}
}

func (p *program) runs(in *ssa.Instr) bool { return p.graph.Live(in.Block().Func()) }

// callers lists the calls of f that may run.
func (p *program) callers(f *ssa.Func) []*ssa.Instr {
	return slices.DeleteFunc(slices.Clone(p.calls[f]), func(call *ssa.Instr) bool { return !p.runs(call) })
}

func (p *program) whyUntouchable(f *ssa.Func) string {
	why, known := p.untouchable[f]
	if !known {
		why = transform.Untouchable(f)
		p.untouchable[f] = why
	}
	return why
}

// hasFixedSignature reports whether an internal function has callers or callees that rely on its type.
func (p *program) hasFixedSignature(f *ssa.Func) bool {
	special := func(call *ssa.Instr) bool {
		return call.Op != ssa.OpCall || call.IsMustTail() || len(call.Call.Bundles) > 0 ||
			p.whyUntouchable(call.Block().Func()) != ""
	}
	if f.Sig.Variadic || p.taken[f] || len(p.mentions[f]) > 0 || slices.ContainsFunc(p.calls[f], special) {
		return true
	}
	for in := range f.Instrs() {
		if in.IsMustTail() {
			return true
		}
	}
	return false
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
