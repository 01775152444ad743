package vectorize

// This file applies the cost model's prices to the code that the vector loop will have. A wider vector hides
// a recurrence, as its registers are independent. In doubt, the estimates lean towards the scalar code.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	minGain = 1.4
	// maxStreams is how many rows may be walked at once: as many as a cache has ways.
	maxStreams = 8
	maxWidth   = 64
	// usualTrips is the guess for an inner loop whose length is not constant.
	usualTrips = 48
	// Lanes may beat LLVM's vectors only on an inner loop that is short, or that is not long. They then test that.
	shortTrips, longTrips = 8, 256
	// sumCycles is what it takes to enter a loop that LLVM has vectorised, to add up its lanes, and to leave it.
	sumCycles = 10
	// mispredict is the price of a branch that goes the unexpected way.
	mispredict = 16
	// maskLatency is that from a comparison to a choice by its result.
	maskLatency = 8
)

var errUnrolled = errors.New("its inner loops are short enough for LLVM to unroll")

// chooseShapes keeps a variant if it has more lanes than the one before, or as many that it loads together. Without any
// shape, it returns the reason against the build's own.
func (p *plan) chooseShapes(levels []machine.Level, always bool) error {
	err := p.chooseAmong(levels, always)
	if rivals := p.vectorisedInside(); err != nil && len(rivals) > 0 && p.scattered() == nil &&
		!slices.ContainsFunc(rivals, p.isUnmeasured) {
		if p.guess = shortTrips; p.chooseAmong(levels, always) == nil {
			return nil
		}
	}
	return err
}

// vectorisedInside lists the innermost loops that LLVM vectorises.
func (p *plan) vectorisedInside() []*loops.Loop {
	return seq.Keep(p.Scope.Loops()[1:], p.getsVectors)
}

// getsVectors reports whether LLVM vectorises an inner loop. One of a few iterations it only unrolls.
func (p *plan) getsVectors(l *loops.Loop) bool {
	if n, constant := p.trips[l].Const(); constant && n > 0 && n < mostChannels {
		return false
	}
	branches := slices.ContainsFunc(l.Blocks, p.forks)
	return p.headHas(l.Header) && p.model.Vectorised(l) && (len(l.Children) == 0 || !branches)
}

// isUnmeasured reports whether the length of a loop cannot be tested beforehand.
func (p *plan) isUnmeasured(l *loops.Loop) bool {
	most, known := p.trips[l]
	return !known || !most.Invariant()
}

func (p *plan) chooseAmong(levels []machine.Level, always bool) error {
	own := p.in(shape{guess: p.guess})
	err := own.chooseWidth(always)
	var last *plan
	if err == nil {
		p.shapes, last = append(p.shapes, own.shape), own
	}
	for i := range levels {
		next := p.in(shape{variant: &levels[i], guess: p.guess})
		if next.chooseWidth(always) == nil && (last == nil || next.width > last.width || next.width == last.width && p.scattered() == nil) {
			p.shapes, last = append(p.shapes, next.shape), next
		}
	}
	if last == nil {
		return err
	}
	p.addRest()
	return nil
}

// addRest puts a loop of one register behind the narrowest, if that would leave many iterations to scalar code.
func (p *plan) addRest() {
	const many = 32
	first := p.narrowest()
	if trips, constant := p.Count.Trips.Const(); first.width >= many && (!constant || trips%first.width >= first.width/4) {
		p.shapes = slices.Insert(p.shapes, 0, shape{variant: first.variant, width: first.width / 4, rest: true})
	}
}

// A limit is the most iterations that an inner loop may have for the lanes to pay.
type limit struct {
	trips scev.Poly
	most  int64
}

// findLimits lists the guesses on which the gain rests: that channels are few, and that the loops which LLVM
// vectorises are short.
func (p *plan) findLimits() {
	long := p.in(p.widest())
	long.guess = longTrips
	most, needsShort := int64(longTrips), long.gainAt(long.width) < minGain
	if p.widest().guess == shortTrips {
		most = 3 * shortTrips
	}
	for _, l := range p.Scope.Loops()[1:] {
		switch {
		case p.isUnmeasured(l):
		case p.overChannels(l):
			p.limits = append(p.limits, limit{p.trips[l], mostChannels})
		case needsShort && slices.Contains(p.vectorisedInside(), l):
			p.limits = append(p.limits, limit{p.trips[l], most})
		}
	}
}

func (p *plan) gainAt(width int64) float64 {
	return p.cycles(p.Loop.Loop, 1) * float64(width) / p.cycles(p.Loop.Loop, width)
}

func (p *plan) chooseWidth(always bool) error {
	widths := p.widths()
	if len(widths) == 0 {
		return errors.New("it has too few iterations to fill a vector")
	}
	const worthWidening = 1.2 // a wider vector leaves more to the scalar loop
	for _, width := range widths {
		if !always && p.hurtsLoneLane(width) {
			continue
		}
		if gain := p.gainAt(width); gain > p.gain*worthWidening {
			p.width, p.gain = width, gain
		}
	}
	switch {
	case always:
	case len(p.Children) == 0 && p.tail == nil && p.model.Vectorised(p.Loop.Loop):
		return errors.New("LLVM can vectorise it")
	case len(p.Children) > 0 && p.model.Unrolled(p.Loop.Loop) && !cost.HasCalls(p.Loop.Loop) && !p.stopsLLVM():
		return errUnrolled
	case p.gain == 0 && p.scattered() == nil:
		return errors.New("a loop inside it may run for too few of the lanes")
	case p.gain < minGain:
		return fmt.Errorf("it would gain too little, as %s", p.drawback())
	}
	return nil
}

// stopsLLVM reports whether LLVM leaves the loop scalar even if it unrolls those inside.
func (p *plan) stopsLLVM() bool {
	return len(p.locals) > 0 || p.tail != nil || slices.ContainsFunc(p.Accumulators, func(acc depend.Accumulator) bool { return p.inOrder(acc) || isSearch(acc) })
}

// widths lists those of one, two and four registers.
func (p *plan) widths() []int64 {
	most := float64(min(maxWidth, p.widestForLocals()))
	if trips, ok := p.trips[p.Loop.Loop]; ok {
		if p.parallel != nil {
			trips = trips.Plus(1) // its test comes last
		}
		most = min(most, trips.Interval().Hi)
	}
	if p.overChannels(p.Loop.Loop) {
		most = mostChannels
	}
	one := p.model.VectorBytes / p.elementSize()
	if p.model.Unrolled(p.Loop.Loop) { // it may well be short
		most = min(most, float64(2*one))
	}
	if slices.ContainsFunc(p.inner(), p.walksRows) {
		most, one = min(most, maxStreams), min(one, maxStreams)
	}
	return slices.DeleteFunc([]int64{one, 2 * one, 4 * one}, func(width int64) bool { return float64(width) > most })
}

// inner lists the instructions of the inner loops that the vector loop has too, or its own if there are none.
func (p *plan) inner() []*ssa.Instr {
	return slices.DeleteFunc(slices.Collect(p.Instrs()), func(in *ssa.Instr) bool {
		return !p.needed[in] || len(p.Children) > 0 && p.loopOf(in.Block()) == p.Loop.Loop
	})
}

// elementSize is that of the widest variable of the inner loops, and at least that of an int.
func (p *plan) elementSize() int64 {
	size := int64(4)
	for _, in := range p.inner() {
		if p.varying[in] && (in.Op == ssa.OpPhi || in.Type().IsFloat() || in.Op == ssa.OpLoad && in.Type().IsInt() && p.accesses[in].inVectors()) {
			size = max(size, p.sizeOf(in.Type()))
		}
	}
	return size
}

// scattered returns an access that an inner loop makes a lane at a time, or nil.
func (p *plan) scattered() *ssa.Instr {
	return seq.Find(slices.Values(p.inner()), p.isScattered)
}

func (p *plan) isScattered(in *ssa.Instr) bool {
	a := p.accesses[in]
	return a != nil && p.varying[in] && p.locals[in] == nil && !a.inVectors() && !p.hoisted(in)
}

// walksRows reports whether an access in an innermost loop may give each lane a line of the cache.
func (p *plan) walksRows(in *ssa.Instr) bool {
	if !p.isScattered(in) || len(p.loopOf(in.Block()).Children) > 0 {
		return false
	}
	bytes, constant := p.accesses[in].stride.Const()
	return !p.accesses[in].affine || !constant || max(bytes, -bytes) > mostChannels*p.sizeOf(in.AccessType())
}

// hoisted reports whether a load is done about once for each run of its loop.
func (p *plan) hoisted(in *ssa.Instr) bool {
	b := in.Block()
	l := p.loopOf(b)
	return in.Op == ssa.OpLoad && l != p.Loop.Loop && !l.Defines(in.Address()) && (p.accesses[in].kept || !p.masked(b)) && !p.overwritten(in, l)
}

func (p *plan) drawback() string {
	switch {
	case len(p.vectorisedInside()) > 0:
		return "LLVM can vectorise a loop inside it"
	case p.scattered() != nil:
		return "its lanes would access memory one by one"
	case slices.ContainsFunc(p.inner(), p.model.ByLane):
		return "its lanes would call or divide one by one"
	case slices.ContainsFunc(p.Blocks, p.masked):
		return "many of its lanes would be idle"
	}
	return "little of its work is arithmetic"
}

// cycles estimates one iteration of l, for that many lanes; 1 stands for the original.
func (p *plan) cycles(l *loops.Loop, width int64) float64 {
	var own, inner float64
	for _, b := range l.Blocks {
		if p.loopOf(b) == l {
			own += p.likelihood(b, width) * p.blockCycles(b, width)
		}
	}
	if l == p.Loop.Loop && p.tail != nil && width == 1 {
		own += p.likelihood(p.tail.start, 1) * p.tailCycles(l)
	}
	for _, child := range l.Children {
		if !p.headHas(child.Header) {
			continue
		}
		entered := p.likelihood(child.Preheader(), width)
		if width == 1 && entered < 1 && p.localLength(child) > 0 { // as into a list of the best, which few candidates make
			entered /= 8
		}
		inner += entered * p.tripsOf(child) * p.waiting(child, width) * p.cycles(child, width)
	}
	switch {
	case l == p.Loop.Loop && width > 1:
		issue, latency := p.orderedCycles(width)
		return max(own+inner+issue, latency)
	case l == p.Loop.Loop && !p.model.Unrolled(l):
		return own + inner
	case width == 1 && p.getsVectors(l):
		return p.inLLVMsVectors(l, own+inner)
	case width == 1 && len(l.Children) == 0 && l != p.Loop.Loop && p.scattered() != nil && seq.Any(l.Instrs(), p.bySeries):
		return max(own/8, p.model.Recurrence(l, nil)) // it gets lanes of its own
	case width == 1:
		return max(own+inner, p.model.Recurrence(l, nil))
	}
	recurrence := p.model.Recurrence(l, func(phi *ssa.Instr) bool { return p.varying[phi] })
	if p.divergent[l] && slices.ContainsFunc(slices.Collect(l.Instrs()), p.isQuieted) {
		recurrence = 2*recurrence + maskLatency // its arithmetic waits for the test that gives the mask
	} else if p.divergent[l] {
		recurrence = max(recurrence, maskLatency)
	}
	return max(own+inner+p.upkeep(l, width), recurrence)
}

// inLLVMsVectors is the share of an iteration in a loop that LLVM vectorises. A short one is mostly its entry, and what it
// leaves to scalar code.
func (p *plan) inLLVMsVectors(l *loops.Loop, scalar float64) float64 {
	lanes, trips := float64(p.model.VectorBytes/p.elementSize()), p.tripsOf(l)
	if n, constant := p.trips[l].Const(); constant && n > 0 {
		return scalar/min(lanes, float64(n)) + sumCycles/2/float64(n)
	}
	return min(scalar, scalar/lanes+(sumCycles+scalar*lanes/4)/trips)
}

// isQuieted reports whether the idle lanes of an instruction get other operands.
func (p *plan) isQuieted(in *ssa.Instr) bool {
	return p.needed[in] && p.varying[in] && p.masked(in.Block()) && emit.Raises(in)
}

// isErratic reports whether a branch is likely to be hard to predict: it tests a value against a threshold, or is part of a sort.
func (p *plan) isErratic(b *ssa.Block) bool {
	if !p.forks(b) || b.Terminator().Op != ssa.OpCondBr {
		return false
	}
	sources := p.Sources(b.Terminator().Arg(0))
	return (len(p.sums) > 0 || p.tail != nil) && ssa.Match(b.Terminator().Arg(0), ssa.OpFCmp) != nil ||
		slices.ContainsFunc(sources, func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad && p.locals[in] != nil })
}

// waiting is how much longer the slowest lane is in a loop than the average one.
func (p *plan) waiting(l *loops.Loop, width int64) float64 {
	if !p.divergent[l] || p.isClamped(l) {
		return 1
	}
	return 1.4 + 0.1*math.Log2(float64(width))
}

// hurtsLoneLane reports whether a loop is much slower in vectors if just one lane runs it: because no other
// enters it or, which is less likely, because all others leave it early, and it is too light to hide its masks.
func (p *plan) hurtsLoneLane(width int64) bool {
	const ifNoneEnters, ifAllLeave = 1.25, 4
	for l := range p.Nest() {
		if l == p.Loop.Loop || !p.headHas(l.Header) || p.isClamped(l) || p.localLength(l) > 0 {
			continue
		}
		slowdown := func(width int64) float64 { return p.cycles(l, width) / p.cycles(l, 1) }
		if entry := l.Preheader(); p.partial[entry] && !p.onSpine(entry) && !p.skippedRarely(entry) && !p.withinBorders(entry) && slowdown(width) > ifNoneEnters ||
			p.divergent[l] && slowdown(p.model.VectorBytes/p.elementSize()) > ifAllLeave {
			return true
		}
	}
	return false
}

func (p *plan) tripsOf(l *loops.Loop) float64 {
	guess := float64(usualTrips)
	if p.overChannels(l) {
		guess = mostChannels
	} else if _, constant := p.trips[l].Const(); p.model.Unrolled(l) && !constant {
		guess = cmp.Or(p.guess, guess)
	}
	if length := p.localLength(l); length > 0 {
		guess = min(guess, length)
	}
	if trips, ok := p.trips[l]; ok {
		return max(min(trips.Interval().Hi, guess), 1)
	}
	return guess
}

// likelihood is how often b runs in an iteration of its loop. A vector runs it for any one lane.
func (p *plan) likelihood(b *ssa.Block, width int64) float64 {
	if p.onSpine(b) || p.partial[b] && (width > 1 || p.withinBorders(b)) || p.skippedRarely(b) {
		return 1
	}
	return 0.5
}

func (p *plan) skippedRarely(b *ssa.Block) bool {
	return cost.SkippedRarely(b) && p.onSpine(b.Preds()[0])
}

func (p *plan) blockCycles(b *ssa.Block, width int64) float64 {
	var sum float64
	for in := range b.Instrs() {
		switch {
		case !p.needed[in] && (width > 1 || !p.adds(in)):
		case width == 1 && in.Op.IsTerminator() && p.isErratic(b):
			sum += mispredict / 5
		case width > 1 && p.bySeries(in):
			sum += p.expCycles(width)
		case in.Op == ssa.OpLoad && p.hoisted(in):
			if width > 1 && p.accesses[in].kept {
				sum += 0.5
			}
		case in.Op.IsTerminator() && width > 1 && p.forks(b):
			sum += 1 + 0.5*p.model.Fills(ssa.I32, width)
		case width > 1 && p.varying[in]:
			if in.Address() != nil {
				sum += p.accessCycles(in, width)
			} else if p.byReciprocal(in) {
				sum += 3 * p.model.Fills(ssa.I64, width)
			} else {
				sum += p.model.Vector(in, width)
			}
			if p.isQuieted(in) { // about every other one needs a choice, which takes longer on narrow registers
				sum += 8 / float64(p.model.VectorBytes) * p.model.Fills(in.Arg(0).Type(), width)
			}
		default:
			issue, _ := p.model.Scalar(in)
			sum += issue
		}
	}
	return sum
}

// byReciprocal reports whether the targets make a multiplication of a division.
func (p *plan) byReciprocal(in *ssa.Instr) bool {
	return in.Op.MayTrap() && in.Type() == ssa.I32 && !ssa.IsConst(in.Arg(1)) && !p.Defines(in.Arg(1)) && !p.masked(in.Block())
}

func (p *plan) accessCycles(in *ssa.Instr, width int64) float64 {
	a, t, masked := p.accesses[in], in.AccessType(), p.masked(in.Block())
	each := 1.0
	if in.Op == ssa.OpStore {
		each = 1.5
	}
	switch {
	case p.locals[in] != nil:
		return p.localCycles(in, width)
	case a.panel != nil:
		return 0.6*p.model.Fills(t, width) + float64(width)/p.tripsOf(a.panel.along.Parent)
	case p.byShuffle(in):
		step := a.steps[len(a.steps)/2]
		cycles := 1.2 * float64(max(step, -step)) * p.model.Fills(t, width)
		if !p.model.Modern && p.sizeOf(t) < 4 { // SSE2 has no shuffle of bytes
			cycles *= 4
		}
		if a.bend != nil || masked { // the test, and a share of the borders
			cycles += 2 + float64(width)/8
		}
		return cycles
	case a.consecutive && !masked:
		return 0.6 * each * p.model.Fills(t, width)
	case a.consecutive && in.Op == ssa.OpLoad && p.masksLoadsOf(t):
		return 1.5 * p.model.Fills(t, width)
	case (a.affine || a.indexed) && !masked:
		return 0.8 * each * float64(width)
	case !masked:
		return 1.5 * each * float64(width)
	}
	return 2.5 * each * float64(width)
}

// upkeep is what a vector loop spends on the results of lanes that leave, and on the variables that
// do not fit the registers beside its temporaries.
func (p *plan) upkeep(l *loops.Loop, width int64) float64 {
	var blends, held float64
	for _, in := range depend.Results(l) {
		if p.divergent[l] && p.needed[in] {
			blends += p.model.Fills(in.Type(), width)
		}
	}
	for phi := range l.Header.Phis() {
		if p.needed[phi] && p.varying[phi] {
			held += p.model.Fills(phi.Type(), width)
		}
	}
	return blends + 2*max(held-0.6*float64(p.model.Registers), 0)
}
