package scev

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/logic"
	"github.com/weft-compiler/weft/ssa"
)

// CondOp is the kind of a Cond.
type CondOp uint8

// The kinds of conditions.
const (
	Unknown CondOp = iota
	NonNeg         // Poly >= 0
	Zero           // Poly == 0
	NonZero        // Poly != 0
	And            // of Parts
	Or
)

// A Cond is a branch condition as a formula on polynomials.
type Cond struct {
	Op    CondOp
	Poly  Poly
	Needs []Need // of Poly
	Parts []Cond
}

// Conjuncts lists the parts of c that all hold if c does.
func (c Cond) Conjuncts() []Cond {
	if c.Op != And {
		return []Cond{c}
	}
	return seq.Flat(c.Parts, Cond.Conjuncts)
}

// Branch returns the condition under which from goes to its successor to.
func (s *Scope) Branch(from, to *ssa.Block) Cond {
	term := from.Terminator()
	if term.Op != ssa.OpCondBr || term.Targets()[0] == term.Targets()[1] {
		return Cond{}
	}
	return s.cond(term.Arg(0), term.Targets()[0] == to, from, 0)
}

func (s *Scope) cond(v ssa.Value, truth bool, at *ssa.Block, depth int) Cond {
	const maxDepth = 8
	in, ok := v.(*ssa.Instr)
	if !ok || depth == maxDepth {
		return Cond{}
	}
	if in.Op == ssa.OpICmp && Analyzable(in.Arg(0).Type()) {
		return s.comparison(in, truth, at)
	}
	parts, all, truth := logic.Split(in, truth)
	switch len(parts) {
	case 0:
		return Cond{}
	case 1:
		return s.cond(parts[0], truth, at, depth+1)
	}
	c := Cond{Op: Or, Parts: []Cond{s.cond(parts[0], truth, at, depth+1), s.cond(parts[1], truth, at, depth+1)}}
	if all {
		c.Op = And
	}
	return c
}

func (s *Scope) comparison(cmp *ssa.Instr, truth bool, at *ssa.Block) Cond {
	pred, low, high := cmp.Pred, cmp.Arg(0), cmp.Arg(1)
	if !truth {
		pred = pred.Negated()
	}
	if pred == ssa.SGT || pred == ssa.SGE || pred == ssa.UGT || pred == ssa.UGE {
		pred, low, high = pred.Swapped(), high, low
	}
	x, y := s.Signed(low, at), s.Signed(high, at)
	c := Cond{Op: NonNeg, Poly: y.Number().Sub(x.Number()), Needs: seq.Union(x.Needs, y.Needs)}
	switch pred {
	case ssa.EQ:
		c.Op = Zero
	case ssa.NE:
		c.Op = NonZero
	case ssa.SLT, ssa.ULT:
		c.Poly = c.Poly.Plus(-1)
	}
	if !c.Poly.Valid() {
		return Cond{}
	}
	if !pred.Unsigned() || low.Type().IsPtr() {
		return c
	}
	// Below a bound whose top bit is clear, unsigned order is signed order from 0.
	bound, ok := s.assume(Expr{Needs: c.Needs}, at, y.Poly)
	if !ok {
		return Cond{}
	}
	c.Needs = bound.Needs
	return Cond{Op: And, Parts: []Cond{c, {Op: NonNeg, Poly: x.Poly, Needs: c.Needs}}}
}

// Number returns e as an integer: for a pointer, its address.
func (e Expr) Number() Poly {
	if e.Base == nil {
		return e.Poly
	}
	return e.Base.Poly().Add(e.Poly)
}

// A Count says how long a loop runs.
type Count struct {
	// Trips is how often the back edge is taken; if it is negative, not at all.
	Trips Poly
	Needs []Need
	Exit  loops.Edge
	Stay  *ssa.Block // the exit test's other successor
	// Early are the other exits, which the scope ignores.
	Early []loops.Edge
}

// Count returns how long a loop of the scope runs, or nil if that is not known when it starts.
func (s *Scope) Count(l *loops.Loop) *Count {
	if count, ok := s.counts[l]; ok {
		return count
	}
	remember(s, s.counts, l, nil) // for a count that depends on itself
	return remember(s, s.counts, l, s.count(l))
}

func (s *Scope) count(l *loops.Loop) *Count {
	exits := s.exits(l)
	if len(exits) != 1 || !s.hasForm(l) || l.Irreducible || s.uncounted[l] {
		return nil
	}
	test := exits[0].From
	if test.Terminator().Op != ssa.OpCondBr || s.forest.Innermost(test) != l || !s.dom.Dominates(test, l.Latch()) {
		return nil
	}
	count := &Count{Exit: exits[0], Stay: test.Succs()[0]}
	count.Early = slices.DeleteFunc(l.Exits(), func(e loops.Edge) bool { return e == count.Exit })
	if count.Stay == count.Exit.To {
		count.Stay = test.Succs()[1]
	}
	bounded := false
	for _, c := range s.Branch(test, count.Stay).Conjuncts() {
		trips, ends, ok := s.holdsFor(c, l)
		if !ok {
			return nil
		}
		count.Needs = seq.Union(count.Needs, c.Needs, trips.Needs)
		switch {
		case ends && bounded:
			count.Trips = s.Min(count.Trips, trips.Poly)
		case ends:
			count.Trips, bounded = trips.Poly, true
		}
	}
	if !bounded || !count.Trips.Valid() {
		return nil
	}
	return count
}

// holdsFor returns for how many iterations of l a condition holds, unless it never ends.
func (s *Scope) holdsFor(c Cond, l *loops.Loop) (trips Expr, ends, ok bool) {
	slope, start := c.Poly.Split(s.Counter(l))
	if c.Op != NonNeg && c.Op != NonZero || ChangesIn(start, l) || !slope.Invariant() {
		return Expr{}, false, false
	}
	rising := slope.IsZero() || slope.terms[len(slope.terms)-1].Coef > 0 // a guess, if it is not constant
	if c.Op == NonNeg && rising {
		trips, ok = s.assume(trips, l.Entering(), start, slope)
		return trips, false, ok
	}
	if rising {
		slope, start = slope.Neg(), start.Neg()
	}
	step := slope.Neg()
	if c.Op == NonNeg {
		trips, ok = s.assume(Expr{Poly: s.Div(start, step).Plus(1)}, l.Entering(), step.Plus(-1))
	} else {
		trips, ok = s.assume(Expr{Poly: s.Div(start, step)}, l.Entering(), step.Plus(-1), start, s.Mod(start, step).Neg())
	}
	return trips, true, ok
}

// AfterTest reports whether b runs only in those iterations of its loop that pass the exit test.
func (s *Scope) AfterTest(count *Count, b *ssa.Block) bool {
	return b != count.Exit.From && s.dom.Dominates(count.Exit.From, b)
}

// factsAt lists what the branches and loops of the scope make true whenever b runs.
func (s *Scope) factsAt(b *ssa.Block) []Cond {
	if facts, ok := s.facts[b]; ok || !s.inside[b] {
		return facts
	}
	idom := s.dom.Idom(b)
	if !s.inside[idom] || len(b.Preds()) != 1 {
		return s.factsAt(idom)
	}
	facts := s.factsAt(idom)
	remember(s, s.facts, b, facts)
	facts = facts[:len(facts):len(facts)]
	if l := s.forest.Innermost(idom); l != nil && s.inside[l.Header] && leaves(idom, l) {
		if !l.Contains(b) {
			return facts
		}
		if count := s.Count(l); count != nil && count.Exit.From == idom {
			return remember(s, s.facts, b, append(facts, Cond{Op: NonNeg, Poly: count.Trips.Plus(-1), Needs: count.Needs}))
		}
		if slices.ContainsFunc(idom.Succs(), isFailure) { // a check of what has bounds anyway would only make those long
			known := func(c Cond) bool { return c.Poly.Known() }
			return remember(s, s.facts, b, append(facts, slices.DeleteFunc(s.Branch(idom, b).facts(), known)...))
		}
	}
	return remember(s, s.facts, b, append(facts, s.Branch(idom, b).facts()...))
}

// facts lists what follows from a condition, as polynomials that are not negative or not zero.
func (c Cond) facts() []Cond {
	var facts []Cond
	for _, c := range c.Conjuncts() {
		switch c.Op {
		case NonNeg, NonZero:
			facts = append(facts, c)
		case Zero:
			facts = append(facts, Cond{Op: NonNeg, Poly: c.Poly, Needs: c.Needs}, Cond{Op: NonNeg, Poly: c.Poly.Neg(), Needs: c.Needs})
		}
	}
	return facts
}

// isFailure guesses whether a block ends the program or throws.
func isFailure(b *ssa.Block) bool {
	last := b.Terminator()
	return last.Op == ssa.OpUnreachable || last.Op == ssa.OpInvoke && last.Targets()[0].Terminator().Op == ssa.OpUnreachable
}

func leaves(b *ssa.Block, l *loops.Loop) bool {
	return slices.ContainsFunc(b.Succs(), func(succ *ssa.Block) bool { return !l.Contains(succ) })
}

// MostTrips estimates the greatest trip count of a loop, for cost models.
func (s *Scope) MostTrips(l *loops.Loop) (Poly, bool) {
	count := s.Count(l)
	if count == nil {
		return Poly{}, false
	}
	most, ok := s.Upper(count.Trips, l.Entering())
	return most.Poly, ok && !s.restsOnTest(most.Poly) // an estimate must cost next to nothing
}

// ValidateCounts returns the conditions under which all Counts of the scope are right. A loop whose
// count cannot be made sure of no longer has one. It must precede any other question.
func (s *Scope) ValidateCounts() []Poly {
	var conditions []Poly
	for _, l := range s.Loops() {
		count := s.Count(l)
		if count == nil {
			continue
		}
		more, ok := s.Require(count.Needs)
		if !ok {
			s.uncounted[l] = true
			s.forget()
			return s.ValidateCounts()
		}
		conditions = append(conditions, more...)
	}
	s.busy = s.busySamples()
	return conditions
}
