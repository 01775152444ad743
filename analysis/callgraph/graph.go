// Package callgraph says who calls whom, what each call may do, and what a module does with its
// internal globals.
//
// Declarations are known by their attributes, by a table of intrinsics and by package libc.
// Definitions are summarised bottom-up; those that call each other start from no effects and are
// summarised again until nothing changes.
package callgraph

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// A Graph describes a module as it was when Build ran. It never changes and never looks into a body
// again, so any number of passes may ask at once.
type Graph struct {
	module  *ssa.Module
	nodes   map[*ssa.Func]*node
	order   []*ssa.Func
	globals map[*ssa.Global]GlobalFacts
	targets map[*ssa.Type][]*ssa.Func // of indirect calls, by signature
	// wrapped are the signatures of the functions of C++ that may become targets once their wrappers are inlined.
	wrapped map[*ssa.Type]bool
	// openStreams is set if the program can see what stdio does to memory.
	openStreams bool
	// ownAllocator is set if the library gets its memory from a function of the module.
	ownAllocator bool
}

type node struct {
	fn      *ssa.Func
	version uint64
	callees []*node // the definitions among them, once for each call
	summary summary
	passing *Effects // if it only reads, but for checks that may fail
	reach   []int64  // by parameter; see Reach
	appends *Append
	causes  Causes

	size, callSites        int
	defined, exact, brief  bool
	live, loops, recursive bool
	robust                 bool
}

// MaxSize is where Size stops counting.
const MaxSize = 1 << 20

// Build analyses a module, in about linear time.
func Build(m *ssa.Module) *Graph { return build(m, nil) }

// Update is Build for a module in which only bodies have changed, or come, since g was built. It summarises
// again just those and their callers.
func (g *Graph) Update() *Graph { return build(g.module, g.nodes) }

func build(m *ssa.Module, old map[*ssa.Func]*node) *Graph {
	g := &Graph{module: m, nodes: map[*ssa.Func]*node{}, openStreams: exposesStreams(m), ownAllocator: libc.OwnAllocator(m)}
	symbols := pointer.SymbolsOf(m)
	var definitions []*node
	for _, f := range m.Funcs() {
		n := &node{fn: f, version: f.Version(), defined: !f.IsDeclaration(), summary: declared(f), callSites: len(symbols.Calls[f])}
		g.nodes[f] = n
		if n.defined {
			n.exact = isExact(f)
			definitions = append(definitions, n)
		}
	}
	for _, n := range definitions {
		n.size = pointer.DigestOf(n.fn).Size
		for _, in := range pointer.DigestOf(n.fn).Instrs {
			if callee := g.nodes[in.CalledFunc()]; callee != nil && callee.defined {
				n.callees = append(n.callees, callee)
			}
		}
	}
	changed := map[*node]bool{}
	outdated := func(n *node) bool {
		was := old[n.fn]
		return was == nil || was.version != n.version || slices.ContainsFunc(n.callees, func(callee *node) bool { return changed[callee] })
	}
	for _, component := range flood.Components((*node).succs, definitions) {
		g.measure(component)
		again := slices.ContainsFunc(component, outdated)
		if again {
			g.infer(component)
		}
		for _, n := range component {
			if changed[n] = again; again {
				g.inferPassing(n)
				n.robust, n.reach, n.appends = g.hasRobustBody(n), g.reachOf(n), g.appendOf(n)
				n.causes = g.causesOf(n)
			} else {
				was := old[n.fn]
				n.summary, n.passing, n.robust, n.reach, n.appends = was.summary, was.passing, was.robust, was.reach, was.appends
				n.causes = was.causes
			}
		}
	}
	roots := slices.DeleteFunc(definitions, func(n *node) bool { return n.fn.IsLocal() && !symbols.Taken(n.fn) })
	for _, n := range flood.From((*node).succs, roots...) {
		n.live = true
	}
	g.globals = g.globalFacts(symbols)
	g.findTargets(symbols)
	return g
}

// isExact reports whether the body tells what a call does. The linker may pick another copy of an inline function or
// a template, but the language has all copies come from one definition. Weft's clean-up drops no effect of that
// definition, only reads whose values go unused.
func isExact(f *ssa.Func) bool {
	// C has no one-definition rule: the external definition of an inline function may do something else.
	if f.Linkage == "available_externally" && !strings.HasPrefix(f.Name, "_Z") && !f.Attrs.Has(ssa.LentAttr) {
		return false
	}
	return !f.Module().Interposable(&f.Symbol) && !f.Attrs.Has("naked") && !f.Attrs.Has("presplitcoroutine")
}

func (g *Graph) measure(component []*node) {
	for _, n := range component {
		g.order = append(g.order, n.fn)
		n.recursive = len(component) > 1 || slices.Contains(n.callees, n)
		n.loops = n.recursive || len(backEdges(n.fn)) > 0
		for _, callee := range n.callees {
			n.size = min(n.size+callee.size, MaxSize)
			n.loops = n.loops || callee.loops
		}
		n.brief = !n.loops && g.callsOnlyBrief(n.fn)
	}
}

// backEdges lists the terminators that close a cycle, be it a natural loop or not.
var backEdges = ssa.NewAnalysis(ssa.ControlFlow, findBackEdges).Of

func findBackEdges(f *ssa.Func) []*ssa.Instr {
	var edges []*ssa.Instr
	seen := make([]bool, f.NumBlockIDs())
	for _, b := range f.ReversePostorder() {
		seen[b.ID()] = true
		if slices.ContainsFunc(b.Succs(), func(s *ssa.Block) bool { return seen[s.ID()] }) {
			edges = append(edges, b.Terminator())
		}
	}
	return edges
}

// BottomUp lists the definitions, each after those that it calls, recursion aside. The slice is
// read-only.
func (g *Graph) BottomUp() []*ssa.Func { return g.order }

// Live reports whether f may ever run. Any function but a definition in the graph may.
func (g *Graph) Live(f *ssa.Func) bool {
	n := g.nodes[f]
	return n == nil || !n.defined || n.live
}

// Size counts the instructions of f, and of its callees once for each call, up to MaxSize. A
// declaration has none.
func (g *Graph) Size(f *ssa.Func) int { return g.node(f).size }

// HasLoop reports whether f, or a function that it calls, has a loop or is recursive.
func (g *Graph) HasLoop(f *ssa.Func) bool { return g.node(f).loops }

// Recursive reports whether a chain of direct calls leads from f to f.
func (g *Graph) Recursive(f *ssa.Func) bool { return g.node(f).recursive }

// CallSites counts the direct calls of f.
func (g *Graph) CallSites(f *ssa.Func) int { return g.node(f).callSites }

// node also serves for nil, and for a function that is newer than the graph.
func (g *Graph) node(f *ssa.Func) *node {
	if n := g.nodes[f]; n != nil {
		return n
	}
	return &node{fn: f, defined: f != nil && !f.IsDeclaration(), summary: declared(f)}
}

func (n *node) succs() []*node { return n.callees }
