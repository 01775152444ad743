package code

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// LaneAlignment returns what holds for every lane of an access in vectors, even one that is idle.
func LaneAlignment(in *ssa.Instr) int64 {
	return max(min(in.Align, in.Block().Func().Module().Layout.Size(in.AccessType())), 1)
}

// MaskedAccess calls llvm.masked.KIND in place of an original access, for the lanes of a mask. The operands end with the
// address. An idle lane loads 0.
func (w *Writer) MaskedAccess(kind string, original *ssa.Instr, mask ssa.Value, operands ...ssa.Value) ssa.Value {
	call := w.Masked(kind, mask.Type().WithScalar(original.AccessType()), LaneAlignment(original), mask, operands...)
	call.Meta = original.Meta.Only("tbaa")
	return call
}

// Masked is MaskedAccess for a vector of some type and alignment.
func (w *Writer) Masked(kind string, data *ssa.Type, align int64, mask ssa.Value, operands ...ssa.Value) *ssa.Instr {
	result := ssa.Void
	name := "llvm.masked." + kind + "." + data.Mangled() + "." + operands[len(operands)-1].Type().Mangled()
	rest := []ssa.Value{mask}
	if len(operands) == 1 {
		result, rest = data, append(rest, ssa.Zero(data))
	}
	// LLVM 22 has dropped the alignment. It still accepts it, but not beside a declaration without.
	if f, ok := w.Func().Module().Lookup(name).(*ssa.Func); !ok || len(f.Params) > len(operands)+len(rest) {
		operands = append(operands, ssa.ConstInt(ssa.I32, align))
	}
	return w.CallNamed(name, result, ssa.NewAttrs("nounwind", "willreturn", "nosync", "nofree"), slices.Concat(operands, rest)...)
}
