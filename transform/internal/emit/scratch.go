package emit

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// ScratchAlign is the alignment of scratch memory: a cache line, so that tasks can keep to their own.
const ScratchAlign = 64

// TryScratch allocates memory that Release gives back. It is null if there is none to be had.
func (e *Emitter) TryScratch(bytes ssa.Value) ssa.Value {
	memory := e.CallNamed("weft_rt_scratch", ssa.Ptr, RuntimeAttrs, bytes)
	memory.Call.RetAttrs = ssa.NewAttrs("noalias")
	return memory
}

// Scratch is TryScratch that falls back if it fails.
func (e *Emitter) Scratch(bytes ssa.Value) ssa.Value {
	memory := e.TryScratch(bytes)
	next := e.NewBlock("")
	e.CondBr(e.Compare(ssa.NE, memory, ssa.Zero(ssa.Ptr)), next, e.Fallback)
	e.MoveToEnd(next)
	return memory
}

// Release gives back scratch memory.
func (e *Emitter) Release(memory ssa.Value) {
	e.CallNamed("weft_rt_release", ssa.Void, RuntimeAttrs, memory)
}

// Local returns room for one t on the stack of the function, or of the task, that holds the scope.
func (e *Emitter) Local(t *ssa.Type) ssa.Value { return ssa.Before(e.frame.InsertionPoint()).Alloca(t) }

// AliasScopes returns the attachments that tell LLVM, for accesses to each of so many arrays, what the checks
// have shown: no other array overlaps what is written.
func (e *Emitter) AliasScopes(arrays int) (attachments []ssa.Attachments) {
	domain := ssa.SelfTuple()
	scopes := make([]ssa.Metadata, arrays)
	for i := range scopes {
		scopes[i] = ssa.SelfTuple(domain)
		e.CallNamed("llvm.experimental.noalias.scope.decl", ssa.Void, nil, ssa.MetadataArg{Metadata: ssa.Tuple(scopes[i])})
	}
	for i, own := range scopes {
		others := ssa.Tuple(slices.Delete(slices.Clone(scopes), i, i+1)...)
		attachments = append(attachments, ssa.Attachments{{Kind: "alias.scope", Node: ssa.Tuple(own)}, {Kind: "noalias", Node: others}})
	}
	return attachments
}
