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
		spread(phase, threadsOfBlock)
	}
	spread(grid, blocksOfGrid)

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
	w.If(leads(w, threadsOfBlock, 0), func() { w.Insert(ssa.NewCloner().CloneInstr(in, w.Func())) }, nil)
	barrier(b)
	w.Br(rest)
	in.Erase()
}

// share moves the team's variables to shared memory. Those of unknown size lie one after another.
func (d *draft) share() {
	pool, used := sharedVariable(d.Name+"_pool", ssa.ArrayType(0, ssa.I8), SharedAlign), code.I64(0)
	pool.Linkage, pool.Init = "external", nil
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

func sharedVariable(name string, t *ssa.Type, align int64) *ssa.Global {
	symbol := ssa.Symbol{Name: name, Linkage: "internal", AddrSpace: device.SharedSpace, Placement: []string{fmt.Sprint("align ", align)}}
	return &ssa.Global{Symbol: symbol, Kind: ssa.Variable, ValueType: t, Init: ssa.Undef(t)}
}
