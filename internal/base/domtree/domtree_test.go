package domtree

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/graph/flow"
	"gonum.org/v1/gonum/graph/simple"
)

func TestAgainstGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		succs, g := make([][]int, 1+random.IntN(40)), simple.NewDirectedGraph()
		for n := range succs {
			g.AddNode(simple.Node(n))
		}
		for range random.IntN(3 * len(succs)) {
			from, to := random.IntN(len(succs)), random.IntN(len(succs))
			if succs[from] = append(succs[from], to); from != to {
				g.SetEdge(simple.Edge{F: simple.Node(from), T: simple.Node(to)})
			}
		}
		root := random.IntN(len(succs))
		tree, oracle := New(succs, root), flow.Dominators(simple.Node(root), g)
		for n := range succs {
			want := None
			if idom := oracle.DominatorOf(int64(n)); idom != nil {
				want = int(idom.ID())
			}
			if tree.Idom[n] != want || tree.Reachable(n) != (want != None || n == root) {
				t.Fatalf("%v from %d: the dominator of %d is %d, want %d", succs, root, n, tree.Idom[n], want)
			}
			checkDominates(t, tree, n)
		}
	}
}

func checkDominates(t *testing.T, tree *Tree, n int) {
	t.Helper()
	above := map[int]bool{}
	for a := n; a != None && tree.Reachable(n); a = tree.Idom[a] {
		above[a] = true
	}
	for a := range tree.Idom {
		if tree.Dominates(a, n) != above[a] {
			t.Fatalf("in the tree %v, Dominates(%d, %d) = %v", tree.Idom, a, n, !above[a])
		}
	}
}

func TestLongChainWithBackEdges(t *testing.T) {
	const n = 200_000
	succs := make([][]int, n)
	for i := range n - 1 {
		succs[i] = []int{i + 1, i / 2}
	}
	for i, idom := range New(succs, 0).Idom {
		if idom != i-1 {
			t.Fatalf("the dominator of %d is %d", i, idom)
		}
	}
}
