package tapir

// A task frame is a stretch of the parent that OpenCilk outlines, so that the allocas at its start
// are new each time it runs. It either ends in the parent, with its own tasks synced, or is handed
// to the task that uses it, and then holds that task's arguments. weft has no such frames, so each
// alloca goes where it lives long enough and does not make the stack grow with each spawn.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
)

// fixedAllocas lists those of constant size from first up to the next frame or the block's end.
func fixedAllocas(first *ssa.Instr) (allocas []*ssa.Instr) {
	for in := first; in != nil && !in.Calls(frameCreate); in = in.Next() {
		if in.Op != ssa.OpAlloca {
			continue
		}
		if _, fixed := stackvar.Count(in); fixed {
			allocas = append(allocas, in)
		}
	}
	return allocas
}

// moveToFrame puts an alloca at the start of the task that runs it.
func moveToFrame(alloca *ssa.Instr) {
	if alloca.Block() != nil && task.At(alloca.Block()) != nil {
		moveToEntry(alloca, task.At(alloca.Block()))
	}
}

func moveToEntry(alloca *ssa.Instr, t *task.Task) {
	if first := t.Entry.InsertionPoint(); first != alloca {
		alloca.MoveBefore(first)
	}
}

func placeAllocas(frame *ssa.Instr) {
	overlaps := userOf(frame) != nil && repeats(frame.Block())
	for _, alloca := range fixedAllocas(frame.Next()) {
		switch user := userOf(frame); {
		case !overlaps:
			moveToFrame(alloca)
		case !slices.ContainsFunc(alloca.Uses(), func(u ssa.Use) bool { return !user.Encloses(task.At(u.User.Block())) }):
			moveToEntry(alloca, user)
		default:
			moveToHeap(alloca, frame, user)
		}
	}
}

// userOf returns the task that a frame is handed to, or nil.
func userOf(frame *ssa.Instr) *task.Task {
	for _, use := range frame.Uses() {
		if t := task.At(use.User.Block()); use.User.Calls(frameUse) && t != nil && t.Parent != nil && t.Parent == task.At(frame.Block()) {
			return t
		}
	}
	return nil
}

// repeats reports whether one run of a task may come to b twice.
func repeats(b *ssa.Block) bool {
	inTask := func(at *ssa.Block) []*ssa.Block {
		return slices.DeleteFunc(slices.Clone(at.Succs()), func(succ *ssa.Block) bool { return task.At(succ) != task.At(b) })
	}
	return slices.Contains(flood.From(inTask, inTask(b)...), b)
}

// moveToHeap is for what the parent fills in and the task reads while the parent runs on. It cannot
// be copied, as its address may have been taken. If the heap is full, or the allocator is the
// program's own and so need not be safe for threads, the alloca serves and the parent waits for the task.
func moveToHeap(alloca, frame *ssa.Instr, user *task.Task) {
	m := frame.Block().Func().Module()
	if libc.OwnAllocator(m) {
		stackvar.DropLifetime(alloca)
		waitIf(ssa.True, user)
		moveToFrame(alloca)
		return
	}
	layout := m.Layout
	word, nounwind := ssa.IntType(8*int(layout.Size(ssa.Ptr))), ssa.NewAttrs("nounwind")
	bytes, _ := stackvar.Size(alloca)
	align := max(alloca.Align, layout.Align(alloca.ElemType), layout.Size(ssa.Ptr))
	size := (max(bytes, 1) + align - 1) / align * align
	stackvar.DropLifetime(alloca)
	b := ssa.Before(alloca)
	memory := b.CallNamed("aligned_alloc", alloca.Type(), nounwind, ssa.ConstInt(word, align), ssa.ConstInt(word, size))
	refused := b.Compare(ssa.EQ, memory, ssa.Zero(alloca.Type()))
	place := b.Emit(ssa.OpSelect, alloca.Type(), refused, memory, memory)
	alloca.ReplaceUses(place)
	place.SetArg(1, alloca)
	ends := elide.Reattaches(user)
	ends = append(ends, seq.Keep(frame.Users(), func(in *ssa.Instr) bool { return in.Calls(frameResume) })...)
	for _, end := range ends {
		ssa.Before(end).CallNamed("free", ssa.Void, nounwind, memory)
	}
	waitIf(refused, user)
	moveToFrame(alloca)
}

// waitIf syncs right after the spawn of t, if the condition holds.
func waitIf(condition ssa.Value, t *task.Task) {
	region, preds := t.Region(), seq.Map(append([]*ssa.Instr{t.Detach}, elide.Reattaches(t)...), (*ssa.Instr).Block)
	head, rest := code.CutBefore(t.Detach.Targets()[1].SplitPreds(preds).Terminator())
	wait := rest.Func().NewBlock("wait")
	ssa.AtEnd(wait).Sync(region, rest)
	head.CondBr(condition, wait, rest)
}
