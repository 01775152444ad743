package polyhedral

// To bound loops over tiles exactly, isl must unite the shapes of a stencil's sweeps and all its borders, which takes seconds.
// A frame does without: it goes over the tiles of a box around them all, and over the steps of each tile. The statements
// get loops for one such step, whose coordinates are parameters to them.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// frameName starts the names of a frame's iterators.
const frameName = "at"

// A frame is the loops over the tiles of a skewed order, of which the first is along time, and then that over time.
type frame []*loop

// frameOf takes those loops off a tree, if it starts with them. It returns what is left to schedule in each of their iterations.
func (o *orderer) frameOf(root *node, domain isl.Set) (frame, *node, isl.Set) {
	var f frame
	n := root
	for len(f) == 0 || f[len(f)-1].tile != 0 {
		if len(n.children) != 1 {
			return nil, root, domain
		}
		if n.loop != nil {
			f = append(f, n.loop)
		}
		n = n.children[0]
	}
	isTime := func(l *loop) bool { return !slices.ContainsFunc(l.row[o.heavy()[0].Name].Coefs[1:], nonZero) }
	if len(f) == 1 || !isTime(f[0]) || !isTime(f[len(f)-1]) {
		return nil, root, domain
	}
	var pieces []string
	for _, st := range o.Statements {
		var terms []string
		for i, l := range f {
			terms = append(terms, fmt.Sprintf("0 <= %s - %d*%s%d < %[2]d", spellTime(l.row[st.Name], "i"), max(l.tile, 1), frameName, i))
		}
		pieces = append(pieces, st.Tuple("i")+" : "+strings.Join(terms, " and "))
	}
	_, body, _ := strings.Cut(o.Notation(pieces...), "{")
	params := strings.TrimSuffix(scop.Names(frameName, len(f))+", "+scop.Names("p", len(o.Params)), ", ")
	// Rows that are constant stand in for the frame's, so that each of isl's loops keeps its depth.
	constant := isl.Row{}
	for _, st := range o.Statements {
		constant[st.Name] = isl.Affine{}
	}
	for range f {
		n = &node{statements: root.statements, loop: &loop{row: constant}, children: []*node{n}}
	}
	return f, n, domain.Intersect(o.isl.Set("[" + params + "] -> {" + body))
}

// around puts the frame's loops around some code. Their bounds name the last time, and the ends of each row at time 0.
func (f frame) around(code isl.Node, st *scop.Statement) isl.Node {
	number := func(n int64) *isl.Expr { return &isl.Expr{Op: isl.Number, Value: n} }
	name := func(prefix string, i int) *isl.Expr { return &isl.Expr{Op: isl.Name, Name: fmt.Sprint(prefix, i)} }
	op := func(op isl.Op, x, y *isl.Expr) *isl.Expr { return &isl.Expr{Op: op, Args: []*isl.Expr{x, y}} }
	earliest := op(isl.Mul, number(f[0].tile), name(frameName, 0))
	latest := op(isl.Min, name("most", 0), op(isl.Add, earliest, number(f[0].tile-1)))
	for i, l := range slices.Backward(f) {
		tileOf := func(end string, time *isl.Expr) *isl.Expr {
			return op(isl.FloorDiv, op(isl.Add, name(end, i), op(isl.Mul, number(l.row[st.Name].Coefs[0]), time)), number(l.tile))
		}
		first, last := tileOf("least", earliest), tileOf("most", latest)
		switch i {
		case 0:
			first, last = number(0), op(isl.FloorDiv, name("most", 0), number(l.tile))
		case len(f) - 1:
			first, last = earliest, latest
		}
		code = &isl.For{Iterator: name(frameName, i).Name, Init: first, Cond: op(isl.Le, name(frameName, i), last), Step: 1, Body: code}
	}
	return code
}

// inFrame emits a section that has one.
func (g *generator) inFrame(s section) {
	e, values := g.e, maps.Clone(g.values)
	most := func(st *scop.Statement, depth int) ssa.Value {
		return e.Max(e.Poly(g.Scope.Count(st.Loops[depth]).Trips), emit.I64(0))
	}
	values["most0"] = most(g.heavy()[0], 0)
	for i := 1; i < len(s.frame)-1; i++ {
		l := s.frame[i]
		hull := span{emit.I64(beyondAll), emit.I64(-beyondAll)}
		for _, st := range g.Statements {
			time := l.row[st.Name]
			first := emit.I64(time.Const)
			for _, name := range slices.Sorted(maps.Keys(time.Params)) {
				first = e.Add(first, e.Mul(values[name], emit.I64(time.Params[name])))
			}
			last := first
			for depth, n := range time.Coefs {
				if depth > 0 && n != 0 {
					last = e.Add(last, most(st, depth))
				}
			}
			hull = span{e.Min(hull.first, first), e.Max(hull.last, last)}
		}
		values[fmt.Sprint("least", i)], values[fmt.Sprint("most", i)] = hull.first, hull.last
	}
	g.under(values, func() { g.node(s.code) })
}
