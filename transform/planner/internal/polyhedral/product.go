package polyhedral

// A product is a statement that updates an element, over some loops, from values of which some are the
// same along one of the element's directions, and the others along another. This file recognises one from
// how its accesses move, whatever the order of its loops and whatever it computes: transposed, triangular,
// batched and convolving matrix products, distances between all pairs, min-plus products.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/gemm"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
)

// The three axes of a product. Vectors run along its columns.
const (
	rowAxis    = gemm.Row
	columnAxis = gemm.Column
	stepAxis   = gemm.Step
)

// A product's dimensions are the variables of its statement's loops, one for each.
type product struct {
	*scop.Statement
	scope *scev.Scope
	basis []direction // a step in each variable alone

	row, column  int
	steps, batch []int

	old, updated ssa.Value      // of the element
	element      *scop.Access   // if it is in an array
	variable     *scop.Variable // else
	inPlace      []*scop.Access // the reads of other elements of that array
	trailing     bool           // it is done in blocks, between other statements

	arithmetic []*ssa.Instr   // that differs between the elements of both a row and a column
	operands   [2][]ssa.Value // that it takes: the same along a row, and the same along a column
	fixed      []ssa.Value    // and the same everywhere
	space
}

const maxOperands = 3

// productOf returns nil unless a statement has the form of a product. Its dependences are not looked at.
func productOf(s *scop.Scop, st *scop.Statement) *product {
	p := &product{Statement: st, scope: s.Scope}
	if len(st.Loops) < 3 || st.Blocks != nil || !st.Unconditional() || !p.findElement() {
		return nil
	}
	p.findBasis()
	var others []int
	for dim, d := range p.basis {
		if p.elementMoves(d) {
			others = append(others, dim)
		} else {
			p.steps = append(p.steps, dim)
		}
	}
	slices.Reverse(others)
	if i := slices.IndexFunc(others, p.contiguous); i >= 0 {
		others = toFront(others, i)
	}
	for _, p.column = range others {
		for _, p.row = range others {
			p.batch = slices.DeleteFunc(slices.Sorted(slices.Values(others)), func(dim int) bool { return dim == p.row || dim == p.column })
			if len(p.steps) > 0 && p.row != p.column && p.split(s) && p.findSpace() && (len(p.inPlace) == 0 || p.trails()) {
				return p
			}
		}
	}
	return nil
}

// findElement looks for the one thing that the statement writes, and that it reads once.
func (p *product) findElement() bool {
	stores := slices.DeleteFunc(slices.Clone(p.Accesses), func(a *scop.Access) bool { return !a.Write })
	var reads []ssa.Value
	switch {
	case len(stores) == 0 && len(p.Writes) == 1:
		p.variable, p.updated = p.Writes[0].Variable, p.Writes[0].Value
		for _, t := range p.Reads {
			if t.Variable == p.variable {
				reads = append(reads, t.Value)
			}
		}
	case len(stores) == 1 && len(p.Writes) == 0:
		p.element, p.updated = stores[0], stores[0].Instr.Arg(0)
		for _, a := range p.Accesses {
			switch {
			case a.Write || a.Array != p.element.Array:
			case a.Poly.Equal(p.element.Poly) && (a.Row == nil || a.Row.Poly.Equal(p.element.Row.Poly)):
				reads = append(reads, a.Instr)
			default:
				p.inPlace = append(p.inPlace, a)
			}
		}
	}
	if len(reads) != 1 {
		return false
	}
	p.old = reads[0]
	return p.old.Type() == p.updated.Type() && isLane(p.old.Type())
}

func isLane(t *ssa.Type) bool {
	return t == ssa.F32 || t == ssa.F64 || t == ssa.I8 || t == ssa.I16 || t == ssa.I32 || t == ssa.I64
}

// findBasis undoes the shift of each loop that starts where an outer one stands, as in j = i. Any
// such basis is correct, since it keeps the order of the iterations.
func (p *product) findBasis() {
	for dim := range p.Loops {
		d := make(direction, len(p.Loops))
		d[dim] = 1
		for inner := dim + 1; inner < len(d); inner++ {
			variable := p.variableOf(inner)
			if moved, constant := p.Stride(variable, d).Const(); constant {
				d[inner] = -moved
			}
		}
		p.basis = append(p.basis, d)
	}
}

// variableOf returns a loop's counter, plus as much of the outer ones as its source variable has.
func (p *product) variableOf(depth int) scev.Poly {
	counter := p.scope.Counter(p.Loops[depth])
	for phi := range counter.Loop.Header.Phis() {
		if phi.Type().IsInt() && scev.Analyzable(phi.Type()) {
			value := p.scope.Wrapped(phi, phi.Block()).Poly
			if slope, _ := value.Split(counter); slope.Abs().Equal(scev.Const(1)) {
				return value.Mul(slope)
			}
		}
	}
	return counter.Poly()
}

func nonZero(n int64) bool { return n != 0 }

func (p *product) elementMoves(d direction) bool {
	if p.variable != nil {
		return slices.ContainsFunc(cellSteps(p.Statement, p.variable, d), nonZero)
	}
	return accessMoves(p.Statement, p.element, d)
}

// contiguous reports whether the elements along a dimension follow each other in memory.
func (p *product) contiguous(dim int) bool {
	r := reference{st: p.Statement, access: p.element, variable: p.variable}
	return r.advance(p.basis[dim]) == 1
}

// changing finds the values of the statement that change along some dimensions.
func (p *product) changing(s *scop.Scop, dims ...int) map[ssa.Value]bool {
	return changing(s, p.Statement, seq.Map(dims, func(dim int) direction { return p.basis[dim] })...)
}

// split sorts the statement's values, and reports whether vectors can compute the product that the chosen
// row and column make of them.
func (p *product) split(s *scop.Scop) bool {
	body := gemm.Body{Instrs: p.Prelude, State: []ssa.Value{p.old}}
	body.Along = [...]map[ssa.Value]bool{p.changing(s, p.row), p.changing(s, p.column), p.changing(s, p.steps...)}
	form := body.Split(p.updated)
	p.arithmetic, p.operands, p.fixed = form.Arithmetic, form.Operands, form.Fixed
	for _, values := range [][]ssa.Value{p.operands[rowAxis], p.operands[columnAxis], p.fixed} {
		if len(values) > maxOperands || slices.ContainsFunc(values, func(v ssa.Value) bool { return !isLane(v.Type()) }) {
			return false
		}
	}
	scalarOnly := func(in *ssa.Instr) bool { return !widenable(in) }
	return body.IsProduct(form) && len(form.Private) == 0 && !slices.ContainsFunc(p.arithmetic, scalarOnly)
}

var laneIntrinsics = []string{
	"llvm.fmuladd", "llvm.fma", "llvm.fabs", "llvm.sqrt", "llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax",
}

// widenable reports whether an instruction can work on vectors, also on lanes whose results are dropped.
func widenable(in *ssa.Instr) bool {
	form := in.Op.Form()
	arithmetic := (form == ssa.FormBinary || form == ssa.FormCast || in.Op == ssa.OpFNeg || in.Op == ssa.OpSelect) && in.Op != ssa.OpFRem &&
		!in.Op.MayTrap()
	return (isLane(in.Type()) || in.Type() == ssa.I1) && (arithmetic || isLaneIntrinsic(in))
}

// timeOf returns a dimension as a row of a schedule: the inverse of the basis, which is triangular.
func (p *product) timeOf(dim int) isl.Row {
	coefs := make([]int64, len(p.Loops))
	coefs[dim] = 1
	for outer := dim - 1; outer >= 0; outer-- {
		for inner := outer + 1; inner <= dim; inner++ {
			coefs[outer] -= coefs[inner] * p.basis[outer][inner]
		}
	}
	return isl.Row{p.Name: {Coefs: coefs}}
}

// isFree reports whether a product, alone at a level, has no dependences but those of each element's steps.
func (o *orderer) isFree(p *product, at level) bool {
	return len(p.inPlace) == 0 && !slices.ContainsFunc(append([]int{p.row, p.column}, p.batch...), func(dim int) bool {
		return o.carries(at, p.timeOf(dim))
	})
}

func isLaneIntrinsic(in *ssa.Instr) bool { return slices.ContainsFunc(laneIntrinsics, in.Calls) }
