package lower

// This file emits lazy spawns and their syncs, as runtime/src/abi.h describes them. A spawn that is
// not offered to other workers costs the test of a thread-local flag, and its sync that of a register.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/unwind"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const eagerFlag = "weft_rt_eager"

// isEager emits the test of whether this thread should offer its spawns.
func isEager(b *ssa.Builder) ssa.Value {
	flag := b.Load(ssa.I8, eagerVariable(b.Func().Module()))
	flag.Name, flag.Atomic = "eager", &ssa.Atomic{Ordering: ssa.Monotonic}
	return b.Compare(ssa.NE, flag, ssa.Zero(ssa.I8))
}

// eagerVariable defines the flag weakly, beside the runtime's own definition. An executable then knows
// its offset. A shared library makes a call to find it: with the quicker initial-exec model, dlopen
// could refuse the library for lack of static thread-local storage.
func eagerVariable(m *ssa.Module) ssa.Value {
	if known := m.Lookup(eagerFlag); known != nil {
		return known
	}
	flag := &ssa.Global{
		Symbol: ssa.Symbol{Name: eagerFlag, Linkage: "weak"},
		Kind:   ssa.Variable, ValueType: ssa.I8, Init: ssa.ConstInt(ssa.I8, 1), ThreadLocal: "thread_local(initialexec)",
	}
	if m.Flag("PIE Level") != nil {
		flag.Visibility = "dso_local"
	} else if m.Flag("PIC Level") != nil {
		flag.ThreadLocal = "thread_local"
	}
	m.AddGlobal(flag)
	return flag
}

// branchRarely emits a branch that is expected to go to usual.
func branchRarely(b *ssa.Builder, cond ssa.Value, rare, usual *ssa.Block) {
	code.Expect(b.CondBr(cond, rare, usual), 1)
}

func (l *lowering) spawn(b *ssa.Builder, s *outline.Spawn, mark ssa.Value) {
	done, call, offer, reserve := b.NewBlock("spawned"), b.NewBlock("spawn.call"), b.NewBlock("spawn.offer"), b.NewBlock("spawn.reserve")
	branchRarely(b, isEager(b), reserve, call)

	b.MoveToEnd(reserve)
	size := ssa.ConstInt(ssa.I64, b.Func().Module().Layout.Size(s.ContextType()))
	context := code.CallRuntime(b, l.Prefix+"reserve", ssa.Ptr, size)
	b.CondBr(b.Compare(ssa.NE, context, ssa.Zero(ssa.Ptr)), offer, call)

	b.MoveToEnd(offer)
	s.Fill(b, context)
	b.Store(code.CallRuntime(b, "weft_rt_spawn", ssa.I64, s.Body, b.Load(ssa.I64, mark)), mark)
	b.Br(done)

	b.MoveToEnd(call)
	b.Call(s.Code, s.Inputs...)
	b.Br(done)
	b.MoveToEnd(done)
}

// syncMarks holds the marks of those sync regions of a function that have spawns.
type syncMarks map[ssa.Value]*ssa.Instr

func (marks syncMarks) of(region ssa.Value, f *ssa.Func) ssa.Value {
	if marks[region] == nil {
		marks[region] = outline.StackSlot(f, ssa.I64, "mark")
		b := ssa.Before(marks[region].Next())
		b.Loc = nil
		b.Store(ssa.Zero(ssa.I64), marks[region])
	}
	return marks[region]
}

func (marks syncMarks) lowerSyncs(f *ssa.Func) {
	for _, block := range slices.Collect(f.Blocks()) {
		if sync := block.Terminator(); sync.Op == ssa.OpSync && marks[sync.Arg(0)] != nil {
			lowerSync(sync, marks[sync.Arg(0)])
		}
	}
}

// lowerSync puts the wait before the sync, which is left with nothing to do.
func lowerSync(sync *ssa.Instr, mark ssa.Value) {
	b, done := code.CutBefore(sync)
	wait := b.NewBlock("sync.wait")
	done.Name = "synced"
	first := b.Load(ssa.I64, mark)
	branchRarely(b, b.Compare(ssa.NE, first, ssa.Zero(ssa.I64)), wait, done)

	b.MoveToEnd(wait)
	code.CallRuntime(b, "weft_rt_sync", ssa.Void, first)
	b.Store(ssa.Zero(ssa.I64), mark)
	b.Br(done)
}

// Tasks use their parent's frame, so it must wait for them on every way out: at a return, at the end
// of a task, and when an exception passes. What follows adds the syncs that the IR leaves implicit.

// openRegions maps each block of t to the sync regions that may have tasks there.
func openRegions(t *task.Task) map[*ssa.Block][]ssa.Value {
	open, tasks := map[*ssa.Block][]ssa.Value{}, task.Of(t.Entry.Func())
	for _, child := range t.Children {
		if child.Loop() != nil {
			continue
		}
		region := child.Detach.Arg(0)
		for _, b := range child.Shadow().Blocks {
			if tasks.Innermost(b) == t && !slices.Contains(open[b], region) {
				open[b] = append(open[b], region)
			}
		}
	}
	return open
}

// syncBefore makes t wait for its spawns at each of exits.
func syncBefore(exits []*ssa.Instr, t *task.Task) {
	open := openRegions(t)
	for _, exit := range exits {
		if call := exit.Prev(); call != nil && call.IsMustTail() {
			exit = call
		}
		for _, region := range open[exit.Block()] {
			b, tail := code.CutBefore(exit)
			b.Sync(region, tail)
		}
	}
}

func syncAtExits(f *ssa.Func) {
	if !f.Attrs.Has("nounwind") {
		open := openRegions(task.Of(f).Root)
		unwind.Intercept(f, seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return len(open[in.Block()]) > 0 }))
	}
	syncBefore(seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpRet || in.Op == ssa.OpResume }), task.Of(f).Root)
}
