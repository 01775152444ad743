package parallelize

// A light loop around a floating-point sum takes as long as the sum's chain of additions. Its terms go to a log that
// stays in the first-level cache, so that LLVM can vectorise the rest. The runtime adds them in vector lanes too,
// to the very bits of the ordered sum: see runtime/src/nest/sum.c.
//
//	for (i = 0; i < n; i++)             for (each strip) {
//	  s += (y[i] -= x[i]) * y[i];   →     for (i in it) a[i] = b[i] = y[i] -= x[i];
//	                                      s = weft_rt_sum(s, a, b);
//	                                    }
//
// Where most terms still have to be added one by one, the original does the rest.

import (
	"errors"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

const (
	stripBytes = 1 << 14
	// mostDebt is how many terms' time the blocks that fail may lose, beyond what the others gain. Any sum starts with some.
	mostDebt = 1 << 14
	// shortestRow is the fewest iterations of an inner loop that fill some vectors.
	shortestRow = 24
	// cachedCycles is about what a sum takes whose data no longer fits a cache.
	cachedCycles = 1 << 23
	// cyclesInLanes is what it takes to log a term and to add it.
	cyclesInLanes = 0.7
	// leastCyclesInLanes is the chain of some 600 terms, which the runtime's segments clearly beat.
	leastCyclesInLanes = 2100
	// leastGain leaves room for the blocks that fail.
	leastGain = 1.4
)

// ForSums is the candidate for the loops that nothing else has taken.
var ForSums = &planning.Candidate{
	Refines: true, Quick: true, Takes: hasLooseSum, Propose: proposeLanes, Declined: planning.Because("sum not vectorised"),
}

// hasLooseSum reports whether a loop carries a floating-point number, and no version of a loop around it is likely to run in its place.
func hasLooseSum(f *planning.Facts, l *loops.Loop) bool {
	for around := l; around != nil; around = around.Parent {
		if emit.Settled.On(around) && (around == l || !likelyFallback.On(around)) {
			return false
		}
	}
	// The runtime fuses with the instructions of FMA3.
	return !f.GPU && !strings.Contains(f.Func.Attrs.Value(`"target-features"`), "+fma4") &&
		f.Machine.Known && f.Machine.VectorBytes > 0 && task.At(l.Header).Parent == nil &&
		seq.Any(l.Header.Phis(), func(phi *ssa.Instr) bool { return phi.Type().IsFloat() })
}

func proposeLanes(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	if err := planning.Directed(l); err != nil {
		return nil, err
	}
	found, err := f.Dependences(l, depend.Deferring)
	if err != nil {
		return nil, err
	}
	if !found.OnlySums() {
		return nil, errors.New("it carries a value that is no plain sum")
	}
	p := planFor(f, found)
	if err := p.checkLanes(f); err != nil {
		return nil, err
	}
	p.alone, p.needsWork = true, false
	p.Checks.Others = append(p.Checks.Others, depend.UsualEnvironment{})
	p.findWidened()
	v := p.version()
	v.Least = emit.AtLeast(leastCyclesInLanes)
	v.Pays, v.Unsure, v.Marks = p.paysInLanes, true, []emit.Mark{emit.Settled, emit.Spare}
	// The start of a short sum, which is added in order, is most of it.
	gain := 1.0
	if p.work.Cycles(nil) >= cost.Parallel {
		gain = p.gainInLanes()
	}
	return &planning.Plan{Version: v, Gain: gain, Verdict: func(*loops.Loop) *finding.Finding {
		names := seq.Map(p.Sums, func(sum depend.Sum) string { return srcname.Of(sum.Phi, "a variable") })
		return finding.Of(finding.Loop, finding.Optimised, "loop vectorised, with the bits that ", finding.List(names), " would get in order").
			If(p.conditions(f.NoCostModel)...)
	}}, nil
}

func (p *plan) checkLanes(f *planning.Facts) error {
	for _, sum := range p.Sums {
		skipped := func(in *ssa.Instr) bool {
			return in.Op == ssa.OpSelect || !p.Scope.Dominates(in.Block(), loops.Of(f.Func).Innermost(in.Block()).Latch())
		}
		if t := sum.Phi.Type(); t != ssa.F32 && t != ssa.F64 {
			return errors.New("its type does not fit a lane")
		}
		if slices.ContainsFunc(sum.Steps, skipped) || slices.ContainsFunc(sum.Chain, func(in *ssa.Instr) bool { return in.Op == ssa.OpSelect }) {
			return errors.New("only some iterations add to it")
		}
	}
	switch {
	case len(p.Copies)+len(p.Locals)+len(p.Generators) > 0 || p.Inspection != nil:
		return errors.New("its loop would need private memory or an inspector")
	case f.NoCostModel:
	case p.work.MostCycles() < cost.Parallel:
		return errors.New("it is too short")
	case !p.streams():
		return errors.New("its loop gathers, or has rows that are short or ragged, and waits for those while it adds")
	case cost.HasCalls(p.Loop.Loop) || p.gainInLanes() < leastGain:
		return errors.New("its loop would take about as long without it")
	}
	return nil
}

// streams reports whether the loops that add walk through memory, in rows that may be long and are all alike.
func (p *plan) streams() bool {
	const longestStep = 16
	terms := p.termsByLoop()
	for l := range p.Nest() {
		if count := p.Scope.Count(l); terms[l] > 0 && (count == nil || !count.Trips.Invariant() || count.Trips.Plus(-shortestRow).Negative()) {
			return false
		}
	}
	for _, a := range seq.Flat(p.Arrays, func(array *depend.Array) []*depend.Access { return array.Accesses }) {
		if l := loops.Of(p.Header.Func()).Innermost(a.Instr.Block()); terms[l] > 0 {
			slope, _ := a.Poly.Split(p.Scope.Counter(l))
			step, constant := slope.Const()
			if !constant || max(step, -step) > longestStep || !a.Poly.Known() || a.Base.Kind == scev.Varying && l.Moves(a.Base.Value) {
				return false
			}
		}
	}
	return true
}

func (p *plan) paysInLanes(e *emit.Emitter) {
	terms := p.termsByLoop()
	for l := range p.Nest() {
		if terms[l] > 0 && l != p.Loop.Loop {
			e.RequireAll(p.Scope.Count(l).Trips.Plus(-shortestRow))
		}
	}
	// Plain additions of doubles keep up with main memory, which the original reads meanwhile.
	if len(p.Arrays) > 0 && !slices.ContainsFunc(p.Sums, func(sum depend.Sum) bool { return factorsOf(sum) > 1 || sum.Phi.Type() == ssa.F32 }) {
		e.RequireAtLeast(emit.I64(cachedCycles*cost.Tick), e.Work(p.work, cost.LikelyTicks))
	}
}

func (p *plan) gainInLanes() float64 {
	// LLVM's vectors seldom come near to the ideal, and the data must still stream.
	shortfall := 2.0
	if len(machine.Wider(p.Header.Func(), p.Instrs())) > 0 { // a variant has twice the lanes at least
		shortfall /= 2
	}
	each := p.termsByLoop()
	var visit func(w cost.Work)
	visit = func(w cost.Work) {
		if each[w.Loop] > 0 {
			each[w.Loop] = each[w.Loop]*cyclesInLanes + min(w.Scalar, shortfall*w.Ideal)
		} else {
			each[w.Loop] = w.Likely
		}
		for _, inner := range w.Inner {
			visit(inner)
		}
	}
	visit(p.work)
	return p.work.Cycles(nil) / p.work.Weigh(each)
}

// inStrips returns the totals and then the sums. It leaves in iterations how many it has run.
func (k *chunking) inStrips(totals []ssa.Value) []ssa.Value {
	e := k.e
	k.chunks = emit.I64(1)
	k.sizeLogs(stripBytes, 1)
	head := k.lines(e.Add(k.recordBytes, emit.I64(8)))
	memory := e.Scratch(e.Add(head, k.offsetOfLog(len(k.Sums))))
	debt := e.Offset(memory, k.recordBytes)
	e.Store(emit.I64(0), debt)
	k.buffer = e.Offset(memory, head)

	more := func(first ssa.Value) ssa.Value {
		return e.Binary(ssa.OpAnd, 0, e.Compare(ssa.SLT, first, k.iterations), e.Compare(ssa.SLE, e.Load(ssa.I64, debt), emit.I64(mostDebt)))
	}
	start := slices.Concat([]ssa.Value{emit.I64(0)}, totals, seq.Map(k.Sums, func(sum depend.Sum) ssa.Value { return e.Initial(sum.Phi) }))
	end := e.While(emit.I64(0), k.length, more, start, func(first ssa.Value, now []ssa.Value) []ssa.Value {
		k.first, k.count = first, e.Min(k.length, e.Sub(k.iterations, first))
		k.runChunk(k.newTask(ssa.NewCloner()), emit.I64(0), memory)
		next := append([]ssa.Value{e.Add(first, k.count)}, k.fold(memory, now[1:1+len(totals)])...)
		for i, total := range now[1+len(totals):] {
			factors := [2]ssa.Value{ssa.Zero(ssa.Ptr), ssa.Zero(ssa.Ptr)}
			copy(factors[:], k.logsOf(k.buffer, i))
			terms := e.Load(ssa.I64, k.endOfLog(k.buffer, i, emit.I64(0)))
			next = append(next, e.CallNamed("weft_rt_sum_"+total.Type().Mangled(), total.Type(), emit.RuntimeAttrs,
				total, factors[0], factors[1], terms, debt))
		}
		return next
	})
	e.Release(memory)
	k.iterations = end[0]
	return end[1:]
}
