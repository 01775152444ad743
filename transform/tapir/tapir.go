// Package tapir brings the IR of Tapir and OpenCilk into weft's form of fork-join, which is detach,
// reattach and sync with no intrinsic but llvm.syncregion.start.
package tapir

import (
	"slices"
	"strings"
	"sync"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

const (
	frameCreate  = "llvm.taskframe.create"
	frameUse     = "llvm.taskframe.use"
	frameEnd     = "llvm.taskframe.end"
	frameResume  = "llvm.taskframe.resume"
	syncUnwind   = "llvm.sync.unwind"
	runtimeStart = "llvm.tapir.runtime.start"
	runtimeEnd   = "llvm.tapir.runtime.end"
	grainSize    = "llvm.tapir.loop.grainsize"
	frameAddress = "llvm.task.frameaddress"
)

var (
	// markers are the intrinsics that mean nothing once the others are gone.
	markers = []string{frameCreate, frameUse, frameEnd, syncUnwind, runtimeStart, runtimeEnd}
	known   = slices.Concat(markers, []string{frameResume, ssa.DetachedRethrow, grainSize, frameAddress})
	// foreignAttrs are hints to OpenCilk's own passes, which stock LLVM cannot read.
	foreignAttrs = []string{
		"stealable", "sanitize_cilk", "strand_pure", "strand_noalias", "injective", "orphaning",
		"hyper_view", "hyper_token", "reducer_register", "reducer_unregister",
	}
)

// Normalize rewrites a verified module. It must precede any pass and any lowering, and leaves alone
// what is in weft's form already.
func Normalize(m *ssa.Module) {
	for _, f := range m.Funcs() {
		dropForeignAttrs(f)
	}
	if !slices.ContainsFunc(m.Funcs(), func(f *ssa.Func) bool { return f.Name == ssa.SyncRegionStart || isOneOf(f, known) }) {
		return
	}
	for _, f := range m.Funcs() {
		if !f.IsDeclaration() {
			normalize(f)
		}
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return isOneOf(f, known) })
	calls := sync.OnceValue(func() *callgraph.Graph { return callgraph.Build(m) })
	for _, f := range m.Funcs() {
		if hasMarkedLoop(f) && transform.Untouchable(f) == "" {
			formLoops(f, calls())
		}
	}
}

func dropForeignAttrs(f *ssa.Func) {
	drop := func(attrs *ssa.Attrs) {
		if slices.ContainsFunc(foreignAttrs, attrs.Has) {
			*attrs = attrs.Without(foreignAttrs...)
		}
	}
	drop(&f.Attrs)
	drop(&f.RetAttrs)
	for in := range f.Instrs() {
		if in.Call != nil {
			drop(&in.Call.Attrs)
			drop(&in.Call.RetAttrs)
		}
	}
	if f.Name == ssa.SyncRegionStart {
		f.Attrs = f.Attrs.Without("memory") // or two regions might be taken for one
	}
}

// isOneOf reports whether f has one of the names, with any suffix.
func isOneOf(f *ssa.Func, names []string) bool {
	return f != nil && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(f.Name+".", name+".") })
}

func normalize(f *ssa.Func) {
	addImplicitSyncs(f)
	locals, changed := serializeThrowingTasks(f)
	if changed {
		prune(f)
	}
	for _, alloca := range locals {
		moveToFrame(alloca)
	}
	for _, frame := range callsOf(f, frameCreate) {
		placeAllocas(frame)
	}
	for _, resume := range callsOf(f, frameResume) {
		forward(resume)
		changed = true
	}
	if replaceMarkers(f) || changed {
		prune(f)
		addImplicitSyncs(f) // the pads of the tasks that are gone are now their parents'
	}
}

func callsOf(f *ssa.Func, intrinsic string) []*ssa.Instr {
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Calls(intrinsic) })
}

func prune(f *ssa.Func) {
	if !seq.Any(f.Blocks(), func(b *ssa.Block) bool { return b.Pinned }) {
		flow.Prune(f)
	}
}

// replaceMarkers removes the intrinsics that are left, and reports whether there were any.
func replaceMarkers(f *ssa.Func) (changed bool) {
	for in := range f.Instrs() {
		switch callee := in.CalledFunc(); {
		case !isOneOf(callee, known):
			continue
		case in.Op == ssa.OpInvoke:
			in.Block().FoldTerminator(in.Targets()[0])
		case in.Calls(grainSize):
			in.ReplaceWith(defaultGrain(ssa.Before(in), in.Arg(0), in.Type()))
		case in.Calls(frameAddress):
			in.ReplaceWith(ssa.Before(in).CallNamed("llvm.frameaddress.p0", in.Type(), nil, in.CallArgs()...))
		default:
			in.Erase()
		}
		changed = true
	}
	return changed
}

// defaultGrain computes max(1, min(2048, trips / (8 workers))), or less if t cannot hold that.
func defaultGrain(b *ssa.Builder, trips ssa.Value, t *ssa.Type) ssa.Value {
	constant := func(n int64) ssa.Value { return ssa.ConstInt(ssa.I64, n) }
	share := b.Binary(ssa.OpUDiv, 0, b.Resize(trips, ssa.I64, false), b.Binary(ssa.OpMul, 0, b.Workers(), constant(8)))
	most := constant(1 << min(11, t.Bits-1))
	return b.Resize(b.Math("llvm.umax", b.Math("llvm.umin", share, most), constant(1)), t, false)
}
