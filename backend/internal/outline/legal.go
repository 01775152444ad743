package outline

// This file decides which tasks mean the same in a function of their own.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/unwind"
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
