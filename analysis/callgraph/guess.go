package callgraph

// This file has what a call does if two hopes come true: that a pointer leads to one of the module's own
// harmless functions, and that no check in the callee fails.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

const (
	maxTargets = 16
	// maxChecker is the size of the largest function that is summarised a second time, without its failures.
	maxChecker = 1000
)

// Targets lists the functions that an indirect call may well reach, and that only read unless they fail.
// The slice is read-only.
func (g *Graph) Targets(call *ssa.Instr) []*ssa.Func {
	if call.CalledFunc() != nil || call.CallsAssembly() || len(call.Call.Bundles) > 0 {
		return nil
	}
	return g.targets[call.Call.Sig]
}

// MayGetTargets reports whether inlining may yet give an indirect call some.
func (g *Graph) MayGetTargets(call *ssa.Instr) bool {
	return call.CalledFunc() == nil && !call.CallsAssembly() && g.wrapped[call.Call.Sig]
}

// Hoped is Of for a call that reaches one of its Targets, if it has any. Of a failure, such as an assertion's,
// only MayExit is left. If the call Appends, what it does to the elements is left out.
func (g *Graph) Hoped(call *ssa.Instr) Effects {
	if g.Appends(call) != nil {
		return appendingEffects(call)
	}
	callees := g.Targets(call)
	if f := call.CalledFunc(); f != nil && g.node(f).passing != nil && f.Sig == call.Call.Sig && len(call.Call.Bundles) == 0 {
		callees = []*ssa.Func{f}
	}
	if len(callees) == 0 {
		return g.Of(call)
	}
	all := Effects{Args: make([]ModRef, len(call.CallArgs()))}
	for _, f := range callees {
		e := g.passing(g.node(f))
		all.include(e)
		for _, global := range e.Globals {
			all.addGlobal(global.Global, global.Access)
		}
		for i, access := range e.Args {
			all.Args[i] |= access
		}
	}
	for i := range all.Args {
		if _, copied := call.ArgAttr(i, "byval"); copied {
			all.Args[i] = Ref
		}
	}
	return all
}

func (g *Graph) passing(n *node) Effects {
	if n.passing != nil {
		return *n.passing
	}
	takesPointer := slices.ContainsFunc(n.fn.Sig.Fields, (*ssa.Type).IsPtr)
	if row := libc.Declared(n.fn); !n.defined && row.Name != "" && !takesPointer && !row.Has(libc.Unlisted|libc.Signgam) {
		return effectsOf(row)
	}
	return n.summary.Effects
}

// inferPassing summarises a function without the blocks that end in a failure.
func (g *Graph) inferPassing(n *node) {
	if !n.exact || n.recursive || !n.summary.MayExit || n.size > maxChecker {
		return
	}
	b, returns := newBody(g, &node{fn: n.fn}), Returning(n.fn)
	if !returns[n.fn.Entry()] {
		return
	}
	for in := range n.fn.Instrs() {
		if returns[in.Block()] {
			b.instr(in)
		}
	}
	if e := b.summary.Effects; !e.MayExit && onlyReads(e) {
		e.MayExit, e.MayThrow, e.MayLoop = true, n.summary.MayThrow, n.summary.MayLoop
		n.passing = &e
	}
}

func onlyReads(e Effects) bool {
	return !e.Writes() && e.Other == 0 && !e.Ordered && !e.Allocates && !e.ThreadLocal && !e.Forks
}

// findTargets takes first the functions whose addresses the module takes, and then those that it exports.
func (g *Graph) findTargets(symbols *pointer.Symbols) {
	g.targets, g.wrapped = map[*ssa.Type][]*ssa.Func{}, map[*ssa.Type]bool{}
	exported := func(f *ssa.Func) bool { return g.nodes[f].exact && !f.IsLocal() && !f.IsInline() && !symbols.Taken(f) }
	for _, f := range slices.Concat(seq.Keep(g.module.Funcs(), symbols.Taken), seq.Keep(g.module.Funcs(), exported)) {
		n := g.nodes[f]
		if len(n.callees) > 0 && symbols.Taken(f) && strings.HasPrefix(f.Name, "_Z") && !n.summary.Ordered && !n.summary.Allocates {
			g.wrapped[f.Sig] = true
		}
		if e := g.passing(n); onlyReads(e) && (!e.MayExit || n.passing != nil) && !f.Sig.Variadic && len(g.targets[f.Sig]) < maxTargets {
			g.targets[f.Sig] = append(g.targets[f.Sig], f)
		}
	}
}

// Returning finds the blocks from which a function may return.
func Returning(f *ssa.Func) map[*ssa.Block]bool {
	leaves := func(b *ssa.Block) bool { return b.Terminator().Op == ssa.OpRet }
	return seq.Set(flood.From((*ssa.Block).Preds, seq.Filter(f.Blocks(), leaves)...))
}

// Robust reports whether a call, or each of its Targets, does no worse than fault on any arguments: it soon ends,
// writes to no frame, and jumps through no table that lacks a test of its index.
func (g *Graph) Robust(call *ssa.Instr) bool {
	callees := g.Targets(call)
	if f := call.CalledFunc(); f != nil {
		callees = []*ssa.Func{f}
	}
	return len(callees) > 0 && !slices.ContainsFunc(callees, func(f *ssa.Func) bool { return !g.isRobust(f) })
}

func (g *Graph) isRobust(f *ssa.Func) bool {
	if n := g.node(f); n.defined {
		return n.robust
	}
	if f.IsIntrinsic() {
		return !strings.HasPrefix(f.Name, "llvm.assume")
	}
	name := libc.Declared(f).Name // the time of a Bessel function grows with its order
	return name != "" && !strings.HasPrefix(name, "jn") && !strings.HasPrefix(name, "yn")
}

func (g *Graph) hasRobustBody(n *node) bool {
	return n.exact && !n.loops && n.size <= maxChecker && !seq.Any(n.fn.Instrs(), func(in *ssa.Instr) bool {
		switch in.Op {
		case ssa.OpAlloca, ssa.OpUnreachable, ssa.OpIndirectBr, ssa.OpSwitch:
			return true
		}
		return in.Call != nil && (in.CalledFunc() == nil || !g.isRobust(in.CalledFunc()))
	})
}
