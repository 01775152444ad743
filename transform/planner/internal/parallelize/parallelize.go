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
	"math"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForCPU is the candidate.
var ForCPU = &planning.Candidate{Propose: propose, Quick: true, Declined: func(reason error) error {
	return finding.Of(finding.Loop, finding.Serial, "loop not parallelised: ", reason)
}}

// A plan is all that the rewrite needs, found before anything changes.
type plan struct {
	*depend.Loop
	work cost.Work
	// widened holds the indices that the body extends to 64 bits. Computed from the parallel loop's
	// own index instead, they are ones that LLVM can vectorise over.
	widened map[*ssa.Instr]scev.Expr

	needsWork bool // an iteration must have its leastWork
	alone     bool // one thread runs it, in strips, and may leave the last ones to the original

	gpu         bool
	inner       []depend.Level // the loops inside that run in parallel too
	atomic      []*depend.Copy // the histograms that are updated in place
	sized       []*ssa.Instr   // the arrays of variable length, which get roomForEach bytes
	roomForEach int64
}

// likelyFallback marks a loop whose version has checks that may well fail.
const likelyFallback emit.Mark = "weft.loop.likely.fallback"

func propose(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	p, err := analyse(f, l, depend.Hoping)
	if err != nil {
		return nil, err
	}
	if err := p.drawbacks(f); err != nil {
		return nil, err
	}
	v, doubtful := p.version(), p.Inspection != nil && p.Inspection.EachIteration
	if doubtful {
		v.Marks = append(v.Marks, likelyFallback)
	}
	return &planning.Plan{Version: v, Gain: p.work.ThreadGain(), Parallel: true, Doubtful: doubtful, Reluctant: p.inspectsShortRows(f),
		Verdict: func(*loops.Loop) *finding.Finding {
			return finding.Of(finding.Loop, finding.Parallel, "loop runs in parallel", p.describe()).If(p.conditions(f.NoCostModel)...)
		}}, nil
}

// inspectsShortRows reports whether much of the time would go to an inspector of rows whose lengths vary, as those of a
// sparse matrix do. Vectors are of no use there, and each row ends in a mispredicted branch, in both passes.
func (p *plan) inspectsShortRows(f *planning.Facts) bool {
	in := p.Inspection
	return in != nil && !in.EachIteration && !f.NoCostModel && slices.ContainsFunc(in.Probes, func(probe depend.Probe) bool {
		row := loops.Of(f.Func).Innermost(probe.At)
		count := p.Scope.Count(row)
		return row != p.Loop.Loop && (count == nil || !count.Trips.Known()) && seq.Count(row.Instrs()) <= lightRow
	})
}

// lightRow is the most instructions that such a row's loop has.
const lightRow = 32

func (p *plan) drawbacks(f *planning.Facts) error {
	var reasons []error
	if !f.NoCostModel && p.work.MostCycles() < cost.Parallel {
		reasons = append(reasons, fmt.Errorf("it has too little work to pay for threads, at most some %s cycles of the %s needed",
			finding.Number(int64(p.work.MostCycles())), finding.Number(cost.Parallel)))
	}
	if p.needsWork && p.work.Iteration().Most() < float64(p.leastWork()) {
		reasons = append(reasons, p.Deferred.Reasons())
	}
	if p.Inspection != nil && !f.NoCostModel && cost.For(p.Scope, f.Calls).Inspection(p.work, p.Inspection) > cost.MostInspection {
		reasons = append(reasons, p.Inspection.Declined())
	}
	// A loop that allocates cannot run ahead, which is else the way round a dear scan.
	if p.Scan != nil && (!f.NoCostModel || len(p.Temporaries) == 0) && cost.For(p.Scope, f.Calls).Scan(p.work, p.Scan) > cost.MostScan {
		reasons = append(reasons, p.Scan.Declined())
	}
	if len(p.Sums) > 0 && !f.NoCostModel && !p.outweighsSums() {
		reasons = append(reasons, p.Deferred.Reasons())
	}
	return finding.All(reasons...)
}

func analyse(f *planning.Facts, l *loops.Loop, test planning.Test) (*plan, error) {
	independent, err := f.Dependences(l, test)
	if err != nil && f.AllReasons {
		err = depend.Diagnose(err, l, f.Alias(), f.Reassociate, func(rest *depend.Loop) error { return planFor(f, rest).drawbacks(f) })
	}
	if l.Directed() {
		err = finding.All(planning.ErrDirected, err)
	}
	if err != nil {
		return nil, err
	}
	p := planFor(f, independent)
	if p.Count.Trips.Plus(-2).Negative() {
		return nil, errors.New("it has too little work to share, as it runs at most once")
	}
	p.findWidened()
	return p, nil
}

func planFor(f *planning.Facts, l *depend.Loop) *plan {
	p := &plan{Loop: l, work: cost.OfLoop(l.Scope, l.Loop, f.Calls), widened: map[*ssa.Instr]scev.Expr{}}
	p.needsWork = len(p.Deferred.Phis) > 0 && !p.outlastsRecurrences(cost.For(p.Scope, f.Calls))
	return p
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
	deferred := seq.Map(p.Deferred.Phis, func(phi *ssa.Instr) string { return srcname.Of(phi, "a variable") })
	for _, sum := range p.Sums {
		deferred = append(deferred, srcname.Of(sum.Phi, "a variable"))
	}
	for _, g := range p.Generators {
		parts = append(parts, srcname.Of(g.Phi, "a generator")+" jumping ahead")
	}
	if len(deferred) > 0 {
		parts = append(parts, strings.Join(deferred, ", ")+" computed afterwards")
	}
	var scratch []string
	for _, c := range p.Copies {
		if c.Operator != nil {
			parts = append(parts, "a reduction into "+c.Name())
		} else {
			scratch = append(scratch, c.Name())
		}
	}
	if len(scratch) > 0 {
		parts = append(parts, "private copies of "+strings.Join(scratch, ", "))
	}
	if len(p.Temporaries) > 0 {
		parts = append(parts, "room for its temporaries")
	}
	if p.isChecked() {
		parts = append(parts, "run-time checks")
	}
	if len(parts) == 0 {
		return ""
	}
	return ", with " + finding.List(parts)
}

// conditions says in words what the version tests.
func (p *plan) conditions(always bool) []string {
	var list []string
	switch one := p.work.Iteration(); {
	case always || p.work.Fixed():
	case one.Fixed():
		list = append(list, "it has at least "+finding.Number(max(2, int64(math.Ceil(cost.Parallel/one.MostCycles()))))+" iterations")
	default:
		list = append(list, "it has enough work, at least "+finding.Number(cost.Parallel)+" cycles")
	}
	return append(list, p.Conditions()...)
}
