package code

import (
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// IsPureCall reports whether in calls an intrinsic, or a function that touches no memory, not even errno.
func IsPureCall(in *ssa.Instr) bool {
	callee := in.CalledFunc()
	return callee != nil && (callee.IsIntrinsic() || in.Call.Attrs.Value("memory") == "none" || callee.Attrs.Value("memory") == "none")
}

// MayUseVectorLibrary reports whether LLVM may replace a call by one of a vector library, if the user has named one.
func MayUseVectorLibrary(in *ssa.Instr) bool {
	return IsPureCall(in) && in.Type().IsFloat() && libc.Computed(in).Accuracy == libc.Approximate
}
