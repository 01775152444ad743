// Package dom computes the dominator and post-dominator trees of a function.
package dom

import (
	"iter"
	"slices"

	"github.com/weft-compiler/weft/internal/base/domtree"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Tree is a dominator or post-dominator tree. A block made after it is unreachable in it.
type Tree struct {
	tree   *domtree.Tree
	blocks []*ssa.Block // by id; the post-dominator tree has a last, nil entry for its root
	root   int
}

var (
	dominators     = ssa.NewAnalysis(ssa.ControlFlow, forward)
	postDominators = ssa.NewAnalysis(ssa.ControlFlow, backward)
)

// Of returns the dominator tree of a definition.
func Of(f *ssa.Func) *Tree { return dominators.Of(f) }

// PostOf returns the post-dominator tree of a definition. Its root is no block: it stands for
// leaving the function, and for staying forever in a loop that has no way out.
func PostOf(f *ssa.Func) *Tree { return postDominators.Of(f) }

// PostAmong returns the post-dominators within some blocks, which all lead to the last by the ways that are given.
func PostAmong(some []*ssa.Block, last *ssa.Block, ways func(*ssa.Block) []*ssa.Block) *Tree {
	ids := last.Func().NumBlockIDs()
	blocks, preds := make([]*ssa.Block, ids), make([][]int, ids)
	for _, b := range some {
		blocks[b.ID()] = b
		for _, to := range ways(b) {
			preds[to.ID()] = append(preds[to.ID()], b.ID())
		}
	}
	return &Tree{domtree.New(preds, last.ID()), blocks, last.ID()}
}

func graph(f *ssa.Func, edges func(*ssa.Block) []*ssa.Block) ([]*ssa.Block, [][]int) {
	blocks, succs := make([]*ssa.Block, f.NumBlockIDs()), make([][]int, f.NumBlockIDs())
	for b := range f.Blocks() {
		blocks[b.ID()] = b
		for _, to := range edges(b) {
			succs[b.ID()] = append(succs[b.ID()], to.ID())
		}
	}
	return blocks, succs
}

func forward(f *ssa.Func) *Tree {
	blocks, succs := graph(f, (*ssa.Block).Succs)
	return &Tree{domtree.New(succs, f.Entry().ID()), blocks, f.Entry().ID()}
}

func backward(f *ssa.Func) *Tree {
	blocks, preds := graph(f, (*ssa.Block).Preds)
	var ends []int
	reaches := make([]bool, len(blocks))
	addEnd := func(id int) {
		ends, reaches[id] = append(ends, id), true
		for stack := []int{id}; len(stack) > 0; {
			for _, pred := range preds[seq.Pop(&stack)] {
				if !reaches[pred] {
					stack, reaches[pred] = append(stack, pred), true
				}
			}
		}
	}
	order := f.ReversePostorder()
	for _, b := range order {
		if len(b.Succs()) == 0 {
			addEnd(b.ID())
		}
	}
	for _, b := range slices.Backward(order) {
		if !reaches[b.ID()] {
			addEnd(b.ID())
		}
	}
	return &Tree{domtree.New(append(preds, ends), len(blocks)), append(blocks, nil), len(blocks)}
}

// Reachable reports whether b is in the tree.
func (t *Tree) Reachable(b *ssa.Block) bool {
	return b.ID() < len(t.blocks) && t.blocks[b.ID()] == b && t.tree.Reachable(b.ID())
}

// Idom returns the parent of b, or nil if it has none that is a block.
func (t *Tree) Idom(b *ssa.Block) *ssa.Block {
	if !t.Reachable(b) || b.ID() == t.root {
		return nil
	}
	return t.blocks[t.tree.Idom[b.ID()]]
}

// Children yields the blocks whose parent is b.
func (t *Tree) Children(b *ssa.Block) iter.Seq[*ssa.Block] {
	return func(yield func(*ssa.Block) bool) {
		if !t.Reachable(b) {
			return
		}
		for _, child := range t.tree.Children[b.ID()] {
			if !yield(t.blocks[child]) {
				return
			}
		}
	}
}

// Dominates reports whether a is b or one of its ancestors. It is false if either is unreachable.
func (t *Tree) Dominates(a, b *ssa.Block) bool {
	return t.Reachable(a) && t.Reachable(b) && t.tree.Dominates(a.ID(), b.ID())
}

// Available reports whether v is computed on every path to at, which is not a phi.
func (t *Tree) Available(v ssa.Value, at *ssa.Instr) bool {
	def, ok := v.(*ssa.Instr)
	switch {
	case !ok:
		return true
	case def.Op.IsTerminator(): // an invoke has its result only on its normal edge
		normal := def.Targets()[0]
		return len(normal.Preds()) == 1 && t.Dominates(normal, at.Block())
	case def.Block() == at.Block():
		return def.Precedes(at)
	}
	return t.Dominates(def.Block(), at.Block())
}
