package managed

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// scratchToHeap takes from the heap the scratch memory of the versions for the GPU, so that it moves
// with the rest.
func scratchToHeap(m *ssa.Module) {
	if libc.OwnAllocator(m) {
		return
	}
	for _, f := range m.Funcs() {
		var versions []*ssa.Block
		var scratch []*ssa.Instr
		for in := range f.Instrs() {
			if in.Calls(ssa.GPUWanted) && in.Next().Op == ssa.OpCondBr {
				versions = append(versions, in.Next().Targets()[0])
			} else if callee := in.CalledFunc(); callee != nil && callee.Name == "weft_rt_scratch" {
				scratch = append(scratch, in)
			}
		}
		for _, call := range scratch {
			if slices.ContainsFunc(versions, func(entry *ssa.Block) bool { return dom.Of(f).Dominates(entry, call.Block()) }) {
				allocateInstead(call)
			}
		}
	}
}

func allocateInstead(scratch *ssa.Instr) {
	attrs := ssa.NewAttrs("nounwind")
	for _, use := range slices.Clone(scratch.Uses()) {
		if callee := use.User.CalledFunc(); callee != nil && callee.Name == "weft_rt_release" {
			ssa.Before(use.User).CallNamed("free", ssa.Void, attrs, scratch)
			use.User.Erase()
		}
	}
	memory := ssa.Before(scratch).CallNamed("memalign", ssa.Ptr, attrs, ssa.ConstInt(ssa.I64, emit.ScratchAlign), scratch.Arg(0))
	memory.Call.RetAttrs = scratch.Call.RetAttrs
	scratch.ReplaceWith(memory)
}
