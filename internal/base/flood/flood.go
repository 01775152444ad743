// Package flood searches the blocks of a function, breadth first.
package flood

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
