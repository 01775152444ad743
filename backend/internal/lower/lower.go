// Package lower is what the CPU targets share. It works from the outside in: each outermost
// parallel loop is outlined and handed to the target, its body is lowered in turn, and whatever
// tasks remain run where they are spawned, which is always a correct schedule.
package lower

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/ssa"
)

// A Target is a backend.Target, described by the little in which it differs from the others.
type Target struct {
	Called string
	// Workers emits the number of workers.
	Workers func(*ssa.Builder) ssa.Value
	// Launch emits code that runs a loop to its end, and leaves the builder at the end of a block
	// that has no terminator yet. If it is nil, nothing is outlined.
	Launch func(*ssa.Builder, *outline.Loop)
}

// Name returns the name of the target.
func (t Target) Name() string { return t.Called }

// Lower takes all fork-join IR out of m.
func (t Target) Lower(m *ssa.Module) error {
	if m.Lookup(ssa.SyncRegionStart) == nil && m.Lookup(ssa.Workers) == nil {
		return nil
	}
	calls := callgraph.Build(m)
	var launchers []*ssa.Func
	for _, f := range m.Funcs() {
		if t.lowerFunc(f, calls) {
			launchers = append(launchers, f)
		}
	}
	forgetEffects(m, launchers)
	m.RemoveFuncs(func(f *ssa.Func) bool { return f.Name == ssa.SyncRegionStart || f.Name == ssa.Workers })
	return nil
}

// CallRuntime calls a function of a runtime library, none of which throws.
func CallRuntime(b *ssa.Builder, name string, result *ssa.Type, args ...ssa.Value) *ssa.Instr {
	return b.CallNamed(name, result, ssa.NewAttrs("nounwind"), args...)
}

// lowerFunc reports whether f now launches a loop.
func (t Target) lowerFunc(f *ssa.Func, calls *callgraph.Graph) (launches bool) {
	if spawns(f) {
		launches = t.Launch != nil && t.launchLoops(f, calls)
		for _, child := range task.Of(f).Root.Children {
			elideTree(child)
		}
	}
	for in := range f.Instrs() {
		if in.Op.Form() == ssa.FormForkJoin { // a sync, or unreachable
			in.Block().FoldTerminator(in.Targets()[0])
		}
	}
	for in := range f.Instrs() {
		switch {
		case in.Calls(ssa.SyncRegionStart):
			in.Erase()
		case in.Calls(ssa.Workers):
			in.ReplaceWith(t.Workers(ssa.Before(in)))
		}
	}
	return launches
}

func spawns(f *ssa.Func) bool {
	return slices.ContainsFunc(slices.Collect(f.Blocks()), func(b *ssa.Block) bool { return b.Terminator().Op == ssa.OpDetach })
}

func (t Target) launchLoops(f *ssa.Func, calls *callgraph.Graph) bool {
	return outline.Loops(f, calls, func(b *ssa.Builder, loop *outline.Loop) {
		t.Launch(b, loop)
		elide(task.Of(loop.Code).Root.Children[0])
		t.lowerFunc(loop.Code, calls)
	})
}

// forgetEffects drops the promises that a call of the runtime breaks, from the functions that make
// one and from all their callers.
func forgetEffects(m *ssa.Module, work []*ssa.Func) {
	if len(work) == 0 {
		return
	}
	broken := []string{"memory", "nosync", "nofree", "nocallback", "speculatable"}
	calls := map[*ssa.Func][]*ssa.Instr{}
	for _, f := range m.Funcs() {
		for in := range f.Instrs() {
			if callee := in.CalledFunc(); callee != nil && !callee.IsDeclaration() {
				calls[callee] = append(calls[callee], in)
			}
		}
	}
	for i := 0; i < len(work); i++ {
		f := work[i]
		f.Attrs = f.Attrs.Without(broken...)
		for _, call := range calls[f] {
			call.Call.Attrs = call.Call.Attrs.Without(broken...)
			work = append(work, call.Block().Func())
		}
		delete(calls, f)
	}
}
