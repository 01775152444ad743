package outline

// This file decides which tasks mean the same in a function of their own.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/flood"
	"github.com/weft-compiler/weft/internal/unwind"
	"github.com/weft-compiler/weft/ssa"
)

// Can reports whether a task of a prepared function can be outlined.
func (o *Outliner) Can(t *task.Task) bool {
	r := newRegion(t)
	if !canGiveUpCode(r.parent()) || len(t.Detach.Targets()) > 2 || o.mayThrow(r) {
		return false
	}
	cannotPass := func(v ssa.Value) bool { return r.isOuter(v) && !r.parent().Module().Layout.Sized(v.Type()) }
	return !slices.ContainsFunc(r.instrs(), func(in *ssa.Instr) bool {
		return needsOwnFrame(in) || slices.ContainsFunc(in.Args(), cannotPass)
	})
}

// canGiveUpCode reports whether code of f means the same in another function.
func canGiveUpCode(f *ssa.Func) bool {
	return !f.Attrs.Has("presplitcoroutine") &&
		!slices.ContainsFunc(slices.Collect(f.Blocks()), func(b *ssa.Block) bool { return b.Pinned })
}

func needsOwnFrame(in *ssa.Instr) bool {
	return in.Call != nil && in.HasCallAttr("returns_twice") ||
		slices.ContainsFunc([]string{
			"llvm.va_start", "llvm.returnaddress", "llvm.addressofreturnaddress", "llvm.frameaddress", "llvm.eh.sjlj",
		}, in.Calls)
}

// mayThrow reports whether an exception may leave the region from a plain call. The calls with which
// it handles one that it has caught do not count.
func (o *Outliner) mayThrow(r *region) bool {
	if !o.hasExceptions || r.parent().Attrs.Has("nounwind") {
		return false
	}
	normally := func(b *ssa.Block) []*ssa.Block {
		return slices.DeleteFunc(slices.Clone(b.Succs()), func(succ *ssa.Block) bool { return !r.inside[succ] || succ.IsPad() })
	}
	for _, b := range flood.From(normally, r.task.Entry) {
		for in := range b.Instrs() {
			if unwind.MayThrow(in) && o.calls.Of(in).MayExit {
				return true
			}
		}
	}
	return false
}

// Prepare gives the tasks of f, as far as it can, no way in or out but their detach and reattaches.
func Prepare(f *ssa.Func) {
	if !canGiveUpCode(f) {
		return
	}
	eraseUnreachable(f)
	for _, b := range slices.Backward(f.ReversePostorder()) { // inner tasks first
		if detach := b.Terminator(); detach.Op == ssa.OpDetach && len(detach.Targets()) > 2 {
			dropUnwindEdge(task.Of(f).Innermost(detach.Targets()[0]))
		}
	}
	eraseUnreachable(f)
}

func eraseUnreachable(f *ssa.Func) {
	tasks := task.Of(f)
	f.EraseBlocks(slices.DeleteFunc(slices.Collect(f.Blocks()), func(b *ssa.Block) bool { return tasks.Innermost(b) != nil })...)
}

// dropUnwindEdge leaves a detach with two targets if its task never takes the third, or if that only
// ends the program, so that the task can have a copy.
func dropUnwindEdge(t *task.Task) {
	detach, pad := t.Detach, t.Detach.Targets()[2]
	throwers := slices.DeleteFunc(slices.Clone(t.Blocks), func(b *ssa.Block) bool { return !slices.Contains(b.Succs(), pad) })
	if len(throwers) > 0 {
		handler := flood.From((*ssa.Block).Succs, pad)
		if slices.ContainsFunc(handler, carriesOn) {
			return
		}
		copyHandler(handler, throwers)
	}
	b, region, targets := ssa.Before(detach), detach.Arg(0), slices.Clone(detach.Targets())
	block := detach.Block()
	pad.DropIncoming(block)
	detach.Erase()
	b.MoveToEnd(block)
	b.Detach(region, targets[0], targets[1])
}

func carriesOn(b *ssa.Block) bool {
	return !slices.Contains([]ssa.Op{ssa.OpUnreachable, ssa.OpBr, ssa.OpCondBr, ssa.OpSwitch, ssa.OpInvoke}, b.Terminator().Op)
}

// copyHandler gives throwers their own copy of the handler, whose first block is the pad.
func copyHandler(handler, throwers []*ssa.Block) {
	pad, last := handler[0], throwers[len(throwers)-1]
	copies := ssa.NewCloner().CloneBlocks(handler, pad.Func(), last)
	for _, b := range throwers {
		for i, succ := range b.Succs() {
			if succ == pad {
				b.Terminator().SetTarget(i, copies[0])
				pad.DropIncoming(b)
			}
		}
	}
	for _, b := range copies {
		for phi := range b.Phis() {
			for i, from := range slices.Backward(slices.Clone(phi.Incoming())) {
				if !slices.Contains(b.Preds(), from) {
					phi.RemoveIncoming(i)
				}
			}
		}
	}
}
