// Package domtree computes dominators in a graph of integers, with the Semi-NCA algorithm of
// Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems" (2005). It knows nothing
// of the IR, so it serves the verifier, dominators and post-dominators alike.
package domtree

import "slices"

// None is the immediate dominator of the root, and of nodes that the root does not reach.
const None = -1

// A Tree is a dominator tree.
type Tree struct {
	Idom     []int
	Children [][]int

	// In a preorder walk of the tree, the descendants of n are those numbered from enter[n] up to,
	// and not including, leave[n]. Both are 0 for an unreachable node.
	enter, leave []int
}

// New returns the tree of the graph in which node n has the successors succs[n].
func New(succs [][]int, root int) *Tree {
	n := len(succs)
	t := &Tree{Idom: slices.Repeat([]int{None}, n), enter: make([]int, n), leave: make([]int, n)}
	s := search(succs, root)
	idom := s.dominators()

	// A dominator precedes what it dominates in the search, so two sweeps number the tree.
	size := slices.Repeat([]int{1}, len(idom))
	for v := len(idom) - 1; v > 0; v-- {
		size[idom[v]] += size[v]
	}
	free, fanout := make([]int, len(idom)), make([]int, n)
	for _, parent := range idom[1:] {
		fanout[s.node[parent]]++
	}
	t.Children = lists(fanout)
	t.enter[root], t.leave[root], free[0] = 1, 1+size[0], 2
	for v := 1; v < len(idom); v++ {
		node, parent := s.node[v], s.node[idom[v]]
		t.Idom[node] = parent
		t.Children[parent] = append(t.Children[parent], node)
		t.enter[node] = free[idom[v]]
		t.leave[node] = t.enter[node] + size[v]
		free[idom[v]], free[v] = t.leave[node], t.enter[node]+1
	}
	return t
}

// lists returns empty lists with so much room each, all in one allocation.
func lists(room []int) [][]int {
	total := 0
	for _, n := range room {
		total += n
	}
	all, space := make([][]int, len(room)), make([]int, total)
	for i, n := range room {
		if n > 0 {
			all[i], space = space[:0:n], space[n:]
		}
	}
	return all
}

// Reachable reports whether the root reaches n.
func (t *Tree) Reachable(n int) bool { return t.enter[n] != 0 }

// Dominates reports whether b is reachable and every path to it passes through a, which may be b.
func (t *Tree) Dominates(a, b int) bool { return t.enter[a] <= t.enter[b] && t.enter[b] < t.leave[a] }

// A spanning tree renames the reachable nodes by their order in a depth-first search.
type spanning struct {
	node, parent []int
	preds        [][]int
}

func search(succs [][]int, root int) *spanning {
	type edge struct{ from, to int }
	n := len(succs)
	number, fanin := slices.Repeat([]int{None}, n), make([]int, n)
	for _, list := range succs {
		for _, succ := range list {
			fanin[succ]++
		}
	}
	s, room := &spanning{make([]int, 0, n), make([]int, 0, n), make([][]int, 0, n)}, lists(fanin)
	for stack := []edge{{0, root}}; len(stack) > 0; {
		e := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if number[e.to] == None {
			number[e.to] = len(s.node)
			s.node, s.parent, s.preds = append(s.node, e.to), append(s.parent, e.from), append(s.preds, room[e.to])
			for _, succ := range slices.Backward(succs[e.to]) {
				stack = append(stack, edge{number[e.to], succ})
			}
		}
		s.preds[number[e.to]] = append(s.preds[number[e.to]], e.from)
	}
	return s
}

func (s *spanning) dominators() []int {
	n := len(s.node)
	semi, least := make([]int, n), make([]int, n)
	for v := range n {
		semi[v], least[v] = v, v
	}
	ancestor := slices.Clone(s.parent)
	var path []int
	// eval returns the least semidominator on the way up from v through the nodes after w.
	eval := func(v, w int) int {
		path = path[:0]
		for u := v; u > w && ancestor[u] > w; u = ancestor[u] {
			path = append(path, u)
		}
		for _, u := range slices.Backward(path) {
			least[u], ancestor[u] = min(least[u], least[ancestor[u]]), ancestor[ancestor[u]]
		}
		return least[v]
	}
	for w := n - 1; w > 0; w-- {
		for _, v := range s.preds[w] {
			semi[w] = min(semi[w], eval(v, w))
		}
		least[w] = semi[w]
	}
	idom := slices.Clone(s.parent)
	for w := 1; w < n; w++ {
		for idom[w] > semi[w] {
			idom[w] = idom[idom[w]]
		}
	}
	return idom
}
