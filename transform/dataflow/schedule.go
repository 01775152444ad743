package dataflow

// Fork-join can express only series and parallel composition, so a graph is taken apart into those.
// Parts with no edge between them run side by side. A connected graph gives up its only last node, or
// else all of its first ones, and what is left is taken apart in turn.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
)

// children emits all children of the parent.
func (l *lowering) children() {
	// An allocation node comes first, as its memory must outlast any task.
	allocations, others := partition(l.parent.Children, isAllocation)
	for _, n := range allocations {
		l.node(n)
	}
	l.schedule(others)
}

func (l *lowering) schedule(nodes []*dataflow.Node) {
	last, beforeLast := partition(nodes, func(n *dataflow.Node) bool { return !slices.ContainsFunc(nodes, n.Feeds) })
	switch parts := components(nodes); {
	case len(nodes) == 0:
	case len(parts) > 1 && l.onGPU && !slices.ContainsFunc(nodes, func(n *dataflow.Node) bool { return n.Device() != dataflow.GPU }):
		// Each fills the device, and a task would have to bring its data back.
		for _, part := range parts {
			l.schedule(part)
		}
	case len(parts) > 1:
		l.sideBySide(parts)
	case len(last) == 1:
		l.schedule(beforeLast)
		l.node(last[0])
	default:
		later, first := partition(nodes, func(n *dataflow.Node) bool { return fedBy(n, nodes) })
		l.schedule(first)
		l.schedule(later)
	}
}

// sideBySide spawns all parts but the last.
func (l *lowering) sideBySide(parts [][]*dataflow.Node) {
	region, frame := l.SyncRegion(), l.frame
	for _, part := range parts[:len(parts)-1] {
		rest, task := l.NewBlock(""), l.NewBlock("")
		l.Loc = part[0].Create.Loc
		l.Detach(region, task, rest)
		l.MoveToEnd(task)
		l.frame = task
		l.schedule(part)
		l.Reattach(region, rest)
		l.MoveToEnd(rest)
	}
	l.frame = frame
	l.schedule(parts[len(parts)-1])
	after := l.NewBlock("")
	l.Sync(region, after)
	l.MoveToEnd(after)
}

// components splits nodes into those that edges connect. Each keeps their order.
func components(nodes []*dataflow.Node) (parts [][]*dataflow.Node) {
	for len(nodes) > 0 {
		joined := flood.From(func(at *dataflow.Node) []*dataflow.Node {
			return seq.Keep(nodes, func(n *dataflow.Node) bool { return n.Feeds(at) || at.Feeds(n) })
		}, nodes[0])
		part, rest := partition(nodes, func(n *dataflow.Node) bool { return slices.Contains(joined, n) })
		parts, nodes = append(parts, part), rest
	}
	return parts
}

func fedBy(n *dataflow.Node, sources []*dataflow.Node) bool {
	return slices.ContainsFunc(n.Inputs, func(l dataflow.Link) bool { return slices.Contains(sources, l.From) })
}

// isAllocation reports whether n needs only its parent's inputs, runs straight through once, and allocates.
func isAllocation(n *dataflow.Node) bool {
	repeats := func(b *ssa.Block) bool { return slices.Contains(flood.From((*ssa.Block).Succs, b.Succs()...), b) }
	return !n.Replicated() && n.IsLeaf() && len(hpvmir.Calls(n.Func, hpvmir.Malloc)) > 0 &&
		!slices.ContainsFunc(n.Inputs, func(l dataflow.Link) bool { return l.From != nil }) &&
		!slices.ContainsFunc(n.ReversePostorder(), repeats)
}

func partition(nodes []*dataflow.Node, test func(*dataflow.Node) bool) (yes, no []*dataflow.Node) {
	return seq.Keep(nodes, test), slices.DeleteFunc(slices.Clone(nodes), test)
}
