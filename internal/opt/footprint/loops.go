package footprint

// This file bounds how often loops run, and so their induction variables.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// A count is what one exit test says of a loop.
type count struct {
	backEdges Range // how often one run takes the back edge, if no other exit ends it first
	phi       *ssa.Instr
	values    Range // of phi
}

// Trips estimates the iterations of a loop of a typical region, as a single number.
func (r *Region) Trips(l *loops.Loop) Range {
	if task.LoopOf(l) != nil {
		return r.Plus(r.likely(r.count(l).backEdges), 1)
	}
	return r.likely(r.count(l).backEdges)
}

// likely believes only the least of a count. The greatest may be that of a type, or of all the rows of a sparse matrix.
func (r *Region) likely(count Range) Range {
	guess := r.Const(work.UnknownTrips)
	if r.traits[count].loaded {
		return guess
	}
	return r.Unary(ranges.Mean, r.Max(r.least(count), r.Min(r.Greatest(count), guess)), work.UnknownTrips)
}

func (r *Region) count(l *loops.Loop) *count {
	if r.counts[l] != nil {
		return r.counts[l]
	}
	best := &count{backEdges: r.AtLeast(r.Const(0))}
	r.counts[l] = best // also for a bound that depends on the loop itself
	if parallel := task.LoopOf(l); parallel != nil {
		n := r.At(parallel.Count, parallel.Preheader)
		best.backEdges = r.Max(r.Plus(n, -1), r.Const(0))
		return best
	}
	for _, exit := range l.Exits() {
		branch := exit.From.Terminator()
		if branch.Op != ssa.OpCondBr || l.Latch() == nil || !r.dom.Dominates(exit.From, l.Latch()) {
			continue
		}
		comparisons(branch.Arg(0), branch.Targets()[0] != exit.To, func(x ssa.Value, pred ssa.Predicate, y ssa.Value) {
			for range 2 {
				if c := r.countBy(l, x, pred, y, exit.From); c != nil && !r.Bounded(best.backEdges) {
					best = c
				}
				x, pred, y = y, pred.Swapped(), x
			}
		})
	}
	r.counts[l] = best
	return best
}

// countBy counts a loop that goes on while x, which follows a phi of its header, is so related to y.
func (r *Region) countBy(l *loops.Loop, x ssa.Value, pred ssa.Predicate, y ssa.Value, test *ssa.Block) *count {
	if pred == ssa.EQ || !countable(x) {
		return nil
	}
	unsigned := pred.Unsigned()
	if in, ok := x.(*ssa.Instr); ok && (in.Op == ssa.OpSExt || in.Op == ssa.OpZExt) {
		x, unsigned = in.Arg(0), unsigned || in.Op == ssa.OpZExt
	}
	for phi := range l.Header.Phis() {
		if !countable(phi) || len(phi.Args()) != 2 {
			continue
		}
		lead, follows := r.advance(x, phi, 0)
		if !follows {
			continue
		}
		stride, regular := r.advance(phi.ValueFrom(l.Latch()), phi, 0)
		if !regular {
			continue
		}
		c := counter{phi: phi, start: r.start(phi, l), lead: lead.by, stride: stride.by, bound: r.At(y, test), unsigned: unsigned}
		c.mayWrap = lead.mayWrap || stride.mayWrap
		if pred == ssa.NE {
			return r.countToEqual(c, l, y, endsOnlyBy(l, test))
		}
		c.downwards = slices.Contains([]ssa.Predicate{ssa.SGT, ssa.SGE, ssa.UGT, ssa.UGE}, pred)
		c.inclusive = slices.Contains([]ssa.Predicate{ssa.SLE, ssa.SGE, ssa.ULE, ssa.UGE}, pred)
		return r.countTo(c)
	}
	return nil
}

// A counter is a phi that goes from start by stride, while it plus lead has not reached bound.
type counter struct {
	phi                        *ssa.Instr
	start, lead, stride, bound Range
	downwards, inclusive       bool
	unsigned, mayWrap          bool
	trouble                    Range // not empty if all this may be wrong
}

// endsOnlyBy reports whether a loop has no way out but one comparison, at the end of test.
func endsOnlyBy(l *loops.Loop, test *ssa.Block) bool {
	cond, ok := test.Terminator().Arg(0).(*ssa.Instr)
	return ok && cond.Op == ssa.OpICmp && len(l.Exits()) == 1
}

// countToEqual treats a test for inequality as one for order, which it is if the counter cannot miss.
// One that may not wrap, and has no other way out, is sure to hit.
func (r *Region) countToEqual(c counter, l *loops.Loop, bound ssa.Value, onlyExit bool) *count {
	stride, constant := r.Constant(c.stride)
	if !constant || stride == 0 || l.Defines(bound) {
		return nil
	}
	if c.downwards = stride < 0; c.mayWrap || !onlyExit {
		passed := r.Sub(r.Add(c.start, c.lead), c.bound)
		c.trouble = r.Meet(r.Mul(passed, c.stride), r.AtLeast(r.Const(1)))
		if stride*stride != 1 {
			c.trouble = r.Hull(c.trouble, r.Below(r.Mul(r.Rem(passed, c.stride), c.stride), 0))
		}
	}
	return r.countTo(c)
}

func (r *Region) countTo(c counter) *count {
	sign := r.Const(1)
	if c.downwards {
		sign = r.Const(-1)
	}
	stride, first, last := r.Mul(c.stride, sign), r.Add(c.start, c.lead), c.bound
	if !c.inclusive {
		last = r.Sub(last, sign)
	}
	if n, ok := r.Constant(c.stride); !ok || n == 0 || n < 0 != c.downwards {
		c.trouble = r.Hull(c.trouble, r.Meet(stride, r.AtMost(r.Const(0))))
	}
	tested := r.Hull(first, r.Add(last, c.stride))
	values := r.Hull(c.start, r.Sub(tested, c.lead))
	if c.unsigned {
		c.trouble = r.Hull(c.trouble, r.Below(r.Hull(tested, c.bound), 0))
	}
	if c.mayWrap {
		c.trouble = r.Hull(c.trouble, r.beyond(r.Hull(tested, values), ranges.Bits(c.phi)))
	}
	stride = r.Max(stride, r.Const(1))
	backEdges := r.Max(r.Div(r.Add(r.Mul(r.Sub(last, first), sign), stride), stride), r.Const(0))
	return &count{r.unless(c.trouble, r.AtLeast(r.Const(0)), backEdges), c.phi, r.unless(c.trouble, r.All(), values)}
}

// beyond returns the part of a range that is at the ends of a signed type, or past them.
func (r *Region) beyond(x Range, bits int) Range {
	most := int64(1)<<(min(bits, 63)-1) - 1
	return r.Hull(r.Meet(x, r.AtLeast(r.Const(most+1))), r.Meet(x, r.AtMost(r.Const(-most-2))))
}

func (r *Region) start(phi *ssa.Instr, l *loops.Loop) Range {
	var start Range
	for i, pred := range phi.Incoming() {
		if !l.Contains(pred) {
			start = r.Hull(start, r.of(phi.Arg(i), r.knownOn(pred, l.Header)))
		}
	}
	return start
}

type advance struct {
	by      Range
	mayWrap bool
}

// advance bounds how far v is ahead of phi, within one iteration.
func (r *Region) advance(v ssa.Value, phi *ssa.Instr, depth int) (advance, bool) {
	const maxDepth = 8
	in, ok := v.(*ssa.Instr)
	if v == ssa.Value(phi) || !ok || !r.Defines(in) || depth == maxDepth {
		return advance{by: r.Const(0)}, v == ssa.Value(phi)
	}
	switch in.Op {
	case ssa.OpAdd, ssa.OpSub:
		for i := range 2 {
			if a, ok := r.advance(in.Arg(i), phi, depth+1); ok && (i == 0 || in.Op == ssa.OpAdd) {
				move := r.Add
				if in.Op == ssa.OpSub {
					move = r.Sub
				}
				return advance{move(a.by, r.At(in.Arg(1-i), in.Block())), a.mayWrap || !in.Flags.Has(ssa.NSW)}, true
			}
		}
	case ssa.OpGEP:
		if a, ok := r.advance(in.Arg(0), phi, depth+1); ok {
			offset, base, ok := r.offset(in, r.knownAt(in.Block()))
			return advance{r.Add(a.by, offset), a.mayWrap || !in.Flags.Has(ssa.InBounds)}, ok && base == in.Arg(0)
		}
	case ssa.OpSelect:
		return r.advanceOfAny(in.Args()[1:], phi, depth)
	case ssa.OpPhi:
		if l := r.forest.Innermost(in.Block()); l != nil && l.Header != in.Block() {
			return r.advanceOfAny(in.Args(), phi, depth)
		}
	}
	return advance{}, false
}

func (r *Region) advanceOfAny(values []ssa.Value, phi *ssa.Instr, depth int) (hull advance, ok bool) {
	for _, v := range values {
		a, ok := r.advance(v, phi, depth+1)
		if !ok {
			return hull, false
		}
		hull = advance{r.Hull(hull.by, a.by), hull.mayWrap || a.mayWrap}
	}
	return hull, true
}

// induction bounds a phi of a loop's header that moves by bounded steps.
func (r *Region) induction(phi *ssa.Instr, l *loops.Loop) (Range, bool) {
	if l.Latch() == nil || !r.inside[l.Latch()] {
		return 0, false
	}
	c := r.count(l)
	stride, ok := r.advance(phi.ValueFrom(l.Latch()), phi, 0)
	if !ok {
		return 0, false
	}
	if r.typical {
		return r.Add(r.start(phi, l), r.Mul(stride.by, r.Div(r.likely(c.backEdges), r.Const(2)))), true
	}
	moved := r.Mul(stride.by, r.Between(r.Const(0), c.backEdges)) // empty if the loop cannot go round
	values := r.Add(r.start(phi, l), r.Hull(r.Const(0), moved))
	if stride.mayWrap && task.LoopOf(l) == nil {
		values = r.Signed(values, ranges.Bits(phi))
	}
	if c.phi == phi {
		values = r.Meet(values, c.values)
	}
	return values, true
}

// Remaining returns how many iterations a loop around the region has left, this one included, or false if that is not
// sure. It knows those that have only the usual test of a counter.
func (r *Region) Remaining(l *loops.Loop) (Range, bool) {
	branch := l.Header.Terminator()
	if branch.Op != ssa.OpCondBr || !endsOnlyBy(l, l.Header) || l.Exits()[0].From != l.Header || l.Latch() == nil {
		return 0, false
	}
	test := branch.Arg(0).(*ssa.Instr)
	phi, bound := ssa.Match(test.Arg(0), ssa.OpPhi), test.Arg(1)
	if phi == nil || phi.Block() != l.Header || l.Defines(bound) || !countable(phi) {
		return 0, false
	}
	next := ssa.Match(phi.ValueFrom(l.Latch()), ssa.OpAdd)
	if next == nil || next.Arg(0) != ssa.Value(phi) {
		return 0, false
	}
	step, constant := next.Arg(1).(ssa.Int)
	if !constant || step.Int64() == 0 {
		return 0, false
	}
	return r.Max(r.Div(r.Sub(r.Arg(bound), r.Arg(phi)), r.Arg(step)), r.Const(1)), true
}
