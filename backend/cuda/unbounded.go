package cuda

// What a node of a dataflow graph allocates for a block is an alloca, so that it can be shared memory.
// Unlike a variable it may be of any size. Where the CPU runs that code, a large one comes from the heap.

import (
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// mostOnStack is the bytes of one such alloca that a worker's stack is trusted with.
const mostOnStack = 64 << 10

func boundAllocas(f *ssa.Func) {
	unbounded := func(in *ssa.Instr) bool {
		return in.Op == ssa.OpAlloca && in.Meta.Get(ssa.Unbounded) != nil && len(in.Args()) > 0
	}
	for _, alloca := range seq.Filter(f.Instrs(), unbounded) {
		if t := task.Of(f).Innermost(alloca.Block()); t != nil {
			moveIfLarge(alloca, arenaOf(t))
		}
	}
}

// arenaOf returns a list of blocks that are freed when a task ends.
func arenaOf(t *task.Task) ssa.Value {
	b := ssa.Before(t.Entry.InsertionPoint())
	arena := b.Alloca(ssa.Ptr)
	b.Store(ssa.Zero(ssa.Ptr), arena)
	for _, block := range t.Blocks {
		end := block.Terminator()
		if task.At(block) == t && (end.Op == ssa.OpReattach || end.Op == ssa.OpRet || end.Op == ssa.OpResume) {
			release(ssa.Before(end), arena)
		}
	}
	return arena
}

func release(b *ssa.Builder, arena ssa.Value) {
	code.CallRuntime(b, "weft_rt_arena_release", ssa.Void, arena)
}

func moveIfLarge(alloca *ssa.Instr, arena ssa.Value) {
	w := code.At(ssa.Before(alloca))
	count := w.Resize(alloca.Arg(0), ssa.I64, false)
	bytes := w.Mul(count, code.I64(w.Func().Module().Layout.Size(alloca.ElemType)))
	small := w.Compare(ssa.ULE, bytes, code.I64(mostOnStack))

	// The fixed allocas that follow must stay in the entry of their task.
	for in := alloca.Next(); in != nil; {
		next := in.Next()
		if in.Op == ssa.OpAlloca && len(in.Args()) == 0 {
			in.MoveBefore(alloca)
		}
		in = next
	}
	onStack := w.Insert(ssa.NewCloner().CloneInstr(alloca, w.Func()))
	onStack.Meta = nil
	onStack.SetArg(0, ssa.Before(onStack).Select(small, count, code.I64(0)))

	w, rest := openBefore(alloca)
	memory := w.Choose(small, func() []ssa.Value { return []ssa.Value{onStack} }, func() []ssa.Value {
		release(w.Builder, arena) // that of the last iteration, if the loop has become a plain one
		return []ssa.Value{code.CallRuntime(w.Builder, "weft_rt_arena_allocate", ssa.Ptr, arena, bytes)}
	})
	w.Br(rest)
	alloca.ReplaceWith(memory[0])
}
