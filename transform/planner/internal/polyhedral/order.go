package polyhedral

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/isl"
)

// An orderer turns isl's bands into loops. What is legal is decided here; what pays, in tuning.go.
//
// The rows of a permutable band may be tiled, and nested in any order. Before each loop over points,
// statements that do not depend on each other in a cycle may part ways, as in Allen and Kennedy's
// vectoriser, so each can have the order that suits it.
type orderer struct {
	*plan
	isl   *isl.Ctx
	known *isl.Schedule // the bands, if isl need not look for them
}

// A level is a place in the new nest.
type level struct {
	statements []*scop.Statement
	deps       []dependence // at least those that the loops around do not order
	outer      []*loop
}

type dependence struct {
	from, to *scop.Statement
	pairs    isl.Map
}

func (o *orderer) start(dependences isl.Map) level {
	named := func(name string) *scop.Statement {
		return o.Statements[slices.IndexFunc(o.Statements, func(st *scop.Statement) bool { return st.Name == name })]
	}
	at := level{statements: o.Statements}
	for _, part := range dependences.Parts() {
		if o.isl.Err() == nil && !part.Map.IsEmpty() {
			at.deps = append(at.deps, dependence{named(part.From), named(part.To), part.Map})
		}
	}
	return at
}

func (at level) in(s *isl.Schedule) level {
	return at.only(func(st *scop.Statement) bool { return slices.Contains(s.Statements, st.Name) })
}

func (at level) only(keep func(*scop.Statement) bool) level {
	at.statements = slices.DeleteFunc(slices.Clone(at.statements), func(st *scop.Statement) bool { return !keep(st) })
	at.deps = slices.DeleteFunc(slices.Clone(at.deps), func(d dependence) bool { return !keep(d.from) || !keep(d.to) })
	return at
}

func (at level) among(statements []*scop.Statement) level {
	return at.only(func(st *scop.Statement) bool { return slices.Contains(statements, st) })
}

func (at level) inParallel() bool { return slices.ContainsFunc(at.outer, isParallel) }

func (at level) tiled() bool {
	return slices.ContainsFunc(at.outer, func(l *loop) bool { return l.tile != 0 })
}

// sameTime is the pairs of instances of a dependence's statements that a row does not tell apart.
func (o *orderer) sameTime(d dependence, row isl.Row) isl.Map {
	return o.isl.Map(o.Notation(fmt.Sprintf("%s -> %s : %s = %s",
		d.from.Tuple("a"), d.to.Tuple("b"), spellTime(row[d.from.Name], "a"), spellTime(row[d.to.Name], "b"))))
}

// carries reports whether iterations of a loop over the row would depend on each other.
func (o *orderer) carries(at level, row isl.Row) bool {
	return slices.ContainsFunc(at.deps, func(d dependence) bool { return !d.pairs.IsSubset(o.sameTime(d, row)) })
}

// inside returns the level within one iteration of l.
func (o *orderer) inside(at level, l *loop) level {
	inner := level{statements: at.statements, deps: at.deps, outer: append(slices.Clip(at.outer), l)}
	if l.tile != 0 {
		return inner
	}
	inner.deps = nil
	for _, d := range at.deps {
		if d.pairs = d.pairs.Intersect(o.sameTime(d, l.row)); !d.pairs.IsEmpty() {
			inner.deps = append(inner.deps, d)
		}
	}
	return inner
}

func (o *orderer) subtree(s *isl.Schedule, at level) *node {
	switch {
	case len(s.Band) > 1 && !s.Permutable:
		rest := &isl.Schedule{Band: s.Band[1:], Children: s.Children}
		return o.points(s.Band[:1], rest, at)
	case len(s.Band) > 0:
		return o.band(s.Band, s.Children[0], at)
	}
	return o.branches(s, at, o.subtree)
}

// branches orders the children of a schedule that has no band.
func (o *orderer) branches(s *isl.Schedule, at level, order func(*isl.Schedule, level) *node) *node {
	n := &node{statements: at.statements}
	for _, child := range s.Children {
		if part := at.in(child); len(part.statements) > 0 {
			n.children = append(n.children, order(child, part))
		}
	}
	if len(s.Children) == 0 && len(at.statements) > 1 {
		for _, group := range components(at) {
			n.children = append(n.children, &node{statements: group})
		}
	}
	return n
}

// band puts loops over tiles around the rows if that pays. One of them is parallel if its row carries
// nothing; else the tiles on each antidiagonal are, since dependences run forwards in every row.
func (o *orderer) band(rows []isl.Row, below *isl.Schedule, at level) *node {
	free := seq.Map(rows, func(row isl.Row) bool { return !o.carries(at, row) })
	tiling := o.chooseTiling(rows, below, free, at)
	if tiling == nil {
		return o.points(rows, below, at)
	}
	tiles := seq.Map(tiling.order, func(i int) *loop { return &loop{row: rows[i], tile: tiling.sizes[i]} })
	tiles[0].time = !free[tiling.order[0]]
	if tiling.parallel {
		tiles[0].parallel, tiles[0].wavefront = free[tiling.order[0]], !free[tiling.order[0]]
	}
	for _, l := range tiles {
		at = o.inside(at, l)
	}
	n := o.points(rows, below, at)
	for _, l := range slices.Backward(tiles) {
		n = &node{statements: at.statements, loop: l, children: []*node{n}}
	}
	return n
}

// points nests loops over the rows of a permutable band, and then what is below the band.
func (o *orderer) points(rows []isl.Row, below *isl.Schedule, at level) *node {
	if len(rows) == 0 {
		return o.subtree(below, at)
	}
	n := &node{statements: at.statements}
	for _, g := range o.groups(rows, at) {
		without := func(i int) []isl.Row { return slices.Delete(slices.Clone(rows), i, i+1) }
		if i := betterInside(rows, below, g); i >= 0 && !o.worthSharing(g.level) && !o.carries(g.level, rows[i]) {
			n.children = append(n.children, o.points(without(i), sink(rows[i], below), g.level))
			continue
		}
		row, rest := rows[g.order[0]], without(g.order[0])
		l := &loop{row: row}
		if g.depth > 0 && !o.carries(g.level, row) {
			l.parallel = o.worthSharing(g.level)
			l.vector = g.depth == 1 && !slices.ContainsFunc(g.statements, func(st *scop.Statement) bool { return freedom(st, g.outer, row) > 0 })
		}
		l.moved = g.depth == 1 && improves(g.level, row)
		inner := o.points(rest, below, o.inside(g.level, l))
		if !l.parallel {
			o.jam(l, g, inner)
		}
		n.children = append(n.children, &node{statements: g.statements, loop: l, children: []*node{inner}})
	}
	return n
}

// sink adds a row that carries no dependence, and so may go anywhere, to the innermost bands of s.
func sink(row isl.Row, s *isl.Schedule) *isl.Schedule {
	sunk := *s
	if !slices.ContainsFunc(s.Children, hasBand) && (len(s.Band) <= 1 || s.Permutable) {
		sunk.Band, sunk.Permutable = append([]isl.Row{row}, s.Band...), true
		if len(s.Band) == 0 {
			sunk.Children = []*isl.Schedule{s}
		}
		return &sunk
	}
	sunk.Children = seq.Map(s.Children, func(child *isl.Schedule) *isl.Schedule { return sink(row, child) })
	return &sunk
}

func hasBand(s *isl.Schedule) bool {
	return len(s.Band) > 0 || slices.ContainsFunc(s.Children, hasBand)
}

// A group is statements that share their next loop.
type group struct {
	level
	order []int // of the rows, from the outside in
	depth int   // how many of them are real loops; they come first
}

// groups keeps neighbouring components together if they want the same loops, unless the next would
// then carry a dependence that it does not for either alone. The sweeps of a stencil share all loops of a tile
// but the innermost, so that one finds the rows of another in the first-level cache. With borders between them,
// that would take isl too long.
func (o *orderer) groups(rows []isl.Row, at level) []group {
	var list []group
	for _, statements := range components(at) {
		g := o.chooseOrder(rows, at.among(statements))
		if n := len(list) - 1; n >= 0 && list[n].depth == g.depth && slices.Equal(list[n].order, g.order) {
			next, both := rows[g.order[0]], at.among(slices.Concat(list[n].statements, statements))
			together := !o.carries(both, next) || o.carries(g.level, next) && o.carries(list[n].level, next)
			if slices.ContainsFunc(at.outer, isTimeTile) && !o.carries(g.level, next) && !o.carries(list[n].level, next) {
				together = g.depth > 1 && o.known == nil
			}
			if together {
				list[n].level = both
				continue
			}
		}
		list = append(list, g)
	}
	return list
}

// components lists the strongly connected components of the dependence graph, so that dependences run
// forwards, and otherwise in the order of the source.
func components(at level) [][]*scop.Statement {
	sources := map[*scop.Statement][]*scop.Statement{}
	for _, d := range at.deps {
		sources[d.to] = seq.Add(sources[d.to], d.from)
	}
	inOrder := func(list []*scop.Statement) []*scop.Statement {
		return slices.SortedFunc(slices.Values(list), func(a, b *scop.Statement) int {
			return slices.Index(at.statements, a) - slices.Index(at.statements, b)
		})
	}
	direct := func(st *scop.Statement) []*scop.Statement { return sources[st] }
	upstream := func(st *scop.Statement) []*scop.Statement { return inOrder(flood.From(direct, st)) }
	return seq.Map(flood.Components(upstream, at.statements), inOrder)
}

// jam lets several iterations of l share the loops inside, if those are a perfect nest of its band.
// That is one more tiling of the band, so it is legal; but the innermost loop must stay a vector loop.
func (o *orderer) jam(l *loop, g group, inner *node) {
	nest := []*loop{l}
	for len(nest) < g.depth && len(inner.children) == 1 && inner.children[0].loop != nil {
		nest, inner = append(nest, inner.children[0].loop), inner.children[0].children[0]
	}
	innermost := nest[len(nest)-1]
	if len(nest) < 2 || len(nest) != g.depth || slices.ContainsFunc(nest, isParallel) || innermost.vector && o.carries(g.level, innermost.row) {
		return
	}
	if slices.ContainsFunc(nest, isBanded) {
		return
	}
	if len(nest) == 2 && !innermost.vector && freedom(g.statements[0], g.outer, l.row, innermost.row) == 0 {
		o.chooseBand(l, innermost.row, g.level)
	}
	l.jam = jamFactor(nest, g.level)
}
