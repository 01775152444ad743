package vectorize

// This file applies the cost model's prices to the code that the vector loop will have. A wider vector hides
// a recurrence, as its registers are independent. In doubt, the estimates lean towards the scalar code.

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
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
	maxWidth   = 32
	// usualTrips is the guess for an inner loop whose length is not constant.
	usualTrips = 48
	// maskLatency is that from a comparison to a choice by its result.
	maskLatency = 8
)

var errUnrolled = errors.New("its inner loops are short enough for LLVM to unroll")

// chooseShapes keeps a variant if it has more lanes than the one before, or as many that it loads together. Without any
// shape, it returns the reason against the build's own.
func (p *plan) chooseShapes(levels []machine.Level, always bool) error {
	own := p.in(shape{})
	err := own.chooseWidth(always)
	var last *plan
	if err == nil {
		p.shapes, last = append(p.shapes, own.shape), own
	}
	for i := range levels {
		next := p.in(shape{variant: &levels[i]})
		if next.chooseWidth(always) == nil && (last == nil || next.width > last.width || next.width == last.width && p.scattered() == nil) {
			p.shapes, last = append(p.shapes, next.shape), next
		}
	}
	if last != nil {
		return nil
	}
	return err
}

func (p *plan) chooseWidth(always bool) error {
	widths := p.widths()
	if len(widths) == 0 {
		return errors.New("it has too few iterations to fill a vector")
	}
	const worthWidening = 1.2 // a wider vector leaves more to the scalar loop
	scalar := p.cycles(p.Loop.Loop, 1)
	for _, width := range widths {
		if !always && p.hurtsLoneLane(width) {
			continue
		}
		if gain := scalar * float64(width) / p.cycles(p.Loop.Loop, width); gain > p.gain*worthWidening {
			p.width, p.gain = width, gain
		}
	}
	switch {
	case always:
	case p.model.Unrolled(p.Loop.Loop) && !cost.HasCalls(p.Loop.Loop):
		return errUnrolled
	case p.gain == 0 && p.scattered() == nil:
		return errors.New("a loop inside it may run for too few of the lanes")
	case p.gain < minGain:
		return fmt.Errorf("it would gain too little, as %s", p.drawback())
	}
	return nil
}

// widths lists those of one, two and four registers.
func (p *plan) widths() []int64 {
	most := float64(maxWidth)
	if trips, ok := p.trips[p.Loop.Loop]; ok {
		if p.parallel != nil {
			trips = trips.Plus(1) // its test comes last
		}
		most = min(most, trips.Interval().Hi)
	}
	one := p.model.VectorBytes / p.elementSize()
	if p.scattered() != nil {
		most, one = min(most, maxStreams), min(one, maxStreams)
	}
	return slices.DeleteFunc([]int64{one, 2 * one, 4 * one}, func(width int64) bool { return float64(width) > most })
}

// inner lists the instructions of the inner loops that the vector loop has too.
func (p *plan) inner() []*ssa.Instr {
	return slices.DeleteFunc(slices.Collect(p.Instrs()), func(in *ssa.Instr) bool { return !p.needed[in] || p.loopOf(in.Block()) == p.Loop.Loop })
}

// elementSize is that of the widest variable of the inner loops, and at least that of an int.
func (p *plan) elementSize() int64 {
	size := int64(4)
	for _, in := range p.inner() {
		if p.varying[in] && (in.Op == ssa.OpPhi || in.Type().IsFloat()) {
			size = max(size, p.sizeOf(in.Type()))
		}
	}
	return size
}

// scattered returns an access that an inner loop makes a lane at a time, or nil.
func (p *plan) scattered() *ssa.Instr {
	return seq.Find(slices.Values(p.inner()), func(in *ssa.Instr) bool {
		a := p.accesses[in]
		return a != nil && p.varying[in] && !a.consecutive && !p.hoisted(in)
	})
}

// hoisted reports whether a load is done about once for each run of its loop.
func (p *plan) hoisted(in *ssa.Instr) bool {
	b := in.Block()
	l := p.loopOf(b)
	return in.Op == ssa.OpLoad && l != p.Loop.Loop && !l.Defines(in.Address()) && (p.accesses[in].kept || !p.masked(b)) && !p.overwritten(in, l)
}

func (p *plan) drawback() string {
	switch {
	case slices.ContainsFunc(slices.Collect(p.Nest())[1:], p.model.Vectorised):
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
	for _, child := range l.Children {
		inner += p.likelihood(child.Preheader(), width) * p.tripsOf(child) * p.waiting(child, width) * p.cycles(child, width)
	}
	switch {
	case l == p.Loop.Loop:
		return own + inner
	case width == 1 && p.model.Vectorised(l):
		return (own + inner) / float64(p.model.VectorBytes/p.elementSize())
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

// isQuieted reports whether the idle lanes of an instruction get other operands.
func (p *plan) isQuieted(in *ssa.Instr) bool {
	return p.needed[in] && p.varying[in] && p.masked(in.Block()) && emit.Raises(in)
}

// waiting is how much longer the slowest lane is in a loop than the average one.
func (p *plan) waiting(l *loops.Loop, width int64) float64 {
	if !p.divergent[l] {
		return 1
	}
	return 1.4 + 0.1*math.Log2(float64(width))
}

// hurtsLoneLane reports whether a loop is much slower in vectors if just one lane runs it: because no other
// enters it or, which is less likely, because all others leave it early, and it is too light to hide its masks.
func (p *plan) hurtsLoneLane(width int64) bool {
	const ifNoneEnters, ifAllLeave = 1.25, 4
	for l := range p.Nest() {
		if l == p.Loop.Loop {
			continue
		}
		slowdown := func(width int64) float64 { return p.cycles(l, width) / p.cycles(l, 1) }
		if entry := l.Preheader(); p.partial[entry] && !p.onSpine(entry) && !p.skippedRarely(entry) && slowdown(width) > ifNoneEnters ||
			p.divergent[l] && slowdown(p.model.VectorBytes/p.elementSize()) > ifAllLeave {
			return true
		}
	}
	return false
}

func (p *plan) tripsOf(l *loops.Loop) float64 {
	if trips, ok := p.trips[l]; ok {
		return max(min(trips.Interval().Hi, usualTrips), 1)
	}
	return usualTrips
}

// likelihood is how often b runs in an iteration of its loop. A vector runs it for any one lane.
func (p *plan) likelihood(b *ssa.Block, width int64) float64 {
	if p.onSpine(b) || width > 1 && p.partial[b] || p.skippedRarely(b) {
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
		case !p.needed[in]:
		case in.Op == ssa.OpLoad && p.hoisted(in):
			if width > 1 && p.accesses[in].kept {
				sum += 0.5
			}
		case in.Op.IsTerminator() && width > 1 && p.forks(b):
			sum += 1 + 0.5*p.model.Fills(ssa.I32, width)
		case width > 1 && p.varying[in]:
			if in.Address() != nil {
				sum += p.accessCycles(in, width)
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

func (p *plan) accessCycles(in *ssa.Instr, width int64) float64 {
	a, t, masked := p.accesses[in], in.AccessType(), p.masked(in.Block())
	each := 1.0
	if in.Op == ssa.OpStore {
		each = 1.5
	}
	switch {
	case a.consecutive && !masked:
		return 0.6 * each * p.model.Fills(t, width)
	case a.consecutive && in.Op == ssa.OpLoad && p.model.VectorBytes >= 32 && p.sizeOf(t) >= 4:
		return 1.5 * p.model.Fills(t, width)
	case a.affine && !masked:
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
