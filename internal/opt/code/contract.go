package code

import "github.com/weft-compiler/weft/ssa"

// PinContraction replaces an llvm.fmuladd by an fma, or by a multiply and an add.
func PinContraction(in *ssa.Instr, fused bool) {
	b := ssa.Before(in)
	var result *ssa.Instr
	if fused {
		result = b.Math("llvm.fma", in.CallArgs()...)
	} else {
		result = b.Binary(ssa.OpFAdd, 0, b.Binary(ssa.OpFMul, in.Flags, in.Arg(0), in.Arg(1)), in.Arg(2))
	}
	result.Flags = in.Flags
	in.ReplaceWith(result)
}
