// Package flow places the phis that a variable needs, and removes those that none needs.
//
// Both are one question about a graph in which values flow from sources, all of which hang under
// one root. A node that another node dominates can only ever hold that one's value. A node that
// the root alone dominates is reached by disjoint paths from two sources, and so is a true join.
// This gives minimal SSA form on any control flow, reducible or not, at a cost that follows the
// variable's live range and not the function's size.
package flow

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/domtree"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// graph lists the successors of each node. Node 0 is the root.
type graph [][]int

const root = 0

func newGraph() graph { return graph{nil} }

func (g *graph) add() int {
	*g = append(*g, nil)
	return len(*g) - 1
}

func (g graph) connect(from, to int) { g[from] = append(g[from], to) }

// origins gives for each node the source or join whose value it holds, or root if none reaches it.
func (g graph) origins() []int {
	tree, origin := domtree.New(g, root), make([]int, len(g))
	work := slices.Clone(tree.Children[root])
	for _, n := range work {
		origin[n] = n
	}
	for i := 0; i < len(work); i++ {
		for _, child := range tree.Children[work[i]] {
			origin[child], work = origin[work[i]], append(work, child)
		}
	}
	return origin
}

// RemoveRedundantPhis replaces each phi, or cycle of phis, that can only hold one value by that
// value, and reports whether there was any. All blocks must be reachable.
func RemoveRedundantPhis(f *ssa.Func) (changed bool) {
	g, nodes, values := newGraph(), map[ssa.Value]int{}, []ssa.Value{nil}
	node := func(v ssa.Value) int {
		if nodes[v] == root {
			nodes[v], values = g.add(), append(values, v)
			if in, ok := v.(*ssa.Instr); !ok || in.Op != ssa.OpPhi || mergesInvoke(in) {
				g.connect(root, nodes[v])
			}
		}
		return nodes[v]
	}
	for b := range f.Blocks() {
		for phi := range b.Phis() {
			for _, v := range phi.Args() {
				from, to := node(v), node(phi)
				g.connect(from, to)
			}
		}
	}
	for n, origin := range g.origins() {
		if origin != n && origin != root {
			values[n].(*ssa.Instr).ReplaceWith(values[origin])
			changed = true
		}
	}
	return changed
}

// SoleValue returns the value that all operands of a phi are, the phi itself aside, or nil.
func SoleValue(phi *ssa.Instr) ssa.Value {
	var sole ssa.Value
	for _, v := range phi.Args() {
		if v != ssa.Value(phi) && v != sole {
			if sole != nil {
				return nil
			}
			sole = v
		}
	}
	if mergesInvoke(phi) {
		return nil
	}
	return sole
}

// mergesInvoke reports whether the phi takes the result of an invoke, which exists only on its own
// edge, into a block that has others.
func mergesInvoke(phi *ssa.Instr) bool {
	return len(phi.Args()) > 1 && slices.ContainsFunc(phi.Args(), func(v ssa.Value) bool {
		in, ok := v.(*ssa.Instr)
		return ok && in.Op.IsTerminator() && in.Targets()[0] == phi.Block()
	})
}

// Prune erases the blocks that nothing reaches, and returns the others in reverse postorder.
func Prune(f *ssa.Func) []*ssa.Block {
	order := f.ReversePostorder()
	f.EraseBlocks(code.Unreachable(f)...)
	return order
}

// BordersTask reports whether b ends by starting or ending a task. Its edges can be neither split
// nor told apart by a phi, since the task and its continuation both run.
func BordersTask(b *ssa.Block) bool {
	op := b.Terminator().Op
	return op == ssa.OpDetach || op == ssa.OpReattach
}
