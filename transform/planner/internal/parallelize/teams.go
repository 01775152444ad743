package parallelize

// A GPU needs some hundred thousand chunks to be busy, which are too many for the host to fetch and fold. So a
// team of threads keeps the records of its chunks in a variable, which the target puts in shared memory, and
// folds them into one. The order of all folds is fixed, so two runs agree.
//
//	cilk_for (each team) {
//	  record own[THREADS];
//	  cilk_for (each thread) own[thread] = the result of chunk team * THREADS + thread;
//	  cilk_for (each thread) for (its share of the bins) records[team].bin = the sum of own[...].bin;
//	}

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	teamThreads = 256
	teamBytes   = 32 << 10
	// A team with fewer threads than this leaves the card idle, and the loop is better off on the CPU.
	leastThreads = 4
	// There are between so many teams, and the more as their records fit foldedBytes.
	leastTeams, mostTeams = 128, 1024
	foldedBytes           = 256 << 10
)

// knownRecordBytes adds up the parts of a record whose size is constant, and reports whether all are.
func (k *chunking) knownRecordBytes() (bytes int64, all bool) {
	all = true
	for _, acc := range k.Accumulators {
		bytes += (k.sizeOf(acc.Phi.Type())/threadAlign + 1) * threadAlign
	}
	for _, c := range k.Copies {
		size, constant := c.Hi.Sub(c.Lo).Const()
		if all = all && constant; constant {
			bytes += (min(max(size, 0), teamBytes) + threadAlign - 1) &^ (threadAlign - 1)
		}
	}
	return bytes, all
}

// suitsTeams reports whether a record holds only results, and may be small enough.
func (k *chunking) suitsTeams() bool {
	bytes, _ := k.knownRecordBytes()
	return k.gpu && len(k.Accumulators)+len(k.Copies) > 0 && len(k.locals)+len(k.Temporaries) == 0 && bytes*leastThreads <= teamBytes &&
		!slices.ContainsFunc(k.Copies, func(c *depend.Copy) bool { return c.Operator == nil })
}

func (k *chunking) inTeams(totals []ssa.Value) []ssa.Value {
	e, room := k.e, int64(teamBytes)
	if bytes, all := k.knownRecordBytes(); all {
		room = min(room, max(bytes, 1)*teamThreads)
	}
	fitting := func(bytes int64) ssa.Value {
		return e.Binary(ssa.OpUDiv, 0, emit.I64(bytes), e.Max(k.recordBytes, emit.I64(1)))
	}
	threads := e.Min(fitting(room), emit.I64(teamThreads))
	e.RequireAtLeast(threads, emit.I64(leastThreads))
	needed := e.Add(e.Binary(ssa.OpUDiv, 0, e.Sub(k.iterations, emit.I64(1)), threads), emit.I64(1))
	teams := e.Min(needed, e.Max(e.Min(fitting(foldedBytes), emit.I64(mostTeams)), emit.I64(leastTeams)))
	k.chunks = e.Mul(teams, threads)
	nth := func(records, n ssa.Value) ssa.Value { return e.Offset(records, e.Mul(n, k.recordBytes)) }

	memory := e.Scratch(e.Mul(teams, k.recordBytes))
	e.Parallel(teams, func(team ssa.Value) {
		own := e.Alloca(ssa.ArrayType(room, ssa.I8))
		own.Align = threadAlign
		ofThread := func(thread ssa.Value) ssa.Value { return nth(own, thread) }
		e.Parallel(threads, func(thread ssa.Value) {
			k.runChunk(k.newTask(ssa.NewCloner()), e.Add(e.Mul(team, threads), thread), ofThread(thread))
		}, k.properties()...)
		e.Parallel(threads, func(thread ssa.Value) {
			k.foldBins(nth(memory, team), ofThread, thread, threads)
			if len(k.Accumulators) > 0 {
				e.If(e.Compare(ssa.EQ, thread, emit.I64(0)), func() { k.foldTeam(nth(memory, team), ofThread, threads) }, nil)
			}
		}, k.properties()...)
	}, k.properties()...)
	totals = e.Count(emit.I64(0), teams, totals, func(team ssa.Value, totals []ssa.Value) []ssa.Value { return k.fold(nth(memory, team), totals) })
	e.Release(memory)
	return totals
}

// foldBins folds one thread's share of each histogram's bins into the team's record.
func (k *chunking) foldBins(record ssa.Value, ofThread func(ssa.Value) ssa.Value, thread, threads ssa.Value) {
	e := k.e
	for i, c := range k.Copies {
		size := emit.I64(k.sizeOf(c.Elem))
		count := e.Binary(ssa.OpUDiv, 0, k.bytes[i], size)
		below := func(bin ssa.Value) ssa.Value { return e.Compare(ssa.SLT, bin, count) }
		e.While(thread, threads, below, nil, func(bin ssa.Value, _ []ssa.Value) []ssa.Value {
			at := e.Add(k.starts[i], e.Mul(bin, size))
			sum := e.Count(emit.I64(0), threads, []ssa.Value{c.Operator.Identity(c.Elem)}, func(other ssa.Value, sum []ssa.Value) []ssa.Value {
				return allowEitherZero(c.Operator.Apply(e.Builder, sum[0], e.Load(c.Elem, e.Offset(ofThread(other), at))))
			})
			e.Store(sum[0], e.Offset(record, at))
			return nil
		})
	}
}

// foldTeam gives the team's record what one chunk with all its iterations would have: each accumulator, and its flag.
func (k *chunking) foldTeam(record ssa.Value, ofThread func(ssa.Value) ssa.Value, threads ssa.Value) {
	e, n := k.e, len(k.Accumulators)
	var carried []ssa.Value
	for _, acc := range k.Accumulators {
		carried = append(carried, emit.StartOfPart(acc, e.Initial(acc.Phi)))
	}
	carried = append(carried, slices.Repeat([]ssa.Value{ssa.False}, n)...)
	carried = e.Count(emit.I64(0), threads, carried, func(thread ssa.Value, now []ssa.Value) []ssa.Value {
		next := allowEitherZero(k.foldAccumulators(ofThread(thread), now[:n])...)
		for i := range n {
			_, flag := k.slot(i, ofThread(thread))
			next = append(next, e.Binary(ssa.OpOr, 0, now[n+i], e.Load(ssa.I1, flag)))
		}
		return next
	})
	for i := range n {
		value, flag := k.slot(i, record)
		e.Store(carried[i], value)
		e.Store(carried[n+i], flag)
	}
}

// allowEitherZero lets a device fold by fmin or fmax. It takes the loop's own only where the user has allowed that.
func allowEitherZero(folded ...ssa.Value) []ssa.Value {
	for _, v := range folded {
		if call := ssa.Match(v, ssa.OpCall); call != nil && call.Type().IsFloat() {
			call.Flags |= ssa.NoSignedZeros
		}
	}
	return folded
}
