// Package flood searches graphs, such as the blocks of a function, that are given by a function from a node
// to its successors.
package flood

import "slices"

// From lists start and the nodes that next leads to from there, in any number of steps. It calls next
// once for each, in that order.
func From[T comparable](next func(T) []T, start ...T) []T {
	var nodes []T
	seen := map[T]bool{}
	add := func(more []T) {
		for _, n := range more {
			if !seen[n] {
				nodes, seen[n] = append(nodes, n), true
			}
		}
	}
	add(start)
	for i := 0; i < len(nodes); i++ {
		add(next(nodes[i]))
	}
	return nodes
}

// Until is From, but goes no further from a node that passes the test.
func Until[T comparable](next func(T) []T, stops func(T) bool, start ...T) []T {
	return From(func(n T) []T {
		if stops(n) {
			return nil
		}
		return next(n)
	}, start...)
}

// Components finds the strongly connected components by Tarjan's algorithm, each after those that it leads to.
// The nodes must be all of the graph's.
func Components[T comparable](next func(T) []T, nodes []T) [][]T {
	var (
		out   [][]T
		stack []T
		visit func(T) int
	)
	done := len(nodes)
	depth := map[T]int{} // the place on the stack, or done
	visit = func(n T) int {
		if d, seen := depth[n]; seen {
			return d
		}
		own := len(stack)
		low := own
		depth[n], stack = own, append(stack, n)
		for _, succ := range next(n) {
			low = min(low, visit(succ))
		}
		if low < own {
			return low
		}
		for _, member := range stack[own:] {
			depth[member] = done
		}
		out, stack = append(out, slices.Clone(stack[own:])), stack[:own]
		return done
	}
	for _, n := range nodes {
		visit(n)
	}
	return out
}
