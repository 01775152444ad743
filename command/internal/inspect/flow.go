package inspect

// The analyses of control flow, each as the tree that it is.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

func printDominators(r report) { r.subtree(dom.Of(r.Func), r.Entry()) }

func printPostDominators(r report) {
	tree := dom.PostOf(r.Func)
	r.under("(exit)", func() {
		for b := range r.Blocks() {
			if tree.Reachable(b) && tree.Idom(b) == nil {
				r.subtree(tree, b)
			}
		}
	})
}

func (r report) subtree(tree *dom.Tree, b *ssa.Block) {
	r.under(r.label(b), func() {
		for child := range tree.Children(b) {
			r.subtree(tree, child)
		}
	})
}

// eachLoop gives every loop a heading, with what describe writes and the inner loops under it.
func (r report) eachLoop(siblings []*loops.Loop, describe func(*loops.Loop)) {
	for _, l := range siblings {
		r.under(r.loop(l), func() {
			describe(l)
			r.eachLoop(l.Children, describe)
		})
	}
}

func printLoops(r report) {
	forest := loops.Of(r.Func)
	r.eachLoop(forest.Roots, func(l *loops.Loop) {
		if b := l.Preheader(); b != nil {
			r.field("preheader", r.label(b))
		}
		r.field("blocks", list(seq.Keep(l.Blocks, func(b *ssa.Block) bool { return forest.Innermost(b) == l }), r.label))
		r.field("latches", list(seq.Keep(l.Blocks, func(b *ssa.Block) bool { return slices.Contains(b.Succs(), l.Header) }), r.label))
		r.field("exits", list(l.Exits(), func(e loops.Edge) string { return r.label(e.From) + " -> " + r.label(e.To) }))
		if l.Irreducible {
			r.line("holds a cycle with several entries")
		}
	})
}

// A nesting is a region or a task: blocks of its own, and others of its kind inside it.
type nesting struct {
	heading string
	blocks  []*ssa.Block
	inside  []nesting
}

func (l *listing) regions(r *region.Region) nesting {
	n := nesting{heading: "function"}
	if r.Exit != nil {
		n.heading = fmt.Sprintf("region %s => %s", l.label(r.Entry()), l.label(r.Exit))
	}
	if r.Exit != nil && r.Loop != nil {
		n.heading += ", a loop" + onLine(r.Loop.Loc())
	}
	taken := map[*ssa.Block]bool{}
	for _, child := range r.Children() {
		if len(child.Blocks) > 1 || child.Loop != nil { // nearly every block is a region by itself
			n.inside = append(n.inside, l.regions(child))
			for _, b := range child.Blocks {
				taken[b] = true
			}
		}
	}
	n.blocks = seq.Keep(r.Blocks, func(b *ssa.Block) bool { return !taken[b] })
	return n
}

func printRegions(r report) { r.nesting(r.regions(region.Of(r.Func))) }

func (r report) nesting(n nesting) {
	r.under(n.heading, func() {
		r.field("blocks", list(n.blocks, r.label))
		for _, inner := range n.inside {
			r.nesting(inner)
		}
	})
}

func (l *listing) tasks(t *task.Task) nesting {
	return nesting{l.task(t), ownBlocks(t), seq.Map(t.Children, l.tasks)}
}

func (l *listing) task(t *task.Task) string {
	if t.Detach == nil {
		return "function"
	}
	heading := "task " + l.label(t.Entry) + onLine(t.Detach.Loc)
	if t.Loop() != nil {
		heading += ", the body of a parallel loop"
	}
	return heading
}

func ownBlocks(t *task.Task) []*ssa.Block {
	tree := task.Of(t.Entry.Func())
	return seq.Keep(t.Blocks, func(b *ssa.Block) bool { return tree.Innermost(b) == t })
}

func printTasks(r report) { r.subtasks(task.Of(r.Func).Root) }

func (r report) subtasks(parent *task.Task) {
	for _, t := range parent.Children {
		r.under(r.task(t), func() {
			r.line("spawned in: %s, within %s", r.label(t.Detach.Block()), r.value(t.Region()))
			if l := t.Loop(); l != nil {
				r.line("iterations: %s, counted by %s", r.value(l.Count), r.value(l.Index))
				if l.Grain > 0 {
					r.line("grain: %d", l.Grain)
				}
			}
			shadow := t.Shadow()
			r.field("blocks", list(ownBlocks(t), r.label))
			r.field("runs beside", list(shadow.Blocks, r.label))
			r.field("synced in", list(shadow.Syncs, func(sync *ssa.Instr) string { return r.label(sync.Block()) }))
			if shadow.Open {
				r.line("its parent may end without a sync")
			}
			r.subtasks(t)
		})
	}
}
