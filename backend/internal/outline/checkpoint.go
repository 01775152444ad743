package outline

import (
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// PastCheckpoint moves the code that a checkpoint guards to a function of its own. LLVM coalesces no registers in one
// that calls setjmp, which can double the instructions of a tight loop. The first target of the branch that ends the
// checkpoint's block must be that code.
func PastCheckpoint(checkpoint *ssa.Instr) {
	branch := checkpoint.Block().Terminator()
	if branch.Op != ssa.OpCondBr || len(branch.Targets()[0].Preds()) != 1 {
		return
	}
	f := branch.Block().Func()
	tree := dom.Of(f)
	guarded := seq.Keep(f.ReversePostorder(), func(b *ssa.Block) bool { return tree.Dominates(branch.Targets()[0], b) })
	n := &nest{region: regionOf(branch, guarded), fork: branch}
	if n.findExits(); n.pad != nil || !n.movable() {
		return
	}
	n.gatherExits()
	n.findInputs()
	n.findFrame()
	n.replace()
}
