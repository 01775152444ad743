package vectorize

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A quietKey names a vector whose lanes outside a mask are NaNs, or else zeros.
type quietKey struct {
	vector, mask ssa.Value
	nan          bool
}

// quietOperands returns the operands of an instruction as vectors, such that idle lanes raise no flag. A
// NaN passes through arithmetic, so only what enters a masked block needs a choice.
func (w *widener) quietOperands(in *ssa.Instr, operands []ssa.Value) []ssa.Value {
	vectors := make([]ssa.Value, len(operands))
	masked, nan, hasNaN := w.mask != nil && emit.Raises(in), emit.PassesNaN(in), false
	for i, v := range operands {
		vectors[i] = w.vector(v)
		// A uniform operand signals in the active lanes too.
		if masked && (!nan && !ssa.IsConst(v) || isVector(w.value(v))) {
			vectors[i] = w.quiet(vectors[i], nan)
			hasNaN = hasNaN || i < 2
		}
	}
	if masked && nan && !hasNaN {
		vectors[0] = w.quiet(vectors[0], true)
	}
	return vectors
}

func (w *widener) quiet(vector ssa.Value, nan bool) ssa.Value {
	key := quietKey{vector, w.mask, nan}
	if known, _ := w.quieted[key].(*ssa.Instr); known == nil || known.Block() != w.e.Block() && known != vector {
		w.quieted[key] = emit.Quiet(w.e.Writer, w.mask, vector, nan)
	}
	return w.quieted[key]
}

// noteQuiet records that the result of in has NaNs in its idle lanes, if it has.
func (w *widener) noteQuiet(in *ssa.Instr, result ssa.Value) {
	if w.mask != nil && emit.Raises(in) && emit.PassesNaN(in) {
		w.quieted[quietKey{result, w.mask, true}] = result
	}
}
