package llvm

// LLVM has dropped most kinds of constant expressions, and no longer counts the address of a
// thread-local as a constant. In a function, this file turns both into instructions.

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// A recipe is the instruction that would compute a constant expression from its operands.
type recipe struct {
	op    ssa.Op
	flags ssa.Flags
	pred  ssa.Predicate
}

// constantOps are the expressions that every LLVM from 16 on has.
var constantOps = set("getelementptr trunc ptrtoint ptrtoaddr inttoptr bitcast addrspacecast add sub xor extractelement insertelement shufflevector")

func (p *parser) recipeOf(c *ssa.ConstExpr) recipe {
	if c.Template != "" {
		return p.recipes[c]
	}
	return recipe{op: c.Op, flags: c.Flags}
}

// droppedOp returns the opcode of v if it is an expression that LLVM has dropped, or OpUnknown.
func (p *parser) droppedOp(v ssa.Value) ssa.Op {
	if c, ok := v.(*ssa.ConstExpr); ok && !constantOps[p.recipeOf(c).op.String()] {
		return p.recipeOf(c).op
	}
	return ssa.OpUnknown
}

func (p *parser) isDropped(v ssa.Value) bool { return p.droppedOp(v) != ssa.OpUnknown }

func isThreadLocal(v ssa.Value) bool {
	g, ok := v.(*ssa.Global)
	return ok && g.ThreadLocal != ""
}

func parts(v ssa.Value) []ssa.Value {
	switch c := v.(type) {
	case *ssa.Aggregate:
		return c.Elems
	case *ssa.ConstExpr:
		return c.Args
	}
	return nil
}

// findPart returns the first part of v, at any depth and v included, that matches, or nil.
func findPart(v ssa.Value, match func(ssa.Value) bool) ssa.Value {
	if match(v) {
		return v
	}
	for _, part := range parts(v) {
		if found := findPart(part, match); found != nil {
			return found
		}
	}
	return nil
}

func (p *parser) needsCode(v ssa.Value) bool {
	return findPart(v, func(part ssa.Value) bool { return p.isDropped(part) || isThreadLocal(part) }) != nil
}

// requireCurrent checks a constant in a place that has no room for instructions.
func (p *parser) requireCurrent(v ssa.Value, pos int) {
	if found := findPart(v, p.isDropped); found != nil {
		failAt(pos, "LLVM no longer has %s as a constant expression; compute the value in a function", p.droppedOp(found))
	}
}

func (p *parser) expandConstants(f *ssa.Func, in *ssa.Instr) {
	for _, r := range in.Debug() {
		for i, v := range r.Values() {
			if findPart(v, p.isDropped) != nil {
				r.SetValue(i, ssa.Poison(v.Type()))
			}
		}
	}
	if in.Calls("llvm.threadlocal.address") {
		return
	}
	for i, v := range in.Args() {
		switch {
		case !p.needsCode(v):
		case in.Op.IsPad():
			p.requireCurrent(v, p.position(f, in))
		case in.Op == ssa.OpPhi:
			p.expandIncoming(f, in, i)
		default:
			in.SetArg(i, p.expand(ssa.Before(in), v))
		}
	}
}

// expandIncoming computes a phi's operand on entry to the function, so that all edges that had the
// same value still do. What may trap is computed on its own edge.
func (p *parser) expandIncoming(f *ssa.Func, phi *ssa.Instr, i int) {
	v, pred, at := phi.Arg(i), phi.Incoming()[i], f.Entry().Terminator()
	mayTrap := findPart(v, func(part ssa.Value) bool { return p.droppedOp(part).MayTrap() }) != nil
	if mayTrap && pred.Terminator().Op != ssa.OpBr {
		failAt(p.position(f, phi), "LLVM no longer divides in a constant expression; compute this operand on its edge")
	}
	if mayTrap {
		at = pred.Terminator()
	}
	computed := p.expand(ssa.Before(at), v)
	for j, other := range slices.Clone(phi.Args()) {
		if j == i || other == v && !mayTrap {
			phi.SetArg(j, computed)
		}
	}
}

func (p *parser) expand(b *ssa.Builder, v ssa.Value) ssa.Value {
	if !p.needsCode(v) {
		return v
	}
	var args []ssa.Value
	for _, part := range parts(v) {
		args = append(args, p.expand(b, part))
	}
	switch c := v.(type) {
	case *ssa.Global:
		return b.CallNamed("llvm.threadlocal.address."+c.Type().Mangled(), c.Type(), ssa.PureAttrs(), c)
	case *ssa.ConstExpr:
		how := p.recipeOf(c)
		if how.op == ssa.OpUnknown {
			return c // it is of a kind that came after typed pointers
		}
		in := b.Emit(how.op, c.Typ, args...)
		in.Flags, in.Pred, in.ElemType = how.flags, how.pred, c.ElemType
		return in
	}
	return assemble(b, v.Type(), args)
}

// assemble builds an aggregate or a vector from its members.
func assemble(b *ssa.Builder, t *ssa.Type, members []ssa.Value) ssa.Value {
	whole := ssa.Poison(t)
	for i, member := range members {
		if t.Kind == ssa.VectorKind {
			whole = b.Emit(ssa.OpInsertElement, t, whole, member, ssa.ConstInt(ssa.I32, int64(i)))
			continue
		}
		in := b.Emit(ssa.OpInsertValue, t, whole, member)
		in.Indices, whole = []int64{int64(i)}, in
	}
	return whole
}
