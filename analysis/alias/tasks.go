package alias

// A task lies on the paths of the control-flow graph, between its detach and its continuation, so a
// detach needs no effects of its own. But the task may run as late as its sync, which therefore
// stands for it. Code that runs beside a task can see its writes before that only by synchronising.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// awaited is what the syncs of one region stand for.
type awaited struct {
	writers []*ssa.Instr
	reduces bool // a sync may merge views, with a function that can do anything
}

func (a *Analysis) awaitedBy(sync *ssa.Instr) *awaited {
	region := sync.Arg(0)
	if w := a.regions[region]; w != nil {
		return w
	}
	w := &awaited{}
	for t := range task.Of(a.fn).All() {
		if t.Region() != region {
			continue
		}
		for in := range t.Instrs() {
			if !isBorder(in) && a.Disturbs(in) {
				w.writers = append(w.writers, in)
			}
		}
		w.reduces = w.reduces || a.usesViews(t.Blocks) || a.usesViews(t.Shadow().Blocks)
	}
	a.regions[region] = w
	return w
}

func (a *Analysis) usesViews(blocks []*ssa.Block) bool {
	return seq.Any(ssa.InstrsOf(blocks), func(in *ssa.Instr) bool { return in.Call != nil && a.Effects(in).Views })
}

func (a *Analysis) syncModRef(sync *ssa.Instr, loc Location) callgraph.ModRef {
	w := a.awaitedBy(sync)
	if len(w.writers) > saturation || w.reduces && a.reachable(loc, true) ||
		slices.ContainsFunc(w.writers, func(in *ssa.Instr) bool {
			return in.Block() != nil && a.modRef(in, loc.atAnyTime())&callgraph.Mod != 0
		}) {
		return readWrite
	}
	return callgraph.Ref
}

// atAnyTime widens a location so that no answer rests on the values of pointers at one moment.
func (loc Location) atAnyTime() Location {
	return Location{Ptr: loc.Ptr, Size: UnknownSize, Tag: loc.Tag}
}

// Shared reports whether a task other than the one that made a local object uses it. A lock or an
// atomic operation may then reveal writes to it, even if its address never escapes.
func (a *Analysis) Shared(object ssa.Value) bool {
	if !a.spawns {
		return false
	}
	shared, known := a.shared[object]
	if !known {
		tasks := task.Of(a.fn)
		home := tasks.Root
		if in, ok := object.(*ssa.Instr); ok {
			home = tasks.Innermost(in.Block())
		}
		complete := a.tracer.Follow(a.tracer.UsesOf(object), func(u ssa.Use) {
			shared = shared || tasks.Innermost(u.User.Block()) != home
		})
		shared = shared || !complete
		a.shared[object] = shared
	}
	return shared
}

// endsView reports whether the view of a reducer must be looked up again after the instruction.
func (a *Analysis) endsView(in *ssa.Instr) bool {
	return isBorder(in) || in.Call != nil && a.Effects(in).Forks
}

// isBorder reports whether another thread may run what follows the instruction.
func isBorder(in *ssa.Instr) bool { return in.Op.Form() == ssa.FormForkJoin }

// conflict reports whether one of two instructions may ever write what the other accesses.
func (a *Analysis) conflict(x, y *ssa.Instr) bool {
	if !x.IsPlainAccess() {
		x, y = y, x
	}
	if x.IsPlainAccess() && y.IsPlainAccess() {
		return clash(a.access(x), a.access(y)) && !a.Disjoint(LocationOf(x), LocationOf(y))
	}
	if x.IsPlainAccess() {
		return clash(a.access(x), a.modRef(y, LocationOf(x).atAnyTime()))
	}
	return x.Call == nil || y.Call == nil || a.callMeets(x, y) || a.callMeets(y, x)
}

func (a *Analysis) callMeets(call, other *ssa.Instr) bool {
	e, o := a.Effects(call), a.Effects(other)
	if clash(e.Other, o.Other) || e.Errno && (o.Errno || o.Other != 0) {
		return true
	}
	for loc, access := range a.footprint(call) {
		if clash(access, a.modRef(other, loc.atAnyTime())) {
			return true
		}
	}
	return false
}

func clash(x, y callgraph.ModRef) bool { return x != 0 && y != 0 && (x|y)&callgraph.Mod != 0 }
