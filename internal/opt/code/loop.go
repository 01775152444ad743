package code

import "github.com/weft-compiler/weft/ssa"

// While emits a loop whose index goes from first, by step, while test holds, and which carries
// values from one iteration to the next. It returns what is carried out.
func (w *Writer) While(first, step ssa.Value, test func(index ssa.Value) ssa.Value, carried []ssa.Value,
	body func(index ssa.Value, carried []ssa.Value) []ssa.Value, properties ...ssa.Metadata,
) []ssa.Value {
	entry, exit := w.Block(), w.NewBlock("")
	inside, header := w.NewBlock(""), w.NewBlock("")
	w.Br(header)
	w.MoveToEnd(header)
	values := make([]ssa.Value, 1+len(carried))
	for i, initial := range append([]ssa.Value{first}, carried...) {
		phi := w.Phi(initial.Type())
		phi.AddIncoming(initial, entry)
		values[i] = phi
	}
	w.CondBr(test(values[0]), inside, exit)
	w.MoveToEnd(inside)
	next := body(values[0], values[1:])
	for i, v := range append([]ssa.Value{w.Binary(ssa.OpAdd, ssa.NSW, values[0], step)}, next...) {
		values[i].(*ssa.Instr).AddIncoming(v, w.Block())
	}
	w.identify(w.Br(header), properties)
	w.MoveToEnd(exit)
	return values[1:]
}

// Count is While for an index that goes from first up to end.
func (w *Writer) Count(first, end ssa.Value, carried []ssa.Value, body func(index ssa.Value, carried []ssa.Value) []ssa.Value) []ssa.Value {
	return w.While(first, I64(1), func(index ssa.Value) ssa.Value { return w.Compare(ssa.SLT, index, end) }, carried, body)
}

// For is While for an index that goes from first up to end, by a constant, and carries nothing.
func (w *Writer) For(first, end ssa.Value, step int64, body func(index ssa.Value), properties ...ssa.Metadata) {
	below := func(index ssa.Value) ssa.Value { return w.Compare(ssa.SLT, index, end) }
	w.While(first, I64(step), below, nil, func(index ssa.Value, _ []ssa.Value) []ssa.Value {
		body(index)
		return nil
	}, properties...)
}

// Parallel emits a canonical parallel loop of count iterations, which must be at least one. The body
// starts in the entry block of its task.
func (w *Writer) Parallel(count ssa.Value, body func(index ssa.Value), properties ...ssa.Metadata) {
	preheader, after := w.Block(), w.NewBlock("")
	exit, latch, entry, header := w.NewBlock(""), w.NewBlock(""), w.NewBlock(""), w.NewBlock("")
	region := w.SyncRegion()
	w.Br(header)

	w.MoveToEnd(header)
	index := w.Phi(ssa.I64)
	w.Detach(region, entry, latch)

	w.MoveToEnd(entry)
	body(index)
	w.Reattach(region, latch)

	w.MoveToEnd(latch)
	next := w.Binary(ssa.OpAdd, ssa.NUW|ssa.NSW, index, I64(1))
	w.identify(w.CondBr(w.Compare(ssa.ULT, next, count), header, exit), properties)
	index.AddIncoming(I64(0), preheader)
	index.AddIncoming(next, latch)

	w.MoveToEnd(exit)
	w.Sync(region, after)
	w.MoveToEnd(after)
}

// If emits then under a condition, and otherwise, which may be nil, under its opposite.
func (w *Writer) If(cond ssa.Value, then, otherwise func()) {
	join, second, first := w.NewBlock(""), w.NewBlock(""), w.NewBlock("")
	w.CondBr(cond, first, second)
	for i, arm := range []func(){then, otherwise} {
		w.MoveToEnd([]*ssa.Block{first, second}[i])
		if arm != nil {
			arm()
		}
		w.Br(join)
	}
	w.MoveToEnd(join)
}

// Choose is If for arms that give values. It returns those of the arm that ran.
func (w *Writer) Choose(cond ssa.Value, then, otherwise func() []ssa.Value) (merged []ssa.Value) {
	var values [2][]ssa.Value
	var ends [2]*ssa.Block
	w.If(cond, func() { values[0] = then(); ends[0] = w.Block() }, func() { values[1] = otherwise(); ends[1] = w.Block() })
	for i, v := range values[0] {
		phi := w.Phi(v.Type())
		phi.AddIncoming(v, ends[0])
		phi.AddIncoming(values[1][i], ends[1])
		merged = append(merged, phi)
	}
	return merged
}

// Settled is the property of a loop that the optimisers have made, or have kept as a fallback.
const Settled = "weft.loop.settled"

// Jammed is the property of a loop that runs several iterations of the loops around it together.
const Jammed = "weft.loop.jammed"

func (w *Writer) identify(backEdge *ssa.Instr, properties []ssa.Metadata) {
	var fields []ssa.Metadata
	if w.Loc != nil {
		fields = append(fields, w.Loc)
	}
	fields = append(fields, ssa.NewProperty("llvm.loop.mustprogress"), ssa.NewProperty(Settled))
	backEdge.AddLoopProperties(append(fields, properties...)...)
}
