package polyhedral

// isl's scheduler takes too long over a stencil that updates its borders between the sweeps. But the order is known
// beforehand: each statement runs at the place of the element that it writes, a little behind those that it depends on,
// and each step of time is as far behind the one before as is needed.
//
//	b[i][j] = f(a)          →  (t, i + 2t,     j + 2t)
//	b[i][n-1] = b[i][n-2]   →  (t, i + 2t,     n - 1 + 2t)
//	a[i][j] = f(b)          →  (t, i + 2t + 1, j + 2t + 1)
//
// The shifts are found from the dependences, so none runs backwards in any row.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/isl"
)

// farthest is the longest way back that a dependence may lead.
const farthest = 8

// skew finds that order for a time loop around sweeps and their borders. It then returns the instances and their dependences.
func (o *orderer) skew() (domain isl.Set, dependences isl.Map) {
	const fewestBorders = 2 // with less, isl is quick
	if o.gpu || len(o.Nests) > 1 || len(o.Variables)+len(o.products)+len(o.scratchRows) > 0 ||
		o.Depth() < 2 || len(o.Statements)-len(o.heavy()) < fewestBorders {
		return domain, dependences
	}
	if rows := o.places(); rows != nil {
		o.isl.Allow(o.loopBudget())
		domain, dependences = o.isl.Conflicts(isl.Model(o.Model()))
		o.known = o.skewed(rows, o.start(dependences))
	}
	return domain, dependences
}

func (o *orderer) skewed(rows []isl.Row, at level) *isl.Schedule {
	within := o.inside(at, &loop{row: rows[0]})
	backwards := func(d dependence) bool { return slices.Index(o.Statements, d.from) > slices.Index(o.Statements, d.to) }
	if slices.ContainsFunc(within.deps, backwards) {
		return nil
	}
	for _, row := range rows[1:] {
		if !o.shift(row, at, within) {
			return nil
		}
	}
	names := seq.Map(at.statements, func(st *scop.Statement) string { return st.Name })
	return &isl.Schedule{Statements: names, Band: rows, Permutable: true, Children: []*isl.Schedule{{Statements: names}}}
}

// places returns a row for time and one for each subscript of what the statements write, if those tell their instances apart.
func (o *orderer) places() []isl.Row {
	depth := o.Depth()
	rows := make([]isl.Row, depth)
	for i := range rows {
		rows[i] = isl.Row{}
	}
	for _, st := range o.Statements {
		write := seq.Find(slices.Values(st.Accesses), func(a *scop.Access) bool { return a.Write })
		if write == nil || len(st.Loops) == 0 || len(write.Subscripts()) != depth-1 {
			return nil
		}
		if slices.ContainsFunc(st.Loops, func(l *loops.Loop) bool { return !o.Scope.Count(l).Trips.Invariant() }) {
			return nil
		}
		rows[0][st.Name] = isl.Affine{Coefs: append([]int64{1}, make([]int64, len(st.Loops)-1)...)}
		for i, subscript := range write.Subscripts() {
			coefs, params, constant, ok := o.Linear(st, subscript)
			if !ok || coefs[0] != 0 || slices.Max(coefs) > 1 || slices.Min(coefs) < 0 {
				return nil
			}
			rows[1+i][st.Name] = isl.Affine{Coefs: coefs, Params: params, Const: constant}
		}
		if freedom(st, nil, rows...) > 0 {
			return nil
		}
	}
	return rows
}

// shift delays the statements along a row, and skews it by time. within has the dependences of one step.
func (o *orderer) shift(row isl.Row, at, within level) bool {
	for _, st := range at.statements {
		for _, d := range within.deps {
			if d.to != st {
				continue
			}
			delay, ok := o.leastDelay(d, row, "1")
			if !ok || delay > 0 && d.from == st {
				return false
			}
			time := row[st.Name]
			time.Const += delay
			row[st.Name] = time
		}
	}
	slope := int64(0)
	for _, d := range at.deps {
		delay, ok := o.leastDelay(d, row, "(b0 - a0)")
		if !ok {
			return false
		}
		slope = max(slope, delay)
	}
	for _, time := range row {
		time.Coefs[0] = slope
	}
	return o.isl.Err() == nil
}

// leastDelay returns the least multiple of a unit by which the targets of a dependence must be put off, so that none is before its source.
func (o *orderer) leastDelay(d dependence, row isl.Row, unit string) (int64, bool) {
	for delay := range int64(2*farthest + 1) {
		forwards := fmt.Sprintf("%s -> %s : %s <= %s + %d*%s",
			d.from.Tuple("a"), d.to.Tuple("b"), spellTime(row[d.from.Name], "a"), spellTime(row[d.to.Name], "b"), delay, unit)
		if d.pairs.IsSubset(o.isl.Map(o.Notation(forwards))) {
			return delay, true
		}
	}
	return 0, false
}
