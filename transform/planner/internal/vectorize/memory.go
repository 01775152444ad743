package vectorize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

func (w *widener) load(in *ssa.Instr) ssa.Value {
	a, t := w.accesses[in], w.vectorOf(in.Type())
	switch {
	case a.panel != nil:
		return w.loadFromPanel(a.panel)
	case w.byShuffle(in):
		return w.loadStepping(in, w.isEven(a), a.steps)
	case !a.affine && !a.indexed:
		return w.maskedAccess("gather", in, w.vector(in.Address()))
	case a.consecutive && w.mask != nil:
		return w.maskedAccess("load", in, w.addresses(a, 1)[0])
	case a.consecutive:
		return w.like(in, w.e.Load(t, w.addresses(a, 1)[0]))
	}
	result := ssa.Poison(t)
	for k, address := range w.addresses(a, w.width) {
		result = w.withLane(result, emit.I64(int64(k)), w.like(in, w.e.Load(in.Type(), address)))
	}
	return result
}

// byShuffle reports whether a load takes that way, which for consecutive elements only pays if the machine cannot mask it.
func (p *plan) byShuffle(in *ssa.Instr) bool {
	a := p.accesses[in]
	return len(a.steps) > 0 && (!a.consecutive || p.masked(in.Block()) && !p.masksLoadsOf(in.Type()))
}

func (p *plan) masksLoadsOf(t *ssa.Type) bool {
	return p.model.VectorBytes == 64 || p.model.VectorBytes == 32 && p.sizeOf(t) >= 4
}

func (w *widener) store(in *ssa.Instr) {
	a, v := w.accesses[in], w.vector(in.Arg(0))
	switch {
	case !a.affine:
		w.maskedAccess("scatter", in, v, w.vector(in.Address()))
	case a.consecutive && w.mask != nil:
		w.maskedAccess("store", in, v, w.addresses(a, 1)[0])
	case a.consecutive:
		w.like(in, w.e.Store(v, w.addresses(a, 1)[0]))
	default:
		for k, address := range w.addresses(a, w.width) {
			w.like(in, w.e.Store(w.lane(v, emit.I64(int64(k))), address))
		}
	}
}

// like gives a new access what is known of the original's memory.
func (w *widener) like(original, in *ssa.Instr) *ssa.Instr {
	in.Align, in.Meta = code.LaneAlignment(original), w.aliasing(original)
	return in
}

// aliasing returns the attachments that hold for a copy of an instruction.
func (p *plan) aliasing(in *ssa.Instr) ssa.Attachments {
	if p.opensScopes {
		return in.Meta.Only("tbaa")
	}
	return slices.Concat(in.Meta.Only("tbaa"), in.Meta.Only("alias.scope"), in.Meta.Only("noalias"))
}

// maskedAccess calls llvm.masked.KIND for the running lanes. The operands end with the address.
func (w *widener) maskedAccess(kind string, in *ssa.Instr, operands ...ssa.Value) ssa.Value {
	call := w.e.Masked(kind, w.vectorOf(in.AccessType()), code.LaneAlignment(in), w.flatten(running(w.mask)), operands...)
	call.Meta = w.aliasing(in)
	return call
}

// addresses returns those of the first lanes. They come from the polynomial, and not from the
// original's arithmetic, which in an idle lane may overflow.
func (w *widener) addresses(a *access, count int64) []ssa.Value {
	of := w.addressing(a)
	var list []ssa.Value
	for k := range count {
		list = append(list, of(emit.I64(k)))
	}
	return list
}

// addressing returns a function from a lane to its address.
func (w *widener) addressing(a *access) func(k ssa.Value) ssa.Value {
	e := w.e
	var base ssa.Value
	if a.Base.Invariant() {
		base = e.Invariant(a.Base.Value)
	} else {
		base = w.value(a.Base.Value)
	}
	if a.indexed {
		return func(k ssa.Value) ssa.Value { return e.Offset(base, w.polyAt(a.Poly, k)) }
	}
	offset, stride := w.poly(a.Poly), w.poly(a.stride)
	return func(k ssa.Value) ssa.Value { return e.Offset(w.lane(base, k), e.Add(offset, e.Mul(stride, k))) }
}

// poly computes a polynomial for the first lane.
func (w *widener) poly(p scev.Poly) ssa.Value { return w.polyAt(p, emit.I64(0)) }

func (w *widener) polyAt(p scev.Poly, k ssa.Value) ssa.Value {
	return w.e.Sum(p, func(a *scev.Atom) ssa.Value {
		if a.Kind == scev.Varying {
			return w.e.Resize(w.lane(w.value(a.Value), k), ssa.I64, true)
		}
		if a == w.counter() {
			return w.e.Add(w.e.Counters[a], k)
		}
		return w.e.Poly(a.Poly())
	})
}

// loadKept does the kept loads of a block again whenever a lane gets there for the first time.
func (w *widener) loadKept(b *ssa.Block) {
	loaded, mask := w.level.loaded[b], w.mask
	if loaded == nil {
		return
	}
	w.e.If(w.anyOf(w.both(mask, w.not(loaded.get()))), func() {
		loaded.or(mask)
		w.mask = loaded.get()
		for in := range b.Instrs() {
			if kept := w.level.kept[in]; kept != nil {
				kept.set(w.load(in))
			}
		}
	}, nil)
	w.mask = mask
}
