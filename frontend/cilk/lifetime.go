package cilk

// This file finds where variables die. clang marks that for most, but not for a compound literal, nor
// for a variable that follows a label or that a jump can bypass. Such a one keeps its memory until the
// function returns, so it is in danger only when its next instance is born, and that counts as its death.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A lifetime is that of one variable.
type lifetime struct {
	variable *ssa.Instr
	ends     map[*ssa.Instr]bool // after these the memory holds another instance, or none
	owns     bool                // the variable has a destructor or a cleanup function

	reach   *reach              // nil until it is needed
	exposed map[*ssa.Instr]bool // the detaches that may run while the address is published
}

// lifetimes is those of one function.
type lifetimes struct {
	of      map[*ssa.Instr]*lifetime
	deaths  map[*ssa.Instr][]*lifetime // by the instruction that ends or destroys them
	callees summaries
}

// unmarkedVariables lists, in the order of the source, the variables that have no markers of their
// lifetime, and the anchors among them. It must run before tasks take their own variables away.
func unmarkedVariables(f *ssa.Func) (list []*ssa.Instr) {
	for in := f.Entry().First(); isVariable(in); in = in.Next() {
		marked := slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return u.User.LifetimeObject() != nil })
		if !marked || slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return markerOf(u.User) == renewMarker }) {
			list = append(list, in)
		}
	}
	return list
}

func (r *raiser) findLifetimes() *lifetimes {
	all := &lifetimes{of: map[*ssa.Instr]*lifetime{}, deaths: map[*ssa.Instr][]*lifetime{}, callees: summaries{}}
	unmarked := slices.DeleteFunc(r.unmarked, func(v *ssa.Instr) bool { return v.Block() == nil || r.temporaries[v] })
	for _, variable := range unmarked {
		if birth := birthOf(variable); birth != nil {
			all.end(birth, variable)
		}
	}
	for in := range r.f.Instrs() {
		switch {
		case in.Calls("llvm.lifetime.end"):
			all.end(in, in.LifetimeObject())
		case in.Calls(ssa.ReducerEnd):
			all.end(in, in.Arg(0))
		case in.Calls("llvm.stackrestore"):
			all.end(in, freedBy(in)...)
		case markerOf(in) == renewMarker:
			all.end(in, renewedBy(in, unmarked)...)
		case marksCleanup(in):
			all.cleanUp(in.Arg(0))
		case destroys(in) != nil:
			all.destroy(in, objectOf(destroys(in)))
		}
	}
	return all
}

// dies notes an instruction that must wait for the tasks which use v. It returns nil if v is no variable.
func (all *lifetimes) dies(at *ssa.Instr, v ssa.Value) *lifetime {
	variable := asAlloca(v)
	if variable == nil {
		return nil
	}
	l := seq.Memo(all.of, variable, func() *lifetime { return &lifetime{variable: variable, ends: map[*ssa.Instr]bool{}} })
	all.deaths[at] = append(all.deaths[at], l)
	return l
}

func (all *lifetimes) end(at *ssa.Instr, variables ...ssa.Value) {
	for _, v := range variables {
		if l := all.dies(at, v); l != nil {
			l.ends[at] = true
		}
	}
}

func (all *lifetimes) destroy(at *ssa.Instr, v ssa.Value) {
	if l := all.dies(at, v); l != nil {
		l.owns = true
	}
}

// cleanUp is for a variable with a cleanup attribute. Any call that takes just its address may be that function's.
func (all *lifetimes) cleanUp(variable ssa.Value) {
	for _, use := range ssa.UsesOf(variable) {
		if in := use.User; in.Call != nil && len(in.CallArgs()) == 1 && in.LifetimeObject() == nil {
			all.destroy(in, variable)
		}
	}
}

// objectOf leads from an element that is destroyed to its array, which clang walks with a phi.
func objectOf(element ssa.Value) ssa.Value {
	if phi, ok := baseOf(element).(*ssa.Instr); ok && phi.Op == ssa.OpPhi {
		return baseOf(phi.Arg(0))
	}
	return baseOf(element)
}

// birthOf returns the instruction that starts to initialise a variable, if one comes before all its uses.
func birthOf(variable *ssa.Instr) (first *ssa.Instr) {
	tree := dom.Of(variable.Block().Func())
	for _, use := range variable.Uses() {
		if first == nil || tree.Available(use.User, first) {
			first = use.User
		}
	}
	if first == nil || slices.ContainsFunc(variable.Uses(), func(u ssa.Use) bool { return u.User != first && !tree.Available(first, u.User) }) {
		return nil
	}
	overwrites := first.Op == ssa.OpStore && first.Address() == ssa.Value(variable) ||
		first.Calls("llvm.memcpy") && first.Arg(0) == ssa.Value(variable)
	if !overwrites && !strings.HasPrefix(variable.Name, ".compoundliteral") {
		return nil
	}
	return first
}

// renewedBy lists the variables of a marker's task that are declared after its anchor.
func renewedBy(marker *ssa.Instr, unmarked []*ssa.Instr) (variables []ssa.Value) {
	tasks := task.Of(marker.Block().Func())
	for _, variable := range unmarked[slices.Index(unmarked, asAlloca(marker.Arg(0)))+1:] {
		if tasks.Innermost(variable.Block()) == tasks.Innermost(marker.Block()) {
			variables = append(variables, variable)
		}
	}
	return variables
}

// freedBy lists the allocas that may have run since the stack pointer that restore restores was saved.
func freedBy(restore *ssa.Instr) (allocas []ssa.Value) {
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

// killsUnder reports whether in ends or destroys a variable whose address the task of a detach may have.
func (all *lifetimes) killsUnder(in, detach *ssa.Instr, inTask map[*ssa.Instr]bool) bool {
	for _, l := range all.deaths[in] {
		if l.reach == nil {
			l.reach = all.callees.search(lead{l.variable, 0}, l.owns)
			l.findExposed()
		}
		if l.exposed[detach] || slices.ContainsFunc(l.reach.users, func(user *ssa.Instr) bool { return inTask[user] }) {
			return true
		}
	}
	return false
}

// findExposed goes from where the address is published to the end of the variable. A task that was
// spawned earlier could find the address only by a race.
func (l *lifetime) findExposed() {
	l.exposed = map[*ssa.Instr]bool{}
	walk := func(from *ssa.Instr) []*ssa.Block {
		for in := from; in != nil; in = in.Next() {
			if l.ends[in] {
				return nil
			}
			if in.Op == ssa.OpDetach {
				l.exposed[in] = true
			}
		}
		return from.Block().Succs()
	}
	next := seq.Flat(l.reach.publishers, walk)
	flood.From(func(b *ssa.Block) []*ssa.Block { return walk(b.First()) }, next...)
}

// CleanupAnnotation is what the rewrite annotates a variable with that has a cleanup function.
const CleanupAnnotation = "weft.cleanup"

func marksCleanup(in *ssa.Instr) bool {
	return in.Calls("llvm.var.annotation") && textOf(in.Arg(1)) == CleanupAnnotation
}

// eraseLifetimeMarkers removes what the rewrite added for this file's sake.
func eraseLifetimeMarkers(f *ssa.Func) {
	for _, in := range slices.Collect(f.Instrs()) {
		switch {
		case in.Block() == nil:
		case markerOf(in) == renewMarker:
			eraseWithUsers(in.Arg(0).(*ssa.Instr))
		case marksCleanup(in):
			in.Erase()
		}
	}
}
