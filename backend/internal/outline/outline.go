// Package outline moves tasks into functions of their own. A parallel loop of f becomes two:
//
//	f.loop(context, lo, hi)        what a runtime calls: loads the inputs and passes them to
//	f.loop.code(inputs..., lo, hi) the loop itself, over [lo, hi), always inlined
//
// The second exists for its parameters: LLVM has no other simple way to be told that pointers do
// not alias, and keeps that fact when it inlines. Any other task likewise becomes f.task(context)
// and f.task.code(inputs...), which f calls itself when it does not spawn.
package outline

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// contextAlign is the most that a context needs to be aligned to: the runtime's WEFT_CONTEXT_ALIGN.
const contextAlign = 16

// An Outliner outlines the tasks of one module.
type Outliner struct {
	calls         *callgraph.Graph
	hasExceptions bool
}

// New returns the outliner for m.
func New(m *ssa.Module, calls *callgraph.Graph) *Outliner {
	return &Outliner{calls, slices.ContainsFunc(m.Funcs(), func(f *ssa.Func) bool { return f.Personality != nil })}
}

// Outlined is what loops and spawns share.
type Outlined struct {
	// Body is what a runtime calls, and Code what Body calls. Code still has all subtasks.
	Body, Code *ssa.Func
	// Inputs are the values of the parent that Code takes.
	Inputs []ssa.Value

	parent *ssa.Func
	loc    *ssa.Node
}

// All outlines the outermost tasks of f, for each of which Can must hold. It calls loop or spawn to
// emit what stands in the task's place, at the end of a block that has no terminator yet.
func (o *Outliner) All(f *ssa.Func, loop func(*ssa.Builder, *Loop), spawn func(*ssa.Builder, *Spawn)) {
	regions := seq.Map(task.Of(f).Root.Children, newRegion)
	for _, r := range regions {
		r.dropOuterLifetimes()
	}
	// All facts come first: a pointer that is in one context would seem to have escaped.
	for _, r := range regions {
		r.findInputs()
		r.findFacts(o.calls)
	}
	for _, r := range regions {
		if r.loop != nil {
			r.replaceLoop(loop)
		} else {
			r.replaceSpawn(spawn)
		}
	}
}

// ContextType returns the struct in which Body expects the inputs.
func (o *Outlined) ContextType() *ssa.Type {
	fields := seq.Map(o.Inputs, ssa.Value.Type)
	return ssa.StructType(false, fields...)
}

func (o *Outlined) field(b *ssa.Builder, context ssa.Value, i int) ssa.Value {
	return b.GEP(ssa.InBounds, o.ContextType(), context, ssa.Zero(ssa.I32), ssa.ConstInt(ssa.I32, int64(i)))
}

// Fill stores the inputs in a context.
func (o *Outlined) Fill(b *ssa.Builder, context ssa.Value) {
	for i, v := range o.Inputs {
		store := b.Store(v, o.field(b, context, i))
		store.Align = min(store.Align, contextAlign)
	}
}

func (r *region) outlined() Outlined {
	return Outlined{parent: r.parent(), loc: r.loc(), Inputs: seq.Map(r.inputs, func(in *input) ssa.Value { return in.value })}
}

// outline makes the two functions, each of which ends in a parameter of type i64 for each of bounds.
// It leaves Code to be completed, at the builder and with the cloner that it returns.
func (r *region) outline(kind string, bounds ...string) (Outlined, *ssa.Builder, *ssa.Cloner) {
	out := r.outlined()
	boundTypes := slices.Repeat([]*ssa.Type{ssa.I64}, len(bounds))
	var inBody, inCode *ssa.Builder
	out.Body, inBody = out.NewHelper(kind, append([]*ssa.Type{ssa.Ptr}, boundTypes...)...)
	out.Code, inCode = out.NewHelper("code", slices.Concat(out.ContextType().Fields, boundTypes)...)
	for i, name := range bounds {
		out.Body.Params[1+i].Name, out.Code.Params[len(r.inputs)+i].Name = name, name
	}
	r.buildBody(inBody, &out)
	return out, inCode, r.beginCode(inCode)
}

func (r *region) buildBody(b *ssa.Builder, out *Outlined) {
	context := out.Body.Params[0]
	context.Name = "context"
	var args []ssa.Value
	for i, in := range r.inputs {
		load := b.Load(in.value.Type(), out.field(b, context, i))
		load.Name, load.Align = nameOf(in.value), min(load.Align, contextAlign)
		_, load.Meta = in.facts()
		args = append(args, load)
	}
	for _, bound := range out.Body.Params[1:] {
		args = append(args, bound)
	}
	b.Call(out.Code, args...)
	b.Ret()
}

func (r *region) beginCode(b *ssa.Builder) *ssa.Cloner {
	f := b.Func()
	f.Personality = r.parent().Personality
	c := ssa.NewCloner()
	c.Node = code.Rescoper(r.parent(), f)
	for i, in := range r.inputs {
		f.Params[i].Attrs, _ = in.facts()
		f.Params[i].Name, c.Values[in.value] = nameOf(in.value), f.Params[i]
	}
	for _, in := range r.recomputed {
		b.Insert(c.CloneInstr(in, f))
	}
	return c
}

func alwaysInline(f *ssa.Func) {
	f.Attrs = f.Attrs.Without("optnone", "noinline").With(ssa.Attr{Name: "alwaysinline"})
}

func nameOf(v ssa.Value) string {
	if p, ok := v.(*ssa.Param); ok {
		return p.Name
	}
	return v.(*ssa.Instr).Name
}
