package vectorize

// An iteration of a loop takes the cycles to issue its instructions, or those of its longest
// recurrence if that is more. A wider vector hides a recurrence, as its registers are independent.
// The figures are those of a recent x86 or Arm core, and lean towards the scalar code.

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	minGain = 1.4
	// maxStreams is how many rows may be walked at once: as many as a cache has ways.
	maxStreams = 8
	maxWidth   = 32
	// usualTrips is the guess for an inner loop whose length is not constant.
	usualTrips = 48
	// maxUnrolled is the size up to which LLVM unrolls a loop completely.
	maxUnrolled = 300
	// minWork pays for the run-time checks.
	minWork = 300
	// forwarding is the latency from a store to a load of the same bytes.
	forwarding = 8
	// maskLatency is that from a comparison to a choice by its result.
	maskLatency = 8
)

var errUnrolled = errors.New("its inner loops are short enough for LLVM to unroll")

func (p *plan) chooseWidth(always bool) error {
	widths := []int64{p.width}
	if p.width == 0 {
		widths = p.widths()
	}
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
	case p.unrolledSize(p.Loop.Loop) <= maxUnrolled && !p.hasCalls(p.Loop.Loop):
		return errUnrolled
	case p.gain == 0:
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
	one := p.machine.VectorBytes / p.elementSize()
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
	for _, in := range p.inner() {
		if a := p.accesses[in]; a != nil && p.varying[in] && !a.consecutive && !p.hoisted(in) {
			return in
		}
	}
	return nil
}

// hoisted reports whether a load is done about once for each run of its loop.
func (p *plan) hoisted(in *ssa.Instr) bool {
	b := in.Block()
	l := p.loopOf(b)
	return in.Op == ssa.OpLoad && l != p.Loop.Loop && !l.Defines(in.Address()) && (p.accesses[in].kept || !p.masked(b)) && !p.overwritten(in, l)
}

func (p *plan) drawback() string {
	switch {
	case slices.ContainsFunc(slices.Collect(p.Nest()), p.vectorisedByLLVM):
		return "LLVM can vectorise a loop inside it"
	case p.scattered() != nil:
		return "its lanes would access memory one by one"
	case slices.ContainsFunc(p.inner(), p.byLane):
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
	case width == 1 && p.vectorisedByLLVM(l):
		return own / float64(p.machine.VectorBytes/p.elementSize())
	case width == 1:
		return max(own+inner, p.recurrence(l, width))
	}
	recurrence := p.recurrence(l, width)
	if p.divergent[l] && slices.ContainsFunc(slices.Collect(l.Instrs()), p.isQuieted) {
		recurrence = 2*recurrence + maskLatency // its arithmetic waits for the test that gives the mask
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

// hurtsLoneLane reports whether a loop that perhaps just one lane enters is much slower in vectors.
func (p *plan) hurtsLoneLane(width int64) bool {
	const tolerable = 1.25
	for l := range p.Nest() {
		if l != p.Loop.Loop && p.partial[l.Preheader()] && !p.onSpine(l.Preheader()) && !p.skippedRarely(l.Preheader()) &&
			p.cycles(l, width) > tolerable*p.cycles(l, 1) {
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

// skippedRarely reports whether b runs unless two integers are equal, as for all pairs but i and i.
func (p *plan) skippedRarely(b *ssa.Block) bool {
	branch := b.Preds()[0].Terminator()
	if len(b.Preds()) > 1 || branch.Op != ssa.OpCondBr {
		return false
	}
	test, _ := branch.Arg(0).(*ssa.Instr)
	if test == nil || test.Op != ssa.OpICmp || ssa.IsConst(test.Arg(1)) || !p.onSpine(branch.Block()) {
		return false
	}
	return test.Pred == ssa.NE && b == branch.Targets()[0] || test.Pred == ssa.EQ && b == branch.Targets()[1]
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
			sum += 1 + 0.5*p.registers(ssa.I32, width)
		case width > 1 && p.varying[in]:
			sum += p.vectorCycles(in, width)
			if p.isQuieted(in) { // about every other one needs a choice, which takes longer on narrow registers
				sum += 8 / float64(p.machine.VectorBytes) * p.registers(in.Arg(0).Type(), width)
			}
		default:
			issue, _ := p.scalarCycles(in)
			sum += issue
		}
	}
	return sum
}

// scalarCycles returns how long an instruction keeps the core busy, and how long its result takes.
func (p *plan) scalarCycles(in *ssa.Instr) (issue, latency float64) {
	double := in.Type() == ssa.F64
	switch {
	case in.Op == ssa.OpPhi, in.Op == ssa.OpBr, in.Op == ssa.OpGEP, in.Op == ssa.OpTrunc, in.Op == ssa.OpSExt, in.Op == ssa.OpZExt,
		in.Op == ssa.OpFreeze:
		return 0, 0
	case code.IsSqrt(in) || in.Calls("llvm.sqrt"):
		if double {
			return 8, 18
		}
		return 5, 13
	case in.Op == ssa.OpFDiv && double:
		return 4, 14
	case in.Op == ssa.OpFDiv:
		return 4, 11
	case in.Calls("llvm.fmuladd"):
		return 0.4, 4
	case in.Op.MayTrap() && ssa.IsConst(in.Arg(1)):
		return 1, 4
	case in.Op.MayTrap():
		return 6, 12
	case in.Op == ssa.OpFRem:
		return 30, 30
	case in.Call != nil && code.Elementwise(in) == "":
		cycles := max(float64(work.Of(in, p.calls))/2, 20)
		return cycles, cycles
	case in.Op == ssa.OpLoad:
		return 0.4, 5
	case in.Op == ssa.OpStore:
		return 0.7, 0
	case in.Op == ssa.OpMul:
		return 0.7, 3
	case in.Type().IsFloat() && in.Op != ssa.OpSelect && in.Op != ssa.OpFNeg:
		return 0.4, 3.5
	}
	return 0.25, 1
}

// byLane reports whether the machine does an operation on a vector one element at a time.
func (p *plan) byLane(in *ssa.Instr) bool {
	wide := p.machine.VectorBytes == 64
	switch in.Op {
	case ssa.OpFRem:
		return true
	case ssa.OpSDiv, ssa.OpUDiv, ssa.OpSRem, ssa.OpURem:
		by, constant := in.Arg(1).(ssa.Int)
		return !constant || in.Type() == ssa.I64 && by.Uint64()&(by.Uint64()-1) != 0
	case ssa.OpSIToFP, ssa.OpUIToFP, ssa.OpFPToSI, ssa.OpFPToUI:
		return !wide && (in.Type() == ssa.I64 || in.Arg(0).Type() == ssa.I64)
	case ssa.OpCall:
		plain := code.IsSqrt(in) || slices.Contains([]string{"llvm.fmuladd", "llvm.sqrt", "llvm.fabs", "llvm.copysign", "llvm.minnum",
			"llvm.maxnum"}, code.Elementwise(in))
		// A machine without FMA is too old to round vectors, too.
		return !plain && (code.Elementwise(in) == "" || in.Type().IsFloat() && !p.machine.FMA)
	}
	return false
}

func (p *plan) vectorCycles(in *ssa.Instr, width int64) float64 {
	issue, _ := p.scalarCycles(in)
	if in.Address() != nil {
		return p.accessCycles(in, width)
	}
	registers := p.registers(in.Type(), width)
	if in.Op != ssa.OpPhi && in.Op != ssa.OpCall {
		registers = max(registers, p.registers(in.Arg(0).Type(), width))
	}
	switch {
	case p.byLane(in):
		return (issue + 2) * float64(width)
	case in.Op == ssa.OpPhi && in.Block() == p.loopOf(in.Block()).Header:
		return 0
	case in.Op == ssa.OpMul && in.Type() == ssa.I64, in.Op.MayTrap() && !isPowerOfTwo(in.Arg(1)),
		in.Calls("llvm.ctpop"), in.Calls("llvm.ctlz"), in.Calls("llvm.cttz"):
		return 3 * registers
	case !in.Type().IsFloat() && in.Op != ssa.OpFCmp && !p.machine.FMA: // before AVX2, many take several instructions
		return max(2*issue, 0.7) * registers
	case p.machine.VectorBytes == 64:
		return max(2*issue, 0.5) * registers
	}
	return max(issue, 0.4) * registers
}

func isPowerOfTwo(v ssa.Value) bool {
	c, ok := v.(ssa.Int)
	return ok && c.Uint64()&(c.Uint64()-1) == 0
}

func (p *plan) accessCycles(in *ssa.Instr, width int64) float64 {
	a, t, masked := p.accesses[in], in.AccessType(), p.masked(in.Block())
	each := 1.0
	if in.Op == ssa.OpStore {
		each = 1.5
	}
	switch {
	case a.consecutive && !masked:
		return 0.6 * each * p.registers(t, width)
	case a.consecutive && in.Op == ssa.OpLoad && p.machine.VectorBytes >= 32 && p.sizeOf(t) >= 4:
		return 1.5 * p.registers(t, width)
	case a.affine && !masked:
		return 0.8 * each * float64(width)
	case !masked:
		return 1.5 * each * float64(width)
	}
	return 2.5 * each * float64(width)
}

func (p *plan) registers(t *ssa.Type, width int64) float64 {
	return math.Ceil(float64(p.sizeOf(t)*width) / float64(p.machine.VectorBytes))
}

// upkeep is what a vector loop spends on the results of lanes that leave, and on the variables that
// do not fit the registers beside its temporaries.
func (p *plan) upkeep(l *loops.Loop, width int64) float64 {
	var blends, held float64
	for _, in := range depend.Results(l) {
		if p.divergent[l] && p.needed[in] {
			blends += p.registers(in.Type(), width)
		}
	}
	for phi := range l.Header.Phis() {
		if p.needed[phi] && p.varying[phi] {
			held += p.registers(phi.Type(), width)
		}
	}
	return blends + 2*max(held-0.6*float64(p.machine.Registers), 0)
}
