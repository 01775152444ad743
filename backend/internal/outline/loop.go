package outline

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// A Loop is an outlined parallel loop. Its Body is void (ptr context, i64 lo, i64 hi), and must be
// given lo < hi <= Count. Its Code still detaches each iteration, with no sync.
type Loop struct {
	Outlined
	// Context, Count and Grain are values of the parent. A grain of 0 stands for any.
	Context, Count, Grain ssa.Value
}

// replaceLoop outlines the region. The loop's header stays, and launches it.
func (r *region) replaceLoop(launch func(*ssa.Builder, *Loop)) {
	l := r.loop
	outlined, b, c := r.outline("loop", "lo", "hi")
	out := &Loop{outlined, ssa.Zero(ssa.Ptr), l.Count, ssa.ConstInt(ssa.I64, l.Grain)}
	r.buildLoop(b, c)

	l.Task.Detach.Erase()
	out.parent.EraseBlocks(append(slices.Clone(l.Task.Blocks), l.Latch)...)
	l.Index.Erase()

	b = ssa.AtEnd(l.Header)
	b.Loc = out.loc
	if len(out.Inputs) > 0 {
		out.Context = StackSlot(out.parent, out.ContextType(), "context")
		out.Fill(b, out.Context)
	}
	launch(b, out)
	b.Br(l.Exit)
}

func (r *region) buildLoop(b *ssa.Builder, c *ssa.Cloner) {
	l, f := r.loop, b.Func()
	alwaysInline(f)
	lo, hi := f.Params[len(r.inputs)], f.Params[len(r.inputs)+1]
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
}

func assume(b *ssa.Builder, fact ssa.Value) { b.CallNamed("llvm.assume", ssa.Void, nil, fact) }
