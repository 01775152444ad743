package parallelize

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A loop with accumulators or copies is cut into chunks of consecutive iterations. Each chunk is one
// task, with a record in scratch memory for its results and its copies.

const (
	// scalarChunks does not depend on the workers, so neither does a regrouped floating-point sum.
	scalarChunks = 128
	// copiesPerWorker trades balance against the cost of clearing and folding the copies.
	copiesPerWorker = 4
	// largeRecord is the size from which each worker gets only one.
	largeRecord    = 1 << 20
	maxRecordBytes = 1 << 28
	threadAlign    = 16
)

type chunking struct {
	*rewriter
	chunks, recordBytes ssa.Value
	slots               []int64     // the offset in a record of each accumulator, which its flag follows
	locals              []int64     // the offset of each large variable, which is to be rounded down to its alignment
	temporaries         []ssa.Value // the offset of each
	elided              []ssa.Value // the variable that stands for each, or nil
	starts, bytes       []ssa.Value // the offset and size of each copy

	first, count ssa.Value // the iterations of this round: all, unless some recurrences are deferred
	recording    *recording
	buffer       ssa.Value // of this round
	length       ssa.Value // of a whole round with logs
}

func (r *rewriter) inChunks(final map[*ssa.Instr]ssa.Value) {
	e, k := r.e, &chunking{rewriter: r, first: emit.I64(0), count: r.iterations}
	k.layOut()
	var phis []*ssa.Instr
	var totals []ssa.Value
	for _, acc := range r.Accumulators {
		phis, totals = append(phis, acc.Phi), append(totals, e.Initial(acc.Phi))
	}
	switch {
	case r.alone:
		totals = k.inStrips(totals)
		phis = append(phis, seq.Map(r.Sums, func(sum depend.Sum) *ssa.Instr { return sum.Phi })...)
	case len(r.Deferred.Phis)+len(r.Sums) > 0:
		later := k.logged
		if len(r.Sums) == 0 {
			later = k.recorded
		}
		a, run := later(), k.inRounds
		if k.gpu {
			run = k.inTurns
		}
		totals, phis = run(totals, a), append(phis, a.phis...)
	case k.suitsTeams():
		totals = k.inTeams(totals)
	default:
		memory := e.Scratch(e.Mul(k.chunks, k.recordBytes))
		totals = k.round(memory, totals, nil)
		e.Release(memory)
	}
	for i, phi := range phis {
		final[phi] = totals[i]
	}
	for _, g := range r.Generators {
		final[g.Phi] = r.jump(g, r.iterations)
	}
}

// round runs the chunks, and folds their results into the totals. beside, if set, is one more task, and the first.
func (k *chunking) round(memory ssa.Value, totals []ssa.Value, beside func()) []ssa.Value {
	e := k.e
	record := func(chunk ssa.Value) ssa.Value { return e.Offset(memory, e.Mul(chunk, k.recordBytes)) }
	extra := emit.I64(0)
	if beside != nil {
		extra = emit.I64(1)
	}
	run := func(index ssa.Value) {
		chunk := index
		if beside != nil {
			chunk = e.Sub(index, extra)
		}
		c, own := ssa.NewCloner(), record(chunk)
		for i, local := range k.largeLocals() {
			c.Values[local] = e.CallNamed("llvm.ptrmask.p0.i64", ssa.Ptr, ssa.PureAttrs(), e.Offset(own, emit.I64(k.locals[i])),
				emit.I64(-local.Align))
		}
		if k.declareTemporaries(c); beside == nil {
			k.runChunk(c, chunk, own)
		} else {
			e.If(e.Compare(ssa.EQ, index, emit.I64(0)), beside, func() { k.runChunk(c, chunk, own) })
		}
	}
	e.Parallel(e.Add(k.chunks, extra), run, k.scalar(k.properties()...)...)
	return e.Count(emit.I64(0), k.chunks, totals, func(chunk ssa.Value, totals []ssa.Value) []ssa.Value { return k.fold(record(chunk), totals) })
}

func (k *chunking) alignment() int64 {
	if k.gpu {
		return threadAlign
	}
	return emit.ScratchAlign
}

// lines rounds a size up, so that tasks keep to their own cache lines.
func (k *chunking) lines(bytes ssa.Value) ssa.Value {
	return k.e.Binary(ssa.OpAnd, 0, k.e.Add(bytes, emit.I64(k.alignment()-1)), emit.I64(-k.alignment()))
}

func (k *chunking) layOut() {
	e, align := k.e, k.alignment()
	var scalars int64
	for _, acc := range k.Accumulators {
		k.slots = append(k.slots, scalars)
		scalars += (k.sizeOf(acc.Phi.Type())/align + 1) * align
	}
	for _, local := range k.largeLocals() {
		bytes, _ := stackvar.Size(local)
		scalars += max(local.Align-align, 0)
		k.locals = append(k.locals, scalars)
		scalars += (bytes/align + 1) * align
	}
	k.chunks, k.recordBytes = emit.I64(scalarChunks), emit.I64(scalars)
	for _, c := range k.Copies {
		bytes := e.Max(e.Exact(c.Hi.Sub(c.Lo)), emit.I64(0))
		e.RequireAtLeast(emit.I64(maxRecordBytes), bytes)
		k.starts, k.bytes = append(k.starts, k.recordBytes), append(k.bytes, bytes)
		k.recordBytes = e.Add(k.recordBytes, k.lines(bytes))
	}
	for _, t := range k.Temporaries {
		if k.temporaries = append(k.temporaries, k.recordBytes); cost.IsElided(t.Call) {
			continue
		}
		bytes := e.Room(t)
		e.RequireAtLeast(emit.I64(maxRecordBytes), bytes)
		k.recordBytes = e.Add(k.recordBytes, k.lines(e.Add(bytes, emit.I64(1)))) // so that no two have one address
	}
	switch {
	case k.gpu:
		k.chunks = e.Max(e.Min(emit.I64(emit.ThreadChunks), e.FloorDiv(emit.I64(maxRecordBytes), e.Max(k.recordBytes, emit.I64(1)))), emit.I64(1))
	case len(k.Copies)+len(k.locals)+len(k.Temporaries) > 0:
		room := e.Binary(ssa.OpUDiv, 0, emit.I64(cost.Scratch), e.Max(k.recordBytes, emit.I64(1)))
		e.RequireAtLeast(room, emit.I64(2))
		if scalars > largeRecord {
			k.chunks = e.Workers()
		} else if len(k.Copies)+len(k.Temporaries) > 0 || scalars > largeRecord/scalarChunks*copiesPerWorker {
			k.chunks = e.Mul(e.Workers(), emit.I64(copiesPerWorker))
		}
		if len(k.Temporaries) > 0 { // a rare large one must not be multiplied
			k.chunks = e.Select(e.Compare(ssa.SGT, k.recordBytes, emit.I64(largeRecord)), e.Workers(), k.chunks)
		}
		k.chunks = e.Min(k.chunks, room)
	}
	if len(k.Generators) > 0 && len(k.Accumulators) == 0 && !k.gpu { // each chunk pays for a jump
		k.chunks = e.Min(k.chunks, e.Mul(e.Workers(), emit.I64(copiesPerWorker)))
	}
	k.chunks = e.Min(k.chunks, k.iterations)
	if len(k.Copies) > 0 && !k.gpu {
		e.Outweigh(e.Mul(k.chunks, k.recordBytes))
	}
}

func (k *chunking) sizeOf(t *ssa.Type) int64 { return k.e.Func().Module().Layout.Size(t) }

// iterationsOf deals iterations out in turn on a GPU, where neighbouring threads should read
// neighbouring elements, unless the results must be folded in order.
func (k *chunking) iterationsOf(chunk ssa.Value) (first, end, step ssa.Value) {
	ordered := func(acc depend.Accumulator) bool { return acc.Operator == nil || acc.Operator.Op == ssa.OpSelect }
	if k.gpu && len(k.Generators)+len(k.Sums) == 0 && !slices.ContainsFunc(k.Accumulators, ordered) {
		return chunk, k.count, k.chunks
	}
	first, end = k.e.BoundsOfChunk(chunk, k.chunks, k.count)
	return first, end, emit.I64(1)
}

// runChunk carries, for each accumulator, its value and whether it has been overwritten; then the state of
// each generator, and the end of each log.
func (k *chunking) runChunk(c *ssa.Cloner, chunk, record ssa.Value) {
	e := k.e
	var carried []ssa.Value
	for _, acc := range k.Accumulators {
		carried = append(carried, emit.StartOfPart(acc, e.Initial(acc.Phi)), ssa.False)
	}
	for i, copied := range k.Copies {
		if copied.Operator != nil {
			k.eachElement(i, record, func(_, own ssa.Value) { e.Store(copied.Operator.Identity(copied.Elem), own) })
		}
	}
	first, end, step := k.iterationsOf(chunk)
	states, counts := len(carried), len(carried)+len(k.Generators)
	for _, g := range k.Generators {
		carried = append(carried, k.jump(g, e.Add(k.first, first)))
	}
	var logs [][]ssa.Value
	for i, sum := range k.Sums {
		logs = append(logs, k.logsOf(k.buffer, i))
		carried, c.Values[sum.Phi] = append(carried, k.startOfLog(i, first)), ssa.Zero(sum.Phi.Type())
	}
	below := func(index ssa.Value) ssa.Value { return e.Compare(ssa.SLT, index, end) }
	carried = e.While(first, step, below, carried, func(index ssa.Value, now []ssa.Value) []ssa.Value {
		for i, acc := range k.Accumulators {
			c.Values[acc.Phi] = now[2*i]
		}
		for i, g := range k.Generators {
			c.Values[g.Phi] = now[states+i]
		}
		if k.recording == nil {
			k.iteration(c, e.Add(k.first, index))
		} else {
			notes := k.recordOf(k.buffer, index)
			k.recording.begin(c, notes)
			k.iteration(c, e.Add(k.first, index))
			k.recording.takeNotes(c, notes)
		}
		for i := range k.Copies {
			k.redirect(c, i, record)
		}
		k.placeTemporaries(c, record)
		var next []ssa.Value
		for i, acc := range k.Accumulators {
			next = append(next, c.Value(acc.Phi.ValueFrom(k.Latch())), k.finishChain(c, acc, now[2*i+1]))
		}
		for _, g := range k.Generators {
			next = append(next, c.Value(g.Phi.ValueFrom(k.Latch())))
		}
		for i := range k.Sums {
			next = append(next, k.logTerms(c, i, logs[i], now[counts+i]))
		}
		return next
	}, k.chunkProperties()...)
	for i := range k.Sums {
		e.Store(carried[counts+i], k.endOfLog(k.buffer, i, chunk))
	}
	for i := range k.Accumulators {
		value, flag := k.slot(i, record)
		e.Store(carried[2*i], value)
		e.Store(carried[2*i+1], flag)
	}
}

// chunkProperties are those of the loop over a chunk, whose iterations share its copies and locals. They
// also share the entry of a log whose term a select has taken back.
func (k *chunking) chunkProperties() []ssa.Metadata {
	takesBack := func(sum depend.Sum) bool {
		return slices.ContainsFunc(sum.Chain, func(in *ssa.Instr) bool { return in.Op == ssa.OpSelect })
	}
	if len(k.Copies)+len(k.Locals)+len(k.Temporaries) > 0 || slices.ContainsFunc(k.Sums, takesBack) {
		return k.scalar()
	}
	return k.scalar(emit.Independent.Property())
}

func (k *chunking) slot(i int, record ssa.Value) (value, flag ssa.Value) {
	value = k.e.Offset(record, emit.I64(k.slots[i]))
	return value, k.e.Offset(value, emit.I64(k.sizeOf(k.Accumulators[i].Phi.Type())))
}

// finishChain adapts the copy of an accumulator's chain, and returns whether the accumulator has been
// overwritten by the end of the iteration. For that, each phi and select gets a twin that carries flags.
func (k *chunking) finishChain(c *ssa.Cloner, acc depend.Accumulator, overwritten ssa.Value) ssa.Value {
	if acc.Operator != nil {
		for _, in := range acc.Chain {
			c.Value(in).(*ssa.Instr).Flags &^= emit.WrapFlags
		}
		return overwritten
	}
	twins := map[ssa.Value]ssa.Value{acc.Phi: overwritten}
	flag := func(v ssa.Value) ssa.Value { return cmp.Or(twins[v], ssa.Value(ssa.True)) }
	for _, in := range acc.Chain {
		copied := c.Value(in).(*ssa.Instr)
		if in.Op == ssa.OpPhi {
			twins[in] = ssa.Before(copied).Phi(ssa.I1)
		} else {
			twins[in] = ssa.Before(copied).Select(copied.Arg(0), flag(in.Arg(1)), flag(in.Arg(2)))
		}
	}
	for _, in := range acc.Chain {
		for i, pred := range in.Incoming() {
			twins[in].(*ssa.Instr).AddIncoming(flag(in.Arg(i)), c.Block(pred))
		}
	}
	return flag(acc.Phi.ValueFrom(k.Latch()))
}

// redirect makes the copied accesses of an array go to the same place in the chunk's own copy.
func (k *chunking) redirect(c *ssa.Cloner, i int, record ssa.Value) {
	for _, a := range k.Copies[i].Accesses {
		in := c.Value(a.Instr).(*ssa.Instr)
		operand := len(in.Args()) - 1
		switch {
		case in.Call != nil:
			operand, in.Call.ArgAttrs = 0, nil
		case !k.gpu:
			in.Align = 1
		case k.Copies[i].Operator == nil: // a GPU takes what is unaligned byte by byte
			in.Align = alignmentIn(k.Copies[i])
		default:
			in.Align = k.sizeOf(k.Copies[i].Elem)
		}
		rest := k.e.Builder
		k.e.Builder = ssa.Before(in)
		number := func(p ssa.Value) ssa.Value { return k.e.Emit(ssa.OpPtrToInt, ssa.I64, p) }
		offset := k.e.Sub(number(in.Arg(operand)), number(k.e.Address(k.Copies[i].Base, k.Copies[i].Lo)))
		in.SetArg(operand, k.e.Offset(k.e.Offset(record, k.starts[i]), offset))
		k.e.Builder = rest
		in.Flags, in.Meta = 0, in.Meta.Only("tbaa")
		if k.Copies[i].Operator != nil && a.Write {
			dropWrapFlags(in.Arg(0))
		}
	}
}

// declareTemporaries starts a task. Its smallest temporaries are variables, which LLVM can keep in registers.
func (k *chunking) declareTemporaries(c *ssa.Cloner) {
	const newAlignment = 16
	k.newTask(c)
	k.elided = make([]ssa.Value, len(k.Temporaries))
	for i, t := range k.Temporaries {
		if cost.IsElided(t.Call) {
			variable := k.e.Alloca(ssa.ArrayType(t.Call.Arg(0).(ssa.Int).Int64()+1, ssa.I8))
			variable.Align, k.elided[i] = newAlignment, variable
		}
	}
}

// placeTemporaries puts the memory that the copy of an iteration would allocate in the chunk's record.
func (k *chunking) placeTemporaries(c *ssa.Cloner, record ssa.Value) {
	for i, t := range k.Temporaries {
		call, room := c.Value(t.Call).(*ssa.Instr), k.elided[i]
		if room == nil {
			room = ssa.Before(call).GEP(ssa.InBounds, ssa.I8, record, k.temporaries[i])
		}
		call.ReplaceWith(room)
	}
	for _, call := range k.Deletes {
		c.Value(call).(*ssa.Instr).Erase()
	}
}

// dropWrapFlags goes back from what a histogram stores to what it loaded.
func dropWrapFlags(v ssa.Value) {
	if in, ok := v.(*ssa.Instr); ok && in.Op.IsPure() && len(in.Uses()) == 1 {
		in.Flags &^= emit.WrapFlags
		for _, arg := range in.Args() {
			dropWrapFlags(arg)
		}
	}
}

// eachElement loops over a histogram, with the addresses in the array and in a record.
func (k *chunking) eachElement(i int, record ssa.Value, body func(shared, own ssa.Value)) {
	e, c := k.e, k.Copies[i]
	size := emit.I64(k.sizeOf(c.Elem))
	e.For(emit.I64(0), e.FloorDiv(k.bytes[i], size), 1, func(index ssa.Value) {
		offset := e.Mul(index, size)
		body(e.Offset(e.Address(c.Base, c.Lo), offset), e.Offset(e.Offset(record, k.starts[i]), offset))
	})
}

func (k *chunking) fold(record ssa.Value, totals []ssa.Value) []ssa.Value {
	e := k.e
	for i, c := range k.Copies {
		if c.Operator == nil {
			continue
		}
		k.eachElement(i, record, func(shared, own ssa.Value) {
			// The range may reach past the array, so touch only the elements that the loop did.
			bits := func(v ssa.Value) ssa.Value { return e.Emit(ssa.OpBitCast, ssa.IntType(c.Elem.Bits), v) }
			part := e.Load(c.Elem, own)
			e.If(e.Compare(ssa.NE, bits(part), bits(c.Operator.Identity(c.Elem))), func() {
				old := e.Load(c.Elem, shared)
				old.Align = 1
				e.Store(c.Operator.Apply(e.Builder, old, part), shared).Align = 1
			}, nil)
		})
	}
	return k.foldAccumulators(record, totals)
}

func (k *chunking) foldAccumulators(record ssa.Value, totals []ssa.Value) []ssa.Value {
	next, folded := make([]ssa.Value, len(totals)), map[*ssa.Instr]ssa.Value{}
	for i, acc := range k.Accumulators {
		value, flag := k.slot(i, record)
		folded[acc.Phi] = totals[i]
		k.e.Fold(folded, acc, k.e.Load(acc.Phi.Type(), value), flag)
		next[i] = folded[acc.Phi]
	}
	return next
}
