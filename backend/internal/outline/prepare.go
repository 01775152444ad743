package outline

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/ssa"
)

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
