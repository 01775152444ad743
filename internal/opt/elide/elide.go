// Package elide is the serial elision: it runs a task where it is spawned, which is always a correct
// schedule. A task has a stack frame of its own, so besides turning its borders into branches it
// must see that the stack does not grow with each spawn.
package elide

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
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
	if branch := continuation.Terminator(); branch.Meta.Get("llvm.loop") != nil {
		branch.Meta = branch.Meta.With("llvm.loop", withoutSpawnHints(branch.Meta.Get("llvm.loop")))
	}
}

// Reattaches lists those that end t.
func Reattaches(t *task.Task) (ends []*ssa.Instr) {
	for _, b := range t.Blocks {
		if term := b.Terminator(); term.Op == ssa.OpReattach && term.Arg(0) == t.Region() && term.Targets()[0] == t.Detach.Targets()[1] {
			ends = append(ends, term)
		}
	}
	return ends
}

// Loop makes a plain loop of a parallel one.
func Loop(l *task.Loop) {
	region := l.Task.Region().(*ssa.Instr)
	Task(l.Task, l.Task.Parent.Entry)
	for len(region.Uses()) > 0 {
		sync := region.Uses()[0].User
		sync.Block().FoldTerminator(sync.Targets()[0])
	}
	region.Erase()
}

// Nest makes plain loops of the parallel loop whose task starts at entry, and of all its subtasks,
// which must be loops too.
func Nest(entry *ssa.Block) {
	at := func() *task.Task { return task.Of(entry.Func()).Innermost(entry) }
	for len(at().Children) > 0 {
		Nest(at().Children[0].Entry)
	}
	Loop(at().Loop())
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
	blocks := slices.Concat([]*ssa.Block{l.Header}, l.Task.Blocks, []*ssa.Block{l.Latch, l.Exit})
	b.Br(c.CloneBlocks(blocks, b.Func(), b.Block())[0])
	return c.Block(l.Task.Entry)
}

// growsStack reports whether t has an alloca left that is not a subtask's.
func growsStack(t *task.Task) bool {
	ofSubtask := map[*ssa.Block]bool{}
	for _, child := range t.Children {
		for _, b := range child.Blocks {
			ofSubtask[b] = true
		}
	}
	for _, b := range t.Blocks {
		for in := range b.Instrs() {
			if in.Op == ssa.OpAlloca && !ofSubtask[b] {
				return true
			}
		}
	}
	return false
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

func withoutSpawnHints(id *ssa.Node) *ssa.Node {
	var kept []ssa.Metadata
	for i := 1; i < len(id.Fields); i++ {
		property, _ := id.At(i).(*ssa.Node)
		if name, _ := property.At(0).(ssa.MDString); !strings.HasPrefix(string(name), "tapir.") {
			kept = append(kept, id.At(i))
		}
	}
	if len(kept) >= len(id.Fields)-1 {
		return id // other latches may share it
	}
	return ssa.SelfTuple(kept...)
}
