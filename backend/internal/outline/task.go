package outline

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A Loop is an outlined parallel loop. Its Body is void (ptr context, i64 lo, i64 hi), and must be
// given lo < hi <= Count. Its Code still detaches each iteration, with no sync.
type Loop struct {
	Outlined
	Context, Count ssa.Value // of the parent
	Grain          int64     // 0 stands for any
	Spawned        bool      // it was a loop of spawns
}

// replaceLoop outlines the region. The loop's header stays, and launches it.
func (r *region) replaceLoop(launch func(*ssa.Builder, *Loop)) {
	l := r.loop
	outlined, b, c := r.outline("loop", "lo", "hi")
	out := &Loop{outlined, ssa.Zero(ssa.Ptr), l.Count, l.Grain, l.Has(code.Spawned)}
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
	copies := c.CloneBlocks(l.Blocks(), f, f.Entry())
	start := b.Br(copies[0])
	b.MoveToEnd(c.Block(l.Exit))
	b.Ret()

	index, next := copies[0].First(), c.Block(l.Latch).First()
	index.SetArg(slices.Index(index.Incoming(), f.Entry()), lo)
	next.Flags |= ssa.NUW
	next.Next().SetArg(1, hi)
	r.describeVariables(c, start)
}

func assume(b *ssa.Builder, fact ssa.Value) { b.CallNamed("llvm.assume", ssa.Void, nil, fact) }

// A Spawn is an outlined task that is not the body of a parallel loop. Its Body is void (ptr context).
type Spawn struct {
	Outlined
	Region ssa.Value // the sync region that it was detached in
}

// replaceSpawn outlines the region. The spawn goes in a new block between the detach's and its continuation.
func (r *region) replaceSpawn(spawn func(*ssa.Builder, *Spawn)) {
	detach := r.task.Detach
	outlined, b, c := r.outline("task")
	out := &Spawn{outlined, detach.Arg(0)}
	r.buildTask(b, c)

	from, continuation := detach.Block(), detach.Targets()[1]
	from.FoldTerminator(continuation)
	out.parent.EraseBlocks(r.task.Blocks...)

	start := ssa.SplitEdge(from, 0)
	start.Name = "spawn"
	start.Terminator().Erase()
	b = ssa.AtEnd(start)
	b.Loc = out.loc
	spawn(b, out)
	b.Br(continuation)
	continuation.RenameIncoming(start, b.Block())
}

func (r *region) buildTask(b *ssa.Builder, c *ssa.Cloner) {
	f := b.Func()
	// Code has two callers, so to inline it always would double subtasks at each level.
	if len(r.task.Children) == 0 {
		alwaysInline(f)
	}
	done := f.NewBlock("done")
	c.Blocks[r.task.Detach.Targets()[1]] = done
	c.Values[r.task.Detach.Arg(0)] = ssa.Poison(ssa.Token)
	entry := c.CloneBlocks(r.task.Blocks, f, f.Entry())[0]
	start := b.Br(entry)
	for _, block := range r.task.Blocks {
		if r.ends(block.Terminator()) {
			c.Block(block).FoldTerminator(done)
		}
	}
	for phi := range entry.Phis() {
		phi.ReplaceWith(phi.Arg(0))
	}
	for in := range entry.Instrs() {
		if stackvar.IsFixed(in) {
			moveToFrame(in, f)
		}
	}
	b.MoveToEnd(done)
	b.Ret()
	r.describeVariables(c, start)
}
