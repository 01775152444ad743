package split

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// The cuts are computed without a branch or a check for overflow, so that to the analysis of a loop
// around they are plain invariants. Where a condition fails, they are all 0.

// polys lists all that the cuts are computed from.
func (p *plan) polys() []scev.Poly {
	list := slices.Concat([]scev.Poly{p.Count.Trips}, p.conditions, p.powers)
	for _, part := range p.parts {
		list = append(list, part.ends...)
	}
	return list
}

// computable adds the conditions on 64-bit parameters under which nothing overflows.
func (p *plan) computable() bool {
	p.conditions = slices.DeleteFunc(p.conditions, scev.Poly.NonNegative)
	polys := p.polys()
	for _, limit := range []int64{1 << 48, 1 << 29, 1 << 18} {
		if slices.ContainsFunc(polys, func(q scev.Poly) bool { return magnitude(q, float64(limit)) > 0x1.fp62 }) {
			continue
		}
		for _, q := range polys {
			for _, a := range params(q) {
				if limited(a) {
					p.conditions = union(p.conditions, []scev.Poly{a.Poly().Plus(limit), a.Poly().Neg().Plus(limit)})
				}
			}
		}
		return true
	}
	return false
}

func limited(a *scev.Atom) bool {
	return a.Value.Type().IsInt() && a.Poly().Interval().Magnitude() > 1<<32
}

// magnitude bounds q, and each step on the way to it.
func magnitude(q scev.Poly, limit float64) float64 {
	if !q.Invariant() {
		return math.Inf(1)
	}
	sum := 0.0
	for _, t := range q.Terms() {
		product := math.Abs(float64(t.Coef))
		for _, a := range t.Atoms {
			switch {
			case a.Kind != scev.Param:
				product *= max(magnitude(a.X, limit), magnitude(a.Y, limit), 1)
			case limited(a):
				product *= limit
			default:
				product *= max(a.Poly().Interval().Magnitude(), 1)
			}
		}
		sum += product
	}
	return sum
}

type calculator struct {
	*plan
	*code.Writer
	hoisted *ssa.Cloner
	atoms   map[*scev.Atom]ssa.Value
}

// cuts returns where each part ends. They ascend from 0 up to the trip count at most.
func (p *plan) cuts(w *code.Writer) []ssa.Value {
	c := &calculator{p, w, ssa.NewCloner(), map[*scev.Atom]ssa.Value{}}
	zero := code.I64(0)
	total := w.Max(c.poly(p.Count.Trips), zero)
	var tests []ssa.Value
	for _, condition := range p.conditions {
		tests = append(tests, w.Compare(ssa.SGE, c.poly(condition), zero))
	}
	for _, power := range p.powers {
		tests = append(tests, w.Compare(ssa.EQ, w.Binary(ssa.OpAnd, 0, c.poly(power), c.poly(power.Plus(-1))), zero))
	}
	if len(tests) > 0 {
		for _, test := range tests[1:] {
			tests[0] = w.Binary(ssa.OpAnd, 0, tests[0], test)
		}
		total = w.Select(tests[0], total, zero)
	}
	cuts, last := make([]ssa.Value, len(p.parts)), zero
	for i, part := range p.parts {
		cuts[i] = total
		for _, end := range part.ends {
			cuts[i] = w.Min(cuts[i], w.Max(c.poly(end), last))
		}
		last = cuts[i]
	}
	return cuts
}

func (c *calculator) poly(p scev.Poly) ssa.Value { return emit.Sum(c.Writer, p, c.atom) }

func (c *calculator) atom(a *scev.Atom) ssa.Value {
	switch {
	case c.atoms[a] != nil:
	case a.Kind != scev.Param:
		c.atoms[a] = emit.Compound(c.Builder, a.Kind, c.poly(a.X), c.poly(a.Y))
	default:
		v := c.hoist(c.Writer, c.hoisted, a.Value)
		if v.Type().IsPtr() {
			v = c.Emit(ssa.OpPtrToInt, ssa.I64, v)
		}
		// The original may never use the value, and so may let it be poison.
		if test := c.plan.Count.Exit.From.Terminator().Arg(0).(*ssa.Instr); test.Op != ssa.OpICmp || !c.plan.Count.Trips.Has(a) {
			v = c.Emit(ssa.OpFreeze, v.Type(), v)
		}
		c.atoms[a] = c.Resize(v, ssa.I64, true)
	}
	return c.atoms[a]
}

// hoist emits a value that does not change in the loop.
func (s *subject) hoist(w *code.Writer, c *ssa.Cloner, v ssa.Value) ssa.Value {
	if c.Values[v] != nil || !s.Defines(v) {
		return c.Value(v)
	}
	in := v.(*ssa.Instr)
	for _, arg := range in.Args() {
		s.hoist(w, c, arg)
	}
	return w.Insert(c.CloneInstr(in, w.Func()))
}
