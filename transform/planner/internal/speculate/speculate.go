// Package speculate runs the bulk of a loop ahead, in parallel, and the rest of it in order, from a log.
//
// That takes loops which scatter, filter, or may be left early. A chunk of iterations writes nothing until all
// before it are done, so one that meets a failing check or a break is just dropped, with all after it, and the
// original goes on from there.
//
//	for (i = 0; i < n; i++) {          each chunk, in parallel:
//	  x = f(a[i]);                       for (i...) { x = f(a[i]); if (x != x) give up; if (x > 0) *log++ = x; }
//	  assert(x == x);            →     each chunk, in order:
//	  if (x > 0) out[k++] = x;           for (x in its log) out[k++] = x;
//	}                                  the original, from the first iteration that is not done
package speculate

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForCPU is the candidate.
var ForCPU = &planning.Candidate{Propose: propose, Quick: true}

const (
	// leastCycles pays for threads, and for the system calls that guard against faults.
	leastCycles = 5 * cost.Parallel
	// leastSearch is what an iteration must take in a loop that may break, as it may well do so at once.
	leastSearch = 100
	// The original does the iteration that breaks once more. So that must be short: these bound its cycles, and its fuel.
	mostSearch, searchFuel = 1_000_000, 1 << 18
	heavyIteration         = 200 // cycles
	// entryCycles and operandCycles are the price of writing a log's entry, and again of reading it.
	entryCycles, operandCycles = 1.5, 0.5
)

var (
	errUnfit   = errors.New("it cannot run ahead in this build")
	errNoShare = errors.New("too little of its work could run ahead")
)

type plan struct {
	*depend.Ahead
	work    cost.Work
	entries []entry
	timed   bool // the runtime may give up if the replay takes too long
}

func propose(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	// Timing decides where the original takes over, so the two must give the same bits.
	if f.GPU || !f.Exact(l.Blocks) || planning.Directed(l) != nil {
		return nil, errUnfit
	}
	ahead, err := depend.RunAhead(l, f.Alias())
	if err != nil {
		return nil, err
	}
	p := &plan{Ahead: ahead, work: cost.OfLoop(ahead.Scope, l, f.Calls), timed: !f.NoCostModel && !f.Repeatable()}
	if p.entries = p.layOut(); !p.fits() || p.Speculative && depend.Sanitised(f.Func) {
		return nil, errUnfit
	}
	gain := p.gain(cost.For(p.Scope, f.Calls))
	small := p.work.MostCycles() < leastCycles || p.breaks() && p.work.Iteration().Cycles(nil) < leastSearch
	if gain == 0 || small && !f.NoCostModel || p.Count.Trips.Plus(-2).Negative() || len(p.entries)+len(p.Scope.EarlyExits()) == 0 {
		return nil, errNoShare
	}
	return &planning.Plan{Version: p.version(), Gain: max(gain, 1), Parallel: true, Doubtful: true, Verdict: p.verdict}, nil
}

func (p *plan) fits() bool {
	layout := p.Header.Func().Module().Layout
	tooLarge := func(phi *ssa.Instr) bool { return !layout.Sized(phi.Type()) || layout.Size(phi.Type()) > variableBytes }
	return p.LocalsFitStack() && !p.elementsClash() && len(p.Carried) <= mostVariables && !slices.ContainsFunc(p.Carried, tooLarge) &&
		!slices.ContainsFunc(p.entries, func(e entry) bool { return !layout.Sized(e.record) || layout.Size(e.record) > largestEntry })
}

// gain returns the speed-up, or 0 if there is too little. Blocks under a condition are mostly the rare ones in such
// loops, so the plan must be good if they are, and no loss if they are not.
func (p *plan) gain(model cost.Model) float64 {
	ordered, extra := map[*ssa.Block]float64{}, map[*ssa.Block]float64{}
	for _, e := range p.entries {
		traffic := entryCycles + operandCycles*float64(len(e.operands))
		ordered[e.block], extra[e.block] = traffic+p.replayCycles(model, e), 2*traffic
	}
	for _, probe := range p.Probes {
		extra[probe.At] += cost.ProbeCycles(probe)
	}
	for _, w := range p.Windows {
		for _, read := range w.Reads {
			extra[read.Instr.Block()] += windowCycles
		}
	}
	whole := p.work.Cycles(nil)
	mostOrdered, leastOrdered := model.Part(p.work, ordered)
	mostExtra, leastExtra := model.Part(p.work, extra)
	if mostOrdered > whole || mostExtra > whole || leastOrdered > whole/3 || leastExtra > whole/3 {
		return 0
	}
	return whole / max(leastOrdered, cost.InParallel(whole+leastExtra, 1))
}

// replayCycles is the time of an entry's instructions. Those that do not wait for each other overlap, as the updates
// of an element's corners do, and so does some of each chain with the next entry. But beside a light iteration, what they
// wait for is their lines, from the cache of the core that replayed last.
func (p *plan) replayCycles(model cost.Model, e entry) float64 {
	var issued, inTurn, longest float64
	ready := map[ssa.Value]float64{}
	for _, in := range e.instrs {
		issue, latency := model.Scalar(in)
		for _, arg := range in.Args() {
			ready[in] = max(ready[in], ready[arg])
		}
		ready[in] += latency
		issued, inTurn, longest = issued+issue, inTurn+latency, max(longest, ready[in])
	}
	if p.work.Iteration().Cycles(nil) < heavyIteration {
		return inTurn / 2
	}
	return min(inTurn/2, issued+longest/2)
}

// breaks reports whether the program may go on after an early exit.
func (p *plan) breaks() bool {
	return slices.ContainsFunc(p.Scope.EarlyExits(), func(exit loops.Edge) bool { return !depend.Fails(exit) })
}

func (p *plan) verdict(*loops.Loop) *finding.Finding {
	var ordered []string
	if seq.Any(p.Instrs(), func(in *ssa.Instr) bool { return p.Ordered[in] && in.Op == ssa.OpStore }) {
		ordered = append(ordered, "its writes")
	}
	if len(p.Carried) > 0 {
		ordered = append(ordered, "the values that it carries")
	}
	if len(p.Appends) > 0 {
		ordered = append(ordered, "what it appends")
	} else if p.MayFail {
		ordered = append(ordered, "the calls that may fail")
	}
	if slices.ContainsFunc(p.Scope.EarlyExits(), func(exit loops.Edge) bool { return !exit.To.IsPad() }) {
		ordered = append(ordered, "an early exit")
	}
	conditions := []string{"it has enough work, at least " + finding.Number(leastCycles) + " cycles", "the program handles no signals"}
	if len(p.Clashes)+len(p.Windows) > 0 {
		conditions = append(conditions, "what it reads turns out not to overlap what it writes")
	}
	return finding.Of(finding.Loop, finding.Parallel, "loop runs in parallel, ahead of "+finding.List(ordered)).
		If(append(conditions, p.Conditions()...)...)
}

func (p *plan) version() emit.Version {
	r := &rewriter{plan: p}
	return emit.Version{
		Nests: []*loops.Loop{p.Loop.Loop}, Scope: p.Scope, Work: []cost.Work{p.work}, Checks: &p.Checks,
		Least: emit.AtLeast(leastCycles), Code: r.rewrite, Marks: []emit.Mark{emit.Settled, emit.Spare, emit.Scalar},
		Unsure: p.breaks() || len(p.Appends) > 0,
		Pays: func(e *emit.Emitter) {
			if e.RequireAtLeast(e.Workers(), emit.I64(2)); p.breaks() {
				e.RequireAtLeast(emit.I64(mostSearch*cost.Tick), e.Work(p.work.Iteration(), cost.LikelyTicks))
			}
		},
		Require: func(e *emit.Emitter) {
			r.iterations = e.Exact(p.Count.Trips)
			e.RequireAtLeast(r.iterations, emit.I64(2))
		},
	}
}
