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
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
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

	earlyExits []loops.Edge

	uncounted map[*loops.Loop]bool
	cautious  bool
	bold      bool // see Bold
	balked    bool
	exact     bool // no answer may rest on a test at run time

	pastBorders bool // see PastBorders

	atoms     map[string]*Atom
	opaques   map[ssa.Value]*Atom
	invariant map[*ssa.Instr]bool
	early     map[*ssa.Instr][]Poly
	tested    map[*ssa.Instr]bool
	twins     map[*ssa.Instr]*ssa.Instr // an earlier invariant load from the same address

	forms   map[ssa.Value]form
	counts  map[*loops.Loop]*Count
	facts   map[*ssa.Block][]Cond
	choices map[side][]Bound
	trials  []*Atom  // the phis that are being solved
	journal []func() // undoes what was remembered during those trials
	steps   int
	depth   int

	sampled map[string]samples
	busy    samples // the samples in which all loops run
}

// New returns a scope of blocks, which are in reverse postorder and hold each of their loops whole.
// It gathers the presumptions of whoever asks, so it belongs to one client and is never cached.
func New(blocks []*ssa.Block, aa *alias.Analysis) *Scope {
	f := blocks[0].Func()
	s := &Scope{
		Blocks: blocks, Alias: aa, layout: f.Module().Layout, forest: loops.Of(f), dom: dom.Of(f),
		inside: seq.Set(blocks), uncounted: map[*loops.Loop]bool{},
	}
	s.forget()
	return s
}

var cached = ssa.NewAnalysis(ssa.Instructions, func(*ssa.Func) map[*loops.Loop]*Scope { return map[*loops.Loop]*Scope{} })

// Of returns the scope of a loop that presumes nothing of memory: no load inside is invariant, nor
// anything else that has a Precondition. It is sealed and its counts are validated, so no question
// changes what it tells the next client. It is cached until the function changes. aa may be nil.
func Of(l *loops.Loop, aa *alias.Analysis) *Scope {
	scopes := cached.Of(l.Header.Func())
	if s := scopes[l]; s == nil || s.Alias != aa {
		s = New(l.Blocks, aa)
		s.cautious = true
		s.ValidateCounts()
		scopes[l] = s
	}
	return scopes[l]
}

func (s *Scope) forget() {
	s.atoms, s.opaques = map[string]*Atom{}, map[ssa.Value]*Atom{}
	s.invariant, s.early = map[*ssa.Instr]bool{}, map[*ssa.Instr][]Poly{}
	s.tested = map[*ssa.Instr]bool{}
	s.twins, s.choices, s.sampled = map[*ssa.Instr]*ssa.Instr{}, map[side][]Bound{}, map[string]samples{}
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

// hasForm reports whether a loop has one way in and one way round. The clients of a scope that is not
// exact put their code in the preheader.
func (s *Scope) hasForm(l *loops.Loop) bool {
	return l.Latch() != nil && (l.Preheader() != nil || s.exact && l.Entering() != nil)
}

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
	heads := func(b *ssa.Block) bool { return s.forest.Innermost(b) != nil && s.forest.Innermost(b).Header == b }
	return seq.Map(seq.Keep(s.Blocks, heads), s.forest.Innermost)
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
