package code

import "github.com/weft-compiler/weft/ssa"

// CopyBytes copies between two ranges that do not overlap. The count has 64 bits.
func CopyBytes(b *ssa.Builder, to, from, count ssa.Value) {
	b.CallNamed("llvm.memcpy.p0.p0.i64", ssa.Void, ssa.NewAttrs("nounwind"), to, from, count, ssa.False)
}

// OwnStateAttrs describes a call that touches none of the program's memory, so that LLVM can optimise around it.
func OwnStateAttrs() ssa.Attrs {
	return append(ssa.NewAttrs("nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(inaccessiblemem: readwrite)"})
}

// PastFrame returns the first instruction of f that is no alloca.
func PastFrame(f *ssa.Func) *ssa.Instr {
	in := f.Entry().First()
	for in.Op == ssa.OpAlloca {
		in = in.Next()
	}
	return in
}
