package parallelize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A sum that inner loops add to keeps its order through a log. Each chunk writes its terms there in place of
// adding them, and one thread then adds up the logs of the chunks. Iterations go in rounds, so that the logs
// stay in the cache.
//
//	for (j...) s += f(i, j);   →   for (j...) *log++ = f(i, j);

const (
	roundBytes = 1 << 20
	// cyclesPerTerm is what the loop must spend for each term: three times what adding it takes, on one thread.
	cyclesPerTerm = 3 * cost.Accumulation
	// loggedChunks keeps the chunks of a short round from being tiny.
	loggedChunks = 32
)

func (p *plan) outweighsSums() bool {
	terms := map[*loops.Loop]float64{}
	for _, sum := range p.Sums {
		for _, step := range sum.Steps {
			terms[loops.Of(p.Header.Func()).Innermost(step.Block())]++
		}
	}
	return p.work.Cycles(nil) >= cyclesPerTerm*p.work.Weigh(terms)
}

// termOf returns the type of an entry in a sum's log: a term, or the two factors of one.
func termOf(sum depend.Sum) *ssa.Type {
	if slices.ContainsFunc(sum.Steps, func(step *ssa.Instr) bool { return step.Call != nil }) {
		return ssa.ArrayType(2, sum.Phi.Type())
	}
	return ssa.ArrayType(1, sum.Phi.Type())
}

// inLoggedRounds runs the chunks of one round after another. The totals of the sums follow the others.
func (k *chunking) inLoggedRounds(totals []ssa.Value) []ssa.Value {
	e := k.e
	var each scev.Poly
	for _, sum := range k.Sums {
		each, totals = each.Add(sum.Most.Times(k.sizeOf(termOf(sum)))), append(totals, e.Initial(sum.Phi))
	}
	bytes := e.Exact(each)
	e.RequireAtLeast(emit.I64(cost.Scratch/2/loggedChunks), bytes)
	length := e.Min(e.Max(e.Binary(ssa.OpUDiv, 0, emit.I64(roundBytes), bytes), emit.I64(loggedChunks)), k.iterations)
	k.chunks = e.Min(k.chunks, emit.I64(loggedChunks))
	start := e.Mul(k.chunks, k.recordBytes)
	memory := e.Scratch(e.Add(start, e.Add(e.Mul(length, bytes), emit.I64(8*int64(len(k.Sums))))))
	for _, sum := range k.Sums {
		k.logs = append(k.logs, e.Offset(memory, start))
		own := e.Mul(length, e.Poly(sum.Most.Times(k.sizeOf(termOf(sum)))))
		start = e.Add(start, e.Binary(ssa.OpAnd, 0, e.Add(own, emit.I64(7)), emit.I64(-8)))
	}
	more := func(first ssa.Value) ssa.Value { return e.Compare(ssa.SLT, first, k.iterations) }
	totals = e.While(emit.I64(0), length, more, totals, func(first ssa.Value, now []ssa.Value) []ssa.Value {
		k.first, k.count = first, e.Min(length, e.Sub(k.iterations, first))
		return k.round(memory, now)
	})
	e.Release(memory)
	return totals
}

// startOfLog returns the number of the first entry that a chunk may write, given its first iteration in the round.
func (k *chunking) startOfLog(i int, first ssa.Value) ssa.Value {
	return k.e.Mul(first, k.e.Poly(k.Sums[i].Most))
}

// endOfLog returns where a chunk's record has the number of the entry after its last.
func (k *chunking) endOfLog(i int, record ssa.Value) ssa.Value {
	return k.e.Offset(record, emit.I64(k.slots[len(k.Accumulators)+i]))
}

// logTerms gives each value of a sum, in the copy of an iteration, a twin that counts the entries of the log. It
// returns the count at the end of the iteration. The copy of the sum itself is left to die.
func (k *chunking) logTerms(c *ssa.Cloner, i int, count ssa.Value) ssa.Value {
	sum, entry := k.Sums[i], termOf(k.Sums[i])
	twins := map[ssa.Value]ssa.Value{sum.Phi: count}
	for _, in := range sum.Chain {
		copied := c.Value(in).(*ssa.Instr)
		w := code.At(ssa.Before(copied))
		switch at := slices.IndexFunc(in.Args(), func(v ssa.Value) bool { return twins[v] != nil }); in.Op {
		case ssa.OpPhi:
			twins[in] = w.Phi(ssa.I64)
		case ssa.OpSelect:
			twins[in] = w.Select(copied.Arg(0), twins[in.Arg(1)], twins[in.Arg(2)])
		default:
			var factors []ssa.Value
			switch in.Op {
			case ssa.OpFAdd:
				factors = []ssa.Value{copied.Arg(1 - at), ssa.ConstFloat(in.Type(), 1)}
			case ssa.OpFSub:
				x := copied.Arg(1) // a subtraction passes a NaN on with the sign that it has
				negated := w.Select(w.Compare("uno", x, x), x, w.Emit(ssa.OpFNeg, in.Type(), x))
				factors = []ssa.Value{negated, ssa.ConstFloat(in.Type(), 1)}
			default:
				factors = copied.Args()
			}
			for n := range entry.Len {
				w.Store(factors[n], w.GEP(ssa.InBounds, entry, k.logs[i], twins[in.Arg(at)], emit.I64(n)))
			}
			twins[in] = w.Binary(ssa.OpAdd, ssa.NSW|ssa.NUW, twins[in.Arg(at)], emit.I64(1))
		}
	}
	for _, in := range sum.Chain {
		for n, pred := range in.Incoming() {
			twins[in].(*ssa.Instr).AddIncoming(twins[in.Arg(n)], c.Block(pred))
		}
	}
	return twins[sum.Phi.ValueFrom(k.Latch())]
}

// addUp adds the entries of a log from first up to end.
func (k *chunking) addUp(i int, total, first, end ssa.Value) ssa.Value {
	e, entry := k.e, termOf(k.Sums[i])
	return e.Count(first, end, []ssa.Value{total}, func(n ssa.Value, now []ssa.Value) []ssa.Value {
		factor := func(which int64) ssa.Value {
			return e.Load(total.Type(), e.GEP(ssa.InBounds, entry, k.logs[i], n, emit.I64(which)))
		}
		if entry.Len == 1 {
			return []ssa.Value{e.Binary(ssa.OpFAdd, 0, now[0], factor(0))}
		}
		return []ssa.Value{e.Math("llvm.fmuladd", factor(0), factor(1), now[0])}
	})[0]
}
