package parallelize

import (
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// jump returns the state of a generator after some iterations. It squares the step for each bit of their number.
func (r *rewriter) jump(g depend.Generator, iterations ssa.Value) ssa.Value {
	e, t := r.e, g.Phi.Type()
	constant := func(n uint64) ssa.Value { return ssa.ConstInt(t, int64(n)) }
	left := func(bit ssa.Value) ssa.Value { return e.Binary(ssa.OpLShr, 0, iterations, bit) }
	more := func(bit ssa.Value) ssa.Value { return e.Compare(ssa.NE, left(bit), emit.I64(0)) }
	start := []ssa.Value{e.Initial(g.Phi), constant(g.Factor), constant(g.Increment)}
	return e.While(emit.I64(0), emit.I64(1), more, start, func(bit ssa.Value, now []ssa.Value) []ssa.Value {
		state, factor, increment := now[0], now[1], now[2]
		step := func(x ssa.Value) ssa.Value {
			return e.Binary(ssa.OpAdd, 0, e.Binary(ssa.OpMul, 0, factor, x), increment)
		}
		stepped := e.Binary(ssa.OpAnd, 0, step(state), constant(g.Mask))
		return []ssa.Value{e.Select(e.Resize(left(bit), ssa.I1, false), stepped, state), e.Binary(ssa.OpMul, 0, factor, factor), step(increment)}
	})[0]
}
