package outline

import (
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
)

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
	r.describeInputs(c, start)
	dropForeignRecords(f)
}
