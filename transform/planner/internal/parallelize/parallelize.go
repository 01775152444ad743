// Package parallelize runs the outermost loop with independent iterations in parallel, whatever is
// inside it.
//
// The parallel version stands beside the original, which runs if a test fails. It computes the final
// values of the loop's variables, and from those whatever else is used after the loop.
//
//	for (i = 0; i < n; i++)        if (n is large && y and x do not overlap) {
//	  s += y[i] = f(x[i]);     →     cilk_for (each chunk c) for (i in c) part[c] += y[i] = f(x[i]);
//	                                 for (each chunk c) s += part[c];
//	                               } else the original
package parallelize

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/nests"
)

// Pass is the transform.
var Pass = transform.Pass{
	Name:    "parallelize",
	Summary: "run loops with independent iterations in parallel, behind run-time checks",
	Func:    run,
}

// A plan is all that the rewrite needs, found before anything changes.
type plan struct {
	*depend.Loop
	work cost.Work
	// widened holds the indices that the body extends to 64 bits. Computed from the parallel loop's
	// own index instead, they are ones that LLVM can vectorise over.
	widened map[*ssa.Instr]scev.Expr

	gpu    bool
	inner  []depend.Level // the loops inside that run in parallel too
	atomic []*depend.Copy // the histograms that are updated in place
}

func run(c *transform.Context, f *ssa.Func) {
	aa := alias.Of(f, c.Calls)
	var plans []*plan
	for work := nests.Open(c, f); len(work) > 0; {
		l := work[0]
		p, err := newPlan(c, l, aa)
		if err == nil {
			err = nests.Admit(c, l, len(plans))
		}
		if err != nil {
			c.Missed(f, l.Loc(), "%v", finding.Of(finding.Loop, finding.Serial, "loop not parallelised: ", err))
			work = slices.Concat(nests.Inside(l), work[1:])
			continue
		}
		c.Applied(f, l.Loc(), "%v", finding.Of(finding.Loop, finding.Parallel, "loop runs in parallel", p.describe()).
			If(p.conditions(c.NoCostModel)...))
		plans, work = append(plans, p), work[1:]
	}
	// A loop may use what an earlier one computes, so its code must exist when those uses are replaced.
	for _, p := range slices.Backward(plans) {
		p.rewrite(c.NoCostModel)
	}
	if len(plans) > 0 {
		emit.Finish(f)
		c.Improved(f)
	}
}

func newPlan(c *transform.Context, l *loops.Loop, aa *alias.Analysis) (*plan, error) {
	p, err := analyse(c, l, aa, depend.Deferring)
	switch {
	case err != nil:
		return nil, err
	case !c.NoCostModel && p.work.Most() < cost.Parallel:
		return nil, fmt.Errorf("it has too little work to pay for threads, at most %s operations of the %s needed",
			finding.Number(int64(p.work.Most())), finding.Number(cost.Parallel))
	case !c.NoCostModel && !p.work.Fixed() && cost.Bookkeeping(l, aa, c.Calls):
		return nil, finding.New("it does little but move or count integers, and nothing shows that its arrays are large").
			Advise("if they are, and one overlaps no other, declare the pointer to it restrict").
			OrAdvise(depend.AdviseCilkFor(l, aa, "they are large"))
	case len(p.Deferred.Phis) > 0 && p.work.Iteration().Most() < float64(p.leastWork()):
		return nil, p.Deferred.Reason
	}
	return p, nil
}

func analyse(c *transform.Context, l *loops.Loop, aa *alias.Analysis,
	test func(*loops.Loop, *alias.Analysis, bool) (*depend.Loop, error)) (*plan, error) {
	if l.Directed() {
		return nil, finding.New("it has a pragma of its own, which leaves it to clang's vectoriser").Advise("remove the pragma")
	}
	independent, err := test(l, aa, c.Reassociate)
	if err != nil {
		return nil, err
	}
	p := &plan{Loop: independent, work: cost.OfLoop(independent.Scope, l, c.Calls), widened: map[*ssa.Instr]scev.Expr{}}
	if p.Count.Trips.Plus(-2).Negative() {
		return nil, errors.New("it has too little work to share, as it runs at most once")
	}
	p.findWidened()
	return p, nil
}

func (p *plan) findWidened() {
	for in := range p.Instrs() {
		if in.Op != ssa.OpSExt && in.Op != ssa.OpZExt || in.Type() != ssa.I64 {
			continue
		}
		x, ok := p.Scope.Analysed(in)
		slope, start := x.Poly.Split(p.Scope.Counter(p.Loop.Loop))
		ok = ok && slope.Invariant() && !x.Poly.Invariant()
		for _, level := range p.inner {
			slope, start = start.Split(p.Scope.Counter(level.Loop))
			ok = ok && slope.Invariant() && (slope.IsZero() || level.Defines(in))
		}
		if ok && start.Invariant() && p.Assumed(x.Needs...) {
			p.widened[in] = x
		}
	}
}

func (p *plan) describe() string {
	var parts []string
	for _, acc := range p.Accumulators {
		if acc.Operator != nil || acc.Leader != nil {
			parts = append(parts, "a reduction of "+srcname.Of(acc.Phi, "a variable"))
		} else {
			parts = append(parts, "the last value of "+srcname.Of(acc.Phi, "a variable"))
		}
	}
	var deferred []string
	for _, phi := range p.Deferred.Phis {
		deferred = append(deferred, srcname.Of(phi, "a variable"))
	}
	if len(deferred) > 0 {
		parts = append(parts, strings.Join(deferred, ", ")+" computed afterwards")
	}
	for _, c := range p.Copies {
		if c.Operator != nil {
			parts = append(parts, "a reduction into "+c.Name())
		} else {
			parts = append(parts, "private copies of "+c.Name())
		}
	}
	if len(p.Checks.Clauses)+len(p.Checks.Spans) > 0 || p.Checks.LibraryHeap {
		parts = append(parts, "run-time checks")
	}
	if len(parts) == 0 {
		return ""
	}
	return ", with " + finding.List(parts)
}

// conditions says in words what guard tests.
func (p *plan) conditions(always bool) []string {
	var list []string
	switch one := p.work.Iteration(); {
	case always || p.work.Fixed():
	case one.Fixed():
		each := int64(min(max(one.Most(), 1), cost.Parallel))
		list = append(list, "it has at least "+finding.Number(max(2, (cost.Parallel+each-1)/each))+" iterations")
	default:
		list = append(list, "it has enough work, at least "+finding.Number(cost.Parallel)+" operations")
	}
	return append(list, p.Conditions()...)
}
