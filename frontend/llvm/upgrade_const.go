package llvm

// LLVM has dropped most kinds of constant expressions, and no longer counts the address of a
// thread-local as a constant. In a function, this file turns both into instructions.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// constantOps are the expressions that every LLVM from 16 on has.
var constantOps = set("getelementptr trunc ptrtoint ptrtoaddr inttoptr bitcast addrspacecast add sub xor extractelement insertelement shufflevector")

// droppedOp returns the opcode of v if it is an expression that LLVM has dropped, or OpUnknown.
func droppedOp(v ssa.Value) ssa.Op {
	if c, ok := v.(*ssa.ConstExpr); ok && !constantOps[c.Op.String()] {
		return c.Op
	}
	return ssa.OpUnknown
}

func isDropped(v ssa.Value) bool { return droppedOp(v) != ssa.OpUnknown }

func isThreadLocal(v ssa.Value) bool {
	g, ok := v.(*ssa.Global)
	return ok && g.ThreadLocal != ""
}

// findPart returns the first part of v, at any depth and v included, that matches, or nil.
func findPart(v ssa.Value, match func(ssa.Value) bool) ssa.Value {
	if match(v) {
		return v
	}
	for _, part := range ssa.Parts(v) {
		if found := findPart(part, match); found != nil {
			return found
		}
	}
	return nil
}

func needsCode(v ssa.Value) bool {
	return findPart(v, func(part ssa.Value) bool { return isDropped(part) || isThreadLocal(part) }) != nil
}

// requireCurrent checks a constant in a place that has no room for instructions.
func requireCurrent(v ssa.Value, pos int) {
	if found := findPart(v, isDropped); found != nil {
		failAt(pos, "LLVM no longer has %s as a constant expression; compute the value in a function", droppedOp(found))
	}
}

func (p *parser) expandConstants(f *ssa.Func, in *ssa.Instr) {
	for _, r := range in.Debug() {
		for i, v := range r.Values() {
			if findPart(v, isDropped) != nil {
				r.SetValue(i, ssa.Poison(v.Type()))
			}
		}
	}
	if in.Calls("llvm.threadlocal.address") {
		return
	}
	for i, v := range in.Args() {
		switch {
		case !needsCode(v):
		case in.Op.IsPad():
			requireCurrent(v, p.position(f, in))
		case in.Op == ssa.OpPhi:
			p.expandIncoming(f, in, i)
		default:
			in.SetArg(i, expand(ssa.Before(in), v))
		}
	}
}

// expandIncoming computes a phi's operand on entry to the function, so that all edges that had the
// same value still do. What may trap is computed on its own edge.
func (p *parser) expandIncoming(f *ssa.Func, phi *ssa.Instr, i int) {
	v, pred, at := phi.Arg(i), phi.Incoming()[i], f.Entry().Terminator()
	mayTrap := findPart(v, func(part ssa.Value) bool { return droppedOp(part).MayTrap() }) != nil
	if mayTrap && pred.Terminator().Op != ssa.OpBr {
		failAt(p.position(f, phi), "LLVM no longer divides in a constant expression; compute this operand on its edge")
	}
	if mayTrap {
		at = pred.Terminator()
	}
	computed := expand(ssa.Before(at), v)
	for j, other := range slices.Clone(phi.Args()) {
		if j == i || other == v && !mayTrap {
			phi.SetArg(j, computed)
		}
	}
}

func expand(b *ssa.Builder, v ssa.Value) ssa.Value {
	if !needsCode(v) {
		return v
	}
	var args []ssa.Value
	for _, part := range ssa.Parts(v) {
		args = append(args, expand(b, part))
	}
	switch c := v.(type) {
	case *ssa.Global:
		return b.CallNamed("llvm.threadlocal.address."+c.Type().Mangled(), c.Type(), ssa.PureAttrs(), c)
	case *ssa.ConstExpr:
		if c.Op == ssa.OpUnknown {
			return c // it is of a kind that came after typed pointers
		}
		return b.Compute(c, args...)
	}
	return assemble(b, v.Type(), args)
}

// assemble builds an aggregate or a vector from its members.
func assemble(b *ssa.Builder, t *ssa.Type, members []ssa.Value) ssa.Value {
	whole := ssa.Poison(t)
	for i, member := range members {
		if t.Kind == ssa.VectorKind {
			whole = b.Emit(ssa.OpInsertElement, t, whole, member, ssa.ConstInt(ssa.I32, int64(i)))
		} else {
			whole = code.InsertValue(b, whole, member, i)
		}
	}
	return whole
}
