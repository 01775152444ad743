package pointsto

// A node stands for a set of addresses: those that a value, or a cell of memory, may hold.
type node int32

const (
	// nothing never holds an address.
	nothing node = iota
	// outside holds every address that code beyond the module may have.
	outside
)

// The slots of a node are the nodes for what it points to: data, or a function.
const (
	contentsSlot = iota
	resultSlot
	firstParamSlot
)

type direction int

const (
	forward direction = iota
	backward
)

// A graph has an edge wherever addresses are copied. The two ends of an edge may point to the same
// object, so they join one class, and the class has the slots. All slots of outside are outside.
type graph struct {
	edges  [2][][]node // by direction and node
	parent []node
	slots  [][]node // by the root of a class
}

func newGraph() *graph {
	g := &graph{}
	g.add() // nothing
	g.add() // outside
	return g
}

func (g *graph) add() node {
	n := node(len(g.parent))
	g.parent, g.slots = append(g.parent, n), append(g.slots, nil)
	g.edges[forward], g.edges[backward] = append(g.edges[forward], nil), append(g.edges[backward], nil)
	return n
}

func (g *graph) class(n node) node {
	for g.parent[n] != n {
		g.parent[n] = g.parent[g.parent[n]]
		n = g.parent[n]
	}
	return n
}

func (g *graph) slot(n node, i int) node {
	class := g.class(n)
	if class <= outside {
		return class
	}
	for len(g.slots[class]) <= i {
		added := g.add()
		g.slots[class] = append(g.slots[class], added)
	}
	return g.slots[class][i]
}

func (g *graph) contents(n node) node { return g.slot(n, contentsSlot) }

// flow records that to may hold whatever from does.
func (g *graph) flow(from, to node) {
	if from == nothing || to == nothing || from == to {
		return
	}
	g.link(from, to)
	for work := [][2]node{{from, to}}; len(work) > 0; {
		a, b := g.class(work[0][0]), g.class(work[0][1])
		if work = work[1:]; a == b {
			continue
		}
		if b == outside || a != outside && (len(g.slots[b]) > len(g.slots[a]) || len(g.slots[b]) == len(g.slots[a]) && b < a) {
			a, b = b, a
		}
		g.parent[b] = a
		for i, lost := range g.slots[b] {
			kept := g.slot(a, i)
			g.link(lost, kept)
			g.link(kept, lost)
			work = append(work, [2]node{kept, lost})
		}
		g.slots[b] = nil
	}
}

func (g *graph) link(from, to node) {
	g.edges[forward][from] = append(g.edges[forward][from], to)
	g.edges[backward][to] = append(g.edges[backward][to], from)
}

// spread adds to seen the nodes that start leads to, not counting paths through a node that was seen.
func (g *graph) spread(d direction, seen []bool, start node) {
	if seen[start] {
		return
	}
	seen[start] = true
	for work := []node{start}; len(work) > 0; {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		for _, next := range g.edges[d][n] {
			if !seen[next] {
				seen[next], work = true, append(work, next)
			}
		}
	}
}
