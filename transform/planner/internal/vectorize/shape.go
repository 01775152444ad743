package vectorize

// This file chooses how many lanes each vector loop has, and finds the reason if none would pay.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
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
	switch {
	case len(widths) > 0:
	case p.widestForLocals() < p.model.VectorBytes/p.elementSize():
		return errors.New("its local arrays are too large for each lane to have its own")
	default:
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
	return len(p.locals) > 0 || p.tail != nil || slices.ContainsFunc(p.Accumulators, func(acc depend.Accumulator) bool {
		return p.inOrder(acc) || isSearch(acc)
	})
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
		loaded := in.Op == ssa.OpLoad && in.Type().IsInt() && p.accesses[in].inVectors()
		if p.varying[in] && (in.Op == ssa.OpPhi || in.Type().IsFloat() || loaded) {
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
