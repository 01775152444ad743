package dataflow

import (
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/scalar"
)

// Prepare returns the pass that makes graphs plain to see, whatever the level of optimisation. A node
// takes in the functions that query it or build its graph, but for those that mustCall picks, and its
// variables become values. Code for nodes that no graph of the module runs is erased.
func Prepare(mustCall func(*ssa.Func) bool) transform.Pass {
	return transform.Pass{
		Name:    "graph-prepare",
		Summary: "inline the helpers of dataflow nodes, and turn their variables into values",
		Module: func(c *transform.Context, m *ssa.Module) {
			p := &preparer{Context: c, contextual: hpvmir.Contextual(m), mustCall: mustCall, nodes: map[*ssa.Func]bool{},
				inlined: map[*ssa.Func]bool{}}
			for _, f := range m.Funcs() {
				p.prepareCallees(f, hpvmir.Start)
			}
			eraseUnused(m, p.isStray)
		},
	}
}

type preparer struct {
	*transform.Context
	mustCall                   func(*ssa.Func) bool
	contextual, nodes, inlined map[*ssa.Func]bool
}

func (p *preparer) prepareCallees(f *ssa.Func, intrinsic string) {
	for _, call := range hpvmir.Calls(f, intrinsic) {
		if node, ok := call.Arg(0).(*ssa.Func); ok && !p.nodes[node] {
			p.prepare(node)
		}
	}
}

func (p *preparer) prepare(f *ssa.Func) {
	if p.nodes[f] = true; !copyable(f) {
		return // the verifier says why
	}
	for calls := p.helperCalls(f); len(calls) > 0; calls = p.helperCalls(f) {
		for _, call := range calls {
			p.inlined[call.CalledFunc()] = true
			inlineCall(call)
		}
	}
	promoteVariables(f)
	if len(hpvmir.Calls(f, hpvmir.CreateNode)) > 0 {
		for _, pass := range []transform.Pass{scalar.Constants, scalar.Simplify, scalar.CFG, scalar.Constants} {
			pass.Func(p.Context, f)
		}
	}
	p.prepareCallees(f, hpvmir.CreateNode)
	p.prepareCallees(f, hpvmir.Start)
}

func copyable(f *ssa.Func) bool {
	return !f.IsDeclaration() && !f.Sig.Variadic && !seq.Any(f.Instrs(), hpvmir.TiesFrame)
}

func (p *preparer) helperCalls(f *ssa.Func) []*ssa.Instr {
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool {
		helper := in.CalledFunc()
		return p.contextual[helper] && copyable(helper) && !p.Calls.Recursive(helper) && !p.mustCall(helper)
	})
}

// isStray reports whether f is only for nodes, and is not one. To a caller in another file it would give
// answers about the wrong node, so it is better that the linker misses it.
func (p *preparer) isStray(f *ssa.Func) bool {
	if !p.contextual[f] || p.nodes[f] || f.Name == "main" || len(hpvmir.Calls(f, hpvmir.Start)) > 0 {
		return false
	}
	return p.inlined[f] || seq.Any(f.Instrs(), hpvmir.NeedsNode)
}
