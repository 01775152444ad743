package emit

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// A Version describes new code for some neighbouring nests. It is written as
//
//	if (work >= Least && the chooser wants it && Pays && Require && Checks) Code; else the original
//
// with the cheapest test first, so that a small nest pays for one comparison.
type Version struct {
	Nests []*loops.Loop
	Scope *scev.Scope
	Work  []cost.Work // of each nest
	// Checks are what the code rests on. They are nil if it is a plain copy, and asks nothing of the scope.
	Checks   *depend.Checks
	GPU      bool
	Original Fate
	// Sync, for a Dropped original that is a parallel loop, is the block with which that ends. The chooser can then time it.
	Sync *ssa.Block
	// Site, if set, is where the runtime keeps its record of the version.
	Site *Site
	// Unsure says that the estimate may be far too high, so that the chooser should soon try the original.
	Unsure bool
	// Marks are put on the originals.
	Marks []Mark

	// Least computes the fewest cycles of the original for which it pays. If it is nil, any does.
	Least func(*Emitter) ssa.Value
	// Pays, if set, writes the other tests on which only speed depends.
	Pays func(*Emitter)
	// Require, if set, writes the tests that the code needs whatever its speed.
	Require func(*Emitter)
	// Code writes the new code, and ends it.
	Code func(*Emitter)
}

// A Fate is what becomes of the loop that a version is for. If it is Used or Reopened, it must be a single nest, and a
// copy takes its place in the user's code, to run where the nest is small.
type Fate uint8

// The fates.
const (
	// Kept leaves it as it is, for when a test fails.
	Kept Fate = iota
	// Used makes it a part of the new code. The chooser times that against the copy.
	Used
	// Reopened leaves it to later passes. The chooser times the version against what they make of it.
	Reopened
	// Dropped is Kept for a draft, whose caller leads the failed tests to the nest as it was written.
	Dropped
)

// IsUntimable reports whether nobody knows where what runs in the version's place ends.
func (v *Version) IsUntimable() bool { return v.Original == Dropped && v.Sync == nil }

// AtLeast returns a Least that is constant.
func AtLeast(cycles int64) func(*Emitter) ssa.Value {
	return func(*Emitter) ssa.Value { return I64(cycles) }
}

// Write puts the version before its nests, and returns the branch by which a failed test goes to
// them. With always, it leaves out the tests on which only speed depends.
func (v *Version) Write(always bool) (toOriginal *ssa.Instr) {
	first, ways := v.Nests[0], waysOut(v.Nests[len(v.Nests)-1])
	e := Before(first.Preheader().Terminator(), v.Scope, first.Loc())
	e.Exit = v.Nests[len(v.Nests)-1].Exits()[0]
	if v.Sync != nil {
		ways = []way{{v.Sync, 0}}
	}
	fallback, copied := e.Fallback, v.Original == Used || v.Original == Reopened
	var results []*ssa.Instr
	if copied {
		results, e.Fallback = depend.Results(first), e.NewBlock("")
	}
	// A target moves all behind the fork to a function of its own, but for what leads up to the test of size.
	e.require(ssa.True).Meta = ssa.Attachments{{Kind: code.Fork, Node: ssa.Tuple()}}
	standing := I64(unclocked)
	if !always && v.Least != nil {
		standing = v.requireSize(e)
	}
	choose := func() {
		if v.Site != nil {
			e.choose(v.Site, ways, standing)
		}
	}
	if v.Original != Reopened {
		choose()
	}
	if !always && v.Pays != nil {
		e.forSpeed(func() { v.Pays(e) })
	}
	if copied {
		e.leaveCopy(first, results, fallback)
	}
	if v.Original == Reopened {
		choose()
	}
	v.requireChecks(e)
	if v.Original == Used {
		v.Code(e)
	} else {
		e.staged(says("it gets the memory that it needs"), func() { v.Code(e) })
	}
	if v.Site != nil {
		e.reportOriginal(v.IsUntimable())
	}
	for _, l := range v.Nests {
		for _, mark := range v.Marks {
			mark.Put(l)
		}
	}
	return e.entry
}

func (v *Version) requireChecks(e *Emitter) {
	if v.Require != nil {
		e.staged(says("its sizes suit the new code"), func() { v.Require(e) })
	}
	if v.Checks != nil {
		e.check(v.Checks, v.GPU)
	}
	if v.GPU {
		e.Require(ssa.True) // the gate tests nothing else, not even overflow
		e.Require(e.CallNamed(ssa.GPUWanted, ssa.I1, askingAttrs))
	}
	if v.Checks != nil {
		for _, check := range v.Checks.Others {
			if v.GPU && walksLoop(check) {
				e.requireRemembered(check)
			}
		}
		e.staged(says(depend.SizesFit), e.Open)
	}
}

func (v *Version) estimate(e *Emitter, measure cost.Measure) ssa.Value {
	sum := I64(0)
	for _, w := range v.Work {
		sum = e.Add(sum, e.Work(w, measure))
	}
	return sum
}

// countedCycles is the least size of a nest that a profile counts. Beside that, a second test costs nothing. A smaller nest
// pays for one comparison, and for none where LLVM finds its size.
const countedCycles = 512

// requireSize tests the estimate against Least, and returns the version's standing with the chooser.
func (v *Version) requireSize(e *Emitter) (standing ssa.Value) {
	measure := cost.Measure(cost.LikelyTicks)
	if e.perCycle = cost.Tick; v.GPU {
		measure, e.perCycle = cost.Operations, cost.Offload/cost.Parallel
	}
	least := e.Mul(v.Least(e), I64(e.perCycle))
	var size ssa.Value
	bound, counted := least, int64(countedCycles*cost.Tick)
	if ticks, fixed := least.(ssa.Int); fixed && len(v.Work) == 1 && len(v.Work[0].Inner) == 0 && measure(v.Work[0]) > 0 {
		each := measure(v.Work[0]) // so that a short loop does not pay for the product
		size, bound, counted = e.Poly(v.Work[0].Trips), I64((ticks.Int64()+each-1)/each), (counted+each-1)/each
	} else {
		size = v.estimate(e, measure)
	}
	// LLVM may find that a bound which varies is never reached, and the bias would keep it from dropping the version.
	limit, fixed := bound.(ssa.Int)
	biased, counts := size, v.Site != nil && v.Site.Counted && !ssa.IsConst(size) && fixed && limit.Int64() >= 2*counted
	if counts {
		code.Expect(e.require(e.Compare(ssa.SGE, size, I64(counted))), 1)
		biased = e.Binary(ssa.OpOr, 0, size, e.CallNamed(code.SizeBias, ssa.I64, biasAttrs))
	}
	var large ssa.Value = e.Compare(ssa.SGE, biased, bound)
	if v.GPU { // even a little work may pay, when its data is on the device
		large = or(e.Builder, large, e.CallNamed(ssa.GPUBusy, ssa.I1, askingAttrs))
	}
	e.require(large).Meta = ssa.Attachments{{Kind: code.SizeTest, Node: ssa.Tuple()}}
	e.estimate = v.estimate(e, measure)

	switch {
	case v.Site == nil || !v.Site.Clocked:
		standing = I64(unclocked)
	case v.Unsure:
		standing = I64(unsure)
	default:
		standing = e.Select(e.Compare(ssa.SGE, v.estimate(e, cost.SureTicks), e.Mul(least, I64(cost.Confidence))), I64(sure), I64(unsure))
	}
	if counts {
		return e.Select(e.Compare(ssa.SGE, size, bound), standing, I64(tooSmall))
	}
	return standing
}

var biasAttrs = append(ssa.NewAttrs("nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(none)"})

var askingAttrs = code.OwnStateAttrs()

// leaveCopy leads the tests so far to a copy of the loop, and those that follow to the loop itself.
func (e *Emitter) leaveCopy(l *loops.Loop, results []*ssa.Instr, fallback *ssa.Block) {
	small, next, asked := e.Fallback, e.Block(), e.choice
	e.Fallback, e.choice = fallback, nil
	e.MoveToEnd(small)
	c := e.Copy(l)
	if asked != nil {
		asked.report(e.Writer, asked.arriving())
		asked.fallback, asked.unasked = fallback, nil
	}
	e.Join(results, c.Value)
	e.Exit.To, e.choice = e.Exit.From.Succs()[slices.IndexFunc(e.Exit.From.Succs(), func(b *ssa.Block) bool { return !l.Contains(b) })], asked
	e.MoveToEnd(next)
}

// Copy goes on with a settled copy of the original, and ends after it.
func (e *Emitter) Copy(l *loops.Loop) *ssa.Cloner {
	c := ssa.NewCloner()
	c.Blocks[e.Fallback], c.Blocks[e.Exit.To] = e.Block(), e.NewBlock("")
	e.Br(c.CloneBlocks(l.Blocks, e.Func(), e.Block())[0])
	c.Block(l.Latch()).Terminator().AddLoopProperties(Settled.Property())
	e.MoveToEnd(c.Block(e.Exit.To))
	return c
}

// Join ends the new code where the original is left. From there on, each of the original's results is either
// itself or what the new code has in its place.
func (e *Emitter) Join(results []*ssa.Instr, replacement func(ssa.Value) ssa.Value) {
	if e.choice != nil {
		e.choice.report(e.Writer, e.choice.token)
	}
	left := ssa.SplitEdge(e.Exit.From, slices.Index(e.Exit.From.Succs(), e.Exit.To))
	join := ssa.SplitBefore(left.Terminator())
	arrival := e.Br(join)
	merge := func(original, replaced ssa.Value) ssa.Value {
		phi := ssa.Before(join.First()).Phi(original.Type())
		phi.AddIncoming(original, left)
		phi.AddIncoming(replaced, arrival.Block())
		return phi
	}
	for _, in := range results {
		uses := slices.DeleteFunc(slices.Clone(in.Uses()), func(use ssa.Use) bool { return e.scope.Defines(use.User) })
		var merged ssa.Value
		if narrow := e.narrowed(uses); narrow != nil { // LLVM narrows the loop's arithmetic only if it sees this
			cut := func(at *ssa.Instr, v ssa.Value) ssa.Value { return ssa.Before(at).Emit(ssa.OpTrunc, narrow, v) }
			low := merge(cut(left.Terminator(), in), cut(arrival, replacement(in)))
			merged = ssa.Before(join.Terminator()).Emit(ssa.OpZExt, in.Type(), low)
		} else {
			merged = merge(in, replacement(in))
		}
		for _, use := range uses {
			use.User.SetArg(use.Index, merged)
		}
	}
}

// Resume ends the new code by entering the original. The function that it returns merges a value from
// before the new code with what that has made of it.
func (e *Emitter) Resume() (merge func(initial, final ssa.Value) ssa.Value) {
	from := e.Br(ssa.SplitBefore(e.entry)).Block()
	e.resumed = func(initial, final ssa.Value) ssa.Value {
		if initial == final {
			return initial
		}
		phi := ssa.Before(e.entry).Phi(initial.Type())
		phi.AddIncoming(initial, e.Fallback)
		phi.AddIncoming(final, from)
		return phi
	}
	return e.resumed
}

// ResumeWith is Resume for a loop, whose phis go on from the values that final has for them.
func (e *Emitter) ResumeWith(header *ssa.Block, final map[*ssa.Instr]ssa.Value) {
	merge := e.Resume()
	for phi := range header.Phis() {
		phi.SetArg(slices.Index(phi.Incoming(), e.entry.Block()), merge(e.Initial(phi), final[phi]))
	}
}
