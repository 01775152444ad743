package scop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Tuple spells the instances of a statement, with coordinates that start with prefix.
func (st *Statement) Tuple(prefix string) string {
	return st.Name + "[" + Names(prefix, len(st.Loops)) + "]"
}

// A Model is a scop in isl's notation.
type Model struct {
	Domain string // the instances of the statements
	Order  string // their times in the original
	// These relate instances to elements, whether or not they are in Domain.
	Reads, Writes, SureWrites string
}

// Model returns the scop in isl's notation.
func (s *Scop) Model() Model { return s.model }

// Expanded is Model for code in which each iteration of the outermost loop has its own copy of some arrays.
func (s *Scop) Expanded(private func(array int) bool) Model {
	for array := range s.Arrays {
		if private(array) {
			return s.spellModel(private)
		}
	}
	return s.model
}

// spellModel may add parameters, those of the subscripts.
func (s *Scop) spellModel(private func(array int) bool) Model {
	var domain, order, reads, writes, sure []string
	for i, st := range s.Statements {
		add := func(element string, write, always bool) {
			pair := st.Tuple("i") + " -> " + element
			if !write {
				reads = append(reads, pair)
			} else if writes = append(writes, pair); always {
				sure = append(sure, pair)
			}
		}
		for _, a := range st.Accesses {
			if b := a.Instr.Block(); a.subscripts != nil {
				element := s.element(a)
				if private(a.Array) {
					element = strings.Replace(element, "[", "[i0, ", 1)
				}
				add(element, a.Write, st.Blocks == nil || b == st.Blocks[0] || b == st.Last)
			}
		}
		for _, t := range st.Reads {
			add(s.cell(t.Variable), false, true)
		}
		for _, t := range st.Writes {
			add(s.cell(t.Variable), true, true)
		}
		order = append(order, st.Tuple("i")+" -> "+s.time(st, i))
	}
	for _, st := range s.Statements { // only now are all the parameters known
		domain = append(domain, st.Tuple("i")+" : "+s.context()+" and "+st.domain)
	}
	return Model{s.Notation(domain...), s.Notation(order...), s.Notation(reads...), s.Notation(writes...), s.Notation(sure...)}
}

// Touched relates the instances of a statement to the elements that one of its accesses touches, which
// must be to an array that is written.
func (s *Scop) Touched(st *Statement, a *Access) string {
	return s.Notation(st.Tuple("i") + " -> " + s.element(a))
}

func (s *Scop) element(a *Access) string {
	var constraints []string
	for i, subscript := range a.subscripts {
		width := int64(1)
		if i == len(a.subscripts)-1 {
			width = a.width
		}
		constraints = append(constraints, fmt.Sprintf("0 <= e%d - %s < %d", i, s.spell(subscript), width))
	}
	return fmt.Sprintf("A%d[%s] : %s", a.Array, Names("e", len(constraints)), strings.Join(constraints, " and "))
}

func (s *Scop) cell(v *Variable) string {
	counters := seq.Map(v.Loops, func(l *loops.Loop) string { return s.spellAtom(s.Scope.Counter(l)) })
	return fmt.Sprintf("V%d[%s]", slices.Index(s.Variables, v), strings.Join(counters, ", "))
}

// time interleaves the counters with the places, among their siblings, of the loops and the statement.
func (s *Scop) time(st *Statement, index int) string {
	place := func(b *ssa.Block) string { return fmt.Sprint(slices.Index(s.Scope.Blocks, b)) }
	var parts []string
	for depth, l := range st.Loops {
		parts = append(parts, place(l.Header), fmt.Sprint("i", depth))
	}
	parts = append(parts, place(st.at.Block()), fmt.Sprint(index))
	for len(parts) < 2*s.Depth()+2 {
		parts = append(parts, "0")
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// Depth returns the most loops that are around a statement.
func (s *Scop) Depth() int {
	depth := 0
	for _, st := range s.Statements {
		depth = max(depth, len(st.Loops))
	}
	return depth
}
