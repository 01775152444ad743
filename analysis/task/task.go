// Package task finds the fork-join structure of a function that has passed the verifier: the tree
// of its tasks, and the loops that spawn one task per iteration.
package task

import (
	"iter"
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Task is the code that a detach spawns: the blocks that its entry dominates. The root task is
// the function itself.
type Task struct {
	Detach   *ssa.Instr // nil for the root
	Entry    *ssa.Block
	Blocks   []*ssa.Block // in reverse postorder, those of subtasks too
	Parent   *Task
	Children []*Task

	tree *Tree
}

// A Tree is the tasks of a function.
type Tree struct {
	Root *Task

	innermost []*Task // by block id
	spawned   []*Task
}

var analysis = ssa.NewAnalysis(ssa.ControlFlow, find)

// Of returns the tasks of a definition.
func Of(f *ssa.Func) *Tree { return analysis.Of(f) }

func find(f *ssa.Func) *Tree {
	tree := &Tree{Root: &Task{Entry: f.Entry()}, innermost: make([]*Task, f.NumBlockIDs())}
	tree.Root.tree = tree
	dominators := dom.Of(f)
	for _, b := range f.ReversePostorder() {
		t := tree.Root
		if idom := dominators.Idom(b); idom != nil {
			t = tree.Innermost(idom)
			if term := idom.Terminator(); term.Op == ssa.OpDetach && term.Targets()[0] == b {
				t = &Task{Detach: term, Entry: b, Parent: t, tree: tree}
				t.Parent.Children, tree.spawned = append(t.Parent.Children, t), append(tree.spawned, t)
			}
		}
		tree.innermost[b.ID()] = t
		for ; t != nil; t = t.Parent {
			t.Blocks = append(t.Blocks, b)
		}
	}
	return tree
}

// Innermost returns the task that runs b, or nil if b is unreachable or newer than the tree.
func (t *Tree) Innermost(b *ssa.Block) *Task {
	if b.ID() >= len(t.innermost) {
		return nil
	}
	return t.innermost[b.ID()]
}

// Encloses reports whether inner is t or lies inside it. inner may be nil.
func (t *Task) Encloses(inner *Task) bool {
	for inner != nil && inner != t {
		inner = inner.Parent
	}
	return inner == t
}

// All yields every task but the root, each before those inside it and those spawned after it.
func (t *Tree) All() iter.Seq[*Task] { return slices.Values(t.spawned) }

// Spawns reports whether a function has a detach.
func Spawns(f *ssa.Func) bool {
	return seq.Any(f.Blocks(), func(b *ssa.Block) bool { return b.Terminator() != nil && b.Terminator().Op == ssa.OpDetach })
}

// Contains reports whether b belongs to the task or to one inside it.
func (t *Task) Contains(b *ssa.Block) bool { return t.Encloses(t.tree.Innermost(b)) }

// Region returns the sync region that a task other than the root is spawned into.
func (t *Task) Region() ssa.Value { return t.Detach.Arg(0) }

// Instrs yields the instructions of the task, those of subtasks too, in reverse postorder.
func (t *Task) Instrs() iter.Seq[*ssa.Instr] { return ssa.InstrsOf(t.Blocks) }

// At returns the innermost task that holds b, or nil if b is unreachable.
func At(b *ssa.Block) *Task { return Of(b.Func()).Innermost(b) }

// FrameOf returns the block for the variables of code in b: the entry of its task or, failing that, of its function.
func FrameOf(b *ssa.Block) *ssa.Block {
	if t := At(b); t != nil {
		return t.Entry
	}
	return b.Func().Entry()
}
