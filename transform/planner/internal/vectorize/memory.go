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
	case !a.affine:
		return w.maskedAccess("gather", in, t, w.vector(in.Address()))
	case a.consecutive && w.mask != nil:
		return w.maskedAccess("load", in, t, w.addresses(a, 1)[0])
	case a.consecutive:
		return like(in, w.e.Load(t, w.addresses(a, 1)[0]))
	}
	result := ssa.Poison(t)
	for k, address := range w.addresses(a, w.width) {
		result = w.withLane(result, emit.I64(int64(k)), like(in, w.e.Load(in.Type(), address)))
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
		like(in, w.e.Store(v, w.addresses(a, 1)[0]))
	default:
		for k, address := range w.addresses(a, w.width) {
			like(in, w.e.Store(w.lane(v, emit.I64(int64(k))), address))
		}
	}
}

// like gives a new access what is known of the original's memory.
func like(original, in *ssa.Instr) *ssa.Instr {
	in.Align, in.Meta = alignment(original), original.Meta.Only("tbaa")
	return in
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
	call.Meta = in.Meta.Only("tbaa")
	return call
}

// addresses returns those of the first lanes. They come from the polynomial, and not from the
// original's arithmetic, which in an idle lane may overflow.
func (w *widener) addresses(a *access, count int64) []ssa.Value {
	e := w.e
	var base ssa.Value
	if a.Base.Invariant() {
		base = e.Invariant(a.Base.Value)
	} else {
		base = w.value(a.Base.Value)
	}
	offset, stride := w.poly(a.Poly), w.poly(a.stride)
	var list []ssa.Value
	for k := range count {
		list = append(list, e.Offset(w.lane(base, emit.I64(k)), e.Add(offset, e.Mul(stride, emit.I64(k)))))
	}
	return list
}

// poly computes a polynomial for the first lane.
func (w *widener) poly(p scev.Poly) ssa.Value {
	return w.e.Sum(p, func(a *scev.Atom) ssa.Value {
		if a.Kind == scev.Varying {
			return w.e.Resize(w.value(a.Value), ssa.I64, true)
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
