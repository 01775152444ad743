package vectorize

// This file applies the cost model's prices to the code that the vector loop will have. A wider vector hides
// a recurrence, as its registers are independent. In doubt, the estimates lean towards the scalar code.

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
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
		entry := l.Preheader()
		if p.partial[entry] && !p.skippedRarely(entry) && !p.withinBorders(entry) && slowdown(width) > ifNoneEnters ||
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
			switch {
			case in.Address() != nil:
				sum += p.accessCycles(in, width)
			case p.byReciprocal(in):
				sum += 3 * p.model.Fills(ssa.I64, width)
			default:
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

// hideFromNeighbours keeps LLVM from learning that a row is short, if other loops go over it too. It would give those
// one masked vector, whose store the next row has to wait for.
func (p *plan) hideFromNeighbours(e *emit.Emitter, least ssa.Value) ssa.Value {
	if _, constant := p.Count.Trips.Const(); constant || len(p.Children) > 0 || p.Parent == nil || len(p.Parent.Children) == 1 {
		return least
	}
	return e.Opaque(least)
}
