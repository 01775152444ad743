// Package split cuts the index set of a counted loop into consecutive parts, so that the large ones
// are simpler than the whole: an interior without its borders' clamps and guards, or the iterations
// before and after a pivot without the dependence that goes through it.
//
// The parts are copies that run in order, each from the state that the last one left, and the original
// runs whatever remains. So any cuts are right, and only what a part takes for granted needs a proof.
//
//	for (i = 0; i < n; i++)        b[0] = a[0];
//	  b[i] = a[max(i - 1, 0)];  →  for (i = 1; i < n; i++) b[i] = a[i - 1];
package split

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// Form looks for pivots from the outside in, so that only the large parts are split again, and for borders
// from the inside out, since it is the innermost long loop that runs in vectors.
var Form = &planning.Form{Outer: by(atPivot), Inner: by(atBorders)}

const (
	maxLoopSize = 800 // instructions
	// minTrips is the least length at which the large parts are worth loops of their own.
	minTrips = 24
)

// A subject is a counted loop, and the conditions under which what is known of it holds.
type subject struct {
	*emit.Body
	scope      *scev.Scope
	counter    *scev.Atom
	conditions []scev.Poly // invariant, and not negative
	powers     []scev.Poly // invariant, and powers of two
}

// A cut is a way to split a loop.
type cut struct {
	*subject
	parts []part
	where string // for the remark
	// whole says that the parts leave the original nothing to do, if the conditions hold.
	whole bool
	// thinRest says that they leave it only a few iterations.
	thinRest bool
	// forIndependence says that the gain lies in the large parts having independent iterations.
	forIndependence bool
}

// A part runs the iterations from where the last one stopped, up to the least of its ends.
type part struct {
	ends  []scev.Poly
	thin  bool // it has only a few iterations
	folds []fold
	// steady lists loads that read the same in each of its iterations.
	steady []*ssa.Instr
}

func by(find func(*subject) *cut) func(*planning.Facts, *loops.Loop) *planning.Rewrite {
	return func(f *planning.Facts, l *loops.Loop) *planning.Rewrite {
		size := len(slices.Collect(l.Instrs()))
		if size > maxLoopSize {
			return nil
		}
		subject := analyse(l, f.Alias())
		if subject == nil {
			return nil
		}
		p := find(subject)
		if p == nil || !p.computable() || p.forIndependence && !f.NoCostModel && brief(f, l) {
			return nil
		}
		return &planning.Rewrite{
			Size: size * len(p.parts), ForIndependence: p.forIndependence, Draft: p.draft,
			Verdict: finding.Of(finding.Loop, finding.Optimised, "loop split ", p.where), Declined: planning.Because("loop not split " + p.where),
		}
	}
}

// brief reports whether the whole nest that a loop is in has too little work for threads.
func brief(f *planning.Facts, l *loops.Loop) bool {
	for l.Parent != nil {
		l = l.Parent
	}
	return cost.OfLoop(scev.Of(l, f.Alias()), l, f.Calls).MostCycles() < cost.Parallel
}

func analyse(l *loops.Loop, aa *alias.Analysis) *subject {
	ordered := func(in *ssa.Instr) bool { return depend.Reorderable(in, aa) != nil }
	if depend.Shape(l) != nil || planning.Directed(l) != nil || seq.Any(l.Instrs(), ordered) {
		return nil
	}
	scope := scev.Of(l, aa)
	conditions := scope.ValidateCounts()
	count := scope.Count(l)
	if count == nil || !count.Trips.Invariant() || count.Trips.Interval().Hi < minTrips {
		return nil
	}
	return &subject{Body: emit.BodyOf(l, count), scope: scope, counter: scope.Counter(l), conditions: conditions}
}
