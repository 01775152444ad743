package lower

// This file is the serial elision. A task has a stack frame of its own, so besides turning its
// borders into branches it must see that the function's stack does not grow with each spawn.

import (
	"strings"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/ssa"
)

// elideTree elides t and its subtasks, but for the outermost of those that keep picks.
func elideTree(t *task.Task, keep func(*task.Task) bool) {
	for _, child := range t.Children {
		if !keep(child) {
			elideTree(child, keep)
		}
	}
	elide(t)
}

// elide makes t part of its function, and leaves its subtasks as they are. No task around it may be
// outlined afterwards.
func elide(t *task.Task) {
	continuation := t.Detach.Targets()[1]
	reattaches := reattachesOf(t)
	for in := range t.Entry.Instrs() {
		if outline.IsFixedAlloca(in) {
			outline.MoveToFrame(in, t.Entry.Func())
		}
	}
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

func reattachesOf(t *task.Task) []*ssa.Instr {
	var reattaches []*ssa.Instr
	for _, b := range t.Blocks {
		if term := b.Terminator(); term.Op == ssa.OpReattach && term.Targets()[0] == t.Detach.Targets()[1] {
			reattaches = append(reattaches, term)
		}
	}
	return reattaches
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
