package pointer

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/arith"
)

// A node stands for a set of addresses: those that a value, or a cell of memory, may hold.
type node int32

const (
	// nothing never holds an address.
	nothing node = iota
	// outside holds every address that code beyond the module may have.
	outside
)

type direction int

const (
	forward direction = iota
	backward
)

// A graph has an edge wherever addresses are copied or moved. The two ends of an edge may point into the
// same object, so they join one class, and the class has the cells. All cells of outside are outside.
//
// Within a class, each node has an offset from the root. If two nodes may point into one object, their
// addresses differ as their offsets do, modulo the stride of the class.
type graph struct {
	edges   [2][][]node // by direction and node
	parent  []node
	offset  []int64 // from the parent
	classes []class // by root
	pending []equation
}

type class struct {
	stride int64 // 0 while all offsets are exact, and 1 once none is known
	cells  []cell
}

// A cell is a field of what a class points to or, if that is a function, its result or a parameter.
// Cells that overlap hold the same.
type cell struct {
	role         int
	offset, size int64
	holds        node
}

// The roles of cells.
const (
	dataRole = iota
	resultRole
	firstParamRole
)

// An equation says that to points some bytes after from.
type equation struct {
	from, to node
	bytes    int64
}

func newGraph() *graph {
	g := &graph{}
	g.add() // nothing
	g.add() // outside
	return g
}

func (g *graph) add() node {
	n := node(len(g.parent))
	g.parent, g.offset, g.classes = append(g.parent, n), append(g.offset, 0), append(g.classes, class{})
	g.edges[forward], g.edges[backward] = append(g.edges[forward], nil), append(g.edges[backward], nil)
	return n
}

// find returns the root of a node's class, and its offset from that. It halves the path.
func (g *graph) find(n node) (root node, offset int64) {
	for ; g.parent[n] != n; n = g.parent[n] {
		g.parent[n], g.offset[n] = g.parent[g.parent[n]], g.offset[n]+g.offset[g.parent[n]]
		offset += g.offset[n]
	}
	return n, offset
}

// field returns the node for size bytes, at an offset from where n points.
func (g *graph) field(n node, offset, size int64) node {
	return g.lookup(n, cell{offset: offset, size: size})
}

// slot returns the node for the result or a parameter of the functions that n points to.
func (g *graph) slot(n node, role int) node { return g.lookup(n, cell{role: role, size: 1}) }

func (g *graph) lookup(n node, c cell) node {
	root, offset := g.find(n)
	if root <= outside {
		return root
	}
	c.offset += offset
	class := g.classes[root]
	if i := slices.IndexFunc(class.cells, func(known cell) bool { return class.covers(known, c) }); i >= 0 {
		return class.cells[i].holds
	}
	c.holds = g.add()
	g.insert(root, c)
	g.solve()
	return c.holds
}

// gap returns how far inner starts after outer.
func (c class) gap(outer, inner cell) int64 {
	gap := inner.offset - outer.offset
	switch {
	case outer.role != inner.role:
		return -1
	case outer.role != dataRole:
		return 0
	case c.stride == 0:
		return gap
	}
	return (gap%c.stride + c.stride) % c.stride
}

func (c class) startsIn(outer, inner cell) bool {
	gap := c.gap(outer, inner)
	return gap >= 0 && gap < outer.size
}

func (c class) covers(outer, inner cell) bool {
	gap := c.gap(outer, inner)
	return gap >= 0 && (gap+inner.size <= outer.size || c.stride > 0 && outer.size >= c.stride)
}

// insert gives a class one more cell. With too many it stops telling fields apart, which keeps the work linear.
func (g *graph) insert(root node, c cell) {
	const maxCells = 128
	if root == outside {
		g.identify(outside, c.holds)
		return
	}
	class, covered := &g.classes[root], false
	for _, known := range class.cells {
		if class.startsIn(known, c) || class.startsIn(c, known) {
			g.identify(known.holds, c.holds)
			covered = covered || class.covers(known, c)
		}
	}
	if !covered {
		class.cells = append(class.cells, c)
	}
	if len(class.cells) > maxCells {
		g.fold(root, 1)
	}
}

// fold makes a class take offsets that are a multiple of stride apart for the same.
func (g *graph) fold(root node, stride int64) {
	old := g.classes[root]
	if stride = arith.GCD(old.stride, stride); stride != old.stride {
		g.classes[root] = class{stride: stride}
		for _, c := range old.cells {
			g.insert(root, c)
		}
	}
}

// index records that n may have moved by any multiple of stride.
func (g *graph) index(n node, stride int64) {
	g.pending = append(g.pending, equation{n, n, stride})
	g.solve()
}

// flow records that to may hold whatever from does.
func (g *graph) flow(from, to node) { g.move(from, to, 0) }

// move records that to may hold whatever from does, plus some bytes.
func (g *graph) move(from, to node, bytes int64) {
	if from != nothing && to != nothing {
		g.link(from, to, bytes)
		g.solve()
	}
}

func (g *graph) identify(x, y node) {
	g.link(x, y, 0)
	g.link(y, x, 0)
}

func (g *graph) link(from, to node, bytes int64) {
	g.edges[forward][from] = append(g.edges[forward][from], to)
	g.edges[backward][to] = append(g.edges[backward][to], from)
	g.pending = append(g.pending, equation{from, to, bytes})
}

// solve joins classes until all equations hold.
func (g *graph) solve() {
	for ; len(g.pending) > 0; g.pending = g.pending[1:] {
		e := g.pending[0]
		a, from := g.find(e.from)
		b, to := g.find(e.to)
		gap := from + e.bytes - to // from a to b
		if a == b {
			g.fold(a, gap)
			continue
		}
		if b == outside || a != outside && len(g.classes[b].cells) > len(g.classes[a].cells) {
			a, b, gap = b, a, -gap
		}
		lost := g.classes[b]
		g.parent[b], g.offset[b], g.classes[b] = a, gap, class{}
		g.fold(a, lost.stride)
		for _, c := range lost.cells {
			c.offset += gap
			g.insert(a, c)
		}
	}
}

// spread adds to seen the nodes that start leads to, not counting paths through a node that was seen.
func (g *graph) spread(d direction, seen []bool, start node) {
	if !seen[start] {
		seen[start] = true
		for work := []node{start}; len(work) > 0; work = work[1:] {
			for _, next := range g.edges[d][work[0]] {
				if !seen[next] {
					seen[next], work = true, append(work, next)
				}
			}
		}
	}
}
