package code

import (
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
)

// Variant is attached to a branch whose first target starts code for a level of wider vectors, and holds their bytes.
// That code is right on any processor. The targets move it to a function that is compiled for the level.
const Variant = "weft.variant"

// VariantBytes is the property of a loop that gains from LLVM's vectors up to so many bytes.
const VariantBytes = "weft.variant.bytes"

// Supports returns whether the code for a level may run.
func (w *Writer) Supports(level machine.Level) ssa.Value {
	bytes := w.CallNamed("weft_rt_vector_bytes", ssa.I64, ssa.PureAttrs().Without("speculatable"))
	return w.Compare(ssa.SGE, bytes, I64(level.VectorBytes))
}

// ChooseVariant is Choose, with then as code for a level. It runs if that is supported, and cond holds. No
// vector may enter or leave it.
func (w *Writer) ChooseVariant(level machine.Level, cond ssa.Value, then, otherwise func() []ssa.Value) []ssa.Value {
	test := w.Block()
	merged := w.Choose(w.Binary(ssa.OpAnd, 0, w.Supports(level), cond), then, otherwise)
	test.Terminator().Meta = ssa.Attachments{{Kind: Variant, Node: ssa.Tuple(ssa.MDValue{Value: I64(level.VectorBytes)})}}
	return merged
}
