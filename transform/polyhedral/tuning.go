package polyhedral

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/isl"
)

// This file holds the choices that only speed depends on.

// deepest lists the statements of a level that have the most loops.
func (at level) deepest() []*scop.Statement {
	most := 0
	for _, st := range at.statements {
		most = max(most, len(st.Loops))
	}
	return slices.DeleteFunc(slices.Clone(at.statements), func(st *scop.Statement) bool { return len(st.Loops) < most })
}

// trafficOf prices the accesses of one iteration of an innermost loop that takes step d.
func trafficOf(st *scop.Statement, d direction) int {
	price := 0
	for _, t := range touches(st) {
		price += [...]int{still: 0, near: 1, far: 8}[t.moves(d)]
	}
	return price
}

// chooseOrder puts innermost the row with the best strides, counting against it a dependence that
// would keep it from being vectorised. Outside that, a row that can run in parallel comes first.
func (o *orderer) chooseOrder(rows []isl.Row, at level) group {
	const carriedPrice = 5
	var order, degenerate []int
	var real []isl.Row
	for i, row := range rows {
		adds := func(st *scop.Statement) bool {
			return freedom(st, at.outer, append(slices.Clip(real), row)...) < freedom(st, at.outer, real...)
		}
		if slices.ContainsFunc(at.deepest(), adds) {
			order, real = append(order, i), append(real, row)
		} else {
			degenerate = append(degenerate, i)
		}
	}
	best, bestPrice := -1, 0
	for i := range real {
		price, known := 0, false
		for _, st := range at.deepest() {
			if d := along(st, at.outer, real, i); d != nil {
				price, known = price+trafficOf(st, d), true
			}
		}
		if known && len(real) > 1 && o.carriesInnermost(at, real, i) {
			price += carriedPrice
		}
		if known && (best < 0 || price <= bestPrice) {
			best, bestPrice = i, price
		}
	}
	if best >= 0 {
		order = append(slices.Delete(slices.Clone(order), best, best+1), order[best])
	}
	if len(order) > 1 && o.worthSharing(at) {
		if i := slices.IndexFunc(order[:len(order)-1], func(i int) bool { return !o.carries(at, rows[i]) }); i > 0 {
			order = slices.Insert(slices.Delete(slices.Clone(order), i, i+1), 0, order[i])
		}
	}
	return group{at, append(order, degenerate...), len(real)}
}

func (o *orderer) carriesInnermost(at level, rows []isl.Row, i int) bool {
	for k := range rows {
		if k != i && len(at.deps) > 0 {
			at = o.inside(at, &loop{rows: rows[k : k+1]})
		}
	}
	return o.carries(at, rows[i])
}

// improvesStrides reports whether a row is a better innermost loop than the one in the source.
func improvesStrides(at level, row isl.Row) bool {
	return slices.ContainsFunc(at.deepest(), func(st *scop.Statement) bool {
		d, before := along(st, at.outer, []isl.Row{row}, 0), make(direction, len(st.Loops))
		if d == nil {
			return false
		}
		before[len(before)-1] = 1
		return trafficOf(st, d) < trafficOf(st, before)
	})
}

// worthSharing reports whether a loop at this level should run in parallel if it can: it is the
// outermost that does, and holds either two loops or the bulk of the work. Whether there is enough
// of that is tested at run time.
func (o *orderer) worthSharing(at level) bool {
	if at.inParallel() || slices.ContainsFunc(at.outer, func(l *loop) bool { return l.tiles != nil }) {
		return false
	}
	return o.always || slices.ContainsFunc(at.statements, func(st *scop.Statement) bool {
		return freedom(st, at.outer) >= 2 || len(st.Loops) == o.Depth()
	})
}

// A tiling is a size for each row of a band, and the order of the loops over tiles.
type tiling struct {
	sizes    []int64
	order    []int
	parallel bool
}

// chooseTiling returns nil if nothing would be found in a cache that is not found there untiled.
func (o *orderer) chooseTiling(rows []isl.Row, free []bool, at level) *tiling {
	g := o.chooseOrder(rows, at.among(at.deepest()[:1]))
	if g.depth < 2 {
		return nil
	}
	inner := g.order[g.depth-1]
	t := &tiling{sizes: make([]int64, len(rows)), order: g.order[:g.depth], parallel: o.worthSharing(at)}
	first := slices.IndexFunc(t.order, func(i int) bool { return free[i] })
	if first >= 0 {
		t.order = slices.Insert(slices.Delete(slices.Clone(t.order), first, first+1), 0, t.order[first])
	} else if g.depth < 3 && len(at.outer) > 0 && !o.always {
		t.parallel = false // wavefronts this small, started this often, cost more than they gain
	}
	reuse, strided := reuseIn(rows, inner, at)
	if !reuse && !strided && (first >= 0 && t.order[0] != inner || !t.parallel) {
		return nil
	}
	for i := range rows {
		t.sizes[i] = int64(knob("W_T", 32))
	}
	switch {
	case strided:
		t.sizes[inner] = int64(knob("W_TS", 64))
	case g.depth == 2 && t.order[0] != inner && first >= 0:
		t.sizes[inner] = 2048
	default:
		t.sizes[inner] = int64(knob("W_TI", 256))
	}
	if first < 0 && g.depth > 2 {
		t.sizes[t.order[0]] = int64(knob("W_TT", 32))
	}
	return t
}

// reuseIn reports whether an outer row comes back to what the innermost one sweeps over, and whether
// the innermost one uses only a part of each cache line, of which an outer one uses more.
func reuseIn(rows []isl.Row, inner int, at level) (reuse, strided bool) {
	for _, st := range at.deepest() {
		sweep := along(st, at.outer, rows, inner)
		for i := range rows {
			step := along(st, at.outer, rows, i)
			if i == inner || sweep == nil || step == nil {
				continue
			}
			for _, t := range touches(st) {
				reuse = reuse || t.moves(sweep) != still && t.moves(step) == still
				strided = strided || t.moves(sweep) == far && t.moves(step) == near
			}
		}
	}
	return reuse, strided
}

// jamFactor returns how many iterations of the first loop of a perfect nest should run together:
// enough to use each loaded value several times, or to overlap the steps of several recurrences.
func jamFactor(nest []*loop, at level) int {
	const maxLoops = 3
	maxInstrs := knob("W_JI", 160)
	var rows []isl.Row
	copies, size := 1, 0
	for _, l := range nest {
		rows, copies = append(rows, l.rows[0]), copies*max(l.jam, 1)
	}
	for _, st := range at.statements {
		if size += st.Size(); len(st.Blocks) > 1 || freedom(st, at.outer, rows...) > 0 {
			return 0
		}
	}
	innermost := nest[len(nest)-1]
	reuse, _ := reuseIn([]isl.Row{rows[0], innermost.rows[0]}, 1, level{statements: at.statements, outer: slices.Concat(at.outer, nest[1:len(nest)-1])})
	if len(nest) > maxLoops || !reuse && innermost.vector {
		return 0
	}
	factor := knob("W_J1", 4)
	if copies > 1 {
		factor = knob("W_J2", 2)
	}
	for factor > 1 && factor*copies*size > maxInstrs {
		factor /= 2
	}
	return factor
}
