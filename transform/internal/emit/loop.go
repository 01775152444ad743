package emit

import (
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// While emits a loop whose index goes from first, by step, while test holds, and which carries
// values from one iteration to the next. It returns what is carried out.
func (e *Emitter) While(first, step ssa.Value, test func(index ssa.Value) ssa.Value, carried []ssa.Value,
	body func(index ssa.Value, carried []ssa.Value) []ssa.Value, properties ...ssa.Metadata,
) []ssa.Value {
	entry, exit := e.Block(), e.NewBlock("")
	inside, header := e.NewBlock(""), e.NewBlock("")
	e.Br(header)
	e.MoveToEnd(header)
	values := make([]ssa.Value, 1+len(carried))
	for i, initial := range append([]ssa.Value{first}, carried...) {
		phi := e.Phi(initial.Type())
		phi.AddIncoming(initial, entry)
		values[i] = phi
	}
	e.CondBr(test(values[0]), inside, exit)
	e.MoveToEnd(inside)
	next := body(values[0], values[1:])
	for i, v := range append([]ssa.Value{e.Binary(ssa.OpAdd, ssa.NSW, values[0], step)}, next...) {
		values[i].(*ssa.Instr).AddIncoming(v, e.Block())
	}
	e.identify(e.Br(header), properties)
	e.MoveToEnd(exit)
	return values[1:]
}

// Count is While for an index that goes from first up to end.
func (e *Emitter) Count(first, end ssa.Value, carried []ssa.Value, body func(index ssa.Value, carried []ssa.Value) []ssa.Value) []ssa.Value {
	return e.While(first, I64(1), func(index ssa.Value) ssa.Value { return e.Compare(ssa.SLT, index, end) }, carried, body)
}

// For is While for an index that goes from first up to end, by a constant, and carries nothing.
func (e *Emitter) For(first, end ssa.Value, step int64, body func(index ssa.Value), properties ...ssa.Metadata) {
	below := func(index ssa.Value) ssa.Value { return e.Compare(ssa.SLT, index, end) }
	e.While(first, I64(step), below, nil, func(index ssa.Value, _ []ssa.Value) []ssa.Value {
		body(index)
		return nil
	}, properties...)
}

// Parallel emits a canonical parallel loop of count iterations, which must be at least one. The body
// starts in the entry block of its task.
func (e *Emitter) Parallel(count ssa.Value, body func(index ssa.Value), properties ...ssa.Metadata) {
	preheader, after := e.Block(), e.NewBlock("")
	exit, latch, entry, header := e.NewBlock(""), e.NewBlock(""), e.NewBlock(""), e.NewBlock("")
	region := e.SyncRegion()
	e.Br(header)

	e.MoveToEnd(header)
	index := e.Phi(ssa.I64)
	e.Detach(region, entry, latch)

	e.MoveToEnd(entry)
	body(index)
	e.Reattach(region, latch)

	e.MoveToEnd(latch)
	next := e.Binary(ssa.OpAdd, ssa.NUW|ssa.NSW, index, I64(1))
	e.identify(e.CondBr(e.Compare(ssa.ULT, next, count), header, exit), properties)
	index.AddIncoming(I64(0), preheader)
	index.AddIncoming(next, latch)

	e.MoveToEnd(exit)
	e.Sync(region, after)
	e.MoveToEnd(after)
}

// If emits then under a condition, and otherwise, which may be nil, under its opposite.
func (e *Emitter) If(cond ssa.Value, then, otherwise func()) {
	join, second, first := e.NewBlock(""), e.NewBlock(""), e.NewBlock("")
	e.CondBr(cond, first, second)
	for i, arm := range []func(){then, otherwise} {
		e.MoveToEnd([]*ssa.Block{first, second}[i])
		if arm != nil {
			arm()
		}
		e.Br(join)
	}
	e.MoveToEnd(join)
}

// settled is the property of a loop that the optimisers have made, or have kept as a fallback.
const settled = "weft.loop.settled"

func (e *Emitter) identify(backEdge *ssa.Instr, properties []ssa.Metadata) {
	var fields []ssa.Metadata
	if e.Loc != nil {
		fields = append(fields, e.Loc)
	}
	fields = append(fields, ssa.Tuple(ssa.MDString("llvm.loop.mustprogress")), ssa.Tuple(ssa.MDString(settled)))
	backEdge.Meta = backEdge.Meta.With("llvm.loop", ssa.SelfTuple(append(fields, properties...)...))
}

// Settle marks a loop and those inside it as not to be optimised again.
func Settle(l *loops.Loop) {
	var fields []ssa.Metadata
	for i, id := 1, l.ID(); id.At(i) != nil; i++ {
		fields = append(fields, id.At(i))
	}
	backEdge := l.Latch().Terminator()
	backEdge.Meta = backEdge.Meta.With("llvm.loop", ssa.SelfTuple(append(fields, ssa.Tuple(ssa.MDString(settled)))...))
}

// Settled reports whether a loop is not to be optimised again.
func Settled(l *loops.Loop) bool { return l.Property(settled) != nil }
