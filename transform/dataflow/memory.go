package dataflow

// What an instance of a parent allocates for its children lasts until that instance ends. A little goes
// on its stack. More goes in its arena, which is a list of blocks from the heap.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// maxFixed is the most bytes of one allocation that go on the stack, if its size is a constant.
	maxFixed = 64 << 10
	// smallBuffer is the room on the stack for an allocation whose size is known only at run time.
	smallBuffer = 8 << 10
)

type memory struct {
	arena  ssa.Value // the address of the list's head, once one is needed
	lent   bool      // the arena is that of a stream's frame, which outlasts the function
	shared bool      // the parent is a block of a GPU, and all its memory is on its stack
}

// A place is where one value is kept.
type place struct {
	address ssa.Value
	typ     *ssa.Type
	packed  bool
}

func (p place) load(b *ssa.Builder) ssa.Value { return p.aligned(b.Load(p.typ, p.address)) }

func (p place) store(b *ssa.Builder, v ssa.Value) { p.aligned(b.Store(v, p.address)) }

func (p place) aligned(access *ssa.Instr) *ssa.Instr {
	if p.packed {
		access.Align = 1
	}
	return access
}

// element returns the place in an array that starts at p.
func (p place) element(b *ssa.Builder, index ssa.Value) place {
	return place{address: b.GEP(ssa.InBounds, p.typ, p.address, index), typ: p.typ}
}

// A record is a packed struct in memory.
type record struct {
	base  ssa.Value
	types []*ssa.Type
}

func (r record) offset(m *ssa.Module, i int) ssa.Value {
	return code.I64(m.Layout.FieldOffset(ssa.StructType(true, r.types...), i))
}

func (r record) at(b *ssa.Builder, i int) place {
	return place{b.GEP(ssa.InBounds, ssa.I8, r.base, r.offset(b.Func().Module(), i)), r.types[i], true}
}

// atStart returns a builder for the start of a block, which may be empty.
func atStart(b *ssa.Block) *ssa.Builder {
	if b.First() == nil {
		return ssa.AtEnd(b)
	}
	at := ssa.Before(b.First())
	at.Loc = nil
	return at
}

// variable makes room for a value in the parent's instance.
func (l *lowering) variable(t *ssa.Type) place {
	return place{address: atStart(l.Func().Entry()).Alloca(t), typ: t}
}

// array emits the allocation of count values. They may be used outside the current task only if that
// is the parent's own, or if the parent is not a block of a GPU.
func (l *lowering) array(t *ssa.Type, count ssa.Value) place {
	size := l.Func().Module().Layout.Size(t)
	n, constant := count.(ssa.Int)
	switch {
	case l.memory.lent:
	case constant && n.Uint64() <= uint64(maxFixed/max(size, 1)):
		return place{address: l.buffer(ssa.ArrayType(n.Int64(), t)), typ: t}
	case l.memory.shared:
		alloca := l.Emit(ssa.OpAlloca, ssa.Ptr, count)
		alloca.ElemType, alloca.Align, alloca.Meta = t, hpvmir.MaxAlign, alloca.Meta.With(ssa.Unbounded, ssa.Tuple())
		return place{address: alloca, typ: t}
	case !constant:
		return place{address: l.smallOrHeap(l.Mul(count, code.I64(size))), typ: t}
	}
	return place{address: l.heap(l.Builder, l.Mul(count, code.I64(size))), typ: t}
}

func (l *lowering) buffer(t *ssa.Type) ssa.Value {
	alloca := atStart(l.Func().Entry()).Alloca(t)
	alloca.Align = hpvmir.MaxAlign
	return alloca
}

func (l *lowering) smallOrHeap(bytes ssa.Value) ssa.Value {
	chosen := l.variable(ssa.Ptr)
	l.If(l.Compare(ssa.ULE, bytes, code.I64(smallBuffer)),
		func() { chosen.store(l.Builder, l.buffer(ssa.ArrayType(smallBuffer, ssa.I8))) },
		func() { chosen.store(l.Builder, l.heap(l.Builder, bytes)) })
	return chosen.load(l.Builder)
}

func (l *lowering) heap(b *ssa.Builder, bytes ssa.Value) ssa.Value {
	if l.memory.arena == nil {
		start := atStart(l.Func().Entry())
		l.memory.arena = start.Alloca(ssa.Ptr)
		start.Store(ssa.Zero(ssa.Ptr), l.memory.arena)
	}
	block := code.CallRuntime(b, "weft_rt_arena_allocate", ssa.Ptr, l.memory.arena, bytes)
	block.Call.RetAttrs = ssa.NewAttrs("noalias")
	return block
}

func (l *lowering) releaseMemory() {
	if arena := l.memory.arena; arena != nil {
		l.If(l.Compare(ssa.NE, l.Load(ssa.Ptr, arena), ssa.Zero(ssa.Ptr)),
			func() { code.CallRuntime(l.Builder, "weft_rt_arena_release", ssa.Void, arena) }, nil)
	}
}

// allocate serves a call of malloc in the code of n, unless the memory may leave the parent through an
// output. Then it is the parent's own call, for the next level to serve.
func (l *lowering) allocate(n *dataflow.Node, malloc *ssa.Instr) {
	downstream := l.parent.Downstream(n)
	if slices.ContainsFunc(l.parent.Outputs, func(bound dataflow.Link) bool { return mayCarry(bound, downstream) }) {
		return
	}
	if !isAllocation(n) {
		malloc.ReplaceWith(l.heap(ssa.Before(malloc), malloc.Arg(0)))
		return
	}
	own := l.Builder
	var rest *ssa.Block
	l.Builder, rest = code.CutBefore(malloc)
	malloc.ReplaceWith(l.array(ssa.I8, malloc.Arg(0)).address)
	l.Br(rest)
	l.Builder = own
}

// mayCarry reports whether a link may carry a pointer that one of the nodes has come by, other than as
// an input of the parent.
func mayCarry(link dataflow.Link, nodes map[*dataflow.Node]bool) bool {
	if !nodes[link.From] || !channelOf(link).element().IsPtr() {
		return false
	}
	return slices.ContainsFunc(hpvmir.Returned(link.From.Func, link.Port), func(v ssa.Value) bool {
		for in, ok := v.(*ssa.Instr); ok && in.Op == ssa.OpGEP; in, ok = v.(*ssa.Instr) {
			v = in.Arg(0)
		}
		if p, ok := v.(*ssa.Param); ok {
			return mayCarry(link.From.Inputs[p.Index()], nodes)
		}
		return v == nil || !ssa.IsConst(v)
	})
}
