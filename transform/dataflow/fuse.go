package dataflow

// A one-to-one edge lets an instance start once its counterpart has ended. So two leaves that are joined
// only by such edges can be one, whose instance runs the first and then the second. What the edges
// carried then needs no array, and the grid is crossed once.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Fuse is node fusion.
var Fuse = transform.Pass{
	Name:    "graph-fuse",
	Summary: "make one leaf of those that one-to-one edges join",
	Module: func(c *transform.Context, m *ssa.Module) {
		for {
			pairs := candidates(mustFind(m))
			next := slices.IndexFunc(pairs, func(p pair) bool { return p.obstacle == "" })
			if next < 0 {
				for _, p := range pairs {
					c.Missed(p.parent.Func, p.edge.Loc, "nodes '%s' and '%s' not fused: %s", p.first.Label(), p.second.Label(), p.obstacle)
				}
				return
			}
			p := pairs[next]
			c.Applied(p.parent.Func, p.edge.Loc, "nodes '%s' and '%s' fused", p.first.Label(), p.second.Label())
			p.fuse()
		}
	},
}

// A pair is two replicated siblings with a one-to-one edge from the first to the second.
type pair struct {
	parent        *dataflow.Function
	first, second *dataflow.Node
	edge          *ssa.Instr
	obstacle      string
}

func candidates(graphs *dataflow.Graphs) (pairs []pair) {
	for _, parent := range graphs.Functions {
		streams := slices.ContainsFunc(graphs.Launches, func(l *dataflow.Launch) bool { return l.Streaming && l.Root == parent })
		for _, second := range parent.Children {
			for _, first := range parent.Children {
				if i := slices.IndexFunc(second.Inputs, func(l dataflow.Link) bool { return l.From == first && perInstance(l) }); i >= 0 {
					p := pair{parent: parent, first: first, second: second, edge: second.Inputs[i].Call}
					p.obstacle = p.findObstacle(streams)
					pairs = append(pairs, p)
				}
			}
		}
	}
	return pairs
}

func (p pair) findObstacle(streams bool) string {
	downstream := p.parent.Downstream(p.first)
	switch {
	case streams:
		return "they are stages of a stream"
	case !p.first.IsLeaf() || !p.second.IsLeaf():
		return "one of them is not a leaf"
	case p.first.Hint != p.second.Hint:
		return "their hints differ"
	case hasBarriers(p.first) || hasBarriers(p.second):
		return "one of them has barriers"
	case slices.ContainsFunc(p.second.Inputs, func(l dataflow.Link) bool { return l.From == p.first && !l.OneToOne }):
		return "an all-to-all edge joins them too"
	case slices.ContainsFunc(p.second.Inputs, func(l dataflow.Link) bool { return l.From != p.first && downstream[l.From] }):
		return "another node must run between them"
	}
	return ""
}

// fuse puts one node in the place of the two. Its inputs are those of the first, then those of the
// second that the first does not feed. Its outputs are those of both.
func (p pair) fuse() {
	inputs := slices.Concat(p.first.Inputs, slices.DeleteFunc(slices.Clone(p.second.Inputs), p.isInside))
	body := p.fusedCode()
	dataflow.SetHint(body, p.first.Hint)

	// The new node is made where the extents and all other nodes are known, and its links follow.
	end := returnOf(p.parent.Func)
	b := ssa.Before(end)
	b.Loc = p.first.Create.Loc
	fused := hpvmir.Call(b, hpvmir.CreateName(len(p.first.Extents)), append([]ssa.Value{body}, p.first.Extents...)...)
	for port, l := range inputs {
		if l.From == nil {
			relink(l.Call, 0, fused, 2, port, end)
		} else {
			relink(l.Call, 1, fused, 4, port, end)
		}
	}
	for _, l := range p.second.Inputs {
		if p.isInside(l) {
			l.Call.Erase()
		}
	}
	firstPort := map[*dataflow.Node]int{p.first: 0, p.second: len(dataflow.OutputTypes(p.first.Func))}
	for _, l := range links(p.parent) {
		if offset, ours := firstPort[l.From]; ours && l.Call.Block() != nil {
			relink(l.Call, 0, fused, map[string]int{hpvmir.CreateEdge: 3, hpvmir.BindOutput: 1}[hpvmir.Intrinsic(l.Call)], offset+l.Port, end)
		}
	}
	for _, n := range []*dataflow.Node{p.first, p.second} {
		n.Create.Erase()
		markNode(n.Func)
	}
}

func (p pair) isInside(l dataflow.Link) bool { return l.From == p.first }

// relink sets the operands for one end of a link, and moves it before end.
func relink(call *ssa.Instr, nodeOperand int, node ssa.Value, portOperand, port int, end *ssa.Instr) {
	call.SetArg(nodeOperand, node)
	call.SetArg(portOperand, ssa.ConstInt(ssa.I32, int64(port)))
	call.MoveBefore(end)
}

func (p pair) fusedCode() *ssa.Func {
	first, second := p.first.Func, p.second.Func
	inputs := slices.Clone(first.Sig.Fields)
	for port, l := range p.second.Inputs {
		if !p.isInside(l) {
			inputs = append(inputs, second.Sig.Fields[port])
		}
	}
	result := ssa.StructType(true, slices.Concat(dataflow.OutputTypes(first), dataflow.OutputTypes(second))...)
	b := newFunc(first, p.first.Label()+"+"+p.second.Label(), "+"+second.Name, ssa.FuncType(result, false, inputs...))
	var outputs []ssa.Value
	run := func(f *ssa.Func, args []ssa.Value) {
		returned, _ := inline(b, b.Func().Entry(), f, args)
		for i := range dataflow.OutputTypes(f) {
			outputs = append(outputs, output(b, returned, i))
		}
	}
	given := params(b.Func())
	run(first, given[:len(first.Params)])
	given = given[len(first.Params):]
	args := make([]ssa.Value, len(second.Params))
	for port, l := range p.second.Inputs {
		if p.isInside(l) {
			args[port] = narrow(b, outputs[l.Port], second.Params[port].Type())
		} else {
			args[port], given = given[0], given[1:]
		}
	}
	run(second, args)
	b.Ret(code.Pack(b, ssa.Undef(result), outputs))
	return b.Func()
}
