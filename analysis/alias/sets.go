package alias

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/ssa"
)

// Sets sorts instructions, such as those of a loop, into sets that share no memory in any two
// executions. Past a fixed number of members it saturates: all fall into one set, which may touch
// anything. So adding and asking take constant time.
type Sets struct {
	analysis *Analysis
	sets     []*Set
	members  int
	known    map[plainAccess]bool
	floatEnv bool // an instruction may change the floating-point environment
	border   bool // an instruction starts, ends or awaits a task
	endsView bool // an instruction outdates the views of reducers
}

// A Set is instructions that may share memory. Of equal loads or stores it holds only the first.
type Set struct {
	Instrs []*ssa.Instr
	Access callgraph.ModRef
}

type plainAccess struct {
	op  ssa.Op
	loc Location
}

const saturation = 250

// NewSets returns an empty tracker.
func NewSets(a *Analysis) *Sets { return &Sets{analysis: a, known: map[plainAccess]bool{}} }

// All lists the sets. The slice is read-only.
func (s *Sets) All() []*Set { return s.sets }

// Saturated reports whether the tracker has stopped telling its members apart.
func (s *Sets) Saturated() bool { return s.members > saturation }

// Add puts an instruction in the set of all that it may share memory with, if it accesses any.
func (s *Sets) Add(in *ssa.Instr) {
	s.floatEnv = s.floatEnv || s.analysis.changesFloatEnv(in)
	s.border = s.border || isBorder(in)
	s.endsView = s.endsView || s.analysis.endsView(in)
	access := s.analysis.access(in)
	if access == 0 || s.repeats(in) {
		return
	}
	s.members++
	var home *Set
	s.sets = slices.DeleteFunc(s.sets, func(set *Set) bool {
		switch {
		case !s.Saturated() && !slices.ContainsFunc(set.Instrs, func(other *ssa.Instr) bool { return s.analysis.share(in, other) }):
			return false
		case home == nil:
			home = set
			return false
		}
		home.Instrs, home.Access = append(home.Instrs, set.Instrs...), home.Access|set.Access
		return true
	})
	if home == nil {
		home = &Set{}
		s.sets = append(s.sets, home)
	}
	home.Instrs, home.Access = append(home.Instrs, in), home.Access|access
}

func (s *Sets) repeats(in *ssa.Instr) bool {
	if !in.IsPlainAccess() {
		return false
	}
	key := plainAccess{in.Op, LocationOf(in)}
	seen := s.known[key]
	s.known[key] = true
	return seen
}

// Clobbers is Analysis.Clobbers for all the instructions, which do not compute the reader's operands.
func (s *Sets) Clobbers(reader *ssa.Instr) bool {
	a := s.analysis
	switch {
	case s.floatEnv && Rounds(reader):
		return true
	case reader.Call != nil && (s.border && a.Effects(reader).ThreadLocal || s.endsView && a.Effects(reader).Views):
		return true
	case a.access(reader) == 0:
		return false
	}
	return slices.ContainsFunc(s.sets, func(set *Set) bool {
		return set.Access&callgraph.Mod != 0 &&
			(s.Saturated() || slices.ContainsFunc(set.Instrs, func(in *ssa.Instr) bool { return a.Clobbers(in, reader) }))
	})
}

// Conflicts reports whether in may ever write what one of the instructions accesses, or access what
// one writes.
func (s *Sets) Conflicts(in *ssa.Instr) bool {
	access := s.analysis.access(in)
	return slices.ContainsFunc(s.sets, func(set *Set) bool {
		return clash(access, set.Access) &&
			(s.Saturated() || slices.ContainsFunc(set.Instrs, func(member *ssa.Instr) bool { return s.analysis.conflict(in, member) }))
	})
}

// access says what an instruction may do to any memory.
func (a *Analysis) access(in *ssa.Instr) callgraph.ModRef {
	switch {
	case in.IsPlainAccess():
		_, access := callgraph.Accessed(in)
		return access
	case in.Op == ssa.OpDetach:
		return 0
	case in.Call == nil && (in.Op.MayRead() || in.Op.MayWrite()):
		return readWrite
	case in.Call == nil:
		return 0
	}
	e := a.Effects(in)
	if e.Errno || e.Allocates {
		return e.Access() | callgraph.Mod
	}
	return e.Access()
}

// share reports whether two instructions that access memory may ever touch the same.
func (a *Analysis) share(x, y *ssa.Instr) bool {
	if !x.IsPlainAccess() {
		x, y = y, x
	}
	switch {
	case !x.IsPlainAccess():
		return true
	case y.IsPlainAccess():
		return !a.Disjoint(LocationOf(x), LocationOf(y))
	}
	return a.modRef(y, LocationOf(x).atAnyTime()) != 0
}
