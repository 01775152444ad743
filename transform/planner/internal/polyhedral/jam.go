package polyhedral

import (
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// Unroll-and-jam takes the outer loops of a perfect nest in small blocks, and runs all the iterations
// of a block through the innermost loop together. It is done on isl's code, and not asked of isl,
// which would make a copy of the nest for each way in which a block can be cut.
//
// The bounds may depend on the outer iterators, as in a triangle. So the jammed loop covers only the
// range that all the iterations of a whole block share; plain copies of the nest do the ragged ends,
// and the blocks that are not whole.

// jammedNest returns the perfect nest that starts at n, if the plan wants it jammed.
func (g *generator) jammedNest(n *isl.For) []*isl.For {
	if g.planned(n).jam < 2 {
		return nil
	}
	nest := []*isl.For{n}
	for {
		if !bounded(n) || n.Step != 1 {
			return nil
		}
		inner, ok := n.Body.(*isl.For)
		if !ok {
			break
		}
		n, nest = inner, append(nest, inner)
	}
	if len(nest) < 2 || callsIn(n) == nil {
		return nil
	}
	return nest
}

// callsIn returns the statements that a loop runs, or nil if it holds anything else.
func callsIn(n *isl.For) (calls []*isl.Call) {
	body, isBlock := n.Body.(isl.Block)
	if !isBlock {
		body = isl.Block{n.Body}
	}
	for _, child := range body {
		call, ok := child.(*isl.Call)
		if !ok {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}

// A window limits an iterator to the values from first up to end. Either may be nil.
type window struct{ first, end ssa.Value }

// A block is the iterations of the outer loops that run together.
type block struct {
	members []bindings
	windows []window
	whole   ssa.Value // every member is an iteration of the nest
}

func (g *generator) jam(nest []*isl.For) {
	g.jamLevel(nest, block{members: []bindings{g.values}, whole: ssa.True})
}

// ranges returns the range of a loop that all members of a block share, and the hull of theirs.
func (g *generator) ranges(nest []*isl.For, b block) (shared, hull window) {
	n, members := nest[len(b.windows)], b.members
	moves := func(outer *isl.For) bool { return mentions(n.Init, outer.Iterator) || mentions(n.Cond, outer.Iterator) }
	if !slices.ContainsFunc(nest[:len(b.windows)], moves) {
		members = members[:1]
	}
	for i, member := range members {
		g.under(member, func() {
			first, end := g.bounds(n)
			if i == 0 {
				shared, hull = window{first, end}, window{first, end}
				return
			}
			shared = window{g.e.Max(shared.first, first), g.e.Min(shared.end, end)}
			hull = window{g.e.Min(hull.first, first), g.e.Max(hull.end, end)}
		})
	}
	return shared, hull
}

func (g *generator) jamLevel(nest []*isl.For, b block) {
	e, n := g.e, nest[len(b.windows)]
	shared, hull := g.ranges(nest, b)
	if len(b.windows) == len(nest)-1 {
		g.jamInnermost(nest, b, shared, hull)
		return
	}
	factor := int64(max(g.planned(n).jam, 1))
	e.For(hull.first, hull.end, factor, func(first ssa.Value) {
		end := e.Binary(ssa.OpAdd, ssa.NSW, first, emit.I64(factor))
		inner := block{windows: append(slices.Clip(b.windows), window{first, end})}
		inner.whole = g.all(b.whole, e.Compare(ssa.SGE, first, shared.first), e.Compare(ssa.SLE, end, shared.end))
		for _, member := range b.members {
			for offset := range factor {
				inner.members = append(inner.members, member.with(n.Iterator, e.Binary(ssa.OpAdd, ssa.NSW, first, emit.I64(offset))))
			}
		}
		g.jamLevel(nest, inner)
	})
}

func (g *generator) jamInnermost(nest []*isl.For, b block, shared, hull window) {
	e, n := g.e, nest[len(nest)-1]
	together := g.all(b.whole, e.Compare(ssa.SLT, shared.first, shared.end))
	e.If(together, func() {
		if slices.ContainsFunc(nest, func(outer *isl.For) bool { return mentions(n.Init, outer.Iterator) }) {
			g.plain(nest, append(slices.Clip(b.windows), window{end: shared.first}))
		}
		g.serial(n, shared.first, shared.end, func(iterator ssa.Value) {
			for _, member := range b.members {
				g.under(member.with(n.Iterator, iterator), func() { g.node(n.Body) })
			}
		}, append(slices.Clip(noUnrolling), ssa.NewProperty(code.Jammed))...)
	}, nil)
	done := e.Select(together, shared.end, hull.first)
	e.If(e.Compare(ssa.SLT, done, hull.end), func() { g.plain(nest, append(slices.Clip(b.windows), window{first: done})) }, nil)
}

// noUnrolling is for loops that are unrolled enough, or that seldom run.
var noUnrolling = []ssa.Metadata{
	ssa.Tuple(ssa.MDString("llvm.loop.unroll.disable")),
	ssa.Tuple(ssa.MDString("llvm.loop.interleave.count"), ssa.MDValue{Value: ssa.ConstInt(ssa.I32, 1)}),
}

// plain emits a nest as it is, within windows.
func (g *generator) plain(nest []*isl.For, windows []window) {
	n, w := nest[0], windows[0]
	first, end := g.bounds(n)
	if w.first != nil {
		first = g.e.Max(first, w.first)
	}
	if w.end != nil {
		end = g.e.Min(end, w.end)
	}
	g.serial(n, first, end, func(iterator ssa.Value) {
		g.under(g.values.with(n.Iterator, iterator), func() {
			if len(nest) == 1 {
				g.node(n.Body)
			} else {
				g.plain(nest[1:], windows[1:])
			}
		})
	}, noUnrolling...)
}

func (g *generator) all(first ssa.Value, rest ...ssa.Value) ssa.Value {
	for _, v := range rest {
		first = g.e.Binary(ssa.OpAnd, 0, first, v)
	}
	return first
}

func mentions(x *isl.Expr, name string) bool {
	return x.Name == name || slices.ContainsFunc(x.Args, func(arg *isl.Expr) bool { return mentions(arg, name) })
}
