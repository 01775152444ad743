// Package elide is the serial elision: it runs a task where it is spawned, which is always a correct
// schedule. A task has a stack frame of its own, so besides turning its borders into branches it
// must see that the stack does not grow with each spawn.
package elide

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Task makes t part of the code around it, and leaves its subtasks as they are. Its fixed allocas go
// to frame, the entry block of the function or of a task around it.
func Task(t *task.Task, frame *ssa.Block) {
	top := frame.InsertionPoint()
	for in := range t.Entry.Instrs() {
		if stackvar.IsFixed(in) && in.Flags == 0 {
			in.MoveBefore(top)
		}
	}
	Borders(t)
}

// Borders is Task for a caller that has taken the fixed allocas out of t itself.
func Borders(t *task.Task) {
	continuation, reattaches := t.Detach.Targets()[1], Reattaches(t)
	if growsStack(t) {
		restoreStack(t.Entry, reattaches)
	}
	for _, reattach := range reattaches {
		reattach.Block().FoldTerminator(continuation)
	}
	t.Detach.Block().FoldTerminator(t.Entry)
	if branch := continuation.Terminator(); branch.LoopID() != nil {
		notForTasks := func(property string) bool { return !strings.HasPrefix(property, "tapir.") }
		branch.Meta = branch.Meta.With("llvm.loop", code.KeepProperties(branch.LoopID(), notForTasks))
	}
}

// Reattaches lists those that end t.
func Reattaches(t *task.Task) (ends []*ssa.Instr) {
	return seq.Keep(seq.Map(t.Blocks, (*ssa.Block).Terminator), func(term *ssa.Instr) bool {
		return term.Op == ssa.OpReattach && term.Arg(0) == t.Region() && term.Targets()[0] == t.Detach.Targets()[1]
	})
}

// Loop makes a plain loop of a parallel one.
func Loop(l *task.Loop) {
	region := l.Task.Region().(*ssa.Instr)
	Task(l.Task, l.Task.Parent.Entry)
	Region(region)
}

// Region removes a sync region that has no task, and its syncs.
func Region(region *ssa.Instr) {
	for len(region.Uses()) > 0 {
		sync := region.Uses()[0].User
		sync.Block().FoldTerminator(sync.Targets()[0])
	}
	region.Erase()
}

// Nest makes plain loops of the parallel loop whose task starts at entry, and of all its subtasks,
// which must be loops too.
func Nest(entry *ssa.Block) {
	Inner(entry)
	Loop(task.At(entry).Loop())
}

// Inner makes plain loops of the parallel ones inside the task that starts at entry. It leaves those
// that have another kind of task in them or around them.
func Inner(entry *ssa.Block) {
	for _, child := range task.At(entry).Children {
		if task.At(child.Entry).Loop() == nil {
			continue
		}
		if Inner(child.Entry); len(task.At(child.Entry).Children) == 0 {
			Loop(task.At(child.Entry).Loop())
		}
	}
}

// Tree elides t and its subtasks, but for the outermost of those that keep picks. Their allocas
// go to the function's frame, so no task around t may be outlined afterwards.
func Tree(t *task.Task, keep func(*task.Task) bool) {
	for _, child := range t.Children {
		if !keep(child) {
			Tree(child, keep)
		}
	}
	Task(t, t.Entry.Func().Entry())
}

// CopyLoop ends b's block with a copy of a parallel loop, for the caller to elide, and returns the
// entry of the copy's task. The copy goes on to where the loop does.
func CopyLoop(l *task.Loop, b *ssa.Builder) *ssa.Block {
	c := ssa.NewCloner()
	entry := CloneLoop(l, b, c)
	for phi := range l.Exit.Succs()[0].Phis() {
		phi.AddIncoming(phi.ValueFrom(l.Exit), c.Block(l.Exit))
	}
	return entry
}

// CloneLoop is CopyLoop with a cloner that knows where the copy goes on to.
func CloneLoop(l *task.Loop, b *ssa.Builder, c *ssa.Cloner) *ssa.Block {
	c.Values[l.Task.Region()] = b.SyncRegion()
	for _, pred := range l.Header.Preds() {
		if pred != l.Latch {
			c.Blocks[pred] = b.Block()
		}
	}
	b.Br(c.CloneBlocks(append(l.Blocks(), l.Exit), b.Func(), b.Block())[0])
	return c.Block(l.Task.Entry)
}

// growsStack reports whether t has an alloca left that is not a subtask's.
func growsStack(t *task.Task) bool {
	return seq.Any(t.Instrs(), func(in *ssa.Instr) bool {
		holds := func(child *task.Task) bool { return child.Contains(in.Block()) }
		return in.Op == ssa.OpAlloca && !slices.ContainsFunc(t.Children, holds)
	})
}

func restoreStack(entry *ssa.Block, exits []*ssa.Instr) {
	// LLVM 18 added the suffix, and still reads the names without it.
	suffix := ""
	if entry.Func().Module().Lookup("llvm.stacksave.p0") != nil {
		suffix = ".p0"
	}
	top := ssa.Before(entry.InsertionPoint()).CallNamed("llvm.stacksave"+suffix, ssa.Ptr, nil)
	for _, exit := range exits {
		ssa.Before(exit).CallNamed("llvm.stackrestore"+suffix, ssa.Void, nil, top)
	}
}
