// Package planning is what the planner shares with its candidates and normal forms: the facts that they may
// ask for, and the plans that they answer with.
package planning

import (
	"fmt"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A Candidate is a way to run a nest faster. It changes nothing, and knows of no other.
type Candidate struct {
	// Takes, if set, passes over the loops that the candidate is not for. They get no remark.
	Takes func(*Facts, *loops.Loop) bool
	// Propose returns a plan for a nest, or all its reasons against one.
	Propose func(*Facts, *loops.Loop) (*Plan, error)
	// Fuse, if set, is Propose for several affine nests in a row.
	Fuse func(*Facts, []*loops.Loop) (*Plan, error)
	// Declined makes a remark of a reason. Without it there is none.
	Declined func(reason error) error

	// Quick says that Propose costs little. It is then asked in order to share out the file's budget, and for its
	// own reasons against a nest that has got none.
	Quick bool
	// GPU says that the plans are for a GPU, so they compete with none for the CPU.
	GPU bool
	// Refines says that it also takes loops that are in tasks or have been given threads. It competes with
	// no other, but its plan for a loop competes with those for the loops inside.
	Refines bool

	// Remarks, if set, reports on code that is no loop.
	Remarks func(*Facts)
	// Tidy runs on a function once the plans are written.
	Tidy []transform.Pass
}

// FirstOf makes one candidate of several, each for the loops that those before it decline. The reasons are the first's.
func FirstOf(first *Candidate, others ...*Candidate) *Candidate {
	all := *first
	all.Propose = func(f *Facts, l *loops.Loop) (*Plan, error) {
		plan, reason := first.Propose(f, l)
		if reason == nil && !plan.Reluctant {
			return plan, nil
		}
		for _, other := range others {
			if plan, err := other.Propose(f, l); err == nil {
				return plan, nil
			}
		}
		return plan, reason
	}
	return &all
}

// A Plan is a version of some nests that has not been written yet.
type Plan struct {
	emit.Version
	// Gain is the estimated speed-up over what LLVM makes of the nests.
	Gain float64
	// Parallel says that threads share the bulk of the work.
	Parallel bool
	// Doubtful says that its checks may well fail, so that the loops inside need plans of their own.
	Doubtful bool
	// Reluctant says that its checks eat much of the gain, so FirstOf prefers any other plan.
	Reluctant bool
	// Small says that it pays only by keeping data on the GPU, between kernels that pay by themselves.
	Small bool
	// Verdict, if set, says what becomes of one of the nests.
	Verdict func(*loops.Loop) *finding.Finding

	// Complete, if set, does the costly part of planning, once the plan has won.
	Complete func() error
	// Normalise, if set, brings the nest into an equal form, and returns the plan that is written in its place.
	Normalise func() (*Plan, error)
}

// Final makes a reason hold for the loops inside a nest too.
type Final struct{ Reason error }

func (f Final) Error() string { return f.Reason.Error() }
func (f Final) Unwrap() error { return f.Reason }

// Because returns a Declined that puts some words before the reason.
func Because(words string) func(error) error {
	return func(reason error) error { return fmt.Errorf("%s: %w", words, reason) }
}

// A Form is a normal form: another way to write a nest, of which candidates can make more. Its functions
// change nothing, and return nil for a loop that they do not apply to.
type Form struct {
	// Outer is tried from the outside in, and Inner from the inside out. Either may be nil.
	Outer, Inner func(*Facts, *loops.Loop) *Rewrite
}

// A Rewrite describes a nest in a normal form.
type Rewrite struct {
	// Reason, if set, says why the nest cannot be written so after all.
	Reason error
	// Size is the number of instructions that it copies.
	Size int
	// Parallel says that the nest runs in parallel as it is.
	Parallel bool
	// ForIndependence says that all its gain lies in new loops that have independent iterations.
	ForIndependence bool

	// Verdict and Declined make the remarks. Either may be nil.
	Verdict  error
	Declined func(reason error) error

	// Draft writes the form beside the nest, since facts can only be found of instructions.
	Draft func() *Draft
}

// A Draft is a normal form that has been written, and is yet to be kept or discarded.
type Draft struct {
	// Headers are those of the new loops that do the bulk of the work.
	Headers []*ssa.Block
	// Fallback is where the draft's own tests lead when they fail.
	Fallback *ssa.Block
	// Sync, if set, ends the parallel loop that follows there.
	Sync *ssa.Block
	// Keep, if set, finishes the rewrite. Discard leaves the function as it was.
	Keep, Discard func()
}
