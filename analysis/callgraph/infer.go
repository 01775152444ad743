package callgraph

import (
	"reflect"
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// maxComponent bounds the functions that are summarised together. A larger knot is an interpreter
// or a parser, of which there is nothing good to say.
const maxComponent = 16

// infer replaces the declared summaries of a component by what the bodies show.
func (g *Graph) infer(component []*node) {
	if len(component) > maxComponent {
		return
	}
	exact := seq.Keep(component, func(n *node) bool { return n.exact })
	bodies := seq.Map(exact, func(n *node) *body { return newBody(g, n) })
	for again := true; again; {
		again = false
		for _, b := range bodies {
			before := b.summary.clone()
			b.scan()
			again = again || b.recursive && !reflect.DeepEqual(before, b.summary)
		}
	}
	for _, b := range bodies {
		b.summary.fresh = b.summary.fresh || b.returnsFresh()
	}
}

func (s summary) clone() summary {
	s.Args, s.Globals, s.sharing = slices.Clone(s.Args), slices.Clone(s.Globals), slices.Clone(s.sharing)
	return s
}

// A body adds what a definition does to its summary, which only ever grows.
type body struct {
	*node
	graph  *Graph
	tracer pointer.Tracer
}

func newBody(g *Graph, n *node) *body {
	params := len(n.fn.Params)
	n.summary = summary{
		Effects: Effects{Args: make([]ModRef, params)},
		sharing: make([]sharing, params),
		rest:    anyUsage,
		fresh:   n.summary.fresh,
	}
	return &body{node: n, graph: g}
}

func (b *body) scan() {
	s := &b.summary
	for in := range ssa.InstrsOf(b.reached()) {
		b.instr(in)
	}
	for i, p := range b.fn.Params {
		if p.Type().IsPtr() && s.sharing[i]&kept == 0 {
			s.sharing[i] |= passed | b.graph.follow(&b.tracer, p.Uses()).sharing
		}
	}
	if s.Forks && s.Views {
		s.include(reducing)
	}
	s.MaySpin = s.MaySpin || slices.ContainsFunc(backEdges(b.fn), func(edge *ssa.Instr) bool { return s.Ordered || MayRepeatForever(edge) })
	s.MayLoop = s.MayLoop || s.MaySpin || b.recursive && (s.Ordered || !b.fn.Attrs.Has("mustprogress"))
}

// reached lists the blocks less the handlers of calls that cannot throw.
func (b *body) reached() []*ssa.Block {
	if b.fn.Personality == nil {
		return slices.Collect(b.fn.Blocks())
	}
	return flood.From(func(from *ssa.Block) []*ssa.Block {
		if last := from.Terminator(); last.Op == ssa.OpInvoke && !b.graph.Of(last).MayThrow {
			return from.Succs()[:1]
		}
		return from.Succs()
	}, b.fn.Entry())
}

// MayRepeatForever reports whether a back edge lacks the language's promise that its loop ends
// unless it does something observable.
func MayRepeatForever(backEdge *ssa.Instr) bool {
	if backEdge.Block().Func().Attrs.Has("mustprogress") {
		return false
	}
	return backEdge.LoopID().Property("llvm.loop.mustprogress") == nil
}

func (b *body) instr(in *ssa.Instr) {
	s := &b.summary
	in.VisitSymbols(b.mention)
	if Synchronises(in) {
		s.include(Effects{Other: readWrite, Opaque: true, Ordered: true})
	}
	switch address, access := Accessed(in); {
	case in.Call != nil:
		b.call(in)
	case in.Op == ssa.OpVAArg:
		b.access(address, access)
		s.Other |= Ref
	case address != nil:
		b.access(address, access)
		s.Ordered = s.Ordered || !in.IsPlainAccess()
	case in.Op == ssa.OpResume:
		s.MayExit, s.MayThrow = true, true
	case in.Op == ssa.OpDetach, in.Op == ssa.OpSync:
		s.Forks = true
	case in.Op == ssa.OpFence:
	case in.Op.MayWrite():
		s.include(worst)
		b.access(pointer.Untraced, readWrite)
	}
}

func (b *body) mention(symbol ssa.Value) {
	if g, ok := symbol.(*ssa.Global); ok && g.ThreadLocal != "" {
		b.summary.ThreadLocal = true
	}
}

func (b *body) call(in *ssa.Instr) {
	if in.Calls("llvm.stacksave") || in.Calls("llvm.stackrestore") {
		return
	}
	e := b.graph.Of(in)
	b.summary.include(e)
	for _, g := range e.Globals {
		b.summary.addGlobal(g.Global, g.Access)
	}
	for i, access := range e.Args {
		if access != 0 {
			b.access(in.Arg(i), access)
		}
	}
}

// access leaves out the function's own stack, and memory that did not exist before the call.
func (b *body) access(address ssa.Value, access ModRef) {
	s := &b.summary
	origins := b.tracer.Origins(address)
	if len(origins) == 0 && b.fn.Attrs.Has("null_pointer_is_valid") {
		s.Other |= access
	}
	for _, origin := range origins {
		switch o := origin.(type) {
		case *ssa.Param:
			s.Args[o.Index()] |= access
		case *ssa.Global:
			if o.Kind == ssa.Variable {
				s.addGlobal(o, access)
			} else if o.Kind != ssa.Constant {
				s.Other |= access
			}
		case *ssa.Instr:
			if o.Op != ssa.OpAlloca && !b.graph.Allocation(o) {
				s.Other |= access
			}
		default:
			s.Other |= access
		}
		if origin == pointer.Untraced {
			s.Opaque = true
			for i := range s.Args {
				s.Args[i] |= access
			}
		}
	}
}

// Allocation reports whether the origin of a pointer is new memory on the heap: a call that is
// Fresh, or of posix_memalign.
func (g *Graph) Allocation(origin ssa.Value) bool {
	in, ok := origin.(*ssa.Instr)
	return ok && (g.Fresh(in) || pointer.IsMemalign(in))
}

func (b *body) returnsFresh() bool {
	if !b.fn.Sig.Elem.IsPtr() || !b.summary.Allocates {
		return false
	}
	for block := range b.fn.Blocks() {
		ret := block.Terminator()
		if ret.Op == ssa.OpRet && slices.ContainsFunc(b.tracer.Origins(ret.Arg(0)), func(origin ssa.Value) bool {
			return !b.graph.Allocation(origin) || b.graph.escapes(&b.tracer, origin)
		}) {
			return false
		}
	}
	return true
}
