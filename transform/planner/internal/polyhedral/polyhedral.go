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

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/nests"
)

// Pass is the transform.
var Pass = transform.Pass{
	Name:    "polyhedral",
	Summary: "reschedule, fuse, tile and parallelise affine loop nests, behind run-time checks",
	Func:    run,
}

// A search looks for the largest scops of a function that are worth a new order.
type search struct {
	*transform.Context
	f        *ssa.Func
	aa       *alias.Analysis
	open     []*loops.Loop
	plans    []*plan
	taken    int // nests
	overruns int // of isl's budget
	// explicit says that the nest runs in parallel as it is.
	explicit bool
	gpu      bool

	// The function does not change until the search is over, so what was found of it stays true.
	models       map[*region.Region]*scop.Scop // of single nests, until a plan takes them and adds to their checks
	independence map[*loops.Loop]bool
}

func newSearch(c *transform.Context, f *ssa.Func, gpu bool) *search {
	return &search{Context: c, f: f, aa: alias.Of(f, c.Calls), gpu: gpu, models: map[*region.Region]*scop.Scop{},
		independence: map[*loops.Loop]bool{}}
}

func run(c *transform.Context, f *ssa.Func) { reschedule(c, f, false) }

func reschedule(c *transform.Context, f *ssa.Func, gpu bool) {
	open := nests.Open(c, f)
	if len(open) < 2 && !slices.ContainsFunc(open, func(l *loops.Loop) bool { return len(l.Children) > 0 }) {
		return
	}
	if err := isl.Available(); err != nil {
		c.Warn(err.Error() + "; no loop is tiled or rescheduled; see weft doctor")
		return
	}
	s := newSearch(c, f, gpu)
	s.open = open
	explicit := explicitNests(f)
	if gpu {
		s.offer(open)
	} else {
		s.visit(region.Of(f))
	}
	// A scop may use what an earlier one computes, so its code must exist when those uses are replaced.
	order := f.ReversePostorder()
	slices.SortFunc(s.plans, func(a, b *plan) int {
		return slices.Index(order, b.Nests[0].Header) - slices.Index(order, a.Nests[0].Header)
	})
	for _, p := range s.plans {
		p.rewrite(c.NoCostModel)
	}
	changed := len(s.plans) > 0
	for _, entry := range explicit {
		changed = rewriteExplicit(c, entry, gpu) || changed
	}
	if changed {
		emit.Finish(f)
		c.Improved(f)
	}
}

func (s *search) visit(parent *region.Region) {
	for _, sequence := range parent.Sequences() {
		var run []*region.Region // nests that are scops, and the code between them
		for _, r := range sequence {
			if r.Loop == nil && !holdsLoop(r) {
				run = append(run, r)
				continue
			}
			err := errNotOpen
			if r.Loop != nil && slices.Contains(s.open, r.Loop) {
				s.models[r], err = s.model([]*region.Region{r})
			}
			if err == nil {
				run = append(run, r)
				continue
			}
			s.take(run)
			run = nil
			s.decline(r, err)
		}
		s.take(run)
	}
}

var (
	errNotOpen       = errors.New("it is not a loop that may be changed")
	errHoldsBack     = errors.New("one of its nests is better off alone")
	errProductInside = errors.New("the product in it is better off alone")
	errNoGain        = errors.New("a new order would not make it faster")
)

func holdsLoop(r *region.Region) bool {
	forest := loops.Of(r.Entry().Func())
	return slices.ContainsFunc(r.Blocks, func(b *ssa.Block) bool { return forest.Innermost(b) != forest.Innermost(r.Entry()) })
}

// take plans a run as a whole if it can, since then its nests may be fused, and else each half.
func (s *search) take(run []*region.Region) {
	var starts []int
	for i, r := range run {
		if r.Loop != nil {
			starts = append(starts, i)
		}
	}
	if len(starts) == 0 {
		return
	}
	run = run[starts[0] : starts[len(starts)-1]+1]
	p, err := s.plan(run)
	switch {
	case err == nil:
		s.plans = append(s.plans, p)
		for _, l := range p.Nests {
			s.Applied(s.f, l.Loc(), "%v", p.verdict(l, s.NoCostModel))
		}
	case len(starts) == 1:
		s.decline(run[0], err)
	default:
		middle := starts[len(starts)/2] - starts[0]
		s.take(run[:middle])
		s.take(run[middle:])
	}
}

// decline looks inside a region instead, unless that would keep a loop from running in parallel.
func (s *search) decline(r *region.Region, reason error) {
	if l := r.Loop; l != nil {
		if !slices.Contains(s.open, l) || len(l.Children) == 0 || l.Header.Terminator().Op == ssa.OpDetach {
			return
		}
		s.Missed(s.f, l.Loc(), "loop nest not rescheduled: %v", reason)
		if errors.Is(reason, errNoGain) || s.independent(l) {
			return
		}
		s.open = append(s.open, nests.Inside(l)...)
	}
	s.visit(r)
}

func (s *search) independent(l *loops.Loop) bool {
	if s.explicit {
		return true
	}
	if _, known := s.independence[l]; !known {
		_, err := depend.Independent(l, s.aa, s.Reassociate)
		s.independence[l] = err == nil
	}
	return s.independence[l]
}

func (s *search) model(run []*region.Region) (*scop.Scop, error) {
	if model := s.models[run[0]]; model != nil && len(run) == 1 {
		delete(s.models, run[0])
		return model, nil
	}
	for _, r := range run {
		if r.Loop != nil && slices.ContainsFunc(slices.Collect(r.Loop.Nest()), (*loops.Loop).Directed) {
			return nil, errors.New("it has a pragma of its own")
		}
	}
	return scop.New(run, s.aa)
}

func (s *search) plan(run []*region.Region) (*plan, error) {
	if len(run) == 1 && len(run[0].Loop.Children) == 0 {
		return nil, errNoGain
	}
	if s.overruns >= maxOverruns {
		return nil, errTooHard
	}
	if err := nests.Spent(s.taken); err != nil {
		return nil, err
	}
	model, err := s.model(run)
	if err != nil {
		return nil, err
	}
	p := &plan{Scop: model, gpu: s.gpu, machine: machine.Of(s.f), tile: s.Tile, budget: budgetFor(model, s.overruns)}
	for _, l := range model.Nests {
		p.work = append(p.work, cost.OfLoop(model.Scope, l, s.Calls))
	}
	if !s.NoCostModel && !slices.ContainsFunc(p.work, func(w cost.Work) bool { return w.Most() >= cost.Parallel }) {
		return nil, errors.New("it has too little work")
	}
	p.findProducts(s.NoCostModel)
	shaped := len(p.products) > 0
	if shaped && len(p.Nests) > 1 {
		return nil, errHoldsBack
	}
	if !s.NoCostModel && !s.gpu && !shaped && !p.promising(s.independent) {
		return nil, errNoGain
	}
	err = p.schedule(s.NoCostModel, func() error {
		switch {
		case s.gpu:
			return p.widens(s.axesAsWritten(p.Nests[0]))
		case shaped && len(p.products) == 0 && p.Depth() > 3 && !s.independent(p.Nests[0]):
			return errProductInside
		case s.NoCostModel:
		case len(p.Nests) > 1 && p.holdsBack(s.independent):
			return errHoldsBack
		case !p.pays(s.independent):
			return errNoGain
		}
		return nil
	})
	if errors.Is(err, errTooHard) {
		s.overruns++
	}
	if err == nil {
		err = s.Admit(s.f, p.Nests[0].Loc())
	}
	if err == nil {
		s.taken += len(p.Nests)
	}
	return p, err
}
