package polyhedral

import (
	"math"

	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// In a permutable band, a tile depends only on tiles with no greater coordinates. So the tiles whose
// first two coordinates have one sum, a wavefront, can run at once. The loops are skewed here, and
// not in the schedule, because a sum of two quotients can keep isl busy for a minute.

// A grid is two nested loops over tiles, with the conditions between them.
type grid struct {
	rows, columns *isl.For
	conditions    []*isl.Expr
}

// gridAt returns the grid that starts at n, if the plan wants it swept. Any other shape of code stays
// as it is, which is serial and right.
func (g *generator) gridAt(n *isl.For) *grid {
	if !g.planned(n).wavefront || n.Step != 1 {
		return nil
	}
	found := &grid{rows: n}
	for body := n.Body; ; {
		switch inner := body.(type) {
		case *isl.If:
			if inner.Else != nil {
				return nil
			}
			found.conditions, body = append(found.conditions, inner.Cond), inner.Then
		case *isl.For:
			if found.columns = inner; !bounded(inner) || inner.Step != 1 || depthOf(inner) != depthOf(n)+1 {
				return nil
			}
			return found
		default:
			return nil
		}
	}
}

// fronts returns the wavefronts that cross a row, and whether there are any.
func (g *generator) fronts(tiles *grid, row ssa.Value) (w window, some ssa.Value) {
	g.under(g.values.with(tiles.rows.Iterator, row), func() {
		first, end := g.bounds(tiles.columns)
		w, some = window{g.e.Add(row, first), g.e.Add(row, end)}, g.e.Compare(ssa.SLT, first, end)
		for _, condition := range tiles.conditions {
			some = g.all(some, g.truth(condition))
		}
	})
	return w, some
}

// hullOver returns the least window that holds those which each row gives, where it gives one.
func (g *generator) hullOver(tiles *grid, of func(row ssa.Value) (window, ssa.Value)) window {
	e := g.e
	first, end := g.bounds(tiles.rows)
	hull := e.Count(first, end, []ssa.Value{emit.I64(math.MaxInt64), emit.I64(math.MinInt64)}, func(row ssa.Value, hull []ssa.Value) []ssa.Value {
		w, given := of(row)
		return []ssa.Value{e.Select(given, e.Min(hull[0], w.first), hull[0]), e.Select(given, e.Max(hull[1], w.end), hull[1])}
	})
	return window{hull[0], hull[1]}
}

func (g *generator) sweep(tiles *grid) {
	e := g.e
	all := g.hullOver(tiles, func(row ssa.Value) (window, ssa.Value) { return g.fronts(tiles, row) })
	e.For(all.first, all.end, 1, func(front ssa.Value) {
		crosses := func(row ssa.Value) ssa.Value {
			w, some := g.fronts(tiles, row)
			return g.all(some, e.Compare(ssa.SLE, w.first, front), e.Compare(ssa.SLT, front, w.end))
		}
		rows := g.hullOver(tiles, func(row ssa.Value) (window, ssa.Value) { return window{row, e.Add(row, emit.I64(1))}, crosses(row) })
		e.If(e.Compare(ssa.SLT, rows.first, rows.end), func() {
			g.share(rows, func(row ssa.Value) {
				e.If(crosses(row), func() {
					tile := g.values.with(tiles.rows.Iterator, row).with(tiles.columns.Iterator, e.Sub(front, row))
					g.under(tile, func() { g.node(tiles.columns.Body) })
				}, nil)
			})
		}, nil)
	})
}

// share runs some rows in parallel, or as one task if the nest is small.
func (g *generator) share(rows window, body func(row ssa.Value)) {
	e, count := g.e, g.e.Sub(rows.end, rows.first)
	if g.alone == nil {
		e.Parallel(count, func(index ssa.Value) { body(e.Add(rows.first, index)) })
		return
	}
	each := e.Select(g.alone, count, emit.I64(1))
	e.Parallel(e.Select(g.alone, emit.I64(1), count), func(index ssa.Value) {
		first := e.Add(rows.first, index)
		e.For(first, e.Add(first, each), 1, body, plainly()...)
	})
}
