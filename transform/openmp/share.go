package openmp

// This file rewrites the loop over a thread's share as one that Finish can count.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A share is the loop
//
//	for (counter = lower; counter <= upper; counter++) body
//
// in which clang numbers the iterations from 0. The body computes the program's own counters from that one.
type share struct {
	counter *ssa.Instr // an alloca
	highest ssa.Value
	signed  bool
	isLast  ssa.Value // the variable that tells a thread that it has run the last iteration, or nil

	entry, test, step *ssa.Block
	body              []*ssa.Block

	// uneven says that the schedule expects iterations to differ in length, and ragged that it keeps even neighbours apart.
	uneven, ragged, chunked bool
	reduction               *reduction
}

// findShare is given the store that starts the counter, which may be nil. It returns nil if the loop has another shape.
func findShare(start *ssa.Instr, highest ssa.Value, signed bool) *share {
	if start == nil {
		return nil
	}
	counter := ssa.Match(start.Address(), ssa.OpAlloca)
	stores := slices.DeleteFunc(storesTo(start.Address()), func(store *ssa.Instr) bool { return store == start })
	if counter == nil || len(stores) != 1 {
		return nil
	}
	step, add := stores[0].Block(), ssa.Match(stores[0].Arg(0), ssa.OpAdd)
	if add == nil || step.First() != add.Arg(0) || !isLoadOf(add.Arg(0), counter) || stores[0].Next().Op != ssa.OpBr {
		return nil
	}
	test := step.Succs()[0]
	if len(test.Preds()) != 2 || test.Terminator().Op != ssa.OpCondBr || !isLoadOf(test.First(), counter) {
		return nil
	}
	s := &share{counter: counter, highest: highest, signed: signed, test: test, step: step, entry: test.Preds()[1-slices.Index(test.Preds(), step)]}
	s.body = flood.Until((*ssa.Block).Succs, func(b *ssa.Block) bool { return b == step }, test.Succs()[0])
	if s.entry.Terminator().Op != ssa.OpBr || slices.Contains(s.body, test) {
		return nil
	}
	return s
}

// A nest writes the loops that take the place of a share.
type nest struct {
	*share
	*code.Writer
	id *ssa.Node // of the share
}

func (s *share) rewrite() {
	exit := s.test.Succs()[1]
	n := &nest{s, code.At(ssa.AtEnd(s.entry)), s.step.Terminator().LoopID()}
	n.Loc = s.test.Terminator().Loc
	s.entry.Terminator().Erase()
	count := n.Add(n.Resize(s.highest, ssa.I64, s.signed), code.I64(1))
	n.If(n.Compare(ssa.SGT, count, code.I64(0)), func() {
		switch levels := n.findLevels(); {
		case s.reduction != nil:
			s.reduction.inChunks(n, count, func(first, count ssa.Value) { levels.inRows(n, first, count) })
		default:
			n.forgetParallelAccesses()
			levels.nested(n, count)
		}
		if s.isLast != nil {
			n.Store(ssa.ConstInt(ssa.I32, 1), s.isLast)
		}
	}, nil)
	n.Br(exit)
	if s.reduction != nil {
		s.reduction.combine()
	}
}

// repeat writes a loop of count iterations, which is at least 1.
func repeat(w *code.Writer, count ssa.Value, id *ssa.Node, body func(index ssa.Value)) {
	from, exit := w.Block(), w.NewBlock("")
	header := w.NewBlock("")
	w.Br(header)
	w.MoveToEnd(header)
	index := w.Phi(ssa.I64)
	body(index)
	next := w.Binary(ssa.OpAdd, ssa.NUW|ssa.NSW, index, code.I64(1))
	index.AddIncoming(code.I64(0), from)
	index.AddIncoming(next, w.Block())
	back := w.CondBr(w.Compare(ssa.ULT, next, count), header, exit)
	back.Meta = back.Meta.With("llvm.loop", id)
	w.MoveToEnd(exit)
}

// loopID returns a new ID, at the share's place in the source. The share's own wishes for vectors are left
// out: they would keep the planner from the loop, and LLVM needs none where it knows that iterations are independent.
func (n *nest) loopID(properties ...string) *ssa.Node {
	var fields []ssa.Metadata
	if n.id != nil {
		fields, _ = code.EditTuple(n.id, func(field *ssa.Node) *ssa.Node {
			name, _ := field.At(0).(ssa.MDString)
			if field.Kind == "DILocation" || name == parallelAccesses && slices.Contains(properties, chunk) {
				return field
			}
			return nil
		})
	}
	if n.chunked && slices.Contains(properties, worksharing) {
		properties = append(properties, chunked)
	}
	if n.ragged && slices.Contains(properties, worksharing) {
		properties = append(properties, code.Spawned)
	}
	for _, name := range append(properties, "llvm.loop.mustprogress") {
		fields = append(fields, ssa.NewProperty(name))
	}
	return ssa.SelfTuple(fields...)
}

const parallelAccesses = "llvm.loop.parallel_accesses"

// forgetParallelAccesses makes way for loop-spawn, which marks the accesses once the callees are inlined.
func (n *nest) forgetParallelAccesses() {
	group, _ := n.id.Property(parallelAccesses).At(1).(*ssa.Node)
	for in := range ssa.InstrsOf(n.body) {
		if group != nil && in.Meta.Get("llvm.access.group") == group {
			in.Meta = in.Meta.Without("llvm.access.group")
		}
	}
}

// iteration runs the body with some value of the counter.
func (n *nest) iteration(number ssa.Value) {
	n.Store(n.narrow(number), n.counter)
	n.Br(n.test.Succs()[0])
	n.step.Terminator().Erase()
	n.MoveToEnd(n.step)
}

// narrow converts a number that fits the counter.
func (n *nest) narrow(v ssa.Value) ssa.Value {
	narrowed := n.Resize(v, n.counter.ElemType, false)
	if trunc := ssa.Match(narrowed, ssa.OpTrunc); trunc != nil && n.signed {
		trunc.Meta = trunc.Meta.With(exactTrunc, ssa.Tuple())
	}
	return narrowed
}
