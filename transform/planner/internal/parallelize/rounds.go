package parallelize

// Recurrences that are done afterwards take their operands from a buffer. Iterations go in rounds, so that it stays
// in the cache. There are two, and one task works through the last round's while the others fill the next.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// An afterwards describes such recurrences.
type afterwards struct {
	phis []*ssa.Instr
	// length is the iterations of a round, and bytes what they may need of a buffer.
	length, bytes ssa.Value
	// replay takes the phis through the so many iterations that a buffer holds.
	replay func(buffer, count ssa.Value, now []ssa.Value) []ssa.Value
}

// inRounds returns the totals, and after them the last values of the phis.
func (k *chunking) inRounds(totals []ssa.Value, a afterwards) []ssa.Value {
	e, state := k.e, ssa.StructType(false, seq.Map(a.phis, (*ssa.Instr).Type)...)
	records, bytes := e.Mul(k.chunks, k.recordBytes), k.lines(a.bytes)
	head := e.Add(records, k.lines(emit.I64(k.sizeOf(state))))
	memory := e.Scratch(e.Add(head, e.Mul(bytes, emit.I64(2))))
	slot := func(i int) ssa.Value {
		return e.GEP(ssa.InBounds, state, e.Offset(memory, records), ssa.Zero(ssa.I32), ssa.ConstInt(ssa.I32, int64(i)))
	}
	store := func(values []ssa.Value) {
		for i, v := range values {
			e.Store(v, slot(i))
		}
	}
	replay := func(buffer, count ssa.Value) (now []ssa.Value) {
		for i, phi := range a.phis {
			now = append(now, e.Load(phi.Type(), slot(i)))
		}
		return a.replay(e.Offset(memory, buffer), count, now)
	}
	store(seq.Map(a.phis, e.Initial))

	// Each round hands on where its buffer is, where the other is, and how many iterations it had.
	more := func(first ssa.Value) ssa.Value { return e.Compare(ssa.SLT, first, k.iterations) }
	start := append([]ssa.Value{head, e.Add(head, bytes), emit.I64(0)}, totals...)
	end := e.While(emit.I64(0), a.length, more, start, func(first ssa.Value, now []ssa.Value) []ssa.Value {
		last, next, had := now[0], now[1], now[2]
		k.first, k.count, k.buffer = first, e.Min(a.length, e.Sub(k.iterations, first)), e.Offset(memory, next)
		folded := k.round(memory, now[3:], func() {
			e.If(e.Compare(ssa.SGT, had, emit.I64(0)), func() { store(replay(last, had)) }, nil)
		})
		return append([]ssa.Value{next, last, k.count}, folded...)
	})
	totals = slices.Concat(end[3:], replay(end[0], end[2]))
	e.Release(memory)
	return totals
}
