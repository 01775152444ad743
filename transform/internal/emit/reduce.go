package emit

// A reduction is done in parts: the chunks of a parallel loop, or the lanes of a vector. Each part starts
// from the identity, and the partial results are folded in order, so the IR needs no notion of a reducer.

import (
	"cmp"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/ssa"
)

// ThreadChunks is how many parts a reduction has on a GPU: enough to keep it busy, and still few for
// the host to fold.
const ThreadChunks = 1 << 15

// WrapFlags are the promises that a reduction's arithmetic loses: a part may overflow where the whole does not.
const WrapFlags = ssa.NSW | ssa.NUW | ssa.Disjoint | ssa.NNeg

// StartOfPart returns the value that an accumulator has at the start of each part.
func StartOfPart(acc depend.Accumulator, initial ssa.Value) ssa.Value {
	if acc.Operator == nil {
		return initial
	}
	return cmp.Or(acc.Operator.Identity(initial.Type()), initial)
}

// Fold takes one part's result into the total of an accumulator, which totals holds by its phi. For one
// with neither operator nor leader, flag is the address of an i1 that says whether the part overwrote it.
func (e *Emitter) Fold(totals map[*ssa.Instr]ssa.Value, acc depend.Accumulator, result, flag ssa.Value) {
	switch total := totals[acc.Phi]; {
	case acc.Operator != nil:
		totals[acc.Phi] = acc.Operator.Apply(e.Builder, total, result)
	case acc.Leader != nil: // the leader comes first, and was folded by a select
		totals[acc.Phi] = e.Select(totals[acc.Leader].(*ssa.Instr).Arg(0), result, total)
	default:
		totals[acc.Phi] = e.Select(e.Load(ssa.I1, flag), result, total)
	}
}

// BoundsOfChunk returns the consecutive iterations that a chunk has. The earlier chunks take the remainder.
func (e *Emitter) BoundsOfChunk(chunk, chunks, iterations ssa.Value) (first, end ssa.Value) {
	firstOf := func(chunk ssa.Value) ssa.Value {
		each, spare := e.Binary(ssa.OpUDiv, 0, iterations, chunks), e.Binary(ssa.OpURem, 0, iterations, chunks)
		return e.Add(e.Mul(chunk, each), e.Math("llvm.umin", chunk, spare))
	}
	return firstOf(chunk), firstOf(e.Add(chunk, I64(1)))
}
