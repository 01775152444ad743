// Package loops finds the natural loops of a function. A cycle with several entries is not a loop;
// its blocks belong to the loop around it, which is then marked Irreducible.
package loops

import (
	"iter"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Loop is a header and the blocks that reach one of its back edges without passing through it.
type Loop struct {
	Header      *ssa.Block
	Blocks      []*ssa.Block // in reverse postorder, those of inner loops too
	Parent      *Loop
	Children    []*Loop
	Depth       int  // 1 for an outermost loop
	Irreducible bool // somewhere inside is a cycle that is not a loop

	forest *Forest
}

// A Forest is the loops of a function.
type Forest struct {
	Roots []*Loop // in reverse postorder, as Children are

	innermost []*Loop // by block id
}

var analysis = ssa.NewAnalysis(ssa.ControlFlow, find)

// Of returns the loops of a definition.
func Of(f *ssa.Func) *Forest { return analysis.Of(f) }

func find(f *ssa.Func) *Forest {
	forest := &Forest{innermost: make([]*Loop, f.NumBlockIDs())}
	tree, order := dom.Of(f), f.ReversePostorder()
	for _, header := range slices.Backward(order) { // inner loops first
		forest.discover(header, tree)
	}
	visited := make([]bool, f.NumBlockIDs())
	for _, b := range order {
		visited[b.ID()] = true
		retreats := slices.DeleteFunc(slices.Clone(b.Succs()), func(s *ssa.Block) bool { return !visited[s.ID()] || tree.Dominates(s, b) })
		if l := forest.Innermost(b); l != nil && l.Header == b {
			forest.attach(l)
		}
		for l := forest.Innermost(b); l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
			l.Irreducible = l.Irreducible || slices.ContainsFunc(retreats, l.Contains)
		}
	}
	return forest
}

// discover walks back from the latches of header, and adopts the loops that it meets.
func (f *Forest) discover(header *ssa.Block, tree *dom.Tree) {
	work := slices.DeleteFunc(slices.Clone(header.Preds()), func(p *ssa.Block) bool { return !tree.Dominates(header, p) })
	if len(work) == 0 {
		return
	}
	l := &Loop{Header: header, forest: f}
	f.innermost[header.ID()] = l
	for len(work) > 0 {
		b := seq.Pop(&work)
		inner := f.innermost[b.ID()]
		for inner != nil && inner.Parent != nil {
			inner = inner.Parent
		}
		switch {
		case inner == nil && tree.Reachable(b):
			f.innermost[b.ID()] = l
			work = append(work, b.Preds()...)
		case inner != nil && inner != l:
			inner.Parent = l
			work = append(work, inner.Header.Preds()...)
		}
	}
}

func (f *Forest) attach(l *Loop) {
	if l.Parent == nil {
		l.Depth, f.Roots = 1, append(f.Roots, l)
	} else {
		l.Depth, l.Parent.Children = l.Parent.Depth+1, append(l.Parent.Children, l)
	}
}

// Innermost returns the innermost loop that holds b, or nil. A block made after the forest is in none.
func (f *Forest) Innermost(b *ssa.Block) *Loop {
	if b.ID() >= len(f.innermost) {
		return nil
	}
	return f.innermost[b.ID()]
}

// All yields every loop, each before those inside it.
func (f *Forest) All() iter.Seq[*Loop] { return func(yield func(*Loop) bool) { walk(f.Roots, yield) } }

// Nest yields the loop and all inside it, each before those inside it.
func (l *Loop) Nest() iter.Seq[*Loop] {
	return func(yield func(*Loop) bool) { walk([]*Loop{l}, yield) }
}

func walk(siblings []*Loop, yield func(*Loop) bool) bool {
	for _, l := range siblings {
		if !yield(l) || !walk(l.Children, yield) {
			return false
		}
	}
	return true
}

// Instrs yields the instructions of the loop, those of inner loops too, in reverse postorder.
func (l *Loop) Instrs() iter.Seq[*ssa.Instr] { return ssa.InstrsOf(l.Blocks) }

// Encloses reports whether inner is l or lies inside it. inner may be nil.
func (l *Loop) Encloses(inner *Loop) bool {
	for inner != nil && inner.Depth > l.Depth {
		inner = inner.Parent
	}
	return inner == l
}

// Contains reports whether b is in the loop.
func (l *Loop) Contains(b *ssa.Block) bool { return l.Encloses(l.forest.Innermost(b)) }

// Defines reports whether v is an instruction in the loop.
func (l *Loop) Defines(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	return ok && l.Contains(in.Block())
}

// Preheader returns the only block that enters the loop, if it ends in a plain branch, or nil.
func (l *Loop) Preheader() *ssa.Block {
	if b := l.Entering(); b != nil && b.Terminator().Op == ssa.OpBr {
		return b
	}
	return nil
}

// Entering returns the only block that enters the loop, however it ends, or nil.
func (l *Loop) Entering() *ssa.Block { return l.onlyPred(false) }

// Latch returns the source of the only back edge, or nil.
func (l *Loop) Latch() *ssa.Block { return l.onlyPred(true) }

func (l *Loop) onlyPred(inside bool) *ssa.Block {
	var only *ssa.Block
	for _, pred := range l.Header.Preds() {
		if l.Contains(pred) != inside {
			continue
		}
		if only != nil {
			return nil
		}
		only = pred
	}
	return only
}

// An Edge leads from one block to another.
type Edge struct{ From, To *ssa.Block }

// Exits lists the edges that leave the loop.
func (l *Loop) Exits() []Edge {
	var exits []Edge
	for _, b := range l.Blocks {
		for _, succ := range b.Succs() {
			if !l.Contains(succ) {
				exits = append(exits, Edge{b, succ})
			}
		}
	}
	return exits
}

// ID returns the loop's llvm.loop node, or nil.
func (l *Loop) ID() *ssa.Node {
	for _, pred := range l.Header.Preds() {
		if id := pred.Terminator().Meta.Get("llvm.loop"); id != nil && l.Contains(pred) {
			return id
		}
	}
	return nil
}

// Property returns the tuple in the loop's ID that starts with name, or nil.
func (l *Loop) Property(name string) *ssa.Node { return l.ID().Property(name) }

// Loc returns the place where the loop starts in the source, or nil.
func (l *Loop) Loc() *ssa.Node {
	if start, ok := l.ID().At(1).(*ssa.Node); ok && start.Kind == "DILocation" {
		return start
	}
	return l.Header.Terminator().Loc
}

// Directed reports whether the programmer has asked for the loop to be vectorised, which lets clang
// regroup its sums in a way that depends on the loop as it stands.
func (l *Loop) Directed() bool {
	for name := range l.ID().Properties() {
		if strings.HasPrefix(name, "llvm.loop.vectorize.") {
			return true
		}
	}
	return false
}

// Sources lists the instructions of the loop that v is computed from, itself included.
func (l *Loop) Sources(v ssa.Value) (list []*ssa.Instr) {
	flood.From(func(v ssa.Value) []ssa.Value {
		if !l.Defines(v) {
			return nil
		}
		list = append(list, v.(*ssa.Instr))
		return v.(*ssa.Instr).Args()
	}, v)
	return list
}

// Moves reports whether v is computed from a phi of the loop's header.
func (l *Loop) Moves(v ssa.Value) bool {
	return slices.ContainsFunc(l.Sources(v), func(in *ssa.Instr) bool { return in.Op == ssa.OpPhi && in.Block() == l.Header })
}
