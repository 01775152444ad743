package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// An Induction is a phi of the loop's header whose value in any iteration can be computed directly.
type Induction struct {
	Phi   *ssa.Instr
	Value scev.Expr
}

// An Accumulator is a phi of the loop's header that the loop only folds values into or, if it has
// no Operator, only overwrites, so that the last value stays.
type Accumulator struct {
	Phi      *ssa.Instr
	Operator *Operator
	Chain    []*ssa.Instr // what the loop computes from Phi
	// Leader, if any, is the phi of a minimum or maximum. This one is overwritten whenever that improves.
	Leader *ssa.Instr
}

// classifyScalars returns a reason for each variable that keeps the iterations in order.
func (l *Loop) classifyScalars() (reasons []error) {
	for phi := range l.Header.Phis() {
		l.Accumulators = append(l.Accumulators, l.argmax(phi)...)
	}
	for phi := range l.Header.Phis() {
		if slices.ContainsFunc(l.Accumulators, func(acc Accumulator) bool { return acc.Phi == phi }) {
			continue
		}
		if l.induces(phi) {
			continue
		}
		acc := Accumulator{Phi: phi, Chain: l.computedFrom(phi)}
		var err error
		if l.accumulates(&acc) {
			err = l.mayRegroup(acc.Operator, acc.Chain, finding.Phrase{Text: srcname.Of(phi, "a variable")})
		} else {
			err = l.recurrence(phi, acc.Chain)
		}
		switch generator, generates := l.generator(phi); {
		case err == nil:
			l.Accumulators = append(l.Accumulators, acc)
		case l.mayDefer && generates:
			l.Generators = append(l.Generators, generator)
		case l.mayDefer:
			l.Deferred.Phis, l.Deferred.Reason = append(l.Deferred.Phis, phi), unavoidable(l.Deferred.Reason, err)
			l.Deferred.each = append(l.Deferred.each, err)
		default:
			reasons = append(reasons, err)
		}
	}
	if len(l.Deferred.Phis) > 0 && !l.deferrable() && !l.sums() {
		return []error{l.Deferred.Reason}
	}
	return reasons
}

// induces adds a phi of the header to the Inductions, if it is one.
func (l *Loop) induces(phi *ssa.Instr) bool {
	if !scev.Analyzable(phi.Type()) {
		return false
	}
	value := l.Scope.Wrapped(phi, l.Header)
	echo := l.passedOver != nil && l.Count == nil // for Diagnose, the count is then the obstacle
	if !value.Number().Known() || !l.Assume(value.Needs...) && !echo {
		return false
	}
	l.Inductions = append(l.Inductions, Induction{phi, value})
	return true
}

func (l *Loop) mayRegroup(op *Operator, steps []*ssa.Instr, what finding.Phrase) error {
	strict := func(in *ssa.Instr) bool {
		return in.Op != ssa.OpPhi && in.Op != ssa.OpSelect && !in.Flags.Has(ssa.Reassoc)
	}
	i := slices.IndexFunc(steps, strict)
	if op == nil || !op.Rounds() || l.reassociate || i < 0 {
		return nil
	}
	verb := "summing "
	if op.Op == ssa.OpFMul {
		verb = "multiplying up "
	}
	reason := finding.New(verb, what, " in parallel would change its rounding", finding.Note(steps[i], "each step rounds here"))
	return regrouping{reason.Advise(adviseRegrouping)}
}

// A regrouping is a reason that -fassociative-math lifts.
type regrouping struct{ *finding.Finding }

func (r regrouping) Unwrap() error { return r.Finding }

func isRounding(err error) bool {
	return is[regrouping](err)
}

// unavoidable prefers a reason that no flag lifts, so that the flag is not advised in vain. first may be nil.
func unavoidable(first, second error) error {
	if first == nil || isRounding(first) && second != nil && !isRounding(second) {
		return second
	}
	return first
}

// Folds returns a phi of a loop's header as an Accumulator with an Operator, or nil. It does not ask whether that may be regrouped.
func Folds(loop *loops.Loop, phi *ssa.Instr) *Accumulator {
	l := &Loop{Loop: loop}
	acc := &Accumulator{Phi: phi, Chain: l.computedFrom(phi)}
	if !l.accumulates(acc) || acc.Operator == nil {
		return nil
	}
	return acc
}

// computedFrom lists the instructions of the loop that depend on phi within one iteration.
func (l *Loop) computedFrom(phi *ssa.Instr) []*ssa.Instr {
	seen := seq.Set(flood.Until((*ssa.Instr).Users, func(in *ssa.Instr) bool { return !l.Defines(in) }, phi))
	return slices.DeleteFunc(slices.Collect(l.Instrs()), func(in *ssa.Instr) bool { return !seen[in] || in == phi })
}

// accumulates finds the operator, if every value of the chain is the phi with something folded in.
func (l *Loop) accumulates(acc *Accumulator) bool {
	inChain := func(v ssa.Value) bool {
		in, ok := v.(*ssa.Instr)
		return ok && (in == acc.Phi || slices.Contains(acc.Chain, in))
	}
	overwritten, resized := !inChain(acc.Phi.ValueFrom(l.Latch())), false
	for _, in := range acc.Chain {
		var chained []int
		for i, arg := range in.Args() {
			if inChain(arg) {
				chained = append(chained, i)
			}
		}
		var op Operator
		var ok bool
		switch {
		case in.Op == ssa.OpPhi && in.Block() != l.Header:
			overwritten = overwritten || len(chained) < len(in.Args())
			continue
		case in.Op == ssa.OpSelect && chained[0] != 0 && in.Arg(0).Type() == ssa.I1:
			overwritten = overwritten || len(chained) < 2
			continue
		case keepsBits(in, acc.Phi.Type()):
			resized = true
			continue
		case in.Op == ssa.OpFCmp && len(in.Uses()) == 1 && in.Uses()[0].User.Op == ssa.OpSelect && in.Uses()[0].Index == 0:
			continue // its select is judged
		case in.Op == ssa.OpSelect && len(chained) == 2 && chained[0] == 0:
			op, ok = extremumOf(in, chained[1])
		case len(chained) == 1:
			op, ok = operatorOf(in, chained[0])
		}
		if !ok || acc.Operator != nil && *acc.Operator != op {
			return false
		}
		acc.Operator = &op
	}
	if acc.Operator == nil {
		return !resized
	}
	return !overwritten && (!resized || acc.Operator.Op != ssa.OpCall)
}
