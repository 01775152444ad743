package outline

// This file finds what has to be passed to the code that is moved.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// maxRecomputeDepth bounds a chain of recomputed values, which runs once for each chunk or task.
const maxRecomputeDepth = 8

// A region is code with one entry that is to be outlined: a task, with its loop if it is the body of
// one, or the new version of a nest.
type region struct {
	from   *ssa.Instr // the branch or detach that enters it
	blocks []*ssa.Block
	task   *task.Task // nil for a nest
	loop   *task.Loop
	inside map[*ssa.Block]bool // the blocks, and a loop's header and latch

	inputs     []*input
	recomputed []*ssa.Instr // of the parent, each after its operands
}

func regionOf(from *ssa.Instr, blocks []*ssa.Block) *region {
	return &region{from: from, blocks: blocks, inside: seq.Set(blocks)}
}

func newRegion(t *task.Task) *region {
	r := regionOf(t.Detach, t.Blocks)
	if r.task, r.loop = t, t.Loop(); r.loop != nil {
		r.inside[r.loop.Header], r.inside[r.loop.Latch] = true, true
	}
	return r
}

func (r *region) parent() *ssa.Func { return r.blocks[0].Func() }

// instrs lists those of the region, less the reattaches that end it.
func (r *region) instrs() []*ssa.Instr {
	return slices.DeleteFunc(slices.Collect(ssa.InstrsOf(r.blocks)), r.ends)
}

func (r *region) ends(in *ssa.Instr) bool {
	return in.Op == ssa.OpReattach && in.Targets()[0] == r.from.Targets()[1]
}

// loc returns the region's place in the source. It is nil only without debug information.
func (r *region) loc() *ssa.Node {
	loc := r.from.Loc
	if loc == nil && r.loop != nil {
		loc = r.loop.Latch.Terminator().Loc
	}
	if subprogram := r.parent().Subprogram(); loc == nil && subprogram != nil {
		loc = ssa.NewLocation(0, 0, subprogram, nil)
	}
	return loc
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
	for in := range r.parent().Instrs() {
		if p := in.LifetimeObject(); p != nil && objects[baseOf(p)] {
			in.Erase()
		}
	}
}

func baseOf(p ssa.Value) ssa.Value {
	if in := ssa.Match(p, ssa.OpGEP, ssa.OpBitCast); in != nil {
		return baseOf(in.Arg(0))
	}
	return p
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
	if r.loop != nil {
		need(r.loop.Count, 0)
		need(r.task.Detach.Arg(0), 0)
	}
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
