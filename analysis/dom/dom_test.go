package dom_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph/flow"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

const exit = simple.Node(-1)

// oracle returns gonum's tree: of dominators, or of those in the reversed graph from a common exit.
func oracle(f *ssa.Func, reversed bool) flow.DominatorTree {
	g := simple.NewDirectedGraph()
	g.AddNode(exit)
	edge := func(from, to simple.Node) {
		if reversed {
			from, to = to, from
		}
		if from != to {
			g.SetEdge(simple.Edge{F: from, T: to})
		}
	}
	for _, b := range f.ReversePostorder() {
		for _, succ := range b.Succs() {
			edge(simple.Node(b.ID()), simple.Node(succ.ID()))
		}
		if len(b.Succs()) == 0 {
			edge(simple.Node(b.ID()), exit)
		}
	}
	if reversed {
		return flow.Dominators(exit, g)
	}
	return flow.Dominators(simple.Node(f.Entry().ID()), g)
}

func compare(t *testing.T, f *ssa.Func, tree *dom.Tree, want flow.DominatorTree) {
	t.Helper()
	for _, b := range f.ReversePostorder() {
		got, expected := exit.ID(), exit.ID()
		if idom := tree.Idom(b); idom != nil {
			got = int64(idom.ID())
			if !tree.Dominates(idom, b) || tree.Dominates(b, idom) || !slices.Contains(slices.Collect(tree.Children(idom)), b) {
				t.Fatalf("%s is not below its parent in\n%s", b, f.Print())
			}
		}
		if idom := want.DominatorOf(int64(b.ID())); idom != nil {
			expected = idom.ID()
		}
		if got != expected {
			t.Fatalf("the parent of %s has id %d, want %d, in\n%s", b, got, expected, f.Print())
		}
	}
}

func TestAgainstGonum(t *testing.T) {
	withoutEndlessLoops := 0
	for seed := range uint64(2000) {
		f := irtest.RandomCFG(seed)
		compare(t, f, dom.Of(f), oracle(f, false))
		post, order := oracle(f, true), f.ReversePostorder()
		if !slices.ContainsFunc(order, func(b *ssa.Block) bool { return post.DominatorOf(int64(b.ID())) == nil }) {
			compare(t, f, dom.PostOf(f), post)
			withoutEndlessLoops++
		}
	}
	if withoutEndlessLoops < 200 {
		t.Errorf("only %d post-dominator trees were compared", withoutEndlessLoops)
	}
}

// Whatever stands for the end of an endless loop, no return may be reached around a post-dominator.
func TestPostDominatorsWithEndlessLoops(t *testing.T) {
	for seed := range uint64(500) {
		f := irtest.RandomCFG(seed)
		tree := dom.PostOf(f)
		for _, b := range f.ReversePostorder() {
			if !tree.Reachable(b) {
				t.Fatalf("%s is not in the tree of\n%s", b, f.Print())
			}
			parent := tree.Idom(b)
			for end := range irtest.Reach(b, func(at *ssa.Block) bool { return at != parent }) {
				if parent != nil && len(end.Succs()) == 0 {
					t.Fatalf("%s returns without passing %s in\n%s", b, parent, f.Print())
				}
			}
		}
	}
}

func TestAvailable(t *testing.T) {
	f := irtest.Func(t, `
define i32 @f() personality ptr null {
  %a = add i32 1, 1
  %b = invoke i32 @f() to label %ok unwind label %pad
ok:
  %c = add i32 1, 1
  ret i32 %c
pad:
  %d = landingpad i32 cleanup
  ret i32 %d
}`)
	available := []string{"ab", "ac", "ad", "bc"}
	for _, def := range []string{"a", "b", "c", "d"} {
		for _, at := range []string{"a", "b", "c", "d"} {
			if got := dom.Of(f).Available(irtest.Instr(f, def), irtest.Instr(f, at)); got != slices.Contains(available, def+at) {
				t.Errorf("%%%s is available at %%%s: %v", def, at, got)
			}
		}
	}
}

func TestNewerBlockIsUnreachable(t *testing.T) {
	f := irtest.RandomCFG(0)
	forward, backward := dom.Of(f), dom.PostOf(f)
	b := ssa.SplitEdge(f.Entry(), 0)
	for _, tree := range []*dom.Tree{forward, backward} {
		if tree.Reachable(b) || tree.Idom(b) != nil || tree.Dominates(b, b) || len(slices.Collect(tree.Children(b))) > 0 {
			t.Error("an old tree knows a new block")
		}
	}
	if dom.Of(f).Idom(b) != f.Entry() {
		t.Error("the tree was not computed again")
	}
}
