package parallelize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A sum that inner loops add to keeps its order through a log. Each chunk writes its terms there in place of
// adding them, and one thread then adds up the logs of the chunks.
//
//	for (j...) s += f(i, j);   →   for (j...) *log++ = f(i, j);

const (
	roundBytes = 1 << 19
	// cyclesPerTerm is what the loop must spend for each term: the time to add it, which one thread must do, and twice
	// that again, since the log and the arrays move between cores that may share no cache.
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

// A buffer starts with a word for each sum and chunk, which says where its entries end. Then come the logs.
func (k *chunking) logged() afterwards {
	e := k.e
	var each scev.Poly
	for _, sum := range k.Sums {
		each = each.Add(sum.Most.Times(k.sizeOf(termOf(sum))))
	}
	bytes := e.Exact(each)
	e.RequireAtLeast(emit.I64(cost.Scratch/4/loggedChunks), bytes)
	k.length = e.Min(e.Max(e.Binary(ssa.OpUDiv, 0, emit.I64(roundBytes), bytes), emit.I64(loggedChunks)), k.iterations)
	k.chunks = e.Min(k.chunks, emit.I64(loggedChunks))
	phis := seq.Map(k.Sums, func(sum depend.Sum) *ssa.Instr { return sum.Phi })
	return afterwards{phis, k.length, k.offsetOfLog(len(k.Sums)), func(buffer, count ssa.Value, totals []ssa.Value) []ssa.Value {
		return e.Count(emit.I64(0), k.chunks, totals, func(chunk ssa.Value, totals []ssa.Value) (next []ssa.Value) {
			first, _ := e.BoundsOfChunk(chunk, k.chunks, count)
			for i, total := range totals {
				log := e.Offset(buffer, k.offsetOfLog(i))
				next = append(next, k.addUp(i, log, total, k.startOfLog(i, first), e.Load(ssa.I64, k.endOfLog(buffer, i, chunk))))
			}
			return next
		})
	}}
}

func (k *chunking) offsetOfLog(i int) ssa.Value {
	e, offset := k.e, emit.I64(8*loggedChunks*int64(len(k.Sums)))
	for _, sum := range k.Sums[:i] {
		offset = e.Add(offset, k.lines(e.Mul(k.length, e.Poly(sum.Most.Times(k.sizeOf(termOf(sum)))))))
	}
	return offset
}

// startOfLog returns the number of the first entry that a chunk may write, given its first iteration in the round.
func (k *chunking) startOfLog(i int, first ssa.Value) ssa.Value {
	return k.e.Mul(first, k.e.Poly(k.Sums[i].Most))
}

// endOfLog returns where a buffer has the number of the entry after a chunk's last.
func (k *chunking) endOfLog(buffer ssa.Value, i int, chunk ssa.Value) ssa.Value {
	return k.e.GEP(ssa.InBounds, ssa.I64, buffer, k.e.Add(chunk, emit.I64(int64(i)*loggedChunks)))
}

// logTerms gives each value of a sum, in the copy of an iteration, a twin that counts the entries of the log. It
// returns the count at the end of the iteration. The copy of the sum itself is left to die.
func (k *chunking) logTerms(c *ssa.Cloner, i int, log, count ssa.Value) ssa.Value {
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
				w.Store(factors[n], w.GEP(ssa.InBounds, entry, log, twins[in.Arg(at)], emit.I64(n)))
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
func (k *chunking) addUp(i int, log, total, first, end ssa.Value) ssa.Value {
	e, entry := k.e, termOf(k.Sums[i])
	return e.Count(first, end, []ssa.Value{total}, func(n ssa.Value, now []ssa.Value) []ssa.Value {
		factor := func(which int64) ssa.Value {
			return e.Load(total.Type(), e.GEP(ssa.InBounds, entry, log, n, emit.I64(which)))
		}
		if entry.Len == 1 {
			return []ssa.Value{e.Binary(ssa.OpFAdd, 0, now[0], factor(0))}
		}
		return []ssa.Value{e.Math("llvm.fmuladd", factor(0), factor(1), now[0])}
	})[0]
}
