package partition

import (
	"math"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

func (p *plan) rewrite(e *emit.Emitter) {
	p.e, p.body = e, emit.BodyOf(p.Loop.Loop, p.Count)
	state := seq.Map(p.body.Phis, e.Initial)
	if p.timed {
		state = e.InSlices(p.iterations, state, p.asWritten, p.inParts)
	} else {
		state = p.inParts(emit.I64(0), p.iterations, state)
	}
	final := map[*ssa.Instr]ssa.Value{}
	for i, phi := range p.body.Phis {
		final[phi] = state[i]
	}
	e.ResumeWith(p.Header, final)
}

func (p *plan) asWritten(first, end ssa.Value, state []ssa.Value) []ssa.Value {
	return p.e.Count(first, end, state, func(_ ssa.Value, state []ssa.Value) []ssa.Value {
		return p.body.Copy(p.e.Writer, ssa.NewCloner(), state)
	})
}

func (p *plan) inParts(first, end ssa.Value, state []ssa.Value) []ssa.Value {
	const line = 64
	e := p.e
	parts, start := e.Workers(), e.Poly(p.Array.Base.Poly().Add(p.Lo))
	width := e.Binary(ssa.OpAnd, 0, e.Add(e.FloorDiv(e.Max(e.Poly(p.Hi.Sub(p.Lo)), emit.I64(0)), parts), emit.I64(line-1)), emit.I64(-line))
	border := func(part ssa.Value, open int64, at ssa.Value) ssa.Value {
		return e.Select(e.Compare(ssa.EQ, part, at), emit.I64(open), e.Add(start, e.Mul(part, width)))
	}
	finals := seq.Map(state, func(v ssa.Value) ssa.Value { return e.Local(v.Type()) })
	e.Parallel(parts, func(part ssa.Value) {
		c, hull := ssa.NewCloner(), e.NewHulls(1)
		for _, local := range p.Locals {
			e.Insert(c.CloneInstr(local, e.Func()))
		}
		own := span{border(part, math.MinInt64, emit.I64(0)), border(e.Add(part, emit.I64(1)), math.MaxInt64, parts)}
		last := e.Count(first, end, state, func(index ssa.Value, state []ssa.Value) []ssa.Value {
			e.Counters[p.Scope.Counter(p.Loop.Loop)] = index
			e.UseEarly(c)
			next := p.body.Copy(e.Writer, c, state)
			p.confine(c, hull, own)
			return next
		})
		e.If(e.Compare(ssa.EQ, part, emit.I64(0)), func() {
			for i, v := range last {
				e.Store(v, finals[i])
			}
		}, nil)
	})
	for i, v := range state {
		finals[i] = e.Load(v.Type(), finals[i])
	}
	return finals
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
