package parallelize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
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

func (p *plan) termsByLoop() map[*loops.Loop]float64 {
	terms := map[*loops.Loop]float64{}
	for _, sum := range p.Sums {
		for _, step := range sum.Steps {
			terms[loops.Of(p.Header.Func()).Innermost(step.Block())]++
		}
	}
	return terms
}

func (p *plan) outweighsSums() bool {
	return p.work.Cycles(nil) >= cyclesPerTerm*p.work.Weigh(p.termsByLoop())
}

// factorsOf returns how many logs a sum has: one for its terms, or two for their factors if a product may be fused.
func factorsOf(sum depend.Sum) int64 {
	target := machine.Of(sum.Phi.Block().Func())
	if (target.FMA || !target.Known) && slices.ContainsFunc(sum.Steps, func(step *ssa.Instr) bool { return step.Call != nil }) {
		return 2
	}
	return 1
}

// sizeLogs gives a round so many iterations that their logs take about some bytes, or else the fewest.
func (k *chunking) sizeLogs(wanted, fewest int64) {
	e := k.e
	var each scev.Poly
	for _, sum := range k.Sums {
		each = each.Add(sum.Most.Times(factorsOf(sum) * k.sizeOf(sum.Phi.Type())))
	}
	bytes := e.Exact(each)
	e.RequireAtLeast(emit.I64(cost.Scratch/4/loggedChunks), bytes)
	k.length = e.Min(e.Max(e.Binary(ssa.OpUDiv, 0, emit.I64(wanted), bytes), emit.I64(fewest)), k.iterations)
}

// A buffer starts with a word for each sum and chunk, which says where its entries end. Then come the logs.
func (k *chunking) logged() afterwards {
	e := k.e
	if k.gpu {
		k.sizeLogs(turnBytes, loggedChunks)
	} else {
		k.sizeLogs(roundBytes, loggedChunks)
	}
	k.chunks = e.Min(k.chunks, emit.I64(k.mostLoggedChunks()))
	phis := seq.Map(k.Sums, func(sum depend.Sum) *ssa.Instr { return sum.Phi })
	return afterwards{phis, k.length, k.offsetOfLog(len(k.Sums)), func(buffer, count ssa.Value, totals []ssa.Value) []ssa.Value {
		return e.Count(emit.I64(0), k.chunks, totals, func(chunk ssa.Value, totals []ssa.Value) (next []ssa.Value) {
			first, _ := e.BoundsOfChunk(chunk, k.chunks, count)
			for i, total := range totals {
				next = append(next, k.addUp(k.logsOf(buffer, i), total, k.startOfLog(i, first), e.Load(ssa.I64, k.endOfLog(buffer, i, chunk))))
			}
			return next
		})
	}}
}

func (k *chunking) offsetOfLog(i int) ssa.Value {
	e, offset := k.e, emit.I64(8*k.mostLoggedChunks()*int64(len(k.Sums)))
	for _, sum := range k.Sums[:i] {
		offset = e.Add(offset, e.Mul(k.bytesOfLog(sum), emit.I64(factorsOf(sum))))
	}
	return offset
}

func (k *chunking) bytesOfLog(sum depend.Sum) ssa.Value {
	return k.lines(k.e.Mul(k.length, k.e.Poly(sum.Most.Times(k.sizeOf(sum.Phi.Type())))))
}

// logsOf returns the addresses of those of one sum.
func (k *chunking) logsOf(buffer ssa.Value, i int) []ssa.Value {
	logs := []ssa.Value{k.e.Offset(buffer, k.offsetOfLog(i))}
	if factorsOf(k.Sums[i]) > 1 {
		logs = append(logs, k.e.Offset(logs[0], k.bytesOfLog(k.Sums[i])))
	}
	return logs
}

// startOfLog returns the number of the first entry that a chunk may write, given its first iteration in the round.
func (k *chunking) startOfLog(i int, first ssa.Value) ssa.Value {
	return k.e.Mul(first, k.e.Poly(k.Sums[i].Most))
}

// endOfLog returns where a buffer has the number of the entry after a chunk's last.
func (k *chunking) endOfLog(buffer ssa.Value, i int, chunk ssa.Value) ssa.Value {
	return k.e.GEP(ssa.InBounds, ssa.I64, buffer, k.e.Add(chunk, emit.I64(int64(i)*k.mostLoggedChunks())))
}

// logTerms gives each value of a sum, in the copy of an iteration, a twin that counts the entries of the log. It
// returns the count at the end of the iteration. The copy of the sum itself is left to die.
func (k *chunking) logTerms(c *ssa.Cloner, i int, logs []ssa.Value, count ssa.Value) ssa.Value {
	sum := k.Sums[i]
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
				if factors = copied.Args(); len(logs) == 1 {
					factors = []ssa.Value{w.Binary(ssa.OpFMul, 0, factors[0], factors[1])}
				}
			}
			for n, log := range logs {
				w.Store(factors[n], w.GEP(ssa.InBounds, in.Type(), log, twins[in.Arg(at)]))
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
func (k *chunking) addUp(logs []ssa.Value, total, first, end ssa.Value) ssa.Value {
	e := k.e
	return e.Count(first, end, []ssa.Value{total}, func(n ssa.Value, now []ssa.Value) []ssa.Value {
		factor := func(which int) ssa.Value {
			return e.Load(total.Type(), e.GEP(ssa.InBounds, total.Type(), logs[which], n))
		}
		if len(logs) == 1 {
			return []ssa.Value{e.Binary(ssa.OpFAdd, 0, now[0], factor(0))}
		}
		return []ssa.Value{e.Math("llvm.fmuladd", factor(0), factor(1), now[0])}
	})[0]
}
