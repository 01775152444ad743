package kernel

// Atomic updates of a few integers by all the threads of a grid take turns in one place. So each block of a
// histogram updates bins of its own, in shared memory, and at its end adds those that it has changed.

import (
	"slices"

	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// MostBins is how many areas of a kernel can have them.
	MostBins = 4
	// BinPadding is the most that an area's bins take beyond its bytes.
	BinPadding = 2 * widestBin
	widestBin  = 8
)

// identityOf returns the value that an update leaves any integer unchanged by, or nil if its order matters.
func identityOf(update ssa.Update, t *ssa.Type) ssa.Value {
	least := int64(-1) << (t.Bits - 1)
	n, ok := map[ssa.Update]int64{
		ssa.AtomicAdd: 0, ssa.AtomicOr: 0, ssa.AtomicXor: 0, ssa.AtomicUMax: 0, ssa.AtomicAnd: -1, ssa.AtomicUMin: -1,
		ssa.AtomicMax: least, ssa.AtomicMin: ^least,
	}[update]
	if !ok {
		return nil
	}
	return ssa.ConstInt(t, n)
}

// isHistogram reports whether all that happens to an area is one kind of update, whose results nobody looks at.
func isHistogram(area *footprint.Area) bool {
	first := area.Accesses[0].Instr
	return !slices.ContainsFunc(area.Accesses, func(a footprint.Access) bool {
		in := a.Instr
		return in.Op != ssa.OpAtomicRMW || in.Atomic.Orders() || len(in.Uses()) > 0 || in.Type() != ssa.I32 && in.Type() != ssa.I64 ||
			in.Type() != first.Type() || in.Atomic.Update != first.Atomic.Update || identityOf(in.Atomic.Update, in.Type()) == nil
	})
}

// Binned builds the kernel that keeps histograms in shared memory, or returns nil if the nest has none. The host
// must see to it that they fit, and that no other area overlaps them.
func (s *Source) Binned(name string) *Kernel {
	var bins []int
	for i, area := range s.Areas {
		if isHistogram(area) && len(bins) < MostBins {
			bins = append(bins, i)
		}
	}
	ordered := func(in *ssa.Instr) bool { return in.Atomic != nil && in.Atomic.Orders() }
	if len(bins) == 0 || len(s.Phases) > 0 || slices.ContainsFunc(slices.Collect(s.Grid[0].Task.Instrs()), ordered) {
		return nil
	}
	d := s.draft(name, bins...)
	grid := d.copyOf(s.Grid.ByAxis())
	for axis := range grid {
		d.Strided[axis] = true // few blocks, so that each has much to count
	}
	d.spreadGrid(grid, d.wholeGrid)
	d.keepBins()
	d.limit(device.MaxThreadsAttr, maxThreads)
	d.serialize()
	return d.Kernel
}

func (d *draft) keepBins() {
	b, rest := code.CutBefore(d.Entry().Terminator())
	before := code.At(b)
	d.done.Terminator().Erase()
	after := code.At(ssa.AtEnd(d.done))
	barrier(after.Builder)

	next := ssa.Value(before.Emit(ssa.OpAddrSpaceCast, ssa.Ptr, d.pool()))
	for n, i := range d.Bins {
		accesses, own := d.source.Areas[i].Accesses, next
		t, update := accesses[0].Instr.Type(), accesses[0].Instr.Atomic.Update
		roundDown := func(v ssa.Value) ssa.Value { return before.Binary(ssa.OpAnd, 0, v, code.I64(-widestBin)) }
		start := roundDown(d.param(binsParam + 2*n))
		bytes := roundDown(before.Add(before.Sub(d.param(binsParam+2*n+1), start), code.I64(widestBin-1)))
		next = before.Offset(own, bytes)

		eachBin(before, t, bytes, func(at ssa.Value) { before.Store(identityOf(update, t), before.Offset(own, at)) })
		for _, a := range accesses {
			in := d.Value(a.Instr).(*ssa.Instr)
			w := code.At(ssa.Before(in))
			in.SetArg(0, w.Offset(own, w.Sub(w.Emit(ssa.OpPtrToInt, ssa.I64, in.Arg(0)), start)))
			in.Meta = nil
		}
		eachBin(after, t, bytes, func(at ssa.Value) {
			part := after.Load(t, after.Offset(own, at))
			after.If(after.Compare(ssa.NE, part, identityOf(update, t)), func() {
				after.AtomicRMW(update, global(after.Builder, after.Add(start, at), d.Params[len(d.source.Inputs)+i]), part)
			}, nil)
		})
	}
	barrier(before.Builder)
	before.Br(rest)
	after.Ret()
}

// eachBin shares out the offsets of the bins among the threads of a block.
func eachBin(w *code.Writer, t *ssa.Type, bytes ssa.Value, visit func(offset ssa.Value)) {
	place, count := code.I64(0), code.I64(int64(t.Bits/8))
	for axis := range Axes {
		thread, threads := threadsOfBlock(w, axis)
		place, count = w.Add(place, w.Mul(thread, count)), w.Mul(count, threads)
	}
	w.While(place, count, func(at ssa.Value) ssa.Value { return w.Compare(ssa.SLT, at, bytes) }, nil,
		func(at ssa.Value, _ []ssa.Value) []ssa.Value {
			visit(at)
			return nil
		}, ssa.NewProperty("llvm.loop.unroll.disable"))
}
