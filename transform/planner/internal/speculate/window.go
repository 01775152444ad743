package speculate

import (
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// windowCycles is the price of testing one address.
const windowCycles = 0.5

// placeWindows computes where each starts, for the first byte of a read.
func (r *rewriter) placeWindows() {
	e := r.e
	for _, w := range r.Windows {
		read := w.Reads[0]
		lo, hi := e.Exact(w.Base.Poly().Add(w.Written.Lo).Sub(read.Size).Plus(1)), e.Exact(w.Base.Poly().Add(w.Written.Hi))
		above := e.Compare(ssa.SGE, e.Exact(w.Origin.Poly()), hi)
		r.windows = append(r.windows, e.Select(above, hi, e.Sub(lo, emit.I64(1<<depend.WindowBits))))
	}
}

// watchWindows has the copy of an iteration note how far into its window each read is.
func (t *task) watchWindows(c *ssa.Cloner) {
	for i, w := range t.Windows {
		for _, read := range w.Reads {
			b := ssa.Before(c.Value(read.Instr).(*ssa.Instr))
			offset := b.Emit(ssa.OpPtrToInt, ssa.I64, shifted(b, c.Value(read.Location.Ptr), b.Binary(ssa.OpSub, 0, emit.I64(0), t.windows[i])))
			b.Store(b.Binary(ssa.OpOr, 0, b.Load(ssa.I64, t.strayed), offset), t.strayed)
		}
	}
}

// leaveIfStrayed drops a chunk that has read outside a window.
func (t *task) leaveIfStrayed() {
	if e := t.e; len(t.Windows) > 0 {
		t.leaveIf(e.Compare(ssa.UGE, e.Load(ssa.I64, t.strayed), emit.I64(1<<depend.WindowBits)), t.left)
	}
}

// shifted adds some bytes to the base of an address, where LLVM can hoist the sum out of the loop.
func shifted(b *ssa.Builder, address, bytes ssa.Value) ssa.Value {
	if gep := ssa.Match(address, ssa.OpGEP); gep != nil {
		return b.GEP(0, gep.ElemType, shifted(b, gep.Arg(0), bytes), gep.Args()[1:]...)
	}
	return b.GEP(0, ssa.I8, address, bytes)
}
