package emit

import (
	"slices"

	"github.com/weft-compiler/weft/internal/code"
	"github.com/weft-compiler/weft/internal/machine"
	"github.com/weft-compiler/weft/ssa"
)

// PinContractions replaces each llvm.fmuladd by what the code generator would make of it: an fma, or
// a multiply and an add. Left alone, it is split or fused as LLVM's folds happen to fall, which would
// differ between the versions of a loop. One whose product is constant is left for LLVM to fold, as
// it would in the original.
func PinContractions(f *ssa.Func) {
	target := machine.Of(f)
	if !target.Known {
		return
	}
	var pinned []*ssa.Instr
	for in := range f.Instrs() {
		if t := in.Type().Scalar(); in.Calls("llvm.fmuladd") && (t == ssa.F32 || t == ssa.F64) && !constantProduct(in) {
			pinned = append(pinned, in)
		}
	}
	for _, in := range pinned {
		code.PinContraction(in, target.FMA)
	}
}

func constantProduct(in *ssa.Instr) bool { return constant(in.Arg(0), 0) && constant(in.Arg(1), 0) }

// constant reports whether v is computed from constants alone.
func constant(v ssa.Value, depth int) bool {
	const maxDepth = 10
	in, ok := v.(*ssa.Instr)
	if !ok {
		return ssa.IsConst(v)
	}
	callee := in.CalledFunc()
	foldable := in.Op.IsPure() || callee != nil && len(in.CallArgs()) > 0
	return foldable && depth < maxDepth && !slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !constant(arg, depth+1) })
}
