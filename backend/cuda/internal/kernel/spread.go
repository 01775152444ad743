package kernel

// This file hands the iterations of parallel loops to threads, and then takes the tasks out.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
)

// A crowd is those who share loops. It gives a member's place on an axis, and how many there are.
type crowd func(w *code.Writer, axis int) (place, count ssa.Value)

func blocksOfGrid(w *code.Writer, axis int) (place, count ssa.Value) {
	return register(w, "ctaid", axis), register(w, "nctaid", axis)
}

func threadsOfBlock(w *code.Writer, axis int) (place, count ssa.Value) {
	return register(w, "tid", axis), register(w, "ntid", axis)
}

func wholeGrid(w *code.Writer, axis int) (place, count ssa.Value) {
	block, blocks := blocksOfGrid(w, axis)
	thread, threads := threadsOfBlock(w, axis)
	return w.Add(w.Mul(block, threads), thread), w.Mul(blocks, threads)
}

// leads reports whether a member has place 0 on every axis from first on.
func leads(w *code.Writer, among crowd, first int) ssa.Value {
	sum := code.I64(0)
	for axis := first; axis < Axes; axis++ {
		place, _ := among(w, axis)
		sum = w.Add(sum, place)
	}
	return w.Compare(ssa.EQ, sum, code.I64(0))
}

// spread gives each loop its axis. On the axes that are left, only the first member works.
func spread(axes Chain, among crowd) {
	for axis, l := range axes {
		w := code.At(ssa.AtEnd(l.Preheader.Func().NewBlockAfter(l.Preheader, "")))
		entry := l.Preheader.Terminator()
		entry.SetTarget(slices.Index(entry.Targets(), l.Header), w.Block())
		l.Header.RenameIncoming(l.Preheader, w.Block())

		place, count := among(w, axis)
		works := w.Binary(ssa.OpAnd, 0, w.Compare(ssa.ULT, place, l.Count), leads(w, among, len(axes)))
		w.CondBr(works, l.Header, l.Exit)
		l.Index.SetArg(slices.Index(l.Index.Incoming(), w.Block()), place)
		l.Latch.First().SetArg(1, count)

		// A thread mostly has one iteration, and unrolling would only cost it registers.
		backEdge := l.Latch.Terminator()
		backEdge.Meta = nil
		backEdge.AddLoopProperties(ssa.NewProperty("llvm.loop.unroll.disable"))
	}
}

// serialize leaves no fork-join: whatever has not been spread is the work of one thread.
func (d *draft) serialize() {
	for _, t := range task.Of(d.Func).Root.Children {
		elide.Tree(t, func(*task.Task) bool { return false })
	}
	for in := range d.Instrs() {
		if in.Op == ssa.OpSync {
			in.Block().FoldTerminator(in.Targets()[0])
		}
	}
	for in := range d.Instrs() {
		if in.Calls(ssa.SyncRegionStart) {
			in.Erase()
		}
	}
}
