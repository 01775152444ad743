package vectorize

// The lanes' elements may lie a few apart, as one channel of an image does, or run backwards. Whole vectors are then
// loaded from the first element to the last, and a shuffle picks from them:
//
//	s[0:4] += in[3*x], in[3*x+3], in[3*x+6], in[3*x+9]   →   s[0:4] += shuffle(in[3*x : 10], 0, 3, 6, 9)
//
// What lies between two elements of one array can be read. Where the number of channels is known only at run time,
// each usual one has its shuffle.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// mostChannels is the furthest apart that shuffled elements may lie.
const mostChannels = 4

// usualChannels are those of grey, RGB and RGBA images.
var usualChannels = []int64{1, 3, 4}

// findSteps notes the distances, in elements, for which an affine load gets a shuffle.
func (p *plan) findSteps(a *access, in *ssa.Instr) {
	size := p.sizeOf(in.Type())
	switch bytes, constant := a.stride.Const(); {
	case in.Op != ssa.OpLoad || !p.mostlyFull(in.Block()) || !a.oneBase:
	case bytes == size:
		a.steps = []int64{1}
	case depend.Sanitised(p.Header.Func()): // it would object to the elements between
	case constant && bytes != 0 && bytes%size == 0 && max(bytes, -bytes) <= mostChannels*size:
		a.steps = []int64{bytes / size}
	case !constant && len(a.stride.Terms()) == 1 && len(a.stride.Terms()[0].Atoms) == 1 &&
		slices.ContainsFunc(p.Scope.LoopsAround(in.Block())[1:], p.overChannels):
		a.steps = usualChannels
	}
}

// overChannels reports whether a loop seems to go over those of a pixel: it stands between the image's two loops and a
// window, and walks through narrow integers.
func (p *plan) overChannels(l *loops.Loop) bool {
	const depth, widest = 3, 2
	count := p.Scope.Count(l)
	if l.Depth < depth || len(l.Children) == 0 || count == nil || !count.Trips.Invariant() {
		return false
	}
	for in := range l.Instrs() {
		if in.Op != ssa.OpLoad || p.sizeOf(in.Type()) > widest {
			continue
		}
		size := p.sizeOf(in.Type())
		step, rest := p.Scope.Signed(in.Address(), in.Block()).Poly.Split(p.Scope.Counter(l))
		if step.Equal(scev.Const(size)) && hasCommonFactor(rest) {
			return true
		}
	}
	return false
}

// hasCommonFactor reports whether one invariant divides all the terms of a polynomial.
func hasCommonFactor(p scev.Poly) bool {
	terms := p.Terms()
	return len(terms) > 0 && slices.ContainsFunc(terms[0].Atoms, func(a *scev.Atom) bool {
		_, rest := p.Split(a)
		return a.Invariant() && rest.IsZero()
	})
}

// isEven returns whether all lanes are running, and have evenly spaced addresses.
func (w *widener) isEven(a *access) ssa.Value {
	if w.mask == nil {
		return w.straight(a.bend)
	}
	return w.both(w.not(w.anyOf(w.not(w.mask))), w.straight(a.bend))
}

// loadStepping loads by a shuffle if the lanes are even, at one of the access's steps.
func (w *widener) loadStepping(in *ssa.Instr, even ssa.Value, steps []int64) ssa.Value {
	if len(steps) == 0 {
		return w.loadByLane(in)
	}
	a, cond := w.accesses[in], even
	if _, constant := a.stride.Const(); !constant {
		cond = w.both(even, w.e.Compare(ssa.EQ, w.poly(a.stride), emit.I64(steps[0]*w.sizeOf(in.Type()))))
	}
	if cond == ssa.Value(ssa.True) {
		return w.deinterleave(in, steps[0])
	}
	return w.e.Choose(cond,
		func() []ssa.Value { return []ssa.Value{w.deinterleave(in, steps[0])} },
		func() []ssa.Value { return []ssa.Value{w.loadStepping(in, even, steps[1:])} })[0]
}

func (w *widener) deinterleave(in *ssa.Instr, step int64) ssa.Value {
	e, t, first := w.e, w.vectorOf(in.Type()), w.addresses(w.accesses[in], 1)[0]
	lowest, highest := min(0, step*(w.width-1)), max(0, step*(w.width-1))
	result := ssa.Poison(t)
	for start := lowest; start <= highest; start += w.width {
		from := min(start, highest+1-w.width) // the last vector overlaps, so as to end with the last element
		picks := &ssa.Aggregate{Typ: w.vectorOf(ssa.I32)}
		for k := range w.width {
			pick := k
			if at := k * step; at >= start && at < start+w.width {
				pick = w.width + at - from
			}
			picks.Elems = append(picks.Elems, ssa.ConstInt(ssa.I32, pick))
		}
		result = e.Emit(ssa.OpShuffleVector, t, result, w.like(in, e.Load(t, e.Offset(first, emit.I64(from*w.sizeOf(t.Elem))))), picks)
	}
	return result
}

// loadByLane is a gather in little code, for where it is seldom needed.
func (w *widener) loadByLane(in *ssa.Instr) ssa.Value {
	e, a, t := w.e, w.accesses[in], in.Type()
	if w.lone == nil {
		w.lone = &[2]row{w.newRow(ssa.Ptr), w.newRow(ssa.I64)} // all such loads share these, so that the frame stays small
	}
	addresses, results := w.lone[0], row{w, w.lone[1].place, t}
	addressOf := addresses.lane
	if a.bend != nil {
		addresses.set(w.vector(in.Address()))
	} else {
		addressOf = w.addressing(a)
	}
	one := func(k ssa.Value) { e.Store(w.like(in, e.Load(t, addressOf(k))), results.at(k)) }
	if w.mask == nil {
		w.eachLane(one)
	} else {
		results.set(ssa.Zero(w.vectorOf(t)))
		w.eachOf(w.bits(w.mask), one)
	}
	return results.get()
}
