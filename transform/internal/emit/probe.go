package emit

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Hulls hold the low and the high end of each hull.
type Hulls struct {
	ends []ssa.Value
	// inMemory keeps LLVM from making registers of them, which the loops around would have to carry.
	inMemory bool
	// Scopes tell LLVM that they are not the program's memory.
	Scopes ssa.Attachments
}

// NewHulls declares some empty ones. It must be called in the first block of a task.
func (e *Emitter) NewHulls(count int) (h Hulls) {
	for range 2 * count {
		h.ends = append(h.ends, e.Alloca(ssa.I64))
	}
	h.Clear(e.Writer)
	return h
}

// HullsAt returns those in an array of the runtime's struct weft_hull.
func (e *Emitter) HullsAt(table ssa.Value, count int) Hulls {
	h := Hulls{inMemory: true}
	for i := range 2 * count {
		h.ends = append(h.ends, e.GEP(ssa.InBounds, ssa.I64, table, I64(int64(i))))
	}
	return h
}

// Clear makes them empty.
func (h Hulls) Clear(w *code.Writer) {
	for i, end := range h.ends {
		w.Store(I64([]int64{math.MaxInt64, math.MinInt64}[i%2]), end)
	}
}

// Ends returns those of one.
func (h Hulls) Ends(w *code.Writer, i int) (lo, hi *ssa.Instr) {
	return w.Load(ssa.I64, h.ends[2*i]), w.Load(ssa.I64, h.ends[2*i+1])
}

// Widen adds the addresses from lo up to hi to one.
func (h Hulls) Widen(w *code.Writer, i int, lo, hi ssa.Value) {
	oldLo, oldHi := h.Ends(w, i)
	widen := func() {
		for _, store := range []*ssa.Instr{w.Store(w.Min(oldLo, lo), h.ends[2*i]), w.Store(w.Max(oldHi, hi), h.ends[2*i+1])} {
			store.Meta = h.Scopes
		}
	}
	if !h.inMemory {
		widen()
		return
	}
	oldLo.Flags, oldHi.Flags = ssa.Volatile, ssa.Volatile
	oldLo.Meta, oldHi.Meta = h.Scopes, h.Scopes
	test := w.Block()
	w.If(w.Binary(ssa.OpOr, 0, w.Compare(ssa.SLT, lo, oldLo), w.Compare(ssa.SGT, hi, oldHi)), widen, nil)
	code.Expect(test.Terminator(), 1)
}

// Save stores them as such an array.
func (h Hulls) Save(w *code.Writer, table ssa.Value) {
	for i, end := range h.ends {
		w.Store(w.Load(ssa.I64, end), w.GEP(ssa.InBounds, ssa.I64, table, I64(int64(i))))
	}
}

// A Prober adds code to the copy of one iteration of a loop. It computes polynomials there, of values that vary too.
type Prober struct {
	*Emitter
	loop     *depend.Loop
	copy     *ssa.Cloner
	counters map[*loops.Loop]ssa.Value
	tails    map[*ssa.Block]*ssa.Block // what is left of the copy of a block, after the code that was added
	again    map[ssa.Value]ssa.Value   // what has been computed ahead of its place, and is still at hand
}

// Prober returns one for the iteration that c has just copied.
func (e *Emitter) Prober(l *depend.Loop, c *ssa.Cloner) *Prober {
	return &Prober{Emitter: e, loop: l, copy: c, counters: map[*loops.Loop]ssa.Value{}, tails: map[*ssa.Block]*ssa.Block{}}
}

// At runs write, with the emitter at the end of the copy of a block. It may add blocks.
func (p *Prober) At(b *ssa.Block, write func()) {
	outer := p.Builder
	p.Builder, p.tails[b] = code.CutBefore(cmp.Or(p.tails[b], p.copy.Block(b)).Terminator())
	p.again = map[ssa.Value]ssa.Value{}
	write()
	p.Br(p.tails[b])
	p.Builder = outer
}

// Probe widens the hulls by what the probes find.
func (p *Prober) Probe(probes []depend.Probe, hulls Hulls) {
	for probes = slices.Clone(probes); len(probes) > 0; {
		first := probes[0]
		alike := func(other depend.Probe) bool {
			return other.At == first.At && slices.EqualFunc(other.Runs, first.Runs, scev.Poly.Equal)
		}
		var under func(runs []scev.Poly)
		under = func(runs []scev.Poly) {
			if len(runs) > 0 {
				p.If(p.Compare(ssa.SGE, p.Value(runs[0], first.At), I64(0)), func() { under(runs[1:]) }, nil)
				return
			}
			for _, probe := range probes {
				if alike(probe) {
					lo, hi := p.ends(probe)
					hulls.Widen(p.Writer, probe.Hull, lo, hi)
				}
			}
		}
		p.At(first.At, func() { under(first.Runs) })
		probes = slices.DeleteFunc(probes, alike)
	}
}

func (p *Prober) ends(probe depend.Probe) (lo, hi ssa.Value) {
	if probe.Over != nil {
		return p.Value(probe.Lo, probe.At), p.Value(probe.Hi, probe.At)
	}
	var address ssa.Value = p.Emit(ssa.OpPtrToInt, ssa.I64, p.compute(probe.Location.Ptr, probe.At))
	if probe.At != probe.Instr.Block() { // where the access is not made, its address may be poison
		address = p.Emit(ssa.OpFreeze, ssa.I64, address)
	}
	return p.Add(address, p.Value(probe.Lo, probe.At)), p.Add(address, p.Value(probe.Hi, probe.At))
}

// Value computes a polynomial at the end of a block, from within At.
func (p *Prober) Value(poly scev.Poly, at *ssa.Block) ssa.Value {
	return p.Sum(poly, func(a *scev.Atom) ssa.Value {
		switch {
		case a.Invariant(), a.Kind == scev.Counter && a.Loop == p.loop.Loop:
			return p.atom(a)
		case a.Kind == scev.Counter:
			return p.counter(a.Loop)
		case a.Kind != scev.Varying:
			return compound(p.Builder, a.Kind, p.Value(a.X, at), p.Value(a.Y, at))
		}
		v := p.compute(a.Value, at)
		if v.Type().IsPtr() {
			v = p.Emit(ssa.OpPtrToInt, ssa.I64, v)
		}
		return p.Resize(p.Emit(ssa.OpFreeze, v.Type(), v), ssa.I64, true)
	})
}

// compute returns the copy of a value, and computes it again if that comes only after the block.
func (p *Prober) compute(v ssa.Value, at *ssa.Block) ssa.Value {
	if p.loop.Available(v, at) {
		return p.copy.Value(v)
	}
	if p.again[v] == nil {
		c := ssa.NewCloner()
		for _, arg := range v.(*ssa.Instr).Args() {
			c.Values[arg] = p.compute(arg, at)
		}
		again := p.Insert(c.CloneInstr(v.(*ssa.Instr), p.Func()))
		again.Meta, p.again[v] = again.Meta.Only("tbaa"), again
	}
	return p.again[v]
}

// counter gives the copy of an inner loop a variable that counts its iterations.
func (p *Prober) counter(l *loops.Loop) ssa.Value {
	if p.counters[l] == nil {
		header := p.copy.Block(l.Header)
		phi := ssa.Before(header.First()).Phi(ssa.I64)
		next := ssa.Before(header.InsertionPoint()).Binary(ssa.OpAdd, ssa.NSW|ssa.NUW, phi, I64(1))
		for _, pred := range header.Preds() {
			if pred.Terminator() == p.copy.Value(l.Latch().Terminator()) {
				phi.AddIncoming(next, pred)
			} else {
				phi.AddIncoming(I64(0), pred)
			}
		}
		p.counters[l] = phi
	}
	return p.counters[l]
}
