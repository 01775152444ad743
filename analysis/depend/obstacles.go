package depend

// A test gives up at a loop's first obstacle. To find the others, each is set aside in turn: the calls count as doing
// nothing, the early exits as not taken, and what follows from a recurrence is not looked at. So none of the
// reasons is the mere echo of another.

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Diagnose adds all other obstacles to the reason that Hoping has given, with the root cause first. drawbacks says what
// the caller would hold against the loop once those were gone.
func Diagnose(first error, loop *loops.Loop, aa *alias.Analysis, reassociate bool, drawbacks func(*Loop) error) error {
	if finding.New(first).Weak || len(loop.Exits()) == 0 || loop.Preheader() == nil || loop.Latch() == nil || loop.Irreducible ||
		errors.Is(first, errTooDeep) || loop.Header.Func().Module().Layout.IntPtr() != ssa.I64 {
		return first
	}
	l := &Loop{Loop: loop, reassociate: reassociate, mayDefer: true, inTasks: true, mayCoincide: true}
	reasons := l.obstacles(aa)
	if slices.ContainsFunc(reasons, isRounding) { // the flag may only bring the next one to light
		regrouped := &Loop{Loop: loop, reassociate: true, mayDefer: true, inTasks: true, mayCoincide: true}
		reasons = append(reasons, regrouped.obstacles(aa)...)
	}
	if len(l.accounted) > 0 || l.Count == nil { // nobody knows how much work there would be
		reasons = append(reasons, l.Deferred.Reasons())
	} else {
		reasons = append(reasons, drawbacks(l))
	}
	// The first has the advice that holds for a loop with one obstacle.
	if i := slices.IndexFunc(reasons, func(reason error) bool { return reason != nil && sameSentence(reason, first) }); i >= 0 {
		reasons = slices.Concat([]error{first}, reasons[:i], reasons[i+1:], seq.Map(finding.New(reasons[i]).Others, asError))
	}
	lead := func(i int) {
		if i > 0 {
			reasons = slices.Concat(reasons[i:i+1], reasons[:i], reasons[i+1:])
		}
	}
	if len(l.accounted) == 0 {
		lead(slices.IndexFunc(reasons, is[changingBound]))
	}
	if slices.ContainsFunc(reasons, is[growth]) { // the container's own pointers have no names
		reasons = slices.DeleteFunc(reasons, func(reason error) bool {
			return reason == nil || slices.ContainsFunc(finding.New(reason).Phrases, func(p finding.Phrase) bool { return p.Text == nameless })
		})
		lead(slices.IndexFunc(reasons, is[growth]))
	}
	// To remove any other would be in vain while a value flows between the iterations.
	lead(slices.IndexFunc(reasons, isFinal))
	if all := finding.All(reasons...); all != nil {
		found := finding.New(all)
		found.Final = slices.ContainsFunc(reasons, isFinal)
		for _, f := range append([]*finding.Finding{found}, found.Others...) {
			if found.Final && f.Advice == adviseMinimum { // the later iterations would change what flows
				f.Advice = ""
			}
		}
		return found
	}
	return first
}

func asError(f *finding.Finding) error { return f }

func sameSentence(a, b error) bool { return finding.New(a).Sentence() == finding.New(b).Sentence() }

func is[E error](reason error) bool {
	_, ok := errors.AsType[E](reason)
	return ok
}

func isFinal(reason error) bool {
	flow, ok := errors.AsType[certain](reason)
	return ok && flow.Advice == ""
}

// obstacles lists the causes before what they could bring about: calls, exits, the count, variables, and then memory.
func (l *Loop) obstacles(aa *alias.Analysis) (reasons []error) {
	if l.hopeful = hasHopes(l.Loop, aa); l.hopeful {
		aa = aa.Hopeful()
	}
	l.findTemporaries(aa)
	for in := range l.Instrs() {
		if managesScope(in, l.Loop) || l.isLeftOut(in) {
			continue
		}
		if err := Reorderable(in, aa); err != nil {
			if reasons = append(reasons, err); in.Call != nil {
				l.accounted = append(l.accounted, in)
			}
		}
	}
	l.Prover = NewProver(scev.UntilLeft(l.Loop, aa.Without(l.accounted)).Bold())
	l.Count, l.inspection, l.passedOver = l.Scope.Count(l.Loop), &Inspection{Cut: Cut{Loop: l}}, &[]error{}
	exits, unsure := l.exitObstacles(aa)
	reasons = append(reasons, exits...)
	if l.classifyScalars() != nil || len(exits) > 0 {
		reasons = append(reasons, l.Deferred.each...)
	}
	reasons = append(append(reasons, l.memoryObstacles(aa)...), splitSums(l.Loop))
	if l.Count != nil && !l.scan(unsure) {
		l.Scan, reasons = nil, append(reasons, seq.Map(unsure, func(exit loops.Edge) error { return leftEarly(exit, aa) })...)
	}
	return seq.Keep(reasons, func(reason error) bool { return reason != nil })
}

// exitObstacles also returns the exits that a scan might rule out.
func (l *Loop) exitObstacles(aa *alias.Analysis) (reasons []error, unsure []loops.Edge) {
	for _, exit := range l.Scope.EarlyExits() {
		branch := exit.From.Terminator()
		switch _, avoided := l.Scope.Avoids(exit); {
		case avoided, branch.Op == ssa.OpInvoke: // that call has its own reason
		case branch.Op == ssa.OpCondBr && Fails(exit) && l.Count != nil:
			unsure = append(unsure, exit)
		case l.Count != nil || Fails(exit): // without a count, an early exit is just one more way to end
			reasons = append(reasons, leftEarly(exit, aa))
		}
	}
	if l.Count == nil {
		reasons = append(reasons, uncounted(l.Loop))
	}
	return reasons, unsure
}

func (l *Loop) memoryObstacles(aa *alias.Analysis) (reasons []error) {
	shared, err := l.sharedAccesses()
	if err != nil {
		return []error{err}
	}
	echoes := seq.Set(slices.Concat(l.Deferred.Phis, seq.Flat(l.Deferred.Phis, l.computedFrom)))
	l.Arrays = Group(slices.DeleteFunc(shared, func(a *Access) bool {
		address, _ := a.Location.Ptr.(*ssa.Instr)
		return echoes[address]
	}))
	bounds := l.boundsAtRisk()
	reasons = seq.Map(l.Arrays, l.share)
	if l.Count == nil { // no range is known then, so only what is certain counts
		return seq.Keep(*l.passedOver, func(reason error) bool {
			_, flows := errors.AsType[certain](reason)
			return flows
		})
	}
	reasons = append(reasons, l.Separate(l.Arrays), l.inspection.finish())
	return seq.Map(slices.Concat(bounds, *l.passedOver, reasons), func(reason error) error { return adviseOnDoubt(reason, l.Loop, aa) })
}

// boundsAtRisk takes out of the arrays the loads that are presumed invariant, and that a write may reach which no test of
// ranges could tell them from. It returns a reason for each.
func (l *Loop) boundsAtRisk() (reasons []error) {
	all := seq.Flat(l.Arrays, func(array *Array) []*Access { return array.Accesses })
	l.Arrays = Group(slices.DeleteFunc(slices.Clone(all), func(load *Access) bool {
		reaches := func(w *Access) bool {
			if !w.Write || l.Scope.Alias.NeverSees(w.Location, load.Location) {
				return false
			}
			return w.Base == load.Base && !l.neverMeet(w, load, nil) || w.Base != load.Base && w.Base.Invariant() && !w.Poly.Known()
		}
		if i := slices.IndexFunc(all, reaches); i >= 0 && slices.Contains(l.Scope.Presumed(), load.Instr) && !l.Moves(load.Location.Ptr) {
			reasons, l.setAside = append(reasons, mayChangeBound(load, all[i])), append(l.setAside, load.Instr)
			return true
		}
		return false
	}))
	return reasons
}
