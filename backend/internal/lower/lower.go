// Package lower is what the CPU targets share. It works from the outside in: the outermost tasks of
// a function are outlined and handed to the runtime, and their bodies are lowered in turn. A task
// that cannot be outlined runs where it is spawned, which is always a correct schedule.
package lower

import (
	"slices"
	"sync"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/internal/opt/views"
	"github.com/weft-compiler/weft/ssa"
)

// A Target is a backend.Target, described by the little in which it differs from the others.
type Target struct {
	Called string
	// Prefix starts the names of the runtime's functions workers, worker_number and reserve.
	Prefix string
	// Launch emits code that runs a loop to its end, and leaves the builder at the end of a block
	// that has no terminator yet. If it is nil, nothing is outlined and no runtime is called.
	// The options are the runtime's argument of that name.
	Launch func(b *ssa.Builder, loop *outline.Loop, options ssa.Value)
}

// Name returns the name of the target.
func (t Target) Name() string { return t.Called }

// A lowering is the work of a target on one module.
type lowering struct {
	Target
	outliner *outline.Outliner
	calls    *callgraph.Graph
	callers  []*ssa.Func // of the runtime
}

// Lower takes all fork-join IR out of m.
func (t Target) Lower(m *ssa.Module) error {
	defineMarkers(m)
	calls := sync.OnceValue(func() *callgraph.Graph { return callgraph.Build(m) })
	outline.Nests(m, calls)
	if slices.ContainsFunc(m.Funcs(), isLowered) {
		t.lowerTasks(m, calls().Update())
		outline.Merge(m)
	}
	lowerCheckpoints(m)
	lowerBias(m)
	for _, f := range m.Funcs() {
		if f.Attrs.Has(ssa.OutlinedAttr) {
			machine.AllowVectors(f)
		}
	}
	return nil
}

func (t Target) lowerTasks(m *ssa.Module, calls *callgraph.Graph) {
	l := &lowering{Target: t, calls: calls}
	l.outliner = outline.New(m, l.calls)
	for _, f := range m.Funcs() {
		l.lowerFunc(f)
	}
	forgetEffects(m, l.callers)
	m.RemoveFuncs(isLowered)
}

func (l *lowering) serial() bool { return l.Launch == nil }

func (l *lowering) lowerFunc(f *ssa.Func) {
	if task.Spawns(f) {
		outline.Prepare(f)
		l.keepTasks(f, l.canOutline)
		if twin := l.splitOffSpawning(f); twin != nil {
			l.lowerFunc(twin)
			l.callers = append(l.callers, f)
		}
		l.launchTasks(f)
	}
	for in := range f.Instrs() {
		if in.Op.Form() == ssa.FormForkJoin { // a sync with nothing to wait for, or unreachable
			in.Block().FoldTerminator(in.Targets()[0])
		}
	}
	l.lowerIntrinsics(f)
}

func (l *lowering) canOutline(t *task.Task) bool { return !l.serial() && l.outliner.Can(t) }

func (l *lowering) canOutlineLoop(t *task.Task) bool { return t.Loop() != nil && l.canOutline(t) }

// keepTasks elides the outermost tasks of f that keep does not pick. Of their subtasks only parallel
// loops are kept, which end before the frame that they use is given to the next spawn.
func (l *lowering) keepTasks(f *ssa.Func, keep func(*task.Task) bool) {
	for _, t := range task.Of(f).Root.Children {
		if !keep(t) {
			elide.Tree(t, l.canOutlineLoop)
		}
	}
}

// launchTasks outlines the tasks of f, and puts calls of the runtime in their place.
func (l *lowering) launchTasks(f *ssa.Func) {
	if len(task.Of(f).Root.Children) == 0 {
		return
	}
	l.callers = append(l.callers, f)
	syncAtExits(f)
	marks := syncMarks{}
	l.outliner.All(f, func(b *ssa.Builder, loop *outline.Loop) {
		l.Launch(b, loop, l.loopOptions(loop))
		iteration := task.Of(loop.Code).Root.Children[0]
		syncBefore(elide.Reattaches(iteration), iteration)
		iteration = task.Of(loop.Code).Root.Children[0]
		views.Serialize(iteration, l.calls, func() { elide.Task(iteration, loop.Code.Entry()) })
		l.lowerFunc(loop.Code)
	}, func(b *ssa.Builder, spawn *outline.Spawn) {
		l.spawn(b, spawn, marks.of(spawn.Region, f))
		l.lowerFunc(spawn.Code)
	})
	marks.lowerSyncs(f)
}

// forgetEffects drops the promises that a call of the runtime breaks, from the functions that make
// one and from all their callers.
func forgetEffects(m *ssa.Module, work []*ssa.Func) {
	broken := []string{"memory", "nosync", "nofree", "nocallback", "speculatable"}
	calls := pointer.SymbolsOf(m).Calls
	flood.From(func(f *ssa.Func) (callers []*ssa.Func) {
		f.Attrs = f.Attrs.Without(broken...)
		for _, call := range calls[f] {
			call.Call.Attrs, callers = call.Call.Attrs.Without(broken...), append(callers, call.Block().Func())
		}
		return callers
	}, work...)
}

func lowerCheckpoints(m *ssa.Module) {
	checkpoint, used := m.Lookup(code.Checkpoint).(*ssa.Func)
	if !used {
		return
	}
	attrs := ssa.NewAttrs("nounwind", "returns_twice")
	for _, call := range pointer.SymbolsOf(m).Calls[checkpoint] {
		outline.PastCheckpoint(call)
		setjmp := ssa.Before(call).CallNamed("_setjmp", ssa.I32, attrs, call.Arg(0))
		setjmp.Call.Attrs = attrs
		call.ReplaceWith(setjmp)
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return f == checkpoint })
}
