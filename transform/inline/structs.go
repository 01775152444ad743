package inline

// Heap SRA can split the array of a container only once no call sees the container, whose pointers are then values.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// wideStruct is the least size of an element, in bytes, at which a loop is likely to skip much of it.
	wideStruct = 32
	// ownerSize bounds the instructions of all the calls that take one container.
	ownerSize = 4000
)

// ownersOfStructs finds the variables that are only passed to definitions, of which one steps through wide structs.
// A caller with no promising loop has none.
func (i *inliner) ownersOfStructs(sites []site) map[ssa.Value]bool {
	if !slices.ContainsFunc(sites, func(s site) bool { return s.inLoop || i.profile(s.callee()).hasKernel && !s.callee().IsInline() }) {
		return nil
	}
	sizes, found := map[ssa.Value]int{}, map[ssa.Value]bool{}
	for _, s := range sites {
		for _, v := range seq.Map(s.call.CallArgs(), variableOf) {
			if v != nil {
				sizes[v] += i.profile(s.callee()).size
				found[v] = found[v] || i.Calls.Hoped(s.call).Allocates && i.profile(s.callee()).stepsOverStructs
			}
		}
	}
	for v := range found {
		found[v] = found[v] && sizes[v] <= ownerSize && !slices.ContainsFunc(ssa.UsesOf(v), leavesTheModule)
	}
	return found
}

// leavesTheModule reports whether a use passes an address to code that cannot be inlined.
func leavesTheModule(u ssa.Use) bool {
	callee := u.User.CalledFunc()
	return u.User.Call != nil && (callee == nil || callee.IsDeclaration() && !callee.IsIntrinsic())
}

// stepsOverStructs reports whether an instruction goes from one wide struct without pointers to another.
func stepsOverStructs(in *ssa.Instr) bool {
	if in.Op != ssa.OpGEP || len(in.Args()) != 2 || in.ElemType.Kind != ssa.StructKind {
		return false
	}
	return !holdsPointer(in.ElemType) && in.Block().Func().Module().Layout.Size(in.ElemType) >= wideStruct
}

func holdsPointer(t *ssa.Type) bool {
	return t.IsPtr() || t.Kind == ssa.ArrayKind && holdsPointer(t.Elem) || slices.ContainsFunc(t.Fields, holdsPointer)
}
