package cilk

// The rewrite syncs wherever control leaves a scope that spawns. This file follows each task from
// its detach to those syncs. It drops the ones that no task reaches, and adds those that only the IR
// shows: before an exception is handled, before a longjmp or an exit, and before a variable dies that
// the task may use.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

func (r *raiser) raiseSyncs() {
	var guards []*ssa.Instr
	for _, marker := range callsOf(r.f, syncMarker, syncCleanupMarker) {
		number := marker.Arg(0)
		if guard, ok := number.(*ssa.Instr); ok {
			number, guards = storedIn(guard), append(guards, guard)
		}
		syncBefore(marker, r.region(number.(ssa.Int).Int64()))
		marker.Erase()
	}
	eraseWithUsers(guards...)
}

// storedIn returns the initialiser of a variable that the rewrite declared for its cleanup.
func storedIn(guard *ssa.Instr) (value ssa.Value) {
	for _, use := range guard.Uses() {
		// -ftrivial-auto-var-init stores first, and says so.
		if use.User.Op == ssa.OpStore && use.User.Meta.Get("annotation") == nil {
			value = use.User.Arg(0)
		}
	}
	return value
}

func syncBefore(at *ssa.Instr, region ssa.Value) *ssa.Instr {
	head := at.Block()
	next := ssa.SplitBefore(at)
	next.Name = "synced"
	return replaceTerminator(head, at.Loc).Sync(region, next)
}

func (r *raiser) settleSyncs() {
	needed, variables, handlers := map[*ssa.Instr]bool{}, r.findLifetimes(), map[*ssa.Instr]bool{}
	for b := range r.f.Blocks() {
		if b.IsPad() {
			handlers[b.InsertionPoint()] = true
		}
	}
	for _, detach := range r.spawns {
		if detach.Block() == nil {
			continue
		}
		inTask := seq.Set(slices.Collect(task.Of(r.f).Innermost(detach.Targets()[0]).Instrs()))
		waitAt(detach, needed, func(in *ssa.Instr) bool {
			return handlers[in] || in.Op == ssa.OpRet || in.Op == ssa.OpResume || in.Op == ssa.OpReattach ||
				r.abandons(in) || variables.killsUnder(in, detach, inTask)
		})
	}
	for _, region := range r.starts {
		if !r.isLoops(region) {
			dropSyncs(region, needed)
		}
	}
}

func (r *raiser) isLoops(region *ssa.Instr) bool {
	return slices.ContainsFunc(region.Uses(), func(u ssa.Use) bool { return u.User.Op == ssa.OpDetach && !slices.Contains(r.spawns, u.User) })
}

func dropSyncs(region *ssa.Instr, needed map[*ssa.Instr]bool) {
	for _, use := range slices.Clone(region.Uses()) {
		if sync := use.User; sync.Op == ssa.OpSync && !needed[sync] {
			sync.Block().FoldTerminator(sync.Targets()[0])
		}
	}
}

// waitAt notes the syncs that end the detached task, and adds one wherever an instruction must wait.
func waitAt(detach *ssa.Instr, needed map[*ssa.Instr]bool, mustWait func(*ssa.Instr) bool) {
	region := detach.Arg(0)
	flood.From(func(b *ssa.Block) []*ssa.Block {
		for in := range b.Instrs() {
			switch {
			case in.Op == ssa.OpSync && in.Arg(0) == region:
				needed[in] = true
				return nil
			case mustWait(in):
				needed[syncBefore(in, region)] = true
				return nil
			case in.Op == ssa.OpDetach:
				return in.Targets()[1:]
			}
		}
		return b.Succs()
	}, detach.Targets()[1])
}

// abandons reports whether a call may leave the function by other means than a return or an exception.
func (r *raiser) abandons(in *ssa.Instr) bool {
	if in.Call == nil {
		return false
	}
	f := in.CalledFunc()
	isCheck := in.Meta.Get("nosanitize") != nil || f != nil && f.IsIntrinsic()
	return r.jumpers[f] || in.HasCallAttr("noreturn") && !isCheck
}

// longJumpers finds the functions that give up their callers' frames, and those that call them.
func longJumpers(m *ssa.Module) map[*ssa.Func]bool {
	names := []string{"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "llvm.eh.sjlj.longjmp", "pthread_exit", "thrd_exit"}
	return pointer.LeadingTo(m, seq.Keep(m.Funcs(), func(f *ssa.Func) bool { return slices.Contains(names, f.Name) }))
}
