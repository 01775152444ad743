// Package outline moves parallel loops into functions of their own. A loop of f becomes two:
//
//	f.loop(context, lo, hi)        what a runtime calls: loads the inputs and passes them to
//	f.loop.code(inputs..., lo, hi) the loop itself, over [lo, hi), always inlined
//
// The second exists for its parameters: LLVM has no other simple way to be told that pointers do
// not alias, and keeps that fact when it inlines.
package outline

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
)

// A Loop is an outlined parallel loop.
type Loop struct {
	// Body is void (ptr context, i64 lo, i64 hi). It must be given lo < hi <= Count.
	Body *ssa.Func
	// Code is the function that Body calls. It still detaches each iteration, with no sync.
	Code *ssa.Func
	// Context, Count and Grain are values of the parent. A grain of 0 stands for any.
	Context, Count, Grain ssa.Value

	parent *ssa.Func
	loc    *ssa.Node
}

// Loops outlines the outermost parallel loops of f, and reports whether there were any. For each it
// calls launch, to emit what stands in its place at the end of a block that has no terminator yet.
// All tasks that remain in f must then be run serially, since the contexts are in f's own frame.
func Loops(f *ssa.Func, calls *callgraph.Graph, launch func(*ssa.Builder, *Loop)) bool {
	if !canGiveUpCode(f) {
		return false
	}
	eraseUnreachable(f)
	regions := outermostRegions(task.Of(f).Root)
	for _, r := range regions {
		r.dropOuterLifetimes()
	}
	// All facts come first: a pointer that is in one loop's context would seem to have escaped.
	for _, r := range regions {
		r.findInputs()
		r.findFacts(calls)
	}
	for _, r := range regions {
		r.replace(launch)
	}
	return len(regions) > 0
}

// eraseUnreachable leaves no block that could branch into a region, or use its values, from outside.
func eraseUnreachable(f *ssa.Func) {
	tasks := task.Of(f)
	f.EraseBlocks(slices.DeleteFunc(slices.Collect(f.Blocks()), func(b *ssa.Block) bool { return tasks.Innermost(b) != nil })...)
}

func outermostRegions(t *task.Task) []*region {
	if r := newRegion(t.Loop()); r != nil {
		return []*region{r}
	}
	var regions []*region
	for _, child := range t.Children {
		regions = append(regions, outermostRegions(child)...)
	}
	return regions
}

// replace outlines the region. The loop's header stays, and launches it.
func (r *region) replace(launch func(*ssa.Builder, *Loop)) {
	l := r.loop
	out := &Loop{Count: l.Count, Grain: ssa.ConstInt(ssa.I64, l.Grain), parent: l.Header.Func(), loc: r.loc()}
	body, b := out.NewHelper("", ssa.Ptr, ssa.I64, ssa.I64)
	out.Body = body
	out.Code = r.buildCode(out)
	r.buildBody(b, out.Code)

	l.Task.Detach.Erase()
	out.parent.EraseBlocks(append(slices.Clone(l.Task.Blocks), l.Latch)...)
	l.Index.Erase()

	b = ssa.AtEnd(l.Header)
	b.Loc = out.loc
	out.Context = r.fillContext(b)
	launch(b, out)
	b.Br(l.Exit)
}

func (r *region) contextType() *ssa.Type {
	fields := make([]*ssa.Type, len(r.inputs))
	for i, in := range r.inputs {
		fields[i] = in.value.Type()
	}
	return ssa.StructType(false, fields...)
}

func field(b *ssa.Builder, t *ssa.Type, context ssa.Value, i int) ssa.Value {
	return b.GEP(ssa.InBounds, t, context, ssa.Zero(ssa.I32), ssa.ConstInt(ssa.I32, int64(i)))
}

func (r *region) fillContext(b *ssa.Builder) ssa.Value {
	if len(r.inputs) == 0 {
		return ssa.Zero(ssa.Ptr)
	}
	t := r.contextType()
	context := StackSlot(b.Func(), t, "context")
	for i, in := range r.inputs {
		b.Store(in.value, field(b, t, context, i))
	}
	return context
}

func (r *region) buildBody(b *ssa.Builder, code *ssa.Func) {
	context, lo, hi := b.Func().Params[0], b.Func().Params[1], b.Func().Params[2]
	context.Name, lo.Name, hi.Name = "context", "lo", "hi"
	t := r.contextType()
	var args []ssa.Value
	for i, in := range r.inputs {
		load := b.Load(in.value.Type(), field(b, t, context, i))
		load.Name, load.Meta = nameOf(in.value), in.metadata()
		args = append(args, load)
	}
	b.Call(code, append(args, lo, hi)...)
	b.Ret()
}

func (r *region) buildCode(out *Loop) *ssa.Func {
	l := r.loop
	f, b := out.NewHelper("code", append(slices.Clone(r.contextType().Fields), ssa.I64, ssa.I64)...)
	f.Attrs = f.Attrs.Without("optnone", "noinline").With(ssa.Attr{Name: "alwaysinline"})
	f.Personality = out.parent.Personality
	lo, hi := f.Params[len(r.inputs)], f.Params[len(r.inputs)+1]
	lo.Name, hi.Name = "lo", "hi"

	c := ssa.NewCloner()
	c.Node = newRescoper(out.parent, f).node
	for i, in := range r.inputs {
		f.Params[i].Name, f.Params[i].Attrs = nameOf(in.value), in.attrs()
		c.Values[in.value] = f.Params[i]
	}
	for _, in := range r.recomputed {
		b.Insert(c.CloneInstr(in, f))
	}
	// With these, LLVM can see that a narrower copy of the index does not wrap.
	assume(b, b.Compare(ssa.ULT, lo, hi))
	assume(b, b.Compare(ssa.ULE, hi, c.Value(l.Count)))

	c.Blocks[l.Preheader], c.Blocks[l.Exit] = f.Entry(), f.NewBlock("done")
	copies := c.CloneBlocks(slices.Concat([]*ssa.Block{l.Header}, l.Task.Blocks, []*ssa.Block{l.Latch}), f, f.Entry())
	start := b.Br(copies[0])
	b.MoveToEnd(c.Block(l.Exit))
	b.Ret()

	index, next := copies[0].First(), c.Block(l.Latch).First()
	index.SetArg(slices.Index(index.Incoming(), f.Entry()), lo)
	next.Flags |= ssa.NUW
	next.Next().SetArg(1, hi)
	r.describeInputs(c, start)
	dropForeignRecords(f)
	return f
}

func assume(b *ssa.Builder, fact ssa.Value) { b.CallNamed("llvm.assume", ssa.Void, nil, fact) }

func nameOf(v ssa.Value) string {
	if p, ok := v.(*ssa.Param); ok {
		return p.Name
	}
	return v.(*ssa.Instr).Name
}
