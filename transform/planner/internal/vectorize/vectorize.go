// Package vectorize runs consecutive iterations of an outer loop in the lanes of vectors. Each lane
// does one iteration's operations in their order, so an inner sum or recurrence keeps its bits.
//
// The iterations of a parallel loop are known to be independent, and each of its tasks gets a strip of
// them. A serial loop is tested for dependences.
// The vector loop does as many whole vectors as there are, and the original does the rest. With variants for wider
// registers, each vector loop takes what the wider ones have left.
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

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

// ForCPU is the candidate.
var ForCPU = &planning.Candidate{
	Refines: true, Takes: takes, Declined: planning.Because("outer loop not vectorised"),
	Propose: func(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) { return propose(f, l, nil) },
	Tidy:    []transform.Pass{promote.Pass, scalar.DeadCode},
}

// ForHeads is the candidate for a dependent loop whose head is as dense as a product, such as k-means with its sums of
// points. Lanes on one thread then beat threads that run ahead, and those would leave it none.
var ForHeads = &planning.Candidate{
	Tidy: ForCPU.Tidy,
	Takes: func(f *planning.Facts, l *loops.Loop) bool {
		return takes(f, l) && !f.GPU && !f.NoCostModel && seq.Any(l.Nest(), func(inner *loops.Loop) bool { return inner.Depth == l.Depth+2 })
	},
	Propose: func(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
		const leastGain = 4
		if _, err := f.Dependences(l, depend.Hoping); err == nil || task.LoopOf(l) != nil {
			return nil, errors.New("it can have both threads and lanes")
		}
		p, err := analyse(f, l, nil)
		if err != nil || p.tail == nil || len(p.panels) == 0 || p.widest().gain < leastGain {
			return nil, errNoHead
		}
		return p.proposal(f), nil
	},
}

// ForInner is the candidate for the innermost loops that LLVM leaves scalar, for their floating-point variables or their calls.
var ForInner = &planning.Candidate{
	Refines: true, Takes: takesInner, Propose: ForCPU.Propose, Tidy: ForCPU.Tidy,
}

func takesInner(f *planning.Facts, l *loops.Loop) bool {
	return hasVectors(f) && len(l.Children) == 0 && !besideNew(l) && cost.MayGetLanes(l)
}

// besideNew reports whether the loop around has a temporary from operator new. LLVM may leave that out, and a version would
// keep it from doing so.
func besideNew(l *loops.Loop) bool {
	return l.Parent != nil && seq.Any(l.Parent.Instrs(), func(in *ssa.Instr) bool { return libc.Called(in).Has(libc.Replaceable) })
}

func hasVectors(f *planning.Facts) bool {
	return f.Machine.VectorBytes > 0 && !f.Func.Attrs.Has("noimplicitfloat")
}

// takes passes over a loop in which something has been taken already.
func takes(f *planning.Facts, l *loops.Loop) bool {
	taken := func(inner *loops.Loop) bool { return emit.Settled.On(inner) || task.LoopOf(inner) != nil }
	return hasVectors(f) && len(l.Children) > 0 &&
		!slices.ContainsFunc(slices.Collect(l.Nest())[1:], taken)
}

// propose chooses the shapes, unless it is given them.
func propose(f *planning.Facts, l *loops.Loop, shapes []shape) (*planning.Plan, error) {
	p, err := analyse(f, l, shapes)
	if err != nil {
		return nil, err
	}
	return p.proposal(f), nil
}

func (p *plan) proposal(f *planning.Facts) *planning.Plan {
	proposed := &planning.Plan{Version: p.version(), Gain: p.widest().gain, Verdict: func(*loops.Loop) *finding.Finding {
		if len(p.Children) == 0 {
			return finding.Of(finding.Loop, finding.Optimised, "loop vectorised, ", p.describe())
		}
		return finding.Of(finding.Loop, finding.Optimised, "outer loop vectorised, ", p.describe())
	}}
	if p.parallel != nil {
		proposed.Normalise = func() (*planning.Plan, error) { return propose(f, p.stripMine(f.NoCostModel), p.shapes) }
	}
	return proposed
}
