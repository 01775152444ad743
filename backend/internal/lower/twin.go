package lower

// Even a spawn that is a plain call leaves its mark on a function: the result goes through memory,
// and the sync follows the last call, which so cannot become a jump. That matters where little else
// is done, in divide and conquer. So such a function becomes its own serial elision, and tests the
// flag once; if the thread is eager, it starts again in a twin, f.spawning, that has the spawns.
//
// A loop of spawns keeps its test for each, as it may outlast any decision that is made before it.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// splitOffSpawning returns the twin of f, or nil if f keeps its spawns.
func (l *lowering) splitOffSpawning(f *ssa.Func) *ssa.Func {
	spawns := spawnsUnder(task.Of(f).Root)
	inLoop := func(b *ssa.Block) bool { return loops.Of(f).Innermost(b) != nil }
	if len(spawns) == 0 || !l.calls.Recursive(f) || f.Attrs.Has("optnone") || slices.ContainsFunc(spawns, inLoop) {
		return nil
	}
	twin := outline.Twin(f, "spawning")
	if twin == nil {
		return nil
	}
	twin.Attrs = twin.Attrs.With(ssa.Attr{Name: "noinline"})
	restartIn(twin, restartPoint(f, spawns))
	l.keepTasks(f, l.canOutlineLoop)
	return twin
}

// spawnsUnder lists the blocks that spawn, outside parallel loops.
func spawnsUnder(t *task.Task) []*ssa.Block {
	var blocks []*ssa.Block
	for _, child := range t.Children {
		if child.Loop() == nil {
			blocks = append(append(blocks, child.Detach.Block()), spawnsUnder(child)...)
		}
	}
	return blocks
}

// restartPoint returns the latest place before all spawns at which f has done nothing yet that it
// could not do again. A base case then does not even test the flag.
func restartPoint(f *ssa.Func, spawns []*ssa.Block) *ssa.Instr {
	tree, at := dom.Of(f), f.Entry()
	for !seq.Any(at.Instrs(), hasEffect) {
		i := slices.IndexFunc(at.Succs(), func(next *ssa.Block) bool {
			return len(next.Preds()) == 1 && !slices.ContainsFunc(spawns, func(b *ssa.Block) bool { return !tree.Dominates(next, b) })
		})
		if i < 0 {
			break
		}
		at = at.Succs()[i]
	}
	if at != f.Entry() {
		return at.InsertionPoint()
	}
	return endOfFrame(f)
}

// endOfFrame gathers the fixed allocas at the start of f's entry block, and returns what follows them.
func endOfFrame(f *ssa.Func) *ssa.Instr {
	var end *ssa.Instr
	for in := range f.Entry().Instrs() {
		switch fixed := stackvar.IsFixed(in); {
		case end == nil && !fixed:
			end = in
		case end != nil && fixed:
			in.MoveBefore(end)
		}
	}
	return end
}

func hasEffect(in *ssa.Instr) bool {
	address, _ := callgraph.Accessed(in)
	switch {
	case in.Op == ssa.OpBr, in.Op == ssa.OpCondBr, in.Op == ssa.OpSwitch, in.Calls(ssa.SyncRegionStart), in.LifetimeObject() != nil:
		return false
	case in.IsPlainAccess():
		local, ok := address.(*ssa.Instr)
		return in.Op == ssa.OpStore && (!ok || local.Op != ssa.OpAlloca)
	}
	return address != nil || in.Call != nil || in.Op.IsTerminator() || in.Op.MayWrite()
}

func restartIn(twin *ssa.Func, at *ssa.Instr) {
	f := at.Block().Func()
	b, serial := code.CutBefore(at)
	if subprogram := f.Subprogram(); subprogram != nil {
		b.Loc = ssa.NewLocation(subprogram.Int("line"), 0, subprogram, nil)
	}
	restart := f.NewBlock("restart")
	branchRarely(b, isEager(b), restart, serial)

	b.MoveToEnd(restart)
	call := code.Forward(b, twin)
	call.Call.RetAttrs = f.RetAttrs
	if call.Type() == ssa.Void {
		b.Ret()
	} else {
		b.Ret(call)
	}
}
