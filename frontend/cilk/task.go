package cilk

// This file makes a task of the code between two markers. clang shares some things among all parts
// of a function: blocks that trap or terminate, the slots that cleanups and exceptions go through,
// and one entry block for all variables. The task gets its own of each.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// isolateEnds puts each marker at which the task is over at the start of a block.
func (c *construct) isolateEnds() {
	var ends []*ssa.Instr
	dominators := dom.Of(c.begin.Block().Func())
	for _, use := range slices.Clone(c.anchor().Uses()) {
		switch in := use.User; {
		case !c.ends(in):
		case c.end != nil && dominators.Dominates(in.Block(), c.end.Block()): // the anchor dies normally
			in.Erase()
		default:
			ends = append(ends, in)
		}
	}
	if c.end != nil {
		ends = append(ends, c.end)
	}
	for _, in := range ends {
		ssa.SplitBefore(in)
	}
}

// blocksFrom lists the blocks from start up to the ends. Where nothing catches, it follows no exception.
func (c *construct) blocksFrom(start *ssa.Block) []*ssa.Block {
	return flood.From(func(b *ssa.Block) []*ssa.Block {
		return slices.DeleteFunc(slices.Clone(b.Succs()), func(succ *ssa.Block) bool {
			return c.ends(succ.First()) || c.catch == nil && succ.IsPad()
		})
	}, start)
}

// spawn detaches the task that starts at entry, whose predecessor just branches to it.
func (r *raiser) spawn(c *construct, entry *ssa.Block) error {
	region, parent := r.region(constant(c.begin, 2)), entry.Preds()[0]
	continuation := r.f.NewBlockAfter(c.end.Block().Preds()[0], "continuation")
	build := ssa.AtEnd(continuation)
	build.Loc = c.end.Loc
	var order ssa.Value
	if c.catch != nil {
		order = c.catch.Arg(2)
	}
	if err := r.enclose(c, entry, region, continuation, order); err != nil {
		return err
	}
	build.Br(c.end.Block())
	r.spawns = append(r.spawns, replaceTerminator(parent, c.begin.Loc).Detach(region, entry, continuation))
	r.privatise(c, entry)
	return nil
}

// enclose makes all ways out of the task reattach to continuation. order ranks its exception.
func (r *raiser) enclose(c *construct, entry *ssa.Block, region ssa.Value, continuation *ssa.Block, order ssa.Value) error {
	entry.Name = "task"
	r.unshareBlocks(c.blocksFrom(entry))
	blocks := c.blocksFrom(entry)
	exits := map[*ssa.Block]*ssa.Block{}
	for _, b := range blocks {
		if op := b.Terminator().Op; op == ssa.OpRet || op == ssa.OpResume || op == ssa.OpIndirectBr {
			return misuse(c.begin, "control leaves this task by a jump; let it run to its end")
		}
		if c.catch == nil {
			forbidUnwinding(b)
		} else if b.IsPad() {
			catchAll(b)
		}
		for i, succ := range b.Succs() {
			if !c.ends(succ.First()) {
				continue
			}
			if exits[succ] == nil {
				exits[succ] = r.exit(c, b, succ.First() != c.end, order)
				build := ssa.AtEnd(exits[succ])
				build.Loc = c.end.Loc
				build.Reattach(region, continuation)
			}
			b.Terminator().SetTarget(i, exits[succ])
		}
	}
	return nil
}

// exit adds a last block to a task, without a terminator.
func (r *raiser) exit(c *construct, after *ssa.Block, unwinding bool, order ssa.Value) *ssa.Block {
	build := ssa.AtEnd(r.f.NewBlockAfter(after, "task.end"))
	build.Loc = c.end.Loc
	if unwinding {
		code.CallRuntime(build, "__cxa_begin_catch", ssa.Ptr, build.Load(ssa.Ptr, r.variable(exceptionSlot)))
		build.Call(c.catch.Arg(3).(*ssa.Func), c.catch.Arg(1), order).Call.Attrs = ssa.NewAttrs("nounwind")
		build.CallNamed("__cxa_end_catch", ssa.Void, nil).Call.Attrs = ssa.NewAttrs("nounwind")
		if c.failed != nil {
			build.Store(ssa.True, c.failed)
		}
	}
	for _, memory := range c.heap {
		code.CallRuntime(build, "free", ssa.Void, memory)
	}
	return build.Block()
}

// unshareBlocks gives the task, whose first block is its entry, copies of the blocks that others reach.
func (r *raiser) unshareBlocks(blocks []*ssa.Block) {
	inside := seq.Set(blocks)
	outside := func(b *ssa.Block) bool { return !inside[b] }
	entered := slices.DeleteFunc(slices.Clone(blocks[1:]), func(b *ssa.Block) bool {
		return !slices.ContainsFunc(b.Preds(), func(pred *ssa.Block) bool { return outside(pred) && dom.Of(r.f).Reachable(pred) })
	})
	shared := flood.From(func(b *ssa.Block) []*ssa.Block { return slices.DeleteFunc(slices.Clone(b.Succs()), outside) }, entered...)
	code.Unshare(blocks, shared)
}

// forbidUnwinding is for C with -fexceptions, which has no way to carry an exception to the sync.
func forbidUnwinding(b *ssa.Block) {
	if invoke := b.Terminator(); invoke.Op == ssa.OpInvoke {
		code.DropUnwinding(invoke)
	}
	if b.Func().Attrs.Has("nounwind") {
		return
	}
	for in := range b.Instrs() {
		if in.Op == ssa.OpCall && !in.HasCallAttr("nounwind") {
			in.Call.Attrs = in.Call.Attrs.With(ssa.Attr{Name: "nounwind"})
		}
	}
}

// catchAll makes the unwinder stop at a pad for any exception, as all paths from it now end in a handler.
func catchAll(pad *ssa.Block) {
	in := pad.InsertionPoint().Prev()
	null := ssa.Zero(ssa.Ptr)
	if !slices.Contains(in.Args(), null) {
		in.AddClause(null)
	}
}

const exceptionSlot = "exn.slot"

// sharedSlots are clang's names for the variables that every cleanup and handler of a function uses.
var sharedSlots = []string{exceptionSlot, "ehselector.slot", "cleanup.dest.slot"}

func (r *raiser) variable(name string) *ssa.Instr {
	return seq.Find(r.f.Entry().Instrs(), func(in *ssa.Instr) bool { return in.Name == name })
}

// variables lists the variables that clang allocated from the start of a construct onwards.
func (c *construct) variables() (list []*ssa.Instr) {
	for in := c.anchor().Next(); isVariable(in); in = in.Next() {
		if !slices.Contains(sharedSlots, in.Name) && !slices.ContainsFunc(in.Uses(), isAnchorUse) {
			list = append(list, in)
		}
	}
	return list
}

func isAnchorUse(u ssa.Use) bool {
	return u.Index == 1 && slices.Contains([]string{spawnCallMarker, spawnBlockMarker, forMarker}, markerOf(u.User))
}

// confined reports whether a variable is used in the blocks and nowhere else, its lifetime aside.
func confined(variable *ssa.Instr, blocks map[*ssa.Block]bool) bool {
	used := false
	for _, use := range variable.Uses() {
		if use.User.LifetimeObject() == nil {
			if used = true; !blocks[use.User.Block()] {
				return false
			}
		}
	}
	return used || slices.ContainsFunc(variable.Uses(), func(u ssa.Use) bool { return blocks[u.User.Block()] })
}

// privatise moves the task's own variables to its entry.
func (r *raiser) privatise(c *construct, entry *ssa.Block) {
	eraseUnreachable(r.f) // the pads that only the task unwound to
	blocks := seq.Set(task.Of(r.f).Innermost(entry).Blocks)
	for _, variable := range c.variables() {
		declared := slices.ContainsFunc(variable.Records(), func(d *ssa.Record) bool { return blocks[d.Owner().Block()] })
		if !confined(variable, blocks) && (!declared || len(variable.Uses()) > 0) {
			continue
		}
		if slices.ContainsFunc(variable.Uses(), func(u ssa.Use) bool { return !blocks[u.User.Block()] }) {
			stackvar.DropLifetime(variable)
		}
		variable.MoveBefore(afterAllocas(entry))
	}
	for _, name := range sharedSlots {
		slot := r.variable(name)
		if slot == nil {
			continue
		}
		var own *ssa.Instr
		for _, use := range slices.Clone(slot.Uses()) {
			if !blocks[use.User.Block()] {
				continue
			}
			if own == nil {
				own = ssa.NewCloner().CloneInstr(slot, r.f)
				own.MoveBefore(entry.First())
			}
			use.User.SetArg(use.Index, own)
		}
	}
}
