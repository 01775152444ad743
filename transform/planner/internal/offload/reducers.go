package offload

// A GPU has no strands to give views to. So a loop that uses reducers is cut into chunks of consecutive
// iterations, each one thread with views of its own, and the host folds those in order.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// The operands of ssa.ReducerView.
const (
	reducerArg = iota
	sizeArg
	identityArg
	reduceArg
)

// mostViewBytes bounds one chunk's view of one reducer.
const mostViewBytes = 1024

// lookupsIn lists the lookups of views in a loop, if each is of a reducer from outside, with known functions.
func lookupsIn(l *task.Loop, natural *loops.Loop) (lookups []*ssa.Instr) {
	for in := range l.Task.Instrs() {
		switch {
		case in.Op == ssa.OpDetach && task.Of(in.Block().Func()).Innermost(in.Targets()[0]).Loop() == nil:
			return nil
		case in.Calls(ssa.ReducerView):
			size, constant := in.Arg(sizeArg).(ssa.Int)
			if in.Op != ssa.OpCall || natural.Defines(in.Arg(reducerArg)) || !constant || size.Int64() > mostViewBytes ||
				!takesPointers(in.Arg(identityArg), 1) || !takesPointers(in.Arg(reduceArg), 2) {
				return nil
			}
			lookups = append(lookups, in)
		}
	}
	return lookups
}

func takesPointers(v ssa.Value, n int) bool {
	f, ok := v.(*ssa.Func)
	return ok && f.Sig == ssa.FuncType(ssa.Void, false, slices.Repeat([]*ssa.Type{ssa.Ptr}, n)...)
}

// distinct returns one lookup of each reducer, or nil if two that are named differently may be the same.
func distinct(lookups []*ssa.Instr, apart func(a, b ssa.Value) bool) (firsts []*ssa.Instr) {
	for _, lookup := range lookups {
		reducer := lookup.Arg(reducerArg)
		switch {
		case slices.ContainsFunc(firsts, func(first *ssa.Instr) bool { return first.Arg(reducerArg) == reducer }):
		case slices.ContainsFunc(firsts, func(first *ssa.Instr) bool { return !apart(first.Arg(reducerArg), reducer) }):
			return nil
		default:
			firsts = append(firsts, lookup)
		}
	}
	return firsts
}

func inChunks(e *emit.Emitter, l *task.Loop, lookups, reducers []*ssa.Instr) {
	chunks := e.Math("llvm.umin", l.Count, emit.I64(emit.ThreadChunks))
	var starts []ssa.Value
	bytes := emit.I64(0)
	for _, r := range reducers {
		starts, bytes = append(starts, bytes), e.Add(bytes, e.Mul(r.Arg(sizeArg), emit.I64(emit.ThreadChunks)))
	}
	memory := e.Scratch(bytes)
	view := func(i int, chunk ssa.Value) ssa.Value {
		return e.Offset(memory, e.Add(starts[i], e.Mul(chunk, reducers[i].Arg(sizeArg))))
	}

	var copied *ssa.Block
	var first, end ssa.Value
	run := func(chunk ssa.Value) {
		c := ssa.NewCloner()
		for i, r := range reducers {
			own := view(i, chunk)
			e.Call(r.Arg(identityArg).(*ssa.Func), own)
			for _, lookup := range lookups {
				if lookup.Arg(reducerArg) == r.Arg(reducerArg) {
					c.Values[lookup] = own
				}
			}
		}
		first, end = e.BoundsOfChunk(chunk, chunks, l.Count)
		copied = copyInto(e.Writer, l, c)
		c.Block(l.Latch).First().Next().SetArg(1, end)
	}
	fold := func(chunk ssa.Value, _ []ssa.Value) []ssa.Value {
		for i, r := range reducers {
			e.Call(r.Arg(reduceArg).(*ssa.Func), e.Insert(ssa.NewCloner().CloneInstr(r, e.Func())), view(i, chunk))
		}
		return nil
	}
	e.Parallel(chunks, run, ssa.NewProperty(ssa.GPUKernel))
	e.Count(emit.I64(0), chunks, nil, fold)
	e.Release(memory)
	e.Br(ssa.SplitEdge(l.Exit, 0))

	serial := task.Of(e.Func()).Innermost(copied).Loop()
	elide.Nest(copied)
	serial.Index.SetArg(slices.Index(serial.Index.Incoming(), serial.Preheader), first)
}

// copyInto emits a copy of a parallel loop, and returns the entry of its task.
func copyInto(w *code.Writer, l *task.Loop, c *ssa.Cloner) *ssa.Block {
	after := w.NewBlock("")
	c.Blocks[l.Exit.Succs()[0]] = after
	entry := elide.CloneLoop(l, w.Builder, c)
	w.MoveToEnd(after)
	return entry
}
