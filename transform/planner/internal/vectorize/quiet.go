package vectorize

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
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
	vectors := seq.Map(operands, w.vector)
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

// Without mask registers, LLVM packs a mask into bytes between blocks, and unpacks it for each choice. The
// arithmetic of a divergent loop would wait for both. So its masks get twins with lanes as wide as the
// data, which have all bits set where the lane is idle, and an operand is quieted with one or.

// A twinKey names the twin of a mask for vectors of one floating-point type.
type twinKey struct {
	mask ssa.Value
	data *ssa.Type
}

// idleBits holds the twins that a vector loop has.
type idleBits struct {
	twins map[twinKey]ssa.Value
	open  []twinKey // of phis, whose operands may not exist yet
}

func (w *widener) masksAreBits(t *ssa.Type) bool {
	const withMaskRegisters = 64
	return w.model.VectorBytes < withMaskRegisters && w.divergent[w.level.Loop] && (t.Scalar() == ssa.F32 || t.Scalar() == ssa.F64)
}

func bitsOf(t *ssa.Type) *ssa.Type { return t.WithScalar(ssa.IntType(t.Scalar().Bits)) }

// quietByBits is emit.Quiet for the current mask.
func (w *widener) quietByBits(vector ssa.Value, nan bool) ssa.Value {
	e, t := w.e, vector.Type()
	idle := w.idle.twin(e.Writer, twinKey{w.mask, t})
	bits := e.Binary(ssa.OpOr, 0, e.Emit(ssa.OpFreeze, idle.Type(), e.Emit(ssa.OpBitCast, idle.Type(), vector)), idle)
	if !nan {
		bits = e.Binary(ssa.OpXor, 0, bits, idle)
	}
	return e.Math("llvm.arithmetic.fence", e.Emit(ssa.OpBitCast, t, bits))
}

// twin computes a twin beside its mask, or at user if the mask is no instruction.
func (s *idleBits) twin(user *code.Writer, key twinKey) ssa.Value {
	in, ok := key.mask.(*ssa.Instr)
	if !ok {
		return spread(user, key)
	}
	if s.twins == nil {
		s.twins = map[twinKey]ssa.Value{}
	}
	if s.twins[key] != nil {
		return s.twins[key]
	}
	if in.Op == ssa.OpPhi {
		s.twins[key], s.open = ssa.Before(in).Phi(bitsOf(key.data)), append(s.open, key)
		return s.twins[key]
	}
	w := code.At(ssa.AtEnd(in.Block()))
	if in.Next() != nil {
		w = code.At(ssa.Before(in.Next()))
	}
	s.twins[key] = s.derive(w, in, key.data)
	return s.twins[key]
}

// derive follows the logic that made a mask, back to its comparisons.
func (s *idleBits) derive(w *code.Writer, mask *ssa.Instr, data *ssa.Type) ssa.Value {
	of := func(i int) ssa.Value { return s.twin(w, twinKey{mask.Arg(i), data}) }
	switch {
	case mask.Op == ssa.OpAnd:
		return w.Binary(ssa.OpOr, 0, of(0), of(1))
	case mask.Op == ssa.OpOr:
		return w.Binary(ssa.OpAnd, 0, of(0), of(1))
	case mask.Op != ssa.OpSelect:
		return spread(w, twinKey{mask, data})
	case !isVector(mask.Arg(0)):
		return w.Select(w.Emit(ssa.OpFreeze, ssa.I1, mask.Arg(0)), of(1), of(2))
	case mask.Arg(2) == ssa.Zero(mask.Type()):
		return w.Binary(ssa.OpOr, 0, of(0), of(1))
	}
	first := of(1)
	return w.Binary(ssa.OpXor, 0, first, w.Binary(ssa.OpAnd, 0, of(0), w.Binary(ssa.OpXor, 0, first, of(2))))
}

// spread widens the lanes of a mask. The fence keeps LLVM from narrowing them again.
func spread(w *code.Writer, key twinKey) ssa.Value {
	t := bitsOf(key.data)
	mask := w.Emit(ssa.OpFreeze, key.mask.Type(), key.mask)
	idle := w.Emit(ssa.OpSExt, t, w.Compare(ssa.EQ, mask, ssa.Zero(mask.Type())))
	return w.Emit(ssa.OpBitCast, t, w.Math("llvm.arithmetic.fence", w.Emit(ssa.OpBitCast, key.data, idle)))
}

// completePhis must run once the masks' own phis have all their operands.
func (s *idleBits) completePhis() {
	for i := 0; i < len(s.open); i++ {
		key := s.open[i]
		phi, twin := key.mask.(*ssa.Instr), s.twins[key].(*ssa.Instr)
		for j, from := range phi.Incoming() {
			twin.AddIncoming(s.twin(code.At(ssa.Before(from.Terminator())), twinKey{phi.Arg(j), key.data}), from)
		}
	}
}
