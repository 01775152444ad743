package task

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// A Loop is a parallel loop in canonical form. It runs its task once for each Index from 0 up to
// Count, which is at least 1:
//
//	header: index = phi i64 [0, preheader], [next, latch]
//	        detach within region, label task, label latch
//	latch:  next = add index, 1
//	        br (icmp ult next, count), label header, label exit
//	exit:   sync within region, label after
//
// The three blocks hold nothing else, only the task uses index, and the region has no other detach.
type Loop struct {
	Task                           *Task
	Preheader, Header, Latch, Exit *ssa.Block
	Index                          *ssa.Instr
	Count                          ssa.Value
	Grain                          int64 // iterations that are best run together, or 0 if unknown
}

// Loop returns the canonical parallel loop whose body is t, or nil if there is none.
func (t *Task) Loop() *Loop {
	if t.Detach == nil || len(t.Detach.Targets()) != 2 {
		return nil
	}
	header, latch := t.Detach.Block(), t.Detach.Targets()[1]
	head, tail := slices.Collect(header.Instrs()), slices.Collect(latch.Instrs())
	if len(head) != 2 || len(tail) != 3 || len(header.Preds()) != 2 {
		return nil
	}
	index, next, test, branch := head[0], tail[0], tail[1], tail[2]
	if !countsUp(index, next, latch) || !continuesWhile(branch, test, next, header) {
		return nil
	}
	l := &Loop{Task: t, Header: header, Latch: latch, Exit: branch.Targets()[1], Index: index, Count: test.Arg(1)}
	l.Preheader = header.Preds()[1-slices.Index(header.Preds(), latch)]
	if index.ValueFrom(l.Preheader) != ssa.Zero(ssa.I64) || !l.selfContained() {
		return nil
	}
	grain, _ := branch.LoopID().Property("tapir.loop.grainsize").IntAt(1)
	l.Grain = max(grain, 0)
	return l
}

// LoopOf returns a loop of the forest as a canonical parallel loop, or nil if it is none.
func LoopOf(l *loops.Loop) *Loop {
	if detach := l.Header.Terminator(); detach.Op == ssa.OpDetach {
		return Of(l.Header.Func()).Innermost(detach.Targets()[0]).Loop()
	}
	return nil
}

// Natural returns the loop as the forest has it.
func (l *Loop) Natural() *loops.Loop { return loops.Of(l.Header.Func()).Innermost(l.Header) }

// Blocks lists the header, the blocks of the task and the latch.
func (l *Loop) Blocks() []*ssa.Block {
	return slices.Concat([]*ssa.Block{l.Header}, l.Task.Blocks, []*ssa.Block{l.Latch})
}

func countsUp(index, next *ssa.Instr, latch *ssa.Block) bool {
	return index.Op == ssa.OpPhi && index.ValueFrom(latch) == ssa.Value(next) && len(next.Uses()) == 2 &&
		next.Op == ssa.OpAdd && next.Arg(0) == ssa.Value(index) && next.Arg(1) == ssa.Value(ssa.ConstInt(ssa.I64, 1))
}

func continuesWhile(branch, test, next *ssa.Instr, header *ssa.Block) bool {
	return branch.Op == ssa.OpCondBr && branch.Arg(0) == ssa.Value(test) && branch.Targets()[0] == header &&
		test.Op == ssa.OpICmp && test.Pred == ssa.ULT && test.Arg(0) == ssa.Value(next) && len(test.Uses()) == 1
}

func (l *Loop) selfContained() bool {
	region, sync := l.Task.Detach.Arg(0), l.Exit.First()
	if sync.Op != ssa.OpSync || sync.Arg(0) != region || len(l.Exit.Preds()) != 1 || l.Count == ssa.Value(l.Index) {
		return false
	}
	inside := func(b *ssa.Block) bool { return b == l.Header || b == l.Latch || slices.Contains(l.Task.Blocks, b) }
	return !slices.ContainsFunc(l.Latch.Preds(), func(b *ssa.Block) bool { return !inside(b) }) &&
		!slices.ContainsFunc(l.Index.Uses(), func(u ssa.Use) bool { return !inside(u.User.Block()) }) &&
		!slices.ContainsFunc(ssa.UsesOf(region), func(u ssa.Use) bool { return u.User.Op == ssa.OpDetach && u.User != l.Task.Detach })
}

// Has reports whether the loop has a property.
func (l *Loop) Has(property string) bool {
	return l.Latch.Terminator().LoopID().Property(property) != nil
}
