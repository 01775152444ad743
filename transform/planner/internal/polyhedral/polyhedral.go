// Package polyhedral gives affine loop nests a new order: isl finds bands of loops that may be
// permuted, and this package tiles them for the caches and the registers, picks an innermost loop
// that vectorises and an outer one that runs in parallel, and generates the loops.
//
// Every instance of a statement computes what it did before from the same operands, so the results
// keep their bits. The original stays beside the new code, for when a run-time check fails.
//
//	for (i...)                     cilk_for (tiles of i)
//	  for (j...)               →     for (tiles of j)
//	    x[i] += a[j][i] * y[j];        for (j in its tile)
//	                                     for (i in its tile) x[i] += a[j][i] * y[j];
package polyhedral

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForCPU is the candidate.
var ForCPU = &planning.Candidate{
	Takes: takes, Fuse: propose, Declined: planning.Because("loop nest not rescheduled"),
	Propose: func(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) { return propose(f, []*loops.Loop{l}) },
}

func takes(_ *planning.Facts, l *loops.Loop) bool {
	return len(l.Children) > 0 && l.Header.Terminator().Op != ssa.OpDetach
}

// productLoops is how many loops a product needs. In a deeper nest, it may have an inner one to itself.
const productLoops = 3

var (
	errNoGain        = planning.Final{Reason: errors.New("a new order would not make it faster")}
	errProductInside = errors.New("the product in it is better off alone")
)

func propose(f *planning.Facts, nests []*loops.Loop) (*planning.Plan, error) {
	p, err := newPlan(f, nests)
	if err != nil {
		return nil, err
	}
	p.findProducts(f.NoCostModel)
	p.findScratchRows()
	shaped := len(p.products) > 0
	switch {
	case shaped && len(nests) > 1:
		return nil, errProductInside
	case !f.NoCostModel && len(nests) > 1 && !p.sharesArrays():
		return nil, errNoGain // each by itself takes less of isl's time, and may share its code with others
	case !f.NoCostModel && !shaped && !p.promising(f.Independent):
		return nil, errNoGain
	case !f.NoCostModel && !shaped && p.onlySlides():
		return nil, errWindow
	}
	if err := p.schedule(); err != nil {
		return nil, err
	}
	if shaped && len(p.products) == 0 && p.Depth() > productLoops && !f.Independent(nests[0]) {
		return nil, errProductInside
	}
	if len(nests) > 1 && !f.NoCostModel && !slices.ContainsFunc(p.Statements, p.fused) {
		return nil, errNoGain
	}
	proposed := p.proposal()
	switch proposed.Gain = p.gain(); {
	case f.NoCostModel:
	case proposed.Gain < 1: // a nest inside may still have a good order
		return nil, errNoGain.Reason
	case proposed.Gain < cost.Margin:
		return nil, errNoGain
	}
	return proposed, nil
}

func newPlan(f *planning.Facts, nests []*loops.Loop) (*plan, error) {
	if err := isl.Available(); err != nil {
		f.Warn(err.Error() + "; no loop is tiled or rescheduled; see weft doctor")
		return nil, planning.Final{Reason: err}
	}
	model, err := f.Affine(nests...)
	if err != nil {
		return nil, err
	}
	p := &plan{Scop: model, facts: f, machine: f.Machine, tile: f.Tile, always: f.NoCostModel, budget: budgetFor(model, f.Overruns)}
	for _, l := range model.Nests {
		p.work = append(p.work, cost.OfLoop(model.Scope, l, f.Calls))
	}
	var reasons []error
	if f.Overruns >= maxOverruns {
		reasons = append(reasons, errTooHard)
	}
	if !f.NoCostModel && !slices.ContainsFunc(p.work, func(w cost.Work) bool { return w.MostCycles() >= cost.Parallel }) {
		reasons = append(reasons, planning.Final{Reason: errors.New("it has too little work")})
	}
	return p, finding.All(reasons...)
}

func (p *plan) proposal() *planning.Plan {
	return &planning.Plan{Version: p.version(), Parallel: !slices.ContainsFunc(p.heavy(), p.serial), Verdict: p.verdict, Complete: p.generate}
}
