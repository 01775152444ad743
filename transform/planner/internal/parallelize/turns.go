package parallelize

// One thread of a GPU is too slow for a recurrence that is done afterwards. So the device and the host take turns: a kernel
// fills the buffer, and the host works through it.
//
//	for (i...) sum += f(x[i]);   →   for (each round) { kernel (i in it) term[i] = f(x[i]); for (i in it) sum += term[i]; }

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// turnBytes is about the size of that buffer.
const turnBytes = cost.Scratch

// inTurns is inRounds for a GPU.
func (k *chunking) inTurns(totals []ssa.Value, a afterwards) []ssa.Value {
	e, folded := k.e, len(totals)
	records := e.Mul(k.chunks, k.recordBytes)
	memory := e.Scratch(e.Add(records, a.bytes))
	memory.(*ssa.Instr).Meta = ssa.Attachments{{Kind: ssa.GPUTransient, Node: ssa.Tuple()}}
	more := func(first ssa.Value) ssa.Value { return e.Compare(ssa.SLT, first, k.iterations) }
	start := slices.Concat(totals, seq.Map(a.phis, e.Initial))
	totals = e.While(emit.I64(0), a.length, more, start, func(first ssa.Value, now []ssa.Value) []ssa.Value {
		k.first, k.count, k.buffer = first, e.Min(a.length, e.Sub(k.iterations, first)), e.Offset(memory, records)
		return slices.Concat(k.round(memory, now[:folded], nil), a.replay(k.buffer, k.count, now[folded:]))
	})
	e.Release(memory)
	return totals
}

func (k *chunking) mostLoggedChunks() int64 {
	if k.gpu {
		return emit.ThreadChunks
	}
	return loggedChunks
}
