package vectorize

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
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
	for i, v := range operands {
		vectors[i] = w.vector(v)
	}
	if w.mask == nil || !emit.Raises(in) {
		return vectors
	}
	nan, hasNaN := emit.PassesNaN(in), false
	for i, v := range operands {
		varying := isVector(w.value(v)) // a uniform operand signals in the active lanes too
		if !nan && !ssa.IsConst(v) || varying && (w.isQuiet(vectors[i]) || w.maySignal(v)) {
			vectors[i], hasNaN = w.quiet(vectors[i], nan), hasNaN || i < 2
		}
	}
	if !hasNaN {
		i := max(slices.IndexFunc(operands[:min(2, len(operands))], func(v ssa.Value) bool { return isVector(w.value(v)) }), 0)
		for j := range operands {
			if operands[j] == operands[i] {
				vectors[j] = w.quiet(vectors[j], nan)
			}
		}
	}
	return vectors
}

// maySignal reports whether a lane of v may hold a signalling NaN, which no arithmetic gives.
func (p *plan) maySignal(v ssa.Value) bool {
	passedOn := func(v ssa.Value) []ssa.Value {
		if in, _ := v.(*ssa.Instr); p.Defines(v) && (in.Op == ssa.OpPhi || in.Op == ssa.OpSelect || in.Op == ssa.OpFNeg) {
			return slices.DeleteFunc(slices.Clone(in.Args()), func(arg ssa.Value) bool { return !arg.Type().IsFloat() })
		}
		return nil
	}
	return slices.ContainsFunc(flood.From(passedOn, v), func(source ssa.Value) bool {
		in, computed := source.(*ssa.Instr)
		_, literal := source.(ssa.Float)
		return !literal && passedOn(source) == nil && (!computed || !emit.Raises(in))
	})
}

// isQuiet reports whether a vector with NaNs in the idle lanes is at hand for this one.
func (w *widener) isQuiet(vector ssa.Value) bool {
	return w.known(quietKey{vector, w.mask, true}) != nil
}

func (w *widener) known(key quietKey) ssa.Value {
	if known, _ := w.quieted[key].(*ssa.Instr); known != nil && (known.Block() == w.e.Block() || known == key.vector) {
		return known
	}
	return nil
}

func (w *widener) quiet(vector ssa.Value, nan bool) ssa.Value {
	key := quietKey{vector, w.mask, nan}
	switch {
	case w.known(key) != nil:
	case w.masksAreBits(vector.Type()):
		w.quieted[key] = w.quietByBits(vector, nan)
	default:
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
