// Package gemm recognises a generalised matrix product by what its values change with. Each element of a
// table is updated in a number of steps, from operands that its whole row or its whole column shares:
//
//	c[i][j] = min(c[i][j], a[i][k] + b[k][j]);    // a[i][k] is the row's, and b[k][j] the column's
//
// The order of the loops, the layout and the arithmetic do not matter. Whether the elements are
// independent, and what the processor can do with the form, is for the caller to say.
package gemm

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// The three axes of a product.
const (
	Row = iota
	Column
	Step
)

// A Body is the code of one step for one element.
type Body struct {
	Instrs []*ssa.Instr
	State  []ssa.Value           // what the element holds before the step
	Along  [3]map[ssa.Value]bool // for each axis, the values that change along it
}

// PerElement reports whether neither a row nor a column shares v.
func (b *Body) PerElement(v ssa.Value) bool { return b.Along[Row][v] && b.Along[Column][v] }

// A Form sorts the values that a step needs by who shares them.
type Form struct {
	Arithmetic []*ssa.Instr   // what each element computes for itself, each after its operands
	Private    []ssa.Value    // what each element brings from outside the body, besides its state
	Operands   [2][]ssa.Value // what a Row shares, and what a Column does; the first has those of the whole step too
	Fixed      []ssa.Value    // what is the same everywhere
}

// Split sorts the values from which a step computes the element's new state.
func (b *Body) Split(updated ...ssa.Value) (f Form) {
	seen := map[ssa.Value]bool{}
	var take func(v ssa.Value)
	take = func(v ssa.Value) {
		if seen[v] || slices.Contains(b.State, v) {
			return
		}
		seen[v] = true
		switch in, _ := v.(*ssa.Instr); {
		case b.PerElement(v) && slices.Contains(b.Instrs, in):
			for _, operand := range in.Operands() {
				take(operand)
			}
			f.Arithmetic = append(f.Arithmetic, in)
		case b.PerElement(v):
			f.Private = append(f.Private, v)
		case b.Along[Column][v]:
			f.Operands[Column] = append(f.Operands[Column], v)
		case b.Along[Row][v] || b.Along[Step][v]:
			f.Operands[Row] = append(f.Operands[Row], v)
		default:
			f.Fixed = append(f.Fixed, v)
		}
	}
	for _, v := range updated {
		take(v)
	}
	return f
}

// IsProduct reports whether each step brings a new operand for each row and one for each column. Only
// then does a tile of elements save loads.
func (b *Body) IsProduct(f Form) bool {
	brings := func(axis int) bool {
		return slices.ContainsFunc(f.Operands[axis], func(v ssa.Value) bool { return b.Along[axis][v] && b.Along[Step][v] })
	}
	return brings(Row) && brings(Column)
}
