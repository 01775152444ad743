package polyhedral

// For a GPU an order has two parts. On the host, loops that carry dependences run in sequence, until
// the statements have loops that carry none: up to three of those are the axes of a kernel. All below
// them is the work of one thread. Tiles are left to the target, which knows its memories.

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForGPU is the candidate for a GPU. It plans each nest by itself: to fuse two saves a GPU little, and may
// cost it an axis.
var ForGPU = &planning.Candidate{GPU: true, Takes: takes, Propose: proposeKernels}

const (
	maxAxes = 3
	// enoughAxes fill a GPU, and let a kernel share what it loads.
	enoughAxes = 2
)

func proposeKernels(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	if f.Calls.Recursive(f.Func) {
		return nil, planning.ErrRecursive
	}
	axes := axesAsWritten(f, l)
	if axes >= enoughAxes {
		return nil, errNoGain
	}
	p, err := newPlan(f, []*loops.Loop{l})
	if err == nil {
		p.gpu = true
		err = p.schedule()
	}
	switch {
	case err == nil && p.widens(axes):
		return p.proposal(), nil
	case axes > 0:
		return nil, planning.Final{Reason: cmp.Or(err, error(errNoGain))}
	}
	return nil, cmp.Or(err, errNoGain.Reason)
}

// axesAsWritten counts the outermost loops of a nest whose iterations are independent in the order that it has.
func axesAsWritten(f *planning.Facts, l *loops.Loop) int {
	if f.Declared(l) {
		return 1
	}
	independent, err := depend.Independent(l, f.Alias(), f.Reassociate)
	if err != nil {
		independent, err = depend.HopingOnDevice(l, f.Alias(), f.Reassociate)
	}
	switch {
	case err != nil, len(independent.Deferred.Phis)+len(independent.Sums) > 0, independent.Inspection != nil && independent.Inspection.EachIteration:
		return 0
	case slices.ContainsFunc(independent.Copies, func(c *depend.Copy) bool { return c.Operator == nil }):
		return 1
	case len(independent.Accumulators) > 0:
		return enoughAxes // no order keeps a reduction parallel
	}
	return 1 + len(independent.Inner(enoughAxes-1))
}

// widens reports whether the plan gives some of the bulk of the work more axes than so many.
func (p *plan) widens(axes int) bool {
	return slices.ContainsFunc(p.heavy(), func(st *scop.Statement) bool {
		return len(slices.DeleteFunc(slices.Clone(p.paths[st]), func(l *loop) bool { return !l.parallel })) > axes
	})
}

// onHost orders statements that are in no kernel yet.
func (o *orderer) onHost(s *isl.Schedule, at level) *node {
	if len(s.Band) == 0 {
		return o.branches(s, at, o.onHost)
	}
	n := &node{statements: at.statements}
	for _, part := range o.kernels(s, at) {
		if axes, rest := o.axes(s, part); len(axes) > 0 {
			n.children = append(n.children, o.kernel(axes, rest, part))
		} else {
			n.children = append(n.children, o.sequential(s, part, o.onHost))
		}
	}
	return n
}

// kernels parts the statements of a band where that gives some of them more axes.
func (o *orderer) kernels(s *isl.Schedule, at level) []level {
	width := func(part level) int {
		axes, _ := o.axes(s, part)
		return min(len(axes), enoughAxes)
	}
	var parts []level
	for _, statements := range components(at) {
		part := at.among(statements)
		if n := len(parts) - 1; n >= 0 {
			both := at.among(slices.Concat(parts[n].statements, statements))
			if w := width(both); w == width(part) && w == width(parts[n]) {
				parts[n] = both
				continue
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// axes picks the rows that carry nothing, from a band and from those directly below it. Such a row
// may go outside any other. It returns them, and the schedule without them.
func (o *orderer) axes(s *isl.Schedule, at level) ([]isl.Row, *isl.Schedule) {
	var picked []isl.Row
	var without func(s *isl.Schedule) *isl.Schedule
	without = func(s *isl.Schedule) *isl.Schedule {
		rest := *s
		rest.Band, rest.Children = nil, slices.Clone(s.Children)
		for _, row := range s.Band {
			if len(picked) < maxAxes && counts(at, picked, row) && !o.carries(at, row) {
				picked = append(picked, row)
			} else {
				rest.Band = append(rest.Band, row)
			}
		}
		for i, child := range s.Children {
			if len(at.in(child).statements) == len(at.statements) {
				rest.Children[i] = without(child)
			}
		}
		return &rest
	}
	rest := without(s)
	return picked, rest
}

// counts reports whether a loop over row, inside those over the others, has more than one iteration.
func counts(at level, others []isl.Row, row isl.Row) bool {
	return slices.ContainsFunc(at.deepest(), func(st *scop.Statement) bool {
		return freedom(st, at.outer, append(slices.Clip(others), row)...) < freedom(st, at.outer, others...)
	})
}

func (o *orderer) kernel(axes []isl.Row, rest *isl.Schedule, at level) *node {
	if len(axes) == 0 {
		return o.inThread(rest, at)
	}
	l := &loop{row: axes[0], parallel: true}
	return &node{statements: at.statements, loop: l, children: []*node{o.kernel(axes[1:], rest, o.inside(at, l))}}
}

// inThread takes what needs no loop out of the loops, so that those hold only what they must.
func (o *orderer) inThread(s *isl.Schedule, at level) *node {
	if len(s.Band) == 0 {
		return o.branches(s, at, o.inThread)
	}
	var parts [][]*scop.Statement
	loops := func(statements []*scop.Statement) bool { return counts(at.among(statements), nil, s.Band[0]) }
	for _, statements := range components(at) {
		if n := len(parts) - 1; n >= 0 && loops(parts[n]) && loops(statements) {
			parts[n] = append(parts[n], statements...)
		} else {
			parts = append(parts, statements)
		}
	}
	n := &node{statements: at.statements}
	for _, part := range parts {
		n.children = append(n.children, o.sequential(s, at.among(part), o.inThread))
	}
	return n
}

// sequential makes a plain loop of the first row of a band.
func (o *orderer) sequential(s *isl.Schedule, at level, inner func(*isl.Schedule, level) *node) *node {
	l, rest := &loop{row: s.Band[0]}, *s
	rest.Band = s.Band[1:]
	return &node{statements: at.statements, loop: l, children: []*node{inner(&rest, o.inside(at, l))}}
}
