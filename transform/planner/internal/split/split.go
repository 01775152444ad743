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
	"cmp"
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/iterate"
	"github.com/weft-compiler/weft/transform/internal/nests"
)

// Pass is the transform.
var Pass = transform.Pass{Name: "split-loops", Summary: "split loops at their borders and pivots", Func: run}

const (
	maxLoopSize = 800  // instructions
	maxGrowth   = 4000 // instructions that are copied in one function, kept or not
	// minTrips is the least length at which the large parts are worth loops of their own.
	minTrips = 24
	// minWork pays for the call of the new code, and for finding the cuts.
	minWork = 150
)

// A splitter works on one function.
type splitter struct {
	*transform.Context
	f      *ssa.Func
	aa     *alias.Analysis
	copied int
	gained bool
}

// A subject is a counted loop, and the conditions under which what is known of it holds.
type subject struct {
	*iterate.Body
	scope      *scev.Scope
	counter    *scev.Atom
	conditions []scev.Poly // invariant, and not negative
	powers     []scev.Poly // invariant, and powers of two
}

// A plan is a way to split a loop.
type plan struct {
	*subject
	parts []part
	where string // for the remark
	// whole says that the parts leave the original nothing to do, if the conditions hold.
	whole bool
	// thinRest says that they leave it only a few iterations.
	thinRest bool
	// onlyIfFree says that the gain lies in the large parts having independent iterations.
	onlyIfFree bool
}

// A part runs the iterations from where the last one stopped, up to the least of its ends.
type part struct {
	ends  []scev.Poly
	thin  bool // it has only a few iterations
	folds []fold
	// steady lists loads that read the same in each of its iterations.
	steady []*ssa.Instr
}

func run(c *transform.Context, f *ssa.Func) {
	s := &splitter{Context: c, f: f, aa: alias.Of(f, c.Calls)}
	s.visit(headers(nests.Open(c, f)))
	if s.gained {
		emit.Finish(f)
		c.Improved(f)
	}
}

// headers names loops in a way that outlasts changes to the function.
func headers(list []*loops.Loop) []*ssa.Block {
	var blocks []*ssa.Block
	for _, l := range list {
		blocks = append(blocks, l.Header)
	}
	return blocks
}

func (s *splitter) loopAt(header *ssa.Block) *loops.Loop { return loops.Of(s.f).Innermost(header) }

// visit looks for pivots from the outside in, so that only the large parts are split again, and for
// borders from the inside out, since it is the innermost long loop that runs in vectors.
func (s *splitter) visit(list []*ssa.Block) (changed bool) {
	for _, header := range list {
		if s.loopAt(header).Property(ssa.GPUKernel) != nil {
			continue
		}
		if large := s.try(header, atPivot); large != nil {
			for _, part := range large {
				s.visit(headers(nests.Inside(s.loopAt(part))))
			}
			changed = true
		} else if s.visit(headers(nests.Inside(s.loopAt(header)))) || s.try(header, atBorders) != nil {
			changed = true
		}
	}
	return changed
}

// try returns the headers of the large parts if the loop is split.
func (s *splitter) try(header *ssa.Block, find func(*subject) *plan) []*ssa.Block {
	l := s.loopAt(header)
	size := len(slices.Collect(l.Instrs()))
	if size > maxLoopSize || s.copied > maxGrowth {
		return nil
	}
	subject := s.analyse(l)
	if subject == nil {
		return nil
	}
	p := find(subject)
	if p == nil || !p.computable() || s.Admit(s.f, l.Loc()) != nil {
		return nil
	}
	s.copied += size * len(p.parts)
	shared := s.sharedAround(l)
	detour, large := p.rewrite()
	if err := s.judge(p, large, shared); err != nil {
		detour.Close()
		s.Missed(s.f, s.loopAt(header).Loc(), "loop not split %s: %v", p.where, err)
		return nil
	}
	if !code.InVersion(header) { // the user's loop is to stay as it was
		detour.Close()
		s.copied -= size * len(p.parts)
		s.fork(s.loopAt(cmp.Or(shared, header)))
		return s.try(header, find)
	}
	s.Applied(s.f, s.loopAt(header).Loc(), "%v", finding.Of(finding.Loop, finding.Optimised, "loop split ", p.where))
	p.finish(s.loopAt(header))
	s.gained = true
	return large
}

// fork makes a nest new code, and leaves a copy to run where it is small.
func (s *splitter) fork(l *loops.Loop) {
	scope := scev.New(l.Blocks, s.aa)
	work := cost.OfLoop(scope, l, s.Calls)
	e := emit.Before(l.Preheader().Terminator(), scope, l.Loc())
	e.ForkFromCopy(l, l.Exits()[0], func() {
		if !s.NoCostModel {
			e.RequireWork(e.Work(work), emit.I64(minWork))
		}
	})
	e.Br(e.Fallback)
}

func (s *splitter) analyse(l *loops.Loop) *subject {
	if depend.Shape(l) != nil || slices.ContainsFunc(slices.Collect(l.Nest()), (*loops.Loop).Directed) {
		return nil
	}
	for in := range l.Instrs() {
		if depend.Reorderable(in, s.aa) != nil {
			return nil
		}
	}
	scope := scev.Of(l, s.aa)
	conditions := scope.ValidateCounts()
	count := scope.Count(l)
	if count == nil || !count.Trips.Invariant() || count.Trips.Interval().Hi < minTrips {
		return nil
	}
	return &subject{Body: iterate.BodyOf(l, count), scope: scope, counter: scope.Counter(l), conditions: conditions}
}

func (s *splitter) independent(header *ssa.Block) error {
	_, err := depend.Independent(s.loopAt(header), s.aa, s.Reassociate)
	return err
}

// sharedAround returns the header of the outermost loop around l that could run in parallel, or nil.
func (s *splitter) sharedAround(l *loops.Loop) (header *ssa.Block) {
	for outer := l.Parent; outer != nil; outer = outer.Parent {
		if s.independent(outer.Header) == nil {
			header = outer.Header
		}
	}
	return header
}

// judge looks at the parts once they exist.
func (s *splitter) judge(p *plan, large []*ssa.Block, shared *ssa.Block) error {
	if shared != nil && s.independent(shared) != nil {
		return errors.New("a loop around it could then no longer run in parallel")
	}
	if !p.onlyIfFree && s.independent(p.Header) != nil {
		return nil
	}
	for _, header := range large {
		if err := s.independent(header); err != nil {
			return err
		}
	}
	return nil
}
