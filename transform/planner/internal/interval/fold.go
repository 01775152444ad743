package interval

// This file shows that the loop over the splits is a fold that may be regrouped, and that its terms are a product.

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

// A fold is `if (guard) total = operator(total, term + addend)`.
type fold struct {
	total       *recur.Node
	operator    depend.Operator
	term, guard *recur.Node
	// addend, if set, is the same for all splits of a cell.
	addend *recur.Node
	// argmin says that other variables are set whenever the total improves. The product then only finds the split that wins, and
	// the cell runs that one as it was written.
	argmin bool
	// library, if set, is the fmin or fmax that the operator stands in for. They differ only among zeros, and where all terms are
	// NaNs. A cell for which the product finds a zero or nothing runs as it was written.
	library string
}

// leastHigh keeps a cell from waiting for its left neighbour to pass through a vector and back.
const leastHigh = 2

func (p *plan) findProduct() bool {
	p.low, p.high = 0, max(leastHigh, p.shortest-1)
	for _, r := range p.reads { // the product reads only cells of the triangle, and no part of the row that it is for
		switch r.part {
		case firstPart:
			p.low = max(p.low, p.shortest+r.down+r.left)
		case secondPart:
			p.low, p.high = max(p.low, 1-r.down), max(p.high, p.shortest+r.down+r.left-1)
		}
	}
	var err error
	if p.formulas, err = p.Formulas(p.splits, p.decide); err != nil || !p.findFold() {
		return false
	}
	p.splitAddend()
	always := recur.Always(p.cells, []*ssa.Block{p.splits.Header}, p.isOpen)
	for _, n := range recur.Parts(p.term, p.guard) {
		if n.Kind == recur.Operation || n.Kind == recur.Fixed {
			continue
		}
		by := p.changes(n)
		if by[byI] && by[byJ] || n.IsLoad() && (!always || p.formulas.Loaded(n) != p.formulas.True) && !p.isAllocated(n) {
			return false
		}
		if by[byJ] {
			p.columns = append(p.columns, n)
		}
	}
	return len(p.columns) > 0
}

// changes says whether a formula changes with i, with j and with k.
func (p *plan) changes(root *recur.Node) (by [3]bool) {
	note := func(x scev.Poly) {
		l, ok := p.linear(&p.triangle, x)
		for n := range by {
			by[n] = by[n] || !ok || !l[n].IsZero()
		}
	}
	for _, n := range recur.Parts(root) {
		switch n.Kind {
		case recur.Before:
			by[byI], by[byJ] = true, true
		case recur.Index:
			note(n.Poly)
		case recur.Element:
			if note(n.Access.Poly); n.Access.Row != nil {
				note(n.Access.Row.Poly)
			}
		}
	}
	return by
}

// isAllocated reports whether a load is of a table whose every cell the nest accesses.
func (p *plan) isAllocated(load *recur.Node) bool {
	if _, table := p.reads[load.Access]; !table {
		return false
	}
	own := seq.Keep(p.ArrayOf(load.Access).Accesses, func(a *depend.Access) bool { return p.reads[a] == read{} })
	return recur.Always(p.cells, seq.Map(own, func(a *depend.Access) *ssa.Block { return a.Instr.Block() }), func(loops.Edge) bool { return true })
}

// isOpen reports whether a cell that has a product may take an edge.
func (p *plan) isOpen(edge loops.Edge) bool {
	branch := edge.From.Terminator()
	if branch.Op != ssa.OpCondBr || ssa.Match(branch.Arg(0), ssa.OpICmp) == nil || branch.Targets()[0] == branch.Targets()[1] {
		return true
	}
	outcome, ok := p.decide(branch.Arg(0).(*ssa.Instr))
	return !ok || outcome == (edge.To == branch.Targets()[0])
}

// decide settles the comparisons that only tell the first or the last few splits, or the short cells, from the others. It keeps
// those out of the product.
func (p *plan) decide(cmp *ssa.Instr) (outcome, ok bool) {
	if t := cmp.Arg(0).Type(); !t.IsInt() || !scev.Analyzable(t) || !p.Scope.Defines(cmp) {
		return false, false
	}
	x, y := p.Scope.Signed(cmp.Arg(0), cmp.Block()), p.Scope.Signed(cmp.Arg(1), cmp.Block())
	needs := slices.Concat(x.Needs, y.Needs)
	if cmp.Pred.Unsigned() {
		needs = append(needs, scev.Need{Poly: x.Poly, At: cmp.Block()}, scev.Need{Poly: y.Poly, At: cmp.Block()})
	}
	for _, less := range []bool{true, false} {
		gap := y.Poly.Sub(x.Poly)
		if !less {
			gap = gap.Neg()
		}
		if low, high, ok := p.positiveWithin(gap); ok && p.Assume(needs...) {
			p.low, p.high = low, high
			return cmp.Pred == ssa.NE || cmp.Pred != ssa.EQ && recur.IsLess(cmp.Pred) == less, true
		}
	}
	return false, false
}

// positiveWithin returns margins within which a polynomial is positive.
func (p *plan) positiveWithin(x scev.Poly) (low, high int64, ok bool) {
	const widest = 6
	l, ok := p.linear(&p.triangle, x)
	slopes, constant := l.slopes()
	c, plain := l[rest].Const()
	// It must be before * (k - i) + after * (j - k) + c.
	before, after := -slopes[byI], slopes[byJ]
	if !ok || !constant || !plain || before < 0 || after < 0 || before+after == 0 || !l[byK].Equal(scev.Const(before-after)) {
		return 0, 0, false
	}
	for low, high = p.low, p.high; before*low+after*(high+1)+c <= 0 && low+high <= widest; {
		if after > 0 {
			high++
		} else {
			low++
		}
	}
	return low, high, before*low+after*(high+1)+c > 0
}

func (p *plan) findFold() bool {
	f := p.formulas
	state := seq.Map(f.Updates, func(u recur.Update) *recur.Node { return u.Old })
	parts := recur.Parts(seq.Map(f.Updates, func(u recur.Update) *recur.Node { return u.New })...)
	for _, n := range parts {
		if n.Op != ssa.OpICmp && n.Op != ssa.OpFCmp || !n.Uses(state...) {
			continue
		}
		pred, term, total := n.Pred, n.Args[0], n.Args[1]
		if slices.Contains(state, term) {
			pred, term, total = pred.Swapped(), total, term
		}
		if !slices.Contains(state, total) || term.Uses(state...) || !recur.IsOrder(pred) {
			return false
		}
		p.fold = fold{total: total, term: term, argmin: len(state) > 1}
		if term.Type.IsFloat() { // only an ordered test skips NaNs however the terms are grouped
			return pred[0] == 'o' && p.improvesIf(n, true, pred, state)
		}
		return term.Type.IsInt() && (p.improvesIf(n, true, pred, state) || p.improvesIf(n, false, pred.Negated(), state))
	}
	if len(state) != 1 || state[0].Type.IsPtr() || state[0].Type == ssa.I1 {
		return false
	}
	p.fold = fold{total: state[0]}
	guard, next := p.changed(f.Updates[0].New, p.total, state)
	if p.guard = guard; next != nil {
		p.term = p.termOf(next)
		if next.Type.IsFloat() {
			p.library = next.Intrinsic
		}
	}
	return p.term != nil
}

// improvesIf reports whether nothing changes unless a comparison of the term with the total has some outcome, which means that they
// stand in a relation, and whether all variables are then overwritten on one and the same condition.
func (p *plan) improvesIf(cmp *recur.Node, outcome bool, relation ssa.Predicate, state []*recur.Node) bool {
	f := p.formulas
	win, lose := map[*recur.Node]*recur.Node{cmp: f.True}, map[*recur.Node]*recur.Node{cmp: f.False}
	if !outcome {
		win, lose = lose, win
	}
	p.operator, p.guard = depend.Operator{Op: ssa.OpSelect, Pred: relation}, nil
	for _, u := range f.Updates {
		for _, n := range recur.Parts(u.New) {
			winner := n.Winner()
			alike := winner != "" && n.Type.IsInt() && recur.IsLess(winner) == recur.IsLess(relation) && winner.Signed() == relation.Signed()
			if alike && slices.Contains(n.Args, p.total) && slices.Contains(n.Args, p.term) {
				win[n], lose[n] = p.term, p.total
			}
		}
		guard, next := p.changed(f.Replace(u.New, win), u.Old, state)
		overwritten := next != nil && !next.Uses(state...) && (u.Old != p.total || next == p.term)
		if !overwritten || f.Replace(u.New, lose) != u.Old || p.guard != nil && guard != p.guard {
			return false
		}
		p.guard = guard
	}
	return true
}

// changed writes a formula as `guard ? next : old`, with a guard that does not depend on the state.
func (p *plan) changed(n, old *recur.Node, state []*recur.Node) (guard, next *recur.Node) {
	f := p.formulas
	if n == old {
		return f.False, nil
	}
	if n.Op == ssa.OpSelect && !n.Args[0].Uses(state...) && n.Uses(old) {
		then, x := p.changed(n.Args[1], old, state)
		otherwise, y := p.changed(n.Args[2], old, state)
		if x == nil {
			x = y
		}
		if y == nil || x == y {
			return f.Select(n.Args[0], then, otherwise), x
		}
	}
	return f.True, n
}

// termOf returns what a chain of one integer operator, or an fmin or an fmax, folds into the total, or nil.
func (p *plan) termOf(n *recur.Node) *recur.Node {
	f, t := p.formulas, p.total.Type
	if n.Op == ssa.OpTrunc { // the low bits of these operators do not mind the high ones
		if wide := n.Args[0]; slices.Contains(bitwise, wide.Op) {
			return p.termOf(f.Apply(wide.Op, t, seq.Map(wide.Args, func(arg *recur.Node) *recur.Node {
				if arg.IsResize() && arg.Args[0].Type == t {
					return arg.Args[0]
				}
				return f.Apply(ssa.OpTrunc, t, arg)
			})...))
		}
	}
	operator := depend.Operator{Op: n.Op}
	if n.Winner() != "" {
		operator = depend.Operator{Op: ssa.OpSelect, Pred: n.Winner()}
	} else if !slices.Contains(bitwise, n.Op) {
		return nil
	}
	chain, term := n.Args[0], n.Args[1]
	if term.Uses(p.total) {
		chain, term = term, chain
	}
	if term.Uses(p.total) || p.operator != operator && p.operator != (depend.Operator{}) {
		return nil
	}
	if p.operator = operator; chain == p.total {
		return term
	}
	if earlier := p.termOf(chain); earlier != nil && t.IsInt() {
		return f.Replace(n, map[*recur.Node]*recur.Node{chain: earlier})
	}
	return nil
}

var bitwise = []ssa.Op{ssa.OpAdd, ssa.OpAnd, ssa.OpOr, ssa.OpXor}

// splitAddend takes the cost of the cell itself out of a minimum or a maximum. An addition that does not overflow keeps the order
// of the terms. So does one that rounds, though it may make ties.
func (p *plan) splitAddend() {
	sum := p.term
	if p.operator.Op != ssa.OpSelect || p.guard != p.formulas.True || p.library != "" {
		return
	}
	if exact := sum.Op == ssa.OpAdd && p.operator.Pred.Signed() && !p.formulas.MayOverflow(sum); !exact && (sum.Op != ssa.OpFAdd || p.argmin) {
		return
	}
	for n, addend := range sum.Args {
		unsure := func(part *recur.Node) bool { return part.IsLoad() && p.formulas.Loaded(part) != p.formulas.True }
		if !p.changes(addend)[byK] && !slices.ContainsFunc(recur.Parts(addend), unsure) {
			p.term, p.addend = sum.Args[1-n], addend
			return
		}
	}
}

// identity returns the total of no terms.
func (f *fold) identity() ssa.Value {
	t, pred := f.total.Type, f.operator.Pred
	switch less := recur.IsLess(pred); {
	case f.operator.Op != ssa.OpSelect:
		return f.operator.Identity(t)
	case t.IsFloat() && less:
		return ssa.ConstFloat(t, math.Inf(1))
	case t.IsFloat():
		return ssa.ConstFloat(t, math.Inf(-1))
	default:
		return depend.Operator{Op: ssa.OpCall, Intrinsic: "llvm." + string(pred[:1]) + map[bool]string{true: "min", false: "max"}[less]}.Identity(t)
	}
}
