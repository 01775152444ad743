package scan

// This file finds how to guess each variable. Nothing here decides a result.

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

// A step guesses a variable in all lanes: by a scan if it has a form, and else by its formula, from the guesses so far.
type step struct {
	*variable
	*form
	// winner is the relation in which the better of two values stands to the other, or "" if the form only picks one.
	winner ssa.Predicate
	// in is the type of the scan, and signed says how a variable is widened to that.
	in     *ssa.Type
	signed bool
}

// A form is the better of x + gain, unless it is cut off from x, and of other. A gain or an other that is nil is never the better.
type form struct{ cut, gain, other *recur.Node }

// mostScans bounds what a vector spends on guesses.
const mostScans = 6

// findSteps takes the variables in the order in which they depend on each other. Where two need each other, as a score and an affine
// gap do, the first is guessed without the second, and then again.
func (p *plan) findSteps() bool {
	open, rough := slices.Clone(p.variables), []*variable(nil)
	needs := func(v *variable) []*variable {
		return seq.Keep(open, func(other *variable) bool { return other != v && v.next.Uses(other.old) })
	}
	for len(open) > 0 {
		wanted := seq.Flat(rough, needs)
		v := seq.Find(slices.Values(append(wanted, open...)), func(v *variable) bool { return len(needs(v)) == 0 })
		s, ok := p.stepFor(v, nil)
		for _, first := range open {
			mutual := slices.ContainsFunc(needs(first), func(other *variable) bool { return slices.Contains(needs(other), first) })
			if v != nil || !mutual {
				continue
			}
			if s, ok = p.stepFor(first, needs(first)); ok && s.other != nil {
				v, rough = first, append(rough, first)
			}
		}
		if v == nil || !ok {
			return false
		}
		p.steps, open = append(p.steps, s), slices.DeleteFunc(open, func(other *variable) bool { return other == v })
		for _, again := range seq.Keep(rough, func(v *variable) bool { return len(needs(v)) == 0 }) {
			p.steps, rough = append(p.steps, step{variable: again}), slices.DeleteFunc(rough, func(v *variable) bool { return v == again })
		}
	}
	return len(seq.Keep(p.steps, func(s step) bool { return s.form != nil })) <= mostScans
}

// records lists the scanned variables that decide nothing but each other, as a best score and its place do. They seldom change, so they
// are scanned only where they do.
func (p *plan) records() []*variable {
	roots, records := seq.Flat(p.stores, recur.Update.Roots), slices.Clone(p.variables)
	for known := 0; known != len(roots); {
		known = len(roots)
		records = slices.DeleteFunc(records, func(v *variable) bool {
			needed := !v.next.Uses(v.old) || slices.ContainsFunc(roots, func(root *recur.Node) bool { return root.Uses(v.old) })
			if needed {
				roots = append(roots, v.next)
			}
			return needed
		})
	}
	return records
}

// stepFor guesses a variable, which may be nil, as if some others never won.
func (p *plan) stepFor(v *variable, without []*variable) (step, bool) {
	if v == nil || v.old.Type == ssa.I1 || v.old.Type.IsPtr() {
		return step{}, false
	}
	if len(without) == 0 && !v.next.Uses(v.old) {
		return step{variable: v}, true
	}
	g := &guesser{Nodes: p.Nodes, step: step{variable: v, in: v.old.Type, signed: true}, forms: map[*recur.Node]*form{}}
	g.unknown = append(seq.Map(without, func(other *variable) *recur.Node { return other.old }), v.old)
	if !g.survey() {
		return step{}, false
	}
	if g.form = g.of(v.next); g.failed {
		return step{}, false
	}
	// The sums of other costs would round in another way, nearly always.
	varies := func(n *recur.Node) bool { return n.Kind != recur.Fixed && n.Kind != recur.Operation }
	p.laneBytes = max(p.laneBytes, p.sizeOf(g.in))
	return g.step, !g.in.IsFloat() || g.gain == nil || !slices.ContainsFunc(recur.Parts(g.gain), varies)
}

type guesser struct {
	*recur.Nodes
	step
	unknown []*recur.Node
	forms   map[*recur.Node]*form
	failed  bool
}

// survey finds the type of the scan, and whether the smaller or the greater value wins.
func (g *guesser) survey() bool {
	for _, n := range recur.Parts(g.next) {
		if !n.Uses(g.unknown...) {
			continue
		}
		if n.Type.IsInt() && g.in.IsInt() && n.Type.Bits > g.in.Bits {
			g.in, g.signed = n.Type, n.Op != ssa.OpZExt
		}
		winner := winnerOf(n)
		if winner != "" && g.winner != "" && recur.IsLess(winner) != recur.IsLess(g.winner) {
			return false
		}
		if winner != "" {
			g.winner = winner
		}
	}
	return true
}

// winnerOf returns the relation by which a node picks one of two values, or "".
func winnerOf(n *recur.Node) ssa.Predicate {
	if n.Op != ssa.OpSelect || !recur.IsOrder(n.Args[0].Pred) {
		return n.Winner()
	}
	switch test := n.Args[0]; {
	case slices.Equal(test.Args, n.Args[1:]):
		return test.Pred
	case test.Args[0] == n.Args[2] && test.Args[1] == n.Args[1]:
		return test.Pred.Swapped()
	}
	return ""
}

func (g *guesser) of(n *recur.Node) *form {
	return seq.Memo(g.forms, n, func() *form {
		switch {
		case n == g.old:
			return &form{cut: g.False, gain: g.Constant(ssa.Zero(g.in))}
		case slices.Contains(g.unknown, n):
			return &form{cut: g.True}
		case n.Type.IsFloat() && n.Type != g.in, n.Type.IsInt() != g.in.IsInt():
		case !n.Uses(g.unknown...):
			return &form{cut: g.True, other: g.resized(n)}
		case n.IsResize():
			return g.of(n.Args[0])
		case n.Op == ssa.OpSelect && !n.Args[0].Uses(g.unknown...):
			return g.either(n.Args[0], g.of(n.Args[1]), g.of(n.Args[2]))
		case winnerOf(n) != "", n.Op == ssa.OpSelect && g.winner != "": // a chain of tests most likely picks the best
			return g.best(g.of(n.Args[len(n.Args)-2]), g.of(n.Args[len(n.Args)-1]))
		case slices.Contains([]ssa.Op{ssa.OpAdd, ssa.OpSub, ssa.OpFAdd, ssa.OpFSub}, n.Op) && !n.Args[1].Uses(g.unknown...):
			return g.moved(g.of(n.Args[0]), n.Op, n.Args[1])
		case (n.Op == ssa.OpAdd || n.Op == ssa.OpFAdd) && !n.Args[0].Uses(g.unknown...):
			return g.moved(g.of(n.Args[1]), n.Op, n.Args[0])
		}
		g.failed = true
		return &form{cut: g.True}
	})
}

func (g *guesser) resized(n *recur.Node) *recur.Node {
	switch {
	case n.Type == g.in:
		return n
	case n.Type.Bits > g.in.Bits:
		return g.Apply(ssa.OpTrunc, g.in, n)
	case g.signed:
		return g.Apply(ssa.OpSExt, g.in, n)
	}
	return g.Apply(ssa.OpZExt, g.in, n)
}

func (g *guesser) moved(x *form, op ssa.Op, by *recur.Node) *form {
	move := func(n *recur.Node) *recur.Node {
		if n == nil {
			return nil
		}
		return g.Apply(op, g.in, n, g.resized(by))
	}
	return &form{x.cut, move(x.gain), move(x.other)}
}

// join combines two nodes, unless one is nil.
func join(x, y *recur.Node, both func(x, y *recur.Node) *recur.Node) *recur.Node {
	switch {
	case x == nil, x == y:
		return y
	case y == nil:
		return x
	}
	return both(x, y)
}

func (g *guesser) either(cond *recur.Node, x, y *form) *form {
	pick := func(x, y *recur.Node) *recur.Node { return g.Select(cond, x, y) }
	f := &form{cut: pick(x.cut, y.cut), gain: join(x.gain, y.gain, pick)}
	if x.other != nil || y.other != nil {
		f.other = pick(g.orWorst(x.other), g.orWorst(y.other))
	}
	return f
}

func (g *guesser) orWorst(n *recur.Node) *recur.Node {
	if n == nil {
		return g.Constant(g.worst())
	}
	return n
}

func (g *guesser) best(x, y *form) *form {
	better := func(x, y *recur.Node) *recur.Node { return g.Select(g.Compare(g.order(), x, y), x, y) }
	gain := join(x.gain, y.gain, func(a, b *recur.Node) *recur.Node { return g.Select(x.cut, b, g.Select(y.cut, a, better(a, b))) })
	return &form{g.Select(x.cut, y.cut, g.False), gain, join(x.other, y.other, better)}
}

// order returns the strict relation by which the scan picks.
func (s step) order() ssa.Predicate {
	order := ssa.SGT
	if s.in.IsFloat() {
		order = "ogt"
	} else if s.winner != "" && s.winner.Unsigned() {
		order = ssa.UGT
	}
	if recur.IsLess(s.winner) {
		return order.Swapped()
	}
	return order
}

// worst returns a value that loses against the usual ones, also after the gains of a vector have been added to it.
func (s step) worst() ssa.Value {
	sign := int64(-1)
	if recur.IsLess(s.winner) {
		sign = 1
	}
	switch {
	case s.in.IsFloat():
		return ssa.ConstFloat(s.in, math.Inf(int(sign)))
	case s.order() == ssa.UGT:
		return ssa.Zero(s.in)
	}
	return ssa.ConstInt(s.in, sign*7<<(s.in.Bits-4))
}
