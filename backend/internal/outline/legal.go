package outline

// This file decides which tasks mean the same in a function of their own, and prepares them for it.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/unwind"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Can reports whether a task of a prepared function can be outlined.
func (o *Outliner) Can(t *task.Task) bool {
	r := newRegion(t)
	if !canGiveUpCode(r.parent()) || len(t.Detach.Targets()) > 2 || o.mayThrow(r) {
		return false
	}
	return !slices.ContainsFunc(r.instrs(), r.tiedToParent)
}

func (r *region) tiedToParent(in *ssa.Instr) bool {
	cannotPass := func(v ssa.Value) bool { return r.isOuter(v) && !r.parent().Module().Layout.Sized(v.Type()) }
	return needsOwnFrame(in) || slices.ContainsFunc(in.Args(), cannotPass)
}

// canGiveUpCode reports whether code of f means the same in another function.
func canGiveUpCode(f *ssa.Func) bool {
	return !f.Attrs.Has("presplitcoroutine") &&
		!seq.Any(f.Blocks(), func(b *ssa.Block) bool { return b.Pinned })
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
	throws := func(in *ssa.Instr) bool { return unwind.MayThrow(in) && o.calls.Of(in).MayExit }
	return slices.ContainsFunc(flood.From(normally, r.task.Entry), func(b *ssa.Block) bool { return seq.Any(b.Instrs(), throws) })
}

// Prepare gives the tasks of f, as far as it can, no way in or out but their detach and reattaches.
func Prepare(f *ssa.Func) {
	if !canGiveUpCode(f) {
		return
	}
	f.EraseBlocks(code.Unreachable(f)...)
	for _, b := range slices.Backward(f.ReversePostorder()) { // inner tasks first
		if detach := b.Terminator(); detach.Op == ssa.OpDetach && len(detach.Targets()) > 2 {
			dropUnwindEdge(task.Of(f).Innermost(detach.Targets()[0]))
		}
	}
	f.EraseBlocks(code.Unreachable(f)...)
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
		code.Unshare(throwers, handler)
	}
	code.DropUnwindEdge(detach)
}

func carriesOn(b *ssa.Block) bool {
	return !slices.Contains([]ssa.Op{ssa.OpUnreachable, ssa.OpBr, ssa.OpCondBr, ssa.OpSwitch, ssa.OpInvoke}, b.Terminator().Op)
}
