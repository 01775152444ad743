package outline

// This file decides what is moved, and what has to be passed to it.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
)

// maxRecomputeDepth bounds a chain of recomputed values, which runs once for each chunk.
const maxRecomputeDepth = 8

// A region is a loop that can be outlined.
type region struct {
	loop   *task.Loop
	inside map[*ssa.Block]bool // the task's blocks, the header and the latch

	inputs     []*input
	recomputed []*ssa.Instr // of the parent, each after its operands
}

// canGiveUpCode reports whether code of f means the same in another function.
func canGiveUpCode(f *ssa.Func) bool {
	return !f.Attrs.Has("presplitcoroutine") &&
		!slices.ContainsFunc(slices.Collect(f.Blocks()), func(b *ssa.Block) bool { return b.Pinned })
}

// newRegion returns nil if l is nil or has to stay where it is.
func newRegion(l *task.Loop) *region {
	if l == nil {
		return nil
	}
	r := &region{loop: l, inside: map[*ssa.Block]bool{l.Header: true, l.Latch: true}}
	for _, b := range l.Task.Blocks {
		r.inside[b] = true
	}
	layout, syncRegion := l.Header.Func().Module().Layout, l.Task.Detach.Arg(0)
	cannotPass := func(v ssa.Value) bool { return r.isOuter(v) && v != syncRegion && !layout.Sized(v.Type()) }
	for _, in := range r.instrs() {
		if needsOwnFrame(in) || slices.ContainsFunc(in.Args(), cannotPass) {
			return nil
		}
	}
	return r
}

// instrs lists those of the task.
func (r *region) instrs() []*ssa.Instr {
	var all []*ssa.Instr
	for _, b := range r.loop.Task.Blocks {
		all = slices.AppendSeq(all, b.Instrs())
	}
	return all
}

// loc returns the loop's place in the source, or nil.
func (r *region) loc() *ssa.Node {
	if loc := r.loop.Task.Detach.Loc; loc != nil {
		return loc
	}
	return r.loop.Latch.Terminator().Loc
}

func needsOwnFrame(in *ssa.Instr) bool {
	return in.Call != nil && in.HasCallAttr("returns_twice") ||
		slices.ContainsFunc([]string{
			"llvm.va_start", "llvm.returnaddress", "llvm.addressofreturnaddress", "llvm.frameaddress", "llvm.eh.sjlj",
		}, in.Calls)
}

// isOuter reports whether v is computed by the parent.
func (r *region) isOuter(v ssa.Value) bool {
	if in, ok := v.(*ssa.Instr); ok {
		return !r.inside[in.Block()]
	}
	return !ssa.IsConst(v)
}

// dropOuterLifetimes erases every marker of an object of the parent that has one in the region.
// Those in the parent would tell only half the story.
func (r *region) dropOuterLifetimes() {
	objects := map[ssa.Value]bool{}
	for _, in := range r.instrs() {
		if p := in.LifetimeObject(); p != nil && r.isOuter(baseOf(p)) {
			objects[baseOf(p)] = true
		}
	}
	if len(objects) == 0 {
		return
	}
	for in := range r.loop.Header.Func().Instrs() {
		if p := in.LifetimeObject(); p != nil && objects[baseOf(p)] {
			in.Erase()
		}
	}
}

func baseOf(p ssa.Value) ssa.Value {
	for {
		in, ok := p.(*ssa.Instr)
		if !ok || in.Op != ssa.OpGEP && in.Op != ssa.OpBitCast {
			return p
		}
		p = in.Arg(0)
	}
}

func (r *region) findInputs() {
	seen := map[ssa.Value]bool{}
	var need func(v ssa.Value, depth int)
	need = func(v ssa.Value, depth int) {
		if !r.isOuter(v) || seen[v] {
			return
		}
		seen[v] = true
		in, ok := v.(*ssa.Instr)
		if !ok || depth == maxRecomputeDepth || !worthRecomputing(in) {
			r.inputs = append(r.inputs, &input{value: v})
			return
		}
		for _, arg := range in.Args() {
			need(arg, depth+1)
		}
		r.recomputed = append(r.recomputed, in)
	}
	for _, in := range r.instrs() {
		for _, arg := range in.Args() {
			need(arg, 0)
		}
	}
	need(r.loop.Count, 0)
	need(r.loop.Task.Detach.Arg(0), 0)
}

// worthRecomputing picks cheap values that tell LLVM more than a load from the context would: a
// range, or the object that a pointer points into. Floating-point results depend on the mode of the
// moment, so they are always passed.
func worthRecomputing(in *ssa.Instr) bool {
	switch in.Op {
	case ssa.OpGEP:
		return in.Type().IsPtr()
	case ssa.OpSExt, ssa.OpZExt, ssa.OpTrunc:
		return in.Type().IsInt()
	case ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpShl, ssa.OpLShr, ssa.OpAShr, ssa.OpAnd, ssa.OpOr:
		return in.Type().IsInt() && slices.ContainsFunc(in.Args(), ssa.IsConst)
	}
	return in.Calls(ssa.SyncRegionStart)
}
