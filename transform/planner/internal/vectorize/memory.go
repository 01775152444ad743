package vectorize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

func (w *widener) load(in *ssa.Instr) ssa.Value {
	a, t := w.accesses[in], w.vectorOf(in.Type())
	switch {
	case a.panel != nil:
		return w.loadFromPanel(a.panel)
	case len(a.steps) > 0 && !a.consecutive:
		return w.loadStepping(in, w.straight(a.bend), a.steps)
	case !a.affine && !a.indexed:
		return w.maskedAccess("gather", in, t, w.vector(in.Address()))
	case a.consecutive && w.mask != nil:
		return w.maskedAccess("load", in, t, w.addresses(a, 1)[0])
	case a.consecutive:
		return w.like(in, w.e.Load(t, w.addresses(a, 1)[0]))
	}
	result := ssa.Poison(t)
	for k, address := range w.addresses(a, w.width) {
		result = w.withLane(result, emit.I64(int64(k)), w.like(in, w.e.Load(in.Type(), address)))
	}
	return result
}

func (w *widener) store(in *ssa.Instr) {
	a, v := w.accesses[in], w.vector(in.Arg(0))
	switch {
	case !a.affine:
		w.maskedAccess("scatter", in, ssa.Void, v, w.vector(in.Address()))
	case a.consecutive && w.mask != nil:
		w.maskedAccess("store", in, ssa.Void, v, w.addresses(a, 1)[0])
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
	in.Align, in.Meta = alignment(original), w.aliasing(original)
	return in
}

// aliasing returns the attachments that hold for a copy of an instruction.
func (p *plan) aliasing(in *ssa.Instr) ssa.Attachments {
	if p.opensScopes {
		return in.Meta.Only("tbaa")
	}
	return slices.Concat(in.Meta.Only("tbaa"), in.Meta.Only("alias.scope"), in.Meta.Only("noalias"))
}

// alignment is what holds for every lane, even one that is idle.
func alignment(in *ssa.Instr) int64 {
	return max(min(in.Align, in.Block().Func().Module().Layout.Size(in.AccessType())), 1)
}

// maskedAccess calls llvm.masked.KIND. The operands end with the address.
func (w *widener) maskedAccess(kind string, in *ssa.Instr, result *ssa.Type, operands ...ssa.Value) ssa.Value {
	data := w.vectorOf(in.AccessType())
	name := "llvm.masked." + kind + "." + data.Mangled() + "." + operands[len(operands)-1].Type().Mangled()
	rest := []ssa.Value{w.flatten(running(w.mask))}
	if result != ssa.Void {
		rest = append(rest, ssa.Zero(data))
	}
	// LLVM 22 has dropped the alignment. It still accepts it, but not beside a declaration without.
	if f, ok := w.e.Func().Module().Lookup(name).(*ssa.Func); !ok || len(f.Params) > len(operands)+len(rest) {
		operands = append(operands, ssa.ConstInt(ssa.I32, alignment(in)))
	}
	call := w.e.CallNamed(name, result, ssa.NewAttrs("nounwind", "willreturn", "nosync", "nofree"), slices.Concat(operands, rest)...)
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
