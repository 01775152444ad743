// Package scev is scalar evolution: it writes the integers and addresses of a piece of code as
// polynomials in the iteration counters of its loops and in values that do not change there.
//
// The polynomials are over the mathematical integers, which machine arithmetic follows only while
// nothing wraps. Where the IR does not promise that, the result comes with Needs, inequalities
// under which it is right. Bounds turns those into conditions on the parameters, which a transform
// tests at run time. Loops must be in canonical form, and pointers 64 bits wide.
package scev

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// A Scope analyses a set of blocks with one entry, such as a loop. It describes them as they were
// when it was made, and stays usable while code is added around them.
type Scope struct {
	Blocks []*ssa.Block // in reverse postorder
	Alias  *alias.Analysis

	layout *ssa.Layout
	forest *loops.Forest
	dom    *dom.Tree
	inside map[*ssa.Block]bool

	uncounted map[*loops.Loop]bool

	atoms     map[string]*Atom
	opaques   map[ssa.Value]*Atom
	invariant map[*ssa.Instr]bool
	early     map[*ssa.Instr][]Poly

	forms   map[ssa.Value]form
	counts  map[*loops.Loop]*Count
	facts   map[*ssa.Block][]Cond
	trials  []*Atom  // the phis that are being solved
	journal []func() // undoes what was remembered during those trials
	steps   int
	depth   int

	busy []int // the samples in which all loops run
}

// New returns the scope of blocks, which are in reverse postorder and hold each of their loops whole.
func New(blocks []*ssa.Block, aa *alias.Analysis) *Scope {
	f := blocks[0].Func()
	s := &Scope{
		Blocks: blocks, Alias: aa, layout: f.Module().Layout, forest: loops.Of(f), dom: dom.Of(f),
		inside: map[*ssa.Block]bool{}, uncounted: map[*loops.Loop]bool{},
	}
	s.forget()
	for _, b := range blocks {
		s.inside[b] = true
	}
	return s
}

func (s *Scope) forget() {
	s.atoms, s.opaques = map[string]*Atom{}, map[ssa.Value]*Atom{}
	s.invariant, s.early = map[*ssa.Instr]bool{}, map[*ssa.Instr][]Poly{}
	s.forms, s.counts, s.facts = map[ssa.Value]form{}, map[*loops.Loop]*Count{}, map[*ssa.Block][]Cond{}
}

// Contains reports whether b is in the scope.
func (s *Scope) Contains(b *ssa.Block) bool { return s.inside[b] }

// Defines reports whether v is an instruction in the scope.
func (s *Scope) Defines(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	return ok && s.inside[in.Block()]
}

// Dominates reports whether a dominates b.
func (s *Scope) Dominates(a, b *ssa.Block) bool { return s.dom.Dominates(a, b) }

// LoopsAround lists the loops of the scope that hold b, from the outside in.
func (s *Scope) LoopsAround(b *ssa.Block) []*loops.Loop {
	var around []*loops.Loop
	for l := s.forest.Innermost(b); l != nil && s.inside[l.Header]; l = l.Parent {
		around = append(around, l)
	}
	slices.Reverse(around)
	return around
}

// Loops lists the loops of the scope, each before those inside it.
func (s *Scope) Loops() []*loops.Loop {
	var all []*loops.Loop
	for _, b := range s.Blocks {
		if l := s.forest.Innermost(b); l != nil && l.Header == b {
			all = append(all, l)
		}
	}
	return all
}

// IsInvariant reports whether v can be computed once, before the scope. If that takes loads from
// inside, they are presumed not to be overwritten, and IsEarly tells the caller which to check.
func (s *Scope) IsInvariant(v ssa.Value) bool {
	if !s.Defines(v) {
		return true
	}
	in := v.(*ssa.Instr)
	if known, ok := s.invariant[in]; ok {
		return known
	}
	s.invariant[in] = false
	candidate := in.Op.IsPure() || in.Op == ssa.OpLoad && in.IsPlainAccess() || isMinMax(in)
	s.invariant[in] = candidate && !slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !s.IsInvariant(arg) }) && s.movable(in)
	return s.invariant[in]
}

// IsEarly reports whether some result of the scope presumes in invariant, and it is a load or has a
// Precondition.
func (s *Scope) IsEarly(in *ssa.Instr) bool {
	return s.invariant[in] && (in.Op == ssa.OpLoad || len(s.early[in]) > 0)
}

// Precondition returns what must not be negative for it to be safe to run an invariant instruction
// before the scope.
func (s *Scope) Precondition(in *ssa.Instr) []Poly { return s.early[in] }

func (s *Scope) movable(in *ssa.Instr) bool {
	switch {
	case in.Op == ssa.OpLoad:
		if s.surelyOverwritten(in) {
			return false
		}
		if s.Alias.Dereferenceable(in.Address(), s.layout.StoreSize(in.Type()), in.Align) {
			return true
		}
	case in.Type().Scalar().IsFloat(), in.Op == ssa.OpFPToSI, in.Op == ssa.OpFPToUI, in.Op == ssa.OpFCmp:
		// It may raise a flag, so it runs early only if it would have run.
	case !in.Op.MayTrap():
		return true
	case !in.Type().IsInt():
		return false
	default:
		if by, ok := in.Arg(1).(ssa.Int); ok && by.Int64() > 0 {
			return true
		}
	}
	conditions, ok := s.Unavoidable(in.Block())
	s.early[in] = conditions
	return ok
}

func (s *Scope) surelyOverwritten(load *ssa.Instr) bool {
	where := alias.LocationOf(load)
	for _, b := range s.Blocks {
		for in := range b.Instrs() {
			switch {
			case !in.Op.MayWrite():
			case in.Op == ssa.OpStore:
				if in.Address() == load.Address() || s.Alias.Alias(alias.LocationOf(in), where) == alias.Must {
					return true
				}
			case in.Calls("llvm.memcpy"), in.Calls("llvm.memset"), in.Calls("llvm.memmove"):
			case s.Alias.ModRef(in, where)&callgraph.Mod != 0:
				return true
			}
		}
	}
	return false
}

// Unavoidable reports whether one of blocks, which lie in the same innermost loop, runs in each
// iteration of the loops around them, given that none of the invariant conditions is negative.
func (s *Scope) Unavoidable(blocks ...*ssa.Block) (conditions []Poly, ok bool) {
	for _, l := range slices.Backward(s.LoopsAround(blocks[0])) {
		exits := l.Exits()
		if len(exits) != 1 || s.bypass(l.Header, blocks, func(b *ssa.Block) bool { return b == l.Header }) {
			return nil, false
		}
		if !slices.ContainsFunc(blocks, func(b *ssa.Block) bool { return s.dom.Dominates(b, exits[0].From) }) {
			count := s.Count(l)
			if count == nil {
				return nil, false
			}
			more, ok := s.Require(append([]Need{{count.Trips.Plus(-1), l.Preheader()}}, count.Needs...))
			if !ok {
				return nil, false
			}
			conditions = append(conditions, more...)
		}
		blocks = []*ssa.Block{l.Header}
	}
	return conditions, !s.bypass(s.Blocks[0], blocks, func(b *ssa.Block) bool { return !s.inside[b] })
}

// bypass reports whether a path from start reaches an end without meeting one of blocks. Paths stay
// in the scope, and in start's loop if the end is its header.
func (s *Scope) bypass(start *ssa.Block, blocks []*ssa.Block, end func(*ssa.Block) bool) bool {
	loop := s.forest.Innermost(start)
	seen := map[*ssa.Block]bool{start: true}
	for work := []*ssa.Block{start}; len(work) > 0; work = work[1:] {
		if slices.Contains(blocks, work[0]) {
			continue
		}
		for _, succ := range work[0].Succs() {
			if end(succ) {
				return true
			}
			if !seen[succ] && (!end(start) || loop.Contains(succ)) {
				seen[succ], work = true, append(work, succ)
			}
		}
	}
	return false
}

// remember stores a result, which is forgotten again if it rests on a phi that is being solved.
func remember[K comparable, V any](s *Scope, table map[K]V, key K, value V) V {
	table[key] = value
	if len(s.trials) > 0 {
		s.journal = append(s.journal, func() { delete(table, key) })
	}
	return value
}

// spend reports whether the budget allows one more step. It keeps the analysis of any scope quick.
func (s *Scope) spend() bool {
	const budget = 200_000
	s.steps++
	return s.steps < budget
}
