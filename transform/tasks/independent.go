package tasks

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

const accessGroup = "llvm.access.group"

// markIndependent tells LLVM that the iterations of a loop share no memory that they write, so that it
// vectorises the loop, or its chunks, with no checks. That follows from there being no race, unless
// they synchronise, or come to share what was their own: a view, or a place in the frame.
func markIndependent(l *task.Loop, calls *callgraph.Graph) {
	var accesses []*ssa.Instr
	for in := range l.Task.Instrs() {
		switch {
		case in.IsPlainAccess() && in.Meta.Get(accessGroup) == nil:
			accesses = append(accesses, in)
		case in.Op == ssa.OpCall && calls.Of(in).Pure():
		case in.Op == ssa.OpAlloca, in.Op.MayRead(), in.Op.MayWrite():
			return
		}
	}
	if len(accesses) == 0 || gainsByChecks(l, accesses) {
		return
	}
	group := &ssa.Node{Distinct: true}
	for _, in := range accesses {
		in.Meta = in.Meta.With(accessGroup, group)
	}
	addProperty(l.Latch, ssa.NewProperty("llvm.loop.parallel_accesses", group))
}

// gainsByChecks reports whether an inner loop reads a table that is the same for all iterations, such as the taps of a
// filter, and LLVM could check the loop itself. Only after its own checks does it keep such a table in registers.
func gainsByChecks(l *task.Loop, accesses []*ssa.Instr) bool {
	usesAsAddress := func(values []*ssa.Instr) func(*ssa.Instr) bool {
		return func(in *ssa.Instr) bool {
			address, _ := in.Address().(*ssa.Instr)
			return slices.Contains(values, address)
		}
	}
	varying := flood.From((*ssa.Instr).Users, l.Index)
	loaded := flood.From((*ssa.Instr).Users, seq.Filter(slices.Values(varying), func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad })...)
	forest := loops.Of(l.Header.Func())
	return !slices.ContainsFunc(accesses, usesAsAddress(loaded)) && slices.ContainsFunc(accesses, func(in *ssa.Instr) bool {
		return in.Op == ssa.OpLoad && forest.Innermost(in.Block()).Header != l.Header && !usesAsAddress(varying)(in)
	})
}
