package depend

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// An argmax is a minimum or maximum together with the variables that note where it was found:
//
//	if (x > best) { best = x; where = i; }
//
// The test must be strict. Then the first of equal values wins and a NaN never does, so the winners
// of consecutive parts of the loop can meet in the same test.
type argmax struct {
	*Loop
	chain   map[ssa.Value]bool // the leader, and all that depends on it
	matched map[ssa.Value]bool
	inStep  map[[2]ssa.Value]bool
	pred    ssa.Predicate
}

// argmax returns the accumulators of the argmax that a phi leads, itself first, or nil.
func (l *Loop) argmax(leader *ssa.Instr) []Accumulator {
	c := &argmax{Loop: l, chain: map[ssa.Value]bool{leader: true}, matched: map[ssa.Value]bool{}, inStep: map[[2]ssa.Value]bool{}}
	chain := l.computedFrom(leader)
	for _, in := range chain {
		c.chain[in] = true
	}
	var followers []Accumulator
	for phi := range l.Header.Phis() {
		if phi == leader || !c.chain[phi] {
			continue
		}
		c.inStep[[2]ssa.Value{leader, phi}], c.matched[phi] = true, true
		if !c.follows(leader.ValueFrom(l.Latch()), phi.ValueFrom(l.Latch())) {
			return nil
		}
		followers = append(followers, Accumulator{Phi: phi, Leader: leader})
	}
	if c.pred == "" || slices.ContainsFunc(chain, func(in *ssa.Instr) bool { return !c.matched[in] }) {
		return nil
	}
	return append([]Accumulator{{Phi: leader, Operator: &Operator{Op: ssa.OpSelect, Pred: c.pred}}}, followers...)
}

// follows reports whether note is what was noted when best was found.
func (c *argmax) follows(best, note ssa.Value) bool {
	pair := [2]ssa.Value{best, note}
	if c.inStep[pair] {
		return true
	}
	if !c.chain[best] || !c.chain[note] {
		return false
	}
	c.inStep[pair], c.matched[best], c.matched[note] = true, true, true
	b, n := best.(*ssa.Instr), note.(*ssa.Instr)
	switch {
	case n.Op == ssa.OpPhi:
		return b.Op == ssa.OpPhi && b.Block() == n.Block() && b.Block() != c.Header &&
			!slices.ContainsFunc(b.Incoming(), func(from *ssa.Block) bool { return !c.follows(b.ValueFrom(from), n.ValueFrom(from)) })
	case n.Op != ssa.OpSelect:
		return false
	case !c.chain[n.Arg(0)]:
		return b.Op == ssa.OpSelect && b.Arg(0) == n.Arg(0) && c.follows(b.Arg(1), n.Arg(1)) && c.follows(b.Arg(2), n.Arg(2))
	}
	return c.round(b, n)
}

// winners lists the strict tests, with the intrinsic that returns the winner of each.
var winners = map[ssa.Op]map[ssa.Predicate]string{
	ssa.OpFCmp: {"ogt": "", "olt": ""},
	ssa.OpICmp: {ssa.SGT: "llvm.smax", ssa.SLT: "llvm.smin", ssa.UGT: "llvm.umax", ssa.ULT: "llvm.umin"},
}

// round is follows for a note that is selected by a test of a challenger against the best so far.
func (c *argmax) round(best, note *ssa.Instr) bool {
	test := note.Arg(0).(*ssa.Instr)
	if winners[test.Op] == nil || test.Type() != ssa.I1 {
		return false
	}
	challenger, holder, pred := test.Arg(0), test.Arg(1), test.Pred
	if c.chain[challenger] {
		challenger, holder, pred = holder, challenger, pred.Swapped()
	}
	intrinsic, strict := winners[test.Op][pred]
	if !strict || c.pred != "" && c.pred != pred || c.chain[challenger] || c.chain[note.Arg(1)] {
		return false
	}
	c.pred, c.matched[test] = pred, true
	selected := best.Op == ssa.OpSelect && slices.Equal(best.Args(), []ssa.Value{test, challenger, holder})
	computed := intrinsic != "" && best.Calls(intrinsic) && slices.Contains(best.CallArgs(), challenger) && slices.Contains(best.CallArgs(), holder)
	return (selected || computed) && c.follows(holder, note.Arg(2))
}
