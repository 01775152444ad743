package heapsra

import (
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// slider returns the module's function slide(to, from, bytes). It moves bytes as memmove does, but by
// exchanging them, so that nothing is lost and slide(from, to, bytes) undoes it.
func slider(m *ssa.Module) *ssa.Func {
	const name = "weft_slide"
	if f, ok := m.Lookup(name).(*ssa.Func); ok {
		return f
	}
	f := m.NewFunc(name, ssa.FuncType(ssa.Void, false, ssa.Ptr, ssa.Ptr, ssa.I64))
	f.Linkage, f.Attrs = "internal", append(transferAttrs(), ssa.Attr{Name: "noinline"})
	to, from, bytes := f.Params[0], f.Params[1], f.Params[2]
	to.Attrs, from.Attrs = ssa.NewAttrs("nocapture"), ssa.NewAttrs("nocapture")
	m.AddFunc(f)

	w := code.At(ssa.AtEnd(f.NewBlock("")))
	exchange := func(i ssa.Value) {
		p, q := w.GEP(0, ssa.I8, to, i), w.GEP(0, ssa.I8, from, i)
		x, y := w.Load(ssa.I8, p), w.Load(ssa.I8, q)
		w.Store(y, p)
		w.Store(x, q)
	}
	w.If(w.Compare(ssa.ULT, to, from), func() {
		w.For(i64(0), bytes, 1, exchange)
	}, func() {
		w.For(i64(0), bytes, 1, func(i ssa.Value) { exchange(w.Sub(w.Sub(bytes, i64(1)), i)) })
	})
	w.Ret()
	return f
}
