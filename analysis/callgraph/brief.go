package callgraph

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// briefBytes is the longest copy or fill that counts as brief.
const briefBytes = 256

// Brief reports whether a call takes no longer than the Size of its callee suggests: it reaches no
// loop, no recursion, and no code that is unknown, may wait, or walks over memory.
func (g *Graph) Brief(call *ssa.Instr) bool {
	f := call.CalledFunc()
	switch n := g.node(f); {
	case f == nil:
		return false
	case n.defined:
		return n.brief
	case call.Calls("llvm.memcpy"), call.Calls("llvm.memmove"), call.Calls("llvm.memset"):
		bytes, constant := call.Arg(2).(ssa.Int)
		return constant && bytes.Uint64() <= briefBytes
	case f.IsIntrinsic():
		return true
	}
	e := g.Of(call)
	_, known := g.libraryCall(call)
	return call.HasCallAttr("noreturn") || e.Access() == 0 && !e.Ordered && !e.Allocates && !e.MayLoop && known
}

func (g *Graph) callsOnlyBrief(f *ssa.Func) bool {
	return !slices.ContainsFunc(pointer.DigestOf(f).Instrs, func(in *ssa.Instr) bool { return in.Call != nil && !g.Brief(in) })
}
