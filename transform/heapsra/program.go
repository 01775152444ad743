package heapsra

import (
	"slices"
	"strings"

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
		return call.Op != ssa.OpCall || call.Call.Tail == "musttail" || len(call.Call.Bundles) > 0 ||
			p.whyUntouchable(call.Block().Func()) != ""
	}
	if f.Sig.Variadic || p.taken[f] || len(p.mentions[f]) > 0 || slices.ContainsFunc(p.calls[f], special) {
		return true
	}
	for in := range f.Instrs() {
		if in.Call != nil && in.Call.Tail == "musttail" {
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

// A heapCall is one of the C library's functions for the heap, or empty.
type heapCall string

const (
	malloc  heapCall = "malloc"
	calloc  heapCall = "calloc"
	realloc heapCall = "realloc"
	free    heapCall = "free"
)

var heapSignatures = map[heapCall]*ssa.Type{
	malloc:  ssa.FuncType(ssa.Ptr, false, ssa.I64),
	calloc:  ssa.FuncType(ssa.Ptr, false, ssa.I64, ssa.I64),
	realloc: ssa.FuncType(ssa.Ptr, false, ssa.Ptr, ssa.I64),
	free:    ssa.FuncType(ssa.Void, false, ssa.Ptr),
}

func heapCallOf(in *ssa.Instr) heapCall {
	f := in.CalledFunc()
	if f == nil || in.Op != ssa.OpCall || !f.IsDeclaration() || heapSignatures[heapCall(f.Name)] != f.Sig ||
		in.HasCallAttr("nobuiltin") || in.Call.Tail == "musttail" || len(in.Call.Bundles) > 0 {
		return ""
	}
	return heapCall(f.Name)
}

func (h heapCall) allocates() bool { return h != "" && h != free }

// sizeFactors returns the arguments of an allocation whose product is its size.
func sizeFactors(site *ssa.Instr) []ssa.Value {
	if heapCallOf(site) == realloc {
		return site.CallArgs()[1:]
	}
	return site.CallArgs()
}

func isCopy(in *ssa.Instr) bool {
	return in.Calls("llvm.memcpy.p0.p0") || in.Calls("llvm.memmove.p0.p0")
}

func isFill(in *ssa.Instr) bool { return in.Calls("llvm.memset.p0") }

func isNothing(v ssa.Value) bool { return v == null || ssa.IsUndef(v) }

var null = ssa.Zero(ssa.Ptr)

func inSection(g *ssa.Global) bool {
	return slices.ContainsFunc(g.Placement, func(p string) bool { return strings.HasPrefix(p, "section") })
}

// match returns v if it is an instruction with one of the opcodes, and else nil.
func match(v ssa.Value, ops ...ssa.Op) *ssa.Instr {
	if in, ok := v.(*ssa.Instr); ok && slices.Contains(ops, in.Op) {
		return in
	}
	return nil
}

func constant(v ssa.Value) (int64, bool) {
	c, ok := v.(ssa.Int)
	return c.Int64(), ok
}

// scaled takes a product with a constant apart. The factor of any other value is 1.
func scaled(v ssa.Value) (x ssa.Value, factor int64) {
	if in := match(v, ssa.OpMul); in != nil {
		for i, arg := range in.Args() {
			if c, ok := constant(arg); ok && c > 0 && c <= maxOffset {
				return in.Arg(1 - i), c
			}
		}
	}
	if in := match(v, ssa.OpShl); in != nil {
		if c, ok := constant(in.Arg(1)); ok && c >= 0 && c < 31 {
			return in.Arg(0), 1 << c
		}
	}
	return v, 1
}
