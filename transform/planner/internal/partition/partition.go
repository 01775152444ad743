// Package partition runs a loop that scatters in parallel, by giving each thread a part of the output: the owner computes.
//
// Every thread runs all iterations, so each element gets its updates in their order. The gain lies in the inner loops
// that a thread skips, because all that they write belongs to others. Only the data tells how much that is, so the
// runtime first times both ways on slices of the loop.
//
//	for (s...)                             cilk_for (each part [lo, hi) of grid)
//	  for (k = 0; k < m; k++)        →       for (s...)
//	    grid[at[s] + k] += f(s, k);            if (at[s] < hi && at[s] + m > lo)
//	                                             for (k...) if (at[s] + k in the part) grid[at[s] + k] += f(s, k);
package partition

import (
	"errors"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForCPU is the candidate.
var ForCPU = &planning.Candidate{Propose: propose, Quick: true}

const (
	// mostRepeated is the greatest share of the loop that all threads may have to do.
	mostRepeated = 0.25
	// testCycles is the price of deciding whether to skip a loop, and guessCycles that of a wrong guess in an iteration.
	testCycles, guessCycles = 4, 20
	leastTrips              = 6
)

var errNoShare = errors.New("each thread would have to do too much of it")

type plan struct {
	*depend.Scatter
	timed      bool
	e          *emit.Emitter
	body       *emit.Body
	iterations ssa.Value
}

func propose(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	if f.GPU || !f.Exact(l.Blocks) || planning.Directed(l) != nil {
		return nil, errNoShare
	}
	scatter, err := depend.Scattering(l, f.Alias())
	if err != nil {
		return nil, err
	}
	// A loop whose place the data does not decide most likely runs across all parts.
	scatter.Skippable = slices.DeleteFunc(scatter.Skippable, func(skip depend.Skippable) bool {
		return skip.Probes[0].Lo.Known() || scatter.Scope.Count(skip.Loop).Trips.Interval().Hi < leastTrips && len(skip.Children) == 0
	})
	p := &plan{Scatter: scatter, timed: !f.NoCostModel && !f.Repeatable()}
	work, tests := cost.OfLoop(scatter.Scope, l, f.Calls), map[*loops.Loop]float64{}
	skipped := func(inner *loops.Loop) float64 {
		if !slices.ContainsFunc(p.Skippable, func(skip depend.Skippable) bool { return skip.Loop == inner }) {
			return 0
		}
		tests[inner.Parent] += testCycles
		return math.Inf(1)
	}
	whole, repeated := work.Cycles(nil), work.Cycles(skipped)
	tests[l] += guessCycles
	repeated += work.Weigh(tests)
	if len(p.Skippable) == 0 || !p.LocalsFitStack() || !f.NoCostModel && (repeated > mostRepeated*whole || work.MostCycles() < cost.Parallel) {
		return nil, errNoShare
	}
	version := emit.Version{
		Nests: []*loops.Loop{l}, Scope: p.Scope, Work: []cost.Work{work}, Checks: &p.Checks,
		Least: emit.AtLeast(cost.Parallel), Code: p.rewrite, Marks: []emit.Mark{emit.Settled, emit.Spare},
		Pays: func(e *emit.Emitter) { e.RequireAtLeast(e.Workers(), emit.I64(2)) },
		Require: func(e *emit.Emitter) {
			p.iterations = e.Exact(p.Count.Trips)
			e.RequireAtLeast(p.iterations, emit.I64(1))
		},
	}
	gain := max(whole/(repeated+cost.InParallel(whole, 1)), 1)
	return &planning.Plan{Version: version, Gain: gain, Parallel: true, Verdict: func(*loops.Loop) *finding.Finding {
		conditions := append([]string{"it has enough work, at least " + finding.Number(cost.Parallel) + " cycles"}, p.Conditions()...)
		words := "loop runs in parallel, with a part of " + p.Array.Name() + " for each thread"
		return finding.Of(finding.Loop, finding.Parallel, words).If(conditions...)
	}}, nil
}
