package heapsra

import (
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// All columns share the block that the program asked for, so free needs no change. A size that ends inside
// an element, as one that has wrapped may, is rounded up: the program may use the first fields of that
// element. The capacity is stored nowhere, since it follows from the distance between two columns.
//
// A program may replace operator new, in any of its files, with one that counts or limits bytes. So new gets the size
// that it always got, and fails when it always did. Only a product that has wrapped is rounded up, for delete too.

// A long array's capacity is an odd multiple of stagger. With a power of two, the elements of all columns
// would fall in the same set of each cache.
const stagger, leastStaggered = 16, 256

// allocate replaces an allocation, and returns the start of each column.
func (w *web) allocate(site *ssa.Instr) []ssa.Value {
	var old, second ssa.Value
	moves := heapCallOf(site) == realloc && len(w.columns) > 1
	if moves {
		old, second = w.part(site.Arg(0), 0), w.part(site.Arg(0), 1)
	}
	b := before(site)
	call := site
	if moves {
		call = ssa.NewCloner().CloneInstr(site, b.Func())
		w.replace(site, call)
	}
	capacity := w.roundSize(b, call)
	if moves {
		w.reallocate(b, call, old, second, capacity)
	} else {
		b = after(site)
	}

	// All parts of null are null. Behind its select, a column is also an array of its own to the loop
	// optimiser, which would otherwise have to solve for how the capacity makes columns overlap.
	starts, failed := []ssa.Value{call}, b.Compare(ssa.EQ, call, null)
	for _, c := range w.columns[1:] {
		starts = append(starts, b.Select(failed, null, b.offset(0, call, b.times(capacity, c.before))))
	}
	return starts
}

// roundSize makes an allocation ask for whole elements, and returns their number.
func (w *web) roundSize(b builder, call *ssa.Instr) ssa.Value {
	factors := sizeFactors(call)
	bytes := factors[0]
	if len(factors) == 2 {
		wide := b.Binary(ssa.OpMul, ssa.NUW, b.Resize(factors[0], ssa.I128, false), b.Resize(factors[1], ssa.I128, false))
		most := b.Resize(i64(-1), ssa.I128, false)
		bytes = b.Resize(b.Select(b.Compare(ssa.ULT, wide, most), wide, most), ssa.I64, false)
		call.SetArg(0, i64(1))
	}
	asked := bytes
	count, bytes := w.wholeElements(b, asked)
	if heapCallOf(call) == operatorNew {
		call.SetArg(0, bytes)
		return count
	}
	if len(w.columns) > 1 {
		spare := b.Binary(ssa.OpAnd, 0, b.Binary(ssa.OpSub, 0, i64(stagger), count), i64(2*stagger-1))
		count = b.Binary(ssa.OpAdd, 0, count, b.Select(b.Compare(ssa.UGE, count, i64(leastStaggered)), spare, i64(0)))
		bytes = b.Math("llvm.umax", bytes, b.times(count, w.size))
	}
	if heapCallOf(call) == alignedAlloc { // a size that is a multiple of the alignment must stay one
		mask := b.add(b.Resize(call.Arg(0), ssa.I64, false), i64(-1))
		bytes = b.Math("llvm.umax", bytes, b.add(bytes, b.and(b.sub(asked, bytes), mask)))
	}
	call.SetArg(len(call.CallArgs())-1, bytes)
	return count
}

// wholeElements rounds a size up to the end of an element.
func (w *web) wholeElements(b builder, size ssa.Value) (count, bytes ssa.Value) {
	count = b.Binary(ssa.OpUDiv, 0, size, i64(w.size))
	if w.isWholeElements(size) {
		return count, size
	}
	partial := b.Compare(ssa.NE, b.Binary(ssa.OpURem, 0, size, i64(w.size)), i64(0))
	count = b.Binary(ssa.OpAdd, 0, count, b.Resize(partial, ssa.I64, false))
	return count, b.Math("llvm.umax", size, b.times(count, w.size)) // if that wraps, size is too many already
}

// roundRelease gives a sized delete the size that its new was given.
func (w *web) roundRelease(call *ssa.Instr) {
	if isSizedDelete(call) && call.Arg(1).Type() == ssa.I64 {
		_, bytes := w.wholeElements(before(call), call.Arg(1))
		call.SetArg(1, bytes)
	}
}

// isWholeElements reports whether a number of bytes is sure to be a multiple of the element's size.
func (w *web) isWholeElements(bytes ssa.Value) bool {
	if c, ok := constant(bytes); ok {
		return c >= 0 && c%w.size == 0
	}
	_, factor := scaled(bytes)
	return factor%w.size == 0 && (alignmentOf(w.size) == w.size || bytes.(*ssa.Instr).Flags.Has(ssa.NUW))
}

// reallocate places a call of realloc, and moves the columns to where the new capacity has them: down
// before a block shrinks, and up after it has grown. If growing fails, nothing has moved. If shrinking
// fails, the columns slide back.
func (w *web) reallocate(b builder, call *ssa.Instr, old, second, capacity ssa.Value) {
	had := b.Binary(ssa.OpUDiv, 0, b.distance(second, old), i64(w.columns[0].size))
	start := func(block, capacity ssa.Value, c *column) ssa.Value {
		return b.offset(0, block, b.times(capacity, c.before))
	}
	slide := slider(b.Func().Module())

	left := b.Select(b.Compare(ssa.ULT, capacity, had), capacity, i64(0))
	for _, c := range w.columns[1:] {
		b.Call(slide, start(old, capacity, c), start(old, had, c), b.times(left, c.size))
	}
	b.Insert(call)
	restored := b.Select(b.Compare(ssa.EQ, call, null), left, i64(0))
	kept := b.Select(b.and(b.Compare(ssa.UGT, capacity, had), b.Compare(ssa.NE, call, null)), had, i64(0))
	for _, c := range slices.Backward(w.columns[1:]) {
		b.Call(slide, start(old, had, c), start(old, capacity, c), b.times(restored, c.size))
		b.transfer("llvm.memmove", start(call, capacity, c), start(call, had, c), b.times(kept, c.size))
	}
}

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
