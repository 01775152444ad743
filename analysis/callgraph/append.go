package callgraph

// A function that adds an element to a container writes through a pointer that it loads, which could lead anywhere.
// But its body shows more, once all that it calls is inlined:
//
//	if (v->end != v->limit) *v->end++ = x;
//	else { new memory; copy; v->end = somewhere in that; }
//
// So however often it is called, it writes the fields, new memory, and what lay between the two at first.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// An Append describes such a function. Its first argument is the container, and it only reads through the others.
type Append struct {
	// End and Limit are the offsets of the two fields, and Fields is where the last one that it accesses ends.
	End, Limit, Fields int64
	// Stride is the size of an element.
	Stride int64
	// FieldTag is the TBAA tag of End. ElementTag is that of the element, if one store writes it.
	FieldTag, ElementTag *ssa.Node
}

// Appends describes the callee, if that is one.
func (g *Graph) Appends(call *ssa.Instr) *Append {
	if f := call.CalledFunc(); f != nil && f.Sig == call.Call.Sig && len(call.Call.Bundles) == 0 {
		return g.node(f).appends
	}
	return nil
}

// appendingEffects leaves out the writes to the elements.
func appendingEffects(call *ssa.Instr) Effects {
	e := Effects{Args: make([]ModRef, len(call.CallArgs())), Allocates: true, MayExit: true, MayThrow: true}
	for i, arg := range call.CallArgs() {
		if arg.Type().IsPtr() {
			e.Args[i] = Ref
		}
	}
	e.Args[0] = readWrite
	return e
}

// An appender checks one body.
type appender struct {
	Append
	graph     *Graph
	fn        *ssa.Func
	returning map[*ssa.Block]bool
	test      *ssa.Instr
	// Of the case that is being checked: the outcome of the test, and the blocks that may then run.
	outcome bool
	runs    map[*ssa.Block]bool
}

func (g *Graph) appendOf(n *node) *Append {
	const largest = 1000
	f := n.fn
	if !n.exact || n.recursive || !n.summary.Allocates || len(f.Params) == 0 || f.Params[0].Type() != ssa.Ptr ||
		pointer.DigestOf(f).Size > largest {
		return nil
	}
	a := &appender{graph: g, fn: f}
	if !a.findTest() {
		return nil
	}
	a.returning = Returning(f)
	hasRoom := a.test.Pred != ssa.EQ
	if !a.assume(hasRoom) || !a.fitsIn() || !a.assume(!hasRoom) || !a.grows() {
		return nil
	}
	return &a.Append
}

// field returns the offset of an address in the container.
func (a *appender) field(address ssa.Value) (offset int64, ok bool) {
	base, offset := pointer.Split(a.graph.module.Layout, address)
	return offset, base == ssa.Value(a.fn.Params[0]) && offset >= 0
}

// findTest looks for a comparison of two fields that comes before any write.
func (a *appender) findTest() bool {
	for in := range a.fn.Entry().Instrs() {
		if in.Op.MayWrite() && in.LifetimeObject() == nil {
			return false
		}
		if in.Op != ssa.OpICmp || in.Arg(0).Type() != ssa.Ptr {
			continue
		}
		end, limit := ssa.Match(in.Arg(0), ssa.OpLoad), ssa.Match(in.Arg(1), ssa.OpLoad)
		if end == nil || limit == nil || in.Pred != ssa.NE && in.Pred != ssa.EQ && in.Pred != ssa.ULT {
			return false
		}
		var okEnd, okLimit bool
		a.End, okEnd = a.field(end.Address())
		a.Limit, okLimit = a.field(limit.Address())
		a.test, a.FieldTag = in, end.Meta.Get("tbaa")
		return okEnd && okLimit
	}
	return false
}

func (a *appender) ways(b *ssa.Block) []*ssa.Block {
	succs := b.Succs()
	if last := b.Terminator(); last.Op == ssa.OpCondBr && last.Arg(0) == ssa.Value(a.test) {
		if succs = succs[1:]; a.outcome {
			succs = b.Succs()[:1]
		}
	}
	return seq.Keep(succs, func(to *ssa.Block) bool { return a.returning[to] })
}

// assume picks a case, and reports whether all that may then run is plain enough.
func (a *appender) assume(outcome bool) bool {
	a.outcome = outcome
	a.runs = seq.Set(flood.From(a.ways, a.fn.Entry()))
	return !slices.ContainsFunc(a.instrs(), func(in *ssa.Instr) bool { return !a.isPlain(in) })
}

func (a *appender) instrs() []*ssa.Instr {
	return slices.Collect(ssa.InstrsOf(seq.Keep(a.fn.ReversePostorder(), func(b *ssa.Block) bool { return a.runs[b] })))
}

func (a *appender) isPlain(in *ssa.Instr) bool {
	switch {
	case in.Address() != nil:
		if offset, ok := a.field(in.Address()); ok {
			a.Fields = max(a.Fields, offset+a.graph.module.Layout.StoreSize(in.AccessType()))
		}
		return in.IsPlainAccess()
	case in.Call == nil:
		return !in.Op.MayWrite() && !in.Op.MayRead()
	}
	e := a.graph.Of(in)
	return libc.Called(in).Has(libc.Replaceable) && e.Other == 0 || in.LifetimeObject() != nil || a.written(in) != nil && !e.Ordered ||
		e.Pure() || e.Hint
}

// written returns the address at which an instruction writes, or nil.
func (a *appender) written(in *ssa.Instr) ssa.Value {
	switch {
	case in.Op == ssa.OpStore:
		return in.Address()
	case in.Calls("llvm.memcpy"), in.Calls("llvm.memmove"), in.Calls("llvm.memset"):
		return in.Arg(0)
	}
	return nil
}

// sources lists what a value may be in the case at hand, through phis and, if asked, through arithmetic.
func (a *appender) sources(v ssa.Value, arithmetic bool) []ssa.Value {
	from := func(v ssa.Value) (sources []ssa.Value) {
		phi := ssa.Match(v, ssa.OpPhi)
		if phi == nil && arithmetic {
			return pointer.Bases(v)
		}
		for i := 0; phi != nil && i < len(phi.Args()); i++ {
			if pred := phi.Incoming()[i]; a.runs[pred] && slices.Contains(a.ways(pred), phi.Block()) {
				sources = append(sources, phi.Arg(i))
			}
		}
		return sources
	}
	return seq.Keep(flood.From(from, v), func(v ssa.Value) bool { return len(from(v)) == 0 })
}

func (a *appender) isNew(p ssa.Value) bool {
	return !slices.ContainsFunc(a.sources(p, true), func(v ssa.Value) bool { return !a.graph.Allocation(v) && !pointer.IsNothing(v) })
}

// writes sorts the writes to all but the function's own variables.
func (a *appender) writes() (fields, others []*ssa.Instr) {
	for _, in := range a.instrs() {
		if address := a.written(in); address != nil {
			if _, ok := a.field(address); ok {
				fields = append(fields, in)
			} else if base, _ := pointer.Split(a.graph.module.Layout, address); ssa.Match(base, ssa.OpAlloca) == nil {
				others = append(others, in)
			}
		}
	}
	return fields, others
}

func (a *appender) setsEnd(in *ssa.Instr) bool {
	offset, _ := a.field(a.written(in))
	return in.Op == ssa.OpStore && in.AccessType() == ssa.Ptr && offset == a.End
}

// fitsIn checks the case that there is room: one element is written, and only the end moves on.
func (a *appender) fitsIn() bool {
	layout := a.graph.module.Layout
	fields, elements := a.writes()
	order := a.instrs()
	if len(fields) == 0 || slices.ContainsFunc(backEdges(a.fn), func(edge *ssa.Instr) bool { return a.runs[edge.Block()] }) {
		return false
	}
	isEnd := func(v ssa.Value) bool { // it may be loaded again after the element is written
		load := ssa.Match(v, ssa.OpLoad)
		if load == nil {
			return false
		}
		offset, ok := a.field(load.Address())
		return ok && offset == a.End && !slices.ContainsFunc(fields, func(store *ssa.Instr) bool { return a.reaches(store, load, order) })
	}
	for _, in := range fields {
		if !a.setsEnd(in) {
			return false
		}
		for _, next := range a.sources(in.Arg(0), false) {
			base, stride := pointer.Split(layout, next)
			if !isEnd(base) || stride <= 0 || a.Stride != 0 && stride != a.Stride {
				return false
			}
			a.Stride = stride
		}
	}
	for _, in := range elements {
		base, offset := pointer.Split(layout, a.written(in))
		size := a.Stride + 1
		if in.Op == ssa.OpStore {
			size = layout.StoreSize(in.AccessType())
		} else if bytes, fixed := in.Arg(2).(ssa.Int); fixed && bytes.Int64() >= 0 {
			size = bytes.Int64()
		}
		if !isEnd(base) || offset < 0 || offset+size > a.Stride {
			return false
		}
	}
	if len(elements) == 1 && elements[0].Op == ssa.OpStore {
		a.ElementTag = elements[0].Meta.Get("tbaa")
	}
	return a.Stride > 0
}

// reaches reports whether one instruction may run before another, where there is no loop.
func (a *appender) reaches(first, second *ssa.Instr, order []*ssa.Instr) bool {
	return slices.Index(order, first) < slices.Index(order, second) && slices.Contains(flood.From(a.ways, first.Block()), second.Block())
}

// grows checks the other case: only new memory is written, and the end is left in that.
func (a *appender) grows() bool {
	fields, others := a.writes()
	if slices.ContainsFunc(others, func(in *ssa.Instr) bool { return !a.isNew(a.written(in)) }) {
		return false
	}
	moved := map[*ssa.Block]bool{} // by the last write of a block that may reach the end
	for _, in := range fields {
		offset, _ := a.field(a.written(in))
		if in.Op != ssa.OpStore || in.AccessType() != ssa.Ptr || (offset-a.End)%a.graph.module.Layout.Size(ssa.Ptr) != 0 {
			return false
		}
		if a.setsEnd(in) {
			moved[in.Block()] = a.isNew(in.Arg(0))
		}
	}
	stale := seq.Keep(a.fn.ReversePostorder(), func(b *ssa.Block) bool {
		is, sets := moved[b]
		return !is && (sets || b == a.fn.Entry())
	})
	onward := func(b *ssa.Block) []*ssa.Block {
		return seq.Keep(a.ways(b), func(to *ssa.Block) bool { return !moved[to] })
	}
	return !slices.ContainsFunc(flood.From(onward, stale...), func(b *ssa.Block) bool { return b.Terminator().Op == ssa.OpRet })
}
