// Package partition runs a loop that scatters in parallel, by giving each thread a part of the output: the owner computes.
//
// Every thread runs all iterations, so each element gets its updates in their order. The gain lies in the inner loops
// that a thread skips, because all that they write belongs to others.
//
//	for (s...)                             cilk_for (each part [lo, hi) of grid)
//	  for (k = 0; k < m; k++)        →       for (s...)
//	    grid[at[s] + k] += f(s, k);            if (at[s] < hi && at[s] + m > lo)
//	                                             for (k...) if (at[s] + k in the part) grid[at[s] + k] += f(s, k);
package partition

import (
	"errors"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForCPU is the candidate.
var ForCPU = &planning.Candidate{Propose: propose, Quick: true}

const (
	// mostRepeated is the greatest share of the loop that all threads may have to do.
	mostRepeated = 0.25
	// testCycles is the price of deciding whether to skip a loop.
	testCycles = 4
	leastTrips = 6
)

var errNoShare = errors.New("each thread would have to do too much of it")

type plan struct {
	*depend.Scatter
	e          *emit.Emitter
	iterations ssa.Value
}

func propose(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	if f.GPU || planning.Directed(l) != nil {
		return nil, errNoShare
	}
	scatter, err := depend.Scattering(l, f.Alias())
	if err != nil {
		return nil, err
	}
	// A loop whose place the data does not decide most likely runs across all parts.
	scatter.Skippable = slices.DeleteFunc(scatter.Skippable, func(skip depend.Skippable) bool {
		return skip.Probes[0].Lo.Known() || scatter.Scope.Count(skip.Loop).Trips.Interval().Hi < leastTrips && len(skip.Children) == 0
	})
	p, work, tests := &plan{Scatter: scatter}, cost.OfLoop(scatter.Scope, l, f.Calls), map[*loops.Loop]float64{}
	skipped := func(inner *loops.Loop) float64 {
		if !slices.ContainsFunc(p.Skippable, func(skip depend.Skippable) bool { return skip.Loop == inner }) {
			return 0
		}
		tests[inner.Parent] += testCycles
		return math.Inf(1)
	}
	whole, repeated := work.Cycles(nil), work.Cycles(skipped)
	repeated += work.Weigh(tests)
	if len(p.Skippable) == 0 || !p.LocalsFitStack() || !f.NoCostModel && (repeated > mostRepeated*whole || work.MostCycles() < cost.Parallel) {
		return nil, errNoShare
	}
	version := emit.Version{
		Nests: []*loops.Loop{l}, Scope: p.Scope, Work: []cost.Work{work}, Checks: &p.Checks,
		Least: emit.AtLeast(cost.Parallel), Code: p.rewrite, Marks: []emit.Mark{emit.Settled, emit.Spare},
		Pays: func(e *emit.Emitter) { e.RequireAtLeast(e.Workers(), emit.I64(2)) },
		Require: func(e *emit.Emitter) {
			p.iterations = e.Exact(p.Count.Trips)
			e.RequireAtLeast(p.iterations, emit.I64(1))
		},
	}
	gain := max(whole/(repeated+cost.InParallel(whole, 1)), 1)
	return &planning.Plan{Version: version, Gain: gain, Parallel: true, Verdict: func(*loops.Loop) *finding.Finding {
		conditions := append([]string{"it has enough work, at least " + finding.Number(cost.Parallel) + " cycles"}, p.Conditions()...)
		return finding.Of(finding.Loop, finding.Parallel, "loop runs in parallel, with a part of ", p.Array.Name(), " for each thread").If(conditions...)
	}}, nil
}

func (p *plan) rewrite(e *emit.Emitter) {
	const line = 64
	p.e = e
	body, parts := emit.BodyOf(p.Loop.Loop, p.Count), e.Workers()
	start := e.Poly(p.Array.Base.Poly().Add(p.Lo))
	width := e.Binary(ssa.OpAnd, 0, e.Add(e.FloorDiv(e.Max(e.Poly(p.Hi.Sub(p.Lo)), emit.I64(0)), parts), emit.I64(line-1)), emit.I64(-line))
	border := func(part ssa.Value, open int64, at ssa.Value) ssa.Value {
		return e.Select(e.Compare(ssa.EQ, part, at), emit.I64(open), e.Add(start, e.Mul(part, width)))
	}
	finals := seq.Map(body.Phis, func(phi *ssa.Instr) ssa.Value { return e.Local(phi.Type()) })
	e.Parallel(parts, func(part ssa.Value) {
		c, hull := ssa.NewCloner(), e.NewHulls(1)
		for _, local := range p.Locals {
			e.Insert(c.CloneInstr(local, e.Func()))
		}
		own := span{border(part, math.MinInt64, emit.I64(0)), border(e.Add(part, emit.I64(1)), math.MaxInt64, parts)}
		state := e.Count(emit.I64(0), p.iterations, seq.Map(body.Phis, e.Initial), func(index ssa.Value, state []ssa.Value) []ssa.Value {
			e.Counters[p.Scope.Counter(p.Loop.Loop)] = index
			e.UseEarly(c)
			next := body.Copy(e.Writer, c, state)
			p.confine(c, hull, own)
			return next
		})
		e.If(e.Compare(ssa.EQ, part, emit.I64(0)), func() {
			for i, v := range state {
				e.Store(v, finals[i])
			}
		}, nil)
	})
	final := map[*ssa.Instr]ssa.Value{}
	for i, phi := range body.Phis {
		final[phi] = e.Load(phi.Type(), finals[i])
	}
	e.ResumeWith(p.Header, final)
}

// A span is the addresses from lo up to hi.
type span struct{ lo, hi ssa.Value }

// confine keeps the copy of an iteration to a thread's own part.
func (p *plan) confine(c *ssa.Cloner, hull emit.Hulls, own span) {
	e, prober := p.e, p.e.Prober(p.Loop, c)
	within := map[*loops.Loop]ssa.Value{}
	for _, skip := range p.Skippable {
		prober.At(skip.Preheader(), func() { hull.Clear(e.Writer) })
		prober.Probe(skip.Probes, hull)
		prober.At(skip.Preheader(), func() {
			lo, hi := hull.Ends(e.Writer, 0)
			within[skip.Loop] = e.Binary(ssa.OpAnd, 0, e.Compare(ssa.SGE, lo, own.lo), e.Compare(ssa.SLE, hi, own.hi))
			enter := e.NewBlock("")
			meets := e.Binary(ssa.OpAnd, 0, e.Compare(ssa.SLT, lo, own.hi), e.Compare(ssa.SGT, hi, own.lo))
			e.CondBr(meets, enter, c.Block(p.Scope.Count(skip.Loop).Exit.To))
			e.MoveToEnd(enter)
		})
	}
	for _, update := range p.Updates {
		original := update[len(update)-1]
		store := c.Value(original).(*ssa.Instr)
		b, rest := code.CutBefore(store)
		w := code.At(b)
		address := w.Emit(ssa.OpPtrToInt, ssa.I64, store.Address())
		var mine, all ssa.Value = w.Binary(ssa.OpAnd, 0, w.Compare(ssa.SGE, address, own.lo), w.Compare(ssa.SLT, address, own.hi)), ssa.False
		for _, skip := range p.Skippable {
			if skip.Defines(original) {
				all = within[skip.Loop] // LLVM makes a copy of the loop for this case
			}
		}
		var end *ssa.Block
		w.If(w.Binary(ssa.OpOr, 0, all, mine), func() { end = w.Block() }, nil)
		for _, in := range update {
			c.Value(in).(*ssa.Instr).MoveBefore(end.Terminator())
		}
		w.Br(rest)
	}
}
