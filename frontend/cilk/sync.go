package cilk

// The rewrite syncs wherever control leaves a scope that spawns. This file follows each task from
// its detach to those syncs. It drops the ones that no task reaches, and adds those that only the IR
// shows: before an exception is handled, and before a variable dies that the task may use.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/flood"
	"github.com/weft-compiler/weft/ssa"
)

func (r *raiser) raiseSyncs() {
	var guards []*ssa.Instr
	for _, marker := range callsOf(r.f, syncMarker, syncCleanupMarker) {
		number := marker.Arg(0)
		if guard, ok := number.(*ssa.Instr); ok {
			if number = storedIn(guard); !slices.Contains(guards, guard) {
				guards = append(guards, guard)
			}
		}
		syncBefore(marker, r.region(number.(ssa.Int).Int64()))
		marker.Erase()
	}
	for _, guard := range guards {
		eraseWithUsers(guard)
	}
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
	needed, deaths, handlers := map[*ssa.Instr]bool{}, deathsIn(r.f), map[*ssa.Instr]bool{}
	for b := range r.f.Blocks() {
		if b.IsPad() {
			handlers[b.InsertionPoint()] = true
		}
	}
	for _, detach := range r.spawns {
		if detach.Block() == nil {
			continue
		}
		inTask := map[*ssa.Instr]bool{}
		for _, b := range task.Of(r.f).Innermost(detach.Targets()[0]).Blocks {
			for in := range b.Instrs() {
				inTask[in] = true
			}
		}
		waitAt(detach, needed, func(in *ssa.Instr) bool {
			return handlers[in] || in.Op == ssa.OpRet || in.Op == ssa.OpResume || in.Op == ssa.OpReattach ||
				slices.ContainsFunc(deaths[in], func(v *reach) bool { return v.includes(inTask) })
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

// deathsIn maps each instruction that ends the life of variables to their reach.
func deathsIn(f *ssa.Func) map[*ssa.Instr][]*reach {
	deaths, reaches := map[*ssa.Instr][]*reach{}, map[*ssa.Instr]*reach{}
	dies := func(at *ssa.Instr, v ssa.Value) {
		if variable, ok := v.(*ssa.Instr); ok && variable.Op == ssa.OpAlloca {
			if reaches[variable] == nil {
				reaches[variable] = reachOf(variable)
			}
			deaths[at] = append(deaths[at], reaches[variable])
		}
	}
	for in := range f.Instrs() {
		switch {
		case in.Calls("llvm.lifetime.end"):
			dies(in, in.LifetimeObject())
		case in.Calls(ssa.ReducerEnd):
			dies(in, in.Arg(0))
		case in.Calls("llvm.stackrestore"):
			for _, array := range freedBy(in) {
				dies(in, array)
			}
		default:
			dies(in, destroys(in))
		}
	}
	return deaths
}

// freedBy lists the allocas that may have run since the stack pointer that restore restores was saved.
func freedBy(restore *ssa.Instr) (allocas []*ssa.Instr) {
	f := restore.Block().Func()
	save, _ := restore.Arg(0).(*ssa.Instr)
	if save != nil && save.Op == ssa.OpLoad {
		slot, _ := save.Address().(*ssa.Instr)
		if save = nil; slot != nil {
			save, _ = storedIn(slot).(*ssa.Instr)
		}
	}
	for in := range f.Instrs() {
		if in.Op == ssa.OpAlloca && !isVariable(in) && (save == nil || dom.Of(f).Available(save, in)) {
			allocas = append(allocas, in)
		}
	}
	return allocas
}

// A reach is the instructions that may get at a variable, through its address or through a local
// variable that holds the address.
type reach struct {
	users     []*ssa.Instr
	published bool // the address is stored where any task could find it

	owns bool // the variable has a destructor, so what its methods return may die with it
	seen map[pointer]bool
}

// A pointer leads to the variable either directly or, if it is a holder, after some loads.
type pointer struct {
	value  *ssa.Instr
	holder bool
}

func reachOf(variable *ssa.Instr) *reach {
	r := &reach{seen: map[pointer]bool{}}
	r.owns = slices.ContainsFunc(variable.Uses(), func(u ssa.Use) bool { return destroys(u.User) != nil })
	r.follow(pointer{variable, false})
	return r
}

func (r *reach) includes(task map[*ssa.Instr]bool) bool {
	return r.published || slices.ContainsFunc(r.users, func(in *ssa.Instr) bool { return task[in] })
}

func (r *reach) follow(p pointer) {
	if r.seen[p] {
		return
	}
	r.seen[p] = true
	for _, use := range p.value.Uses() {
		in := use.User
		r.users = append(r.users, in)
		switch {
		case in.Op == ssa.OpStore && use.Index == 0:
			r.storeIn(in.Address())
		case in.Calls("llvm.memcpy") && use.Index == 1 && p.holder:
			r.storeIn(in.Arg(0))
		case in.Op == ssa.OpLoad:
			if p.holder && (in.Type().IsPtr() || in.Type().IsAggregate() || isRecord(in.Address())) {
				r.follow(pointer{in, true})
			}
		case in.Call != nil:
			// The methods of an iterator or a view return pointers to what outlives it.
			if f := in.CalledFunc(); returnsPointer(in) && (r.owns || p.holder || f == nil || !strings.HasPrefix(f.Name, "_ZN")) {
				r.follow(pointer{in, p.holder})
			}
		case in.Op.IsPure() && in.Type() != ssa.I1, in.Op == ssa.OpPhi:
			r.follow(pointer{in, p.holder})
		}
	}
}

// returnsPointer also counts a small struct that comes back in registers, such as a slice of an array.
// Some ABIs, AArch64's among them, spell it as integers, and then only where it goes tells.
func returnsPointer(call *ssa.Instr) bool {
	words := call.Type().Kind == ssa.ArrayKind && call.Type().Elem.IsInt()
	return hasPointer(call.Type()) || slices.ContainsFunc(call.Uses(), func(u ssa.Use) bool {
		return u.User.Op == ssa.OpIntToPtr || u.User.Op == ssa.OpStore && (words || isRecord(u.User.Address()))
	})
}

// isRecord reports whether an address is that of a whole local struct or union with a pointer in it.
func isRecord(address ssa.Value) bool {
	variable, ok := address.(*ssa.Instr)
	return ok && variable.Op == ssa.OpAlloca && variable.ElemType.IsAggregate() && hasPointer(variable.ElemType)
}

func hasPointer(t *ssa.Type) bool {
	return t.IsPtr() || t.Kind == ssa.ArrayKind && hasPointer(t.Elem) || slices.ContainsFunc(t.Fields, hasPointer)
}

func (r *reach) storeIn(address ssa.Value) {
	base, ok := address.(*ssa.Instr)
	for ok && base.Op == ssa.OpGEP {
		base, ok = base.Arg(0).(*ssa.Instr)
	}
	if ok && base.Op == ssa.OpAlloca {
		r.follow(pointer{base, true})
	} else {
		r.published = true
	}
}
