package recur

import (
	"maps"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// An Evaluator writes the code of formulas. An operation is on vectors if any of its operands is one. None promises that it
// does not overflow, since the original may not have made it.
type Evaluator struct {
	E     *emit.Emitter
	Lanes int64
	// Poly computes a polynomial.
	Poly func(scev.Poly) ssa.Value
	// Given, if set, returns the value of a node, or nil for the usual one.
	Given func(*Node) ssa.Value

	values map[*Node]ssa.Value
}

// Value computes a formula, unless it has already.
func (v *Evaluator) Value(n *Node) ssa.Value {
	if v.values == nil {
		v.values = map[*Node]ssa.Value{}
	}
	return seq.Memo(v.values, n, func() ssa.Value {
		if v.Given != nil {
			if given := v.Given(n); given != nil {
				return given
			}
		}
		switch n.Kind {
		case Fixed:
			return v.E.Invariant(n.Value)
		case Index:
			return v.E.Resize(v.Poly(n.Poly), n.Type, true)
		case Element, Lookup:
			return Like(n.Access, v.E.Load(n.Type, v.Address(n)))
		}
		return v.operation(n)
	})
}

// Apart writes code that not all that follows comes after. What that computes is forgotten again.
func (v *Evaluator) Apart(write func()) {
	known := maps.Clone(v.values)
	write()
	v.values = known
}

// Vector is Value, in each lane if that is a scalar.
func (v *Evaluator) Vector(n *Node) ssa.Value {
	x := v.Value(n)
	if IsVector(x) {
		return x
	}
	return v.E.Splat(x, v.Lanes)
}

// LoadIfAny makes a load that is the same for all lanes, if a condition holds in any. Otherwise it gives 0.
func (v *Evaluator) LoadIfAny(load, cond *Node) ssa.Value {
	return v.E.Choose(Any(v.E, v.Vector(cond)),
		func() []ssa.Value { return []ssa.Value{Like(load.Access, v.E.Load(load.Type, v.Address(load)))} },
		func() []ssa.Value { return []ssa.Value{ssa.Zero(load.Type)} })[0]
}

// Any returns whether any lane of a mask is set. One that is poison may count or not.
func Any(e *emit.Emitter, mask ssa.Value) ssa.Value {
	bits := ssa.IntType(int(mask.Type().Len))
	return e.Compare(ssa.NE, e.Emit(ssa.OpBitCast, bits, e.Emit(ssa.OpFreeze, mask.Type(), mask)), ssa.Zero(bits))
}

// IsVector reports whether x is one.
func IsVector(x ssa.Value) bool { return x.Type().Kind == ssa.VectorKind }

// Address computes where a load reads.
func (v *Evaluator) Address(load *Node) ssa.Value {
	if load.Kind == Lookup {
		return v.Value(load.Args[0])
	}
	return v.address(load.Access)
}

func (v *Evaluator) address(a *depend.Access) ssa.Value {
	if a.Row != nil {
		return v.E.Offset(Like(a.Row, v.E.Load(ssa.Ptr, v.address(a.Row))), v.Poly(a.Poly))
	}
	return v.E.Offset(v.E.Invariant(a.Base.Value), v.Poly(a.Poly))
}

// Like gives a new access what is known of the memory of an original one.
func Like(original *depend.Access, in *ssa.Instr) *ssa.Instr {
	in.Align, in.Meta = code.LaneAlignment(original.Instr), original.Instr.Meta.Only("tbaa")
	return in
}

// StoreIfChanged writes back a number that was kept in a register, unless it has the bits that were there. The original may not have
// written it at all then.
func StoreIfChanged(e *emit.Emitter, original *depend.Access, now, before, address ssa.Value) {
	bits := func(x ssa.Value) ssa.Value {
		return e.Emit(ssa.OpFreeze, ssa.IntType(x.Type().Bits), e.Emit(ssa.OpBitCast, ssa.IntType(x.Type().Bits), x))
	}
	e.If(e.Compare(ssa.NE, bits(now), bits(before)), func() { Like(original, e.Store(now, address)) }, nil)
}

func (v *Evaluator) operation(n *Node) ssa.Value {
	args, t := seq.Map(n.Args, v.Value), n.Type
	if slices.ContainsFunc(args, IsVector) {
		t = ssa.VectorType(v.Lanes, t, false)
		for i, arg := range n.Args {
			// The numbers of fields, and the flags of intrinsics, stay scalars.
			if n.Op != ssa.OpGEP && (n.Op != ssa.OpCall || arg.Type != ssa.I1) {
				args[i] = v.Vector(arg)
			}
		}
	}
	if n.Op == ssa.OpCall {
		return v.E.Math(n.Intrinsic, args...)
	}
	in := v.E.Emit(n.Op, t, args...)
	in.Pred, in.ElemType = n.Pred, n.elem
	return in
}

// HasFloats reports whether any of some nodes computes on floating-point numbers, and so might raise an exception in vain.
func HasFloats(parts []*Node) bool {
	return slices.ContainsFunc(parts, func(n *Node) bool { return n.Type.IsFloat() })
}
