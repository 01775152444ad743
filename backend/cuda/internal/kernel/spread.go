package kernel

// This file hands the iterations of parallel loops to threads, and then takes the tasks out.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
)

// A crowd is those who share loops. It gives a member's place on an axis, and how many there are.
type crowd func(w *code.Writer, axis int) (place, count ssa.Value)

func (d *draft) blocksOfGrid(w *code.Writer, axis int) (place, count ssa.Value) {
	return w.Add(register(w, "ctaid", axis), d.param(firstBlockParam+axis)), d.param(blocksParam + axis)
}

func threadsOfBlock(w *code.Writer, axis int) (place, count ssa.Value) {
	return register(w, "tid", axis), register(w, "ntid", axis)
}

// NarrowCount bounds the counts that a grid of two or three axes covers. Below it LLVM computes the indices, and
// their products with strides, in 32 bits.
const NarrowCount = 1 << 29

func (d *draft) wholeGrid(w *code.Writer, axis int) (place, count ssa.Value) {
	block, blocks := d.blocksOfGrid(w, axis)
	thread, threads := threadsOfBlock(w, axis)
	return d.narrowed(w, axis, w.Add(w.Mul(block, threads), thread)), w.Mul(blocks, threads)
}

// IsNarrow reports whether the count along an axis must be below NarrowCount.
func (s *Source) IsNarrow(k *Kernel, axis int) bool {
	return len(s.Grid) > 1 && !k.Teams && !k.Strided[axis]
}

// narrowed leaves room for the last block, which may reach past the count.
func (d *draft) narrowed(w *code.Writer, axis int, place ssa.Value) ssa.Value {
	if !d.source.IsNarrow(d.Kernel, axis) {
		return place
	}
	return w.Binary(ssa.OpAnd, 0, place, code.I64(2*NarrowCount-1))
}

// leads reports whether a thread has place 0 in its block on every axis from first on.
func leads(w *code.Writer, first int) ssa.Value {
	sum := code.I64(0)
	for axis := first; axis < Axes; axis++ {
		sum = w.Add(sum, register(w, "tid", axis))
	}
	return w.Compare(ssa.EQ, sum, code.I64(0))
}

// spreadGrid gives each loop its axis. The grid has no length along the others.
func (d *draft) spreadGrid(axes Chain, among crowd) {
	for axis, l := range axes {
		w := enter(l)
		place, step := among(w, axis)
		if !d.Strided[axis] {
			step = nil
		}
		restart(w, l, ssa.True, place, step)
	}
}

// spreadPhase gives each loop its axis of a block. On the axes that are left, only the first thread works.
func spreadPhase(axes Chain) {
	for axis, l := range axes {
		w := enter(l)
		place, step := threadsOfBlock(w, axis)
		restart(w, l, leads(w, len(axes)), place, step)
	}
}

// enter puts an open block before a loop, for restart to end.
func enter(l *task.Loop) *code.Writer {
	w := code.At(ssa.AtEnd(l.Preheader.Func().NewBlockAfter(l.Preheader, "")))
	entry := l.Preheader.Terminator()
	entry.SetTarget(slices.Index(entry.Targets(), l.Header), w.Block())
	l.Header.RenameIncoming(l.Preheader, w.Block())
	return w
}

// restart lets a loop run, under a condition, from first by step. Without a step it runs at most once.
func restart(w *code.Writer, l *task.Loop, condition, first, step ssa.Value) {
	w.CondBr(w.Binary(ssa.OpAnd, 0, w.Compare(ssa.ULT, first, l.Count), condition), l.Header, l.Exit)
	l.Index.SetArg(slices.Index(l.Index.Incoming(), w.Block()), first)
	backEdge := l.Latch.Terminator()
	backEdge.Meta = nil
	if step == nil {
		backEdge.SetArg(0, ssa.False)
		return
	}
	l.Latch.First().SetArg(1, step)
	// A thread has few iterations, and unrolling would only cost it registers.
	backEdge.AddLoopProperties(ssa.NewProperty("llvm.loop.unroll.disable"))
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

// In a team every thread runs the code between the phases, and so all take the same branches. That
// holds because memory is written there by one thread only, between barriers.

// SharedAlign is what each variable of unknown size in shared memory is aligned, and padded, to.
const SharedAlign = 64

func (d *draft) team(grid Chain) {
	var phases []Chain
	var firsts Chain
	for _, phase := range d.source.Phases {
		phases, firsts = append(phases, d.copyOf(phase.ByAxis())), append(firsts, d.copyOf(phase[:1])...)
	}
	between := own(d.copyOf(d.source.Grid).Last().Task)
	reads := slices.ContainsFunc(between, func(in *ssa.Instr) bool {
		return in.Op == ssa.OpLoad || in.Call != nil && !in.CalledFunc().IsIntrinsic()
	})

	for _, l := range firsts {
		if reads { // some thread may not yet have read what the phase overwrites
			entry := ssa.SplitEdge(l.Preheader, slices.Index(l.Preheader.Succs(), l.Header))
			barrier(ssa.Before(entry.Terminator()))
			for _, other := range slices.Concat(phases...) {
				if other.Header == l.Header {
					other.Preheader = entry
				}
			}
		}
		barrier(ssa.Before(ssa.SplitEdge(l.Exit, 0).Terminator()))
	}
	for _, phase := range phases {
		spreadPhase(phase)
	}
	d.spreadGrid(grid, d.blocksOfGrid)

	for _, in := range slices.Backward(between) {
		switch {
		case managesStack(in):
			in.ReplaceUses(ssa.Zero(in.Type()))
			in.Erase()
		case in.Op.MayWrite() && forOneThread(in) && !in.Calls("llvm.assume") && !in.Calls("llvm.experimental.noalias.scope.decl"):
			byLeader(in)
		}
	}
	d.share()
}

func byLeader(in *ssa.Instr) {
	b, rest := code.CutBefore(in)
	w := code.At(b)
	barrier(b)
	w.If(leads(w, 0), func() { w.Insert(ssa.NewCloner().CloneInstr(in, w.Func())) }, nil)
	barrier(b)
	w.Br(rest)
	in.Erase()
}

// share moves the team's variables to shared memory. Those of unknown size lie one after another.
func (d *draft) share() {
	pool, used := d.pool(), code.I64(0)
	for i, original := range d.source.Shared {
		alloca := d.Value(original).(*ssa.Instr)
		w := code.At(ssa.Before(alloca))
		var place ssa.Value
		if bytes, fixed := stackvar.Size(alloca); fixed {
			place = sharedVariable(fmt.Sprint(d.Name, "_shared", i), ssa.ArrayType(max(bytes, 1), ssa.I8), max(alloca.Align, 1))
		} else {
			bytes := w.Mul(w.Resize(alloca.Arg(0), ssa.I64, false), code.I64(d.Module().Layout.Size(alloca.ElemType)))
			place = w.Offset(pool, used)
			used = w.Add(used, w.Binary(ssa.OpAnd, 0, w.Add(bytes, code.I64(SharedAlign-1)), code.I64(-SharedAlign)))
		}
		stackvar.DropLifetime(alloca)
		alloca.ReplaceWith(w.Emit(ssa.OpAddrSpaceCast, ssa.Ptr, place))
	}
}

// pool returns the shared memory whose size is given at the launch.
func (d *draft) pool() *ssa.Global {
	pool := sharedVariable(d.Name+"_pool", ssa.ArrayType(0, ssa.I8), SharedAlign)
	pool.Linkage, pool.Init = "external", nil
	return pool
}

func sharedVariable(name string, t *ssa.Type, align int64) *ssa.Global {
	symbol := ssa.Symbol{Name: name, Linkage: "internal", AddrSpace: device.SharedSpace, Placement: []string{fmt.Sprint("align ", align)}}
	return &ssa.Global{Symbol: symbol, Kind: ssa.Variable, ValueType: t, Init: ssa.Undef(t)}
}
