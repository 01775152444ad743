// Package vectorize runs consecutive iterations of an outer loop in the lanes of vectors. Each lane
// does one iteration's operations in their order, so an inner sum or recurrence keeps its bits.
//
// It follows the passes that make loops parallel. The iterations of a parallel loop are known to be
// independent, and each of its tasks gets a strip of them. A serial loop is tested for dependences.
// The vector loop does as many whole vectors as there are, and the original does the rest.
//
//	for (i = 0; i < n; i++) {      for (i = 0; i + 4 <= n; i += 4) {
//	  s = 0;                   →     s[0:4] = 0;
//	  for (k...) s += f(i, k);       for (k...) s[0:4] += f(i:4, k);
//	  y[i] = s;                      y[i:4] = s[0:4];
//	}                              }
package vectorize

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/nests"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

// Pass is the transform.
var Pass = transform.Pass{
	Name:    "vectorize-outer",
	Summary: "run several iterations of an outer loop in the lanes of vectors",
	Func:    run,
}

// A search picks the loops of a function that are best vectorised.
type search struct {
	*transform.Context
	f       *ssa.Func
	machine machine.Machine
	taken   int
}

func run(c *transform.Context, f *ssa.Func) {
	s := &search{Context: c, f: f, machine: machine.Of(f)}
	if s.machine.VectorBytes == 0 || f.Attrs.Has(ssa.OutlinedAttr) || f.Attrs.Has("noimplicitfloat") || !c.Calls.Live(f) {
		return
	}
	var plans []*plan
	for _, p := range s.among(loops.Of(f).Roots) {
		if p, err := s.serial(p); err != nil {
			s.decline(p.Loop.Loop, err)
		} else {
			plans = append(plans, p)
		}
	}
	if len(plans) == 0 {
		return
	}
	for _, p := range plans {
		if !spare(p.Loop.Loop) {
			c.Applied(f, p.Loc(), "%v", finding.Of(finding.Loop, finding.Optimised, "outer loop vectorised, ", p.describe()))
		}
	}
	// A loop may use what an earlier one computes, so its code must exist when those uses are replaced.
	for _, p := range slices.Backward(plans) {
		p.rewrite(c.NoCostModel)
	}
	promote.Pass.Func(c, f)
	scalar.DeadCode.Func(c, f)
	emit.Finish(f)
	c.Improved(f)
}

func (s *search) among(siblings []*loops.Loop) []*plan {
	var plans []*plan
	for _, l := range siblings {
		if len(l.Children) > 0 && l.Property(ssa.GPUKernel) == nil && (!emit.Settled(l) || l.Property(nests.Vectorisable) != nil) {
			plans = append(plans, s.within(l)...)
		}
	}
	return plans
}

var (
	errInnerBetter = errors.New("a loop inside it is the better one")
	errOuterBetter = errors.New("a loop around it is the better one")
)

// within chooses between a loop and the best of those inside it.
func (s *search) within(l *loops.Loop) []*plan {
	const margin = 1.25 // an inner loop leaves the outer one's iterations to the threads
	inner := s.among(l.Children)
	if slices.ContainsFunc(slices.Collect(l.Nest())[1:], func(l *loops.Loop) bool { return emit.Settled(l) || parallelLoop(l) != nil }) {
		return inner // what is in l has been taken for something better
	}
	p, err := s.plan(l, 0)
	if err == nil && slices.ContainsFunc(inner, func(q *plan) bool { return q.gain*margin > p.gain }) {
		err = errInnerBetter
	}
	if err == nil {
		err = nests.Admit(s.Context, l, s.taken)
	}
	if err != nil {
		s.decline(l, err)
		return inner
	}
	for _, q := range inner {
		s.decline(q.Loop.Loop, errOuterBetter)
	}
	s.taken += 1 - len(inner)
	return []*plan{p}
}

// serial turns the plan for a parallel loop into one for the strip that each of its tasks then has.
func (s *search) serial(p *plan) (*plan, error) {
	if p.parallel == nil {
		return p, nil
	}
	strip := p.stripMine(s.NoCostModel)
	q, err := s.plan(strip, p.width)
	if err != nil {
		return p, err
	}
	return q, nil
}

func (s *search) decline(l *loops.Loop, reason error) {
	if !spare(l) {
		s.Missed(s.f, l.Loc(), "outer loop not vectorised: %v", reason)
	}
}

func spare(l *loops.Loop) bool {
	return l != nil && (l.Property(nests.Spare) != nil || spare(l.Parent))
}
