package main

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

var overlap = transform.Pass{Name: "overlap", Summary: "run two long pure calls side by side", Func: run}

func run(c *transform.Context, f *ssa.Func) {
	if task.Spawns(f) {
		return // its author has chosen what runs in parallel
	}
	var pairs [][2]*ssa.Instr
	var first *ssa.Instr
	for in := range f.Instrs() {
		callee := in.CalledFunc()
		long := callee != nil && c.Calls.HasLoop(callee) && c.Calls.Of(in).Pure() && in.Op == ssa.OpCall
		if first != nil && (!long && !in.Op.IsPure() || slices.Contains(in.Args(), ssa.Value(first))) {
			c.Missed(f, first.Loc, "call not spawned: nothing can run beside it")
			first = nil
		}
		switch {
		case long && first != nil:
			pairs, first = append(pairs, [2]*ssa.Instr{first, in}), nil
		case long && in.Type() != ssa.Void:
			first = in
		}
	}
	for _, pair := range pairs {
		c.Applied(f, pair[0].Loc, "call runs beside the next one")
		spawn(pair[0], pair[1])
	}
}

// spawn makes a task of call, and waits for it after last. Its result travels through memory.
func spawn(call, last *ssa.Instr) {
	entry := ssa.Before(call.Block().Func().Entry().First())
	region, slot := entry.SyncRegion(), entry.Alloca(call.Type())
	before := call.Block()
	body := ssa.SplitBefore(call)
	rest := ssa.SplitBefore(call.Next())
	after := ssa.SplitBefore(last.Next())
	call.ReplaceUses(ssa.Before(after.First()).Load(call.Type(), slot))
	ssa.Before(body.Terminator()).Store(call, slot)
	reopen(before).Detach(region, body, rest)
	reopen(body).Reattach(region, rest)
	reopen(rest).Sync(region, after)
}

func reopen(b *ssa.Block) *ssa.Builder {
	b.Terminator().Erase()
	return ssa.AtEnd(b)
}
