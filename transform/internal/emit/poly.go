package emit

import (
	"math/bits"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// I64 returns a constant of the type that polynomials are computed in.
func I64(n int64) ssa.Value { return code.I64(n) }

// FloorDiv returns x / y rounded down, for a positive y.
func (e *Emitter) FloorDiv(x, y ssa.Value) ssa.Value { return floorDiv(e.Builder, x, y) }

func floorDiv(b *ssa.Builder, x, y ssa.Value) ssa.Value {
	if c, ok := y.(ssa.Int); ok && bits.OnesCount64(c.Uint64()) == 1 {
		return b.Binary(ssa.OpAShr, 0, x, I64(int64(bits.TrailingZeros64(c.Uint64()))))
	}
	// For a negative x, the complement of x is not negative, and has the complement as its quotient.
	sign := b.Binary(ssa.OpAShr, 0, x, I64(63))
	return b.Binary(ssa.OpXor, 0, sign, b.Binary(ssa.OpUDiv, 0, b.Binary(ssa.OpXor, 0, x, sign), y))
}

// Poly computes p modulo 2⁶⁴.
func (e *Emitter) Poly(p scev.Poly) ssa.Value { return e.Sum(p, e.atom) }

// Sum computes p modulo 2⁶⁴ from the values of its atoms.
func (e *Emitter) Sum(p scev.Poly, atom func(*scev.Atom) ssa.Value) ssa.Value {
	sum := I64(0)
	for _, t := range p.Terms() {
		product := I64(t.Coef)
		for _, a := range t.Atoms {
			product = e.Mul(atom(a), product)
		}
		sum = e.Add(product, sum)
	}
	return sum
}

// Exact computes an invariant polynomial, and falls back if it does not fit 64 bits.
func (e *Emitter) Exact(p scev.Poly) ssa.Value {
	sum, sumRange := I64(0), scev.Interval{}
	for _, t := range p.Terms() {
		product, productRange := I64(1), scev.Const(1).Interval()
		for _, a := range t.Atoms {
			productRange = productRange.Mul(a.Poly().Interval())
			product = e.checked(ssa.OpMul, e.atom(a), product, productRange)
		}
		// The coefficient comes last, so that terms share their products.
		productRange = productRange.Mul(scev.Const(t.Coef).Interval())
		product = e.checked(ssa.OpMul, product, I64(t.Coef), productRange)
		sumRange = sumRange.Add(productRange)
		sum = e.checked(ssa.OpAdd, product, sum, sumRange)
	}
	return sum
}

// An operation is a step of Exact.
type operation struct {
	op   ssa.Op
	x, y ssa.Value
}

// checked computes each operation once, as the conditions of a scope have most of their terms in common.
func (e *Emitter) checked(op ssa.Op, x, y ssa.Value, result scev.Interval) ssa.Value {
	key := operation{op, x, y}
	if e.computed[key] == nil {
		e.computed[key] = e.compute(op, x, y, result)
	}
	return e.computed[key]
}

func (e *Emitter) compute(op ssa.Op, x, y ssa.Value, result scev.Interval) ssa.Value {
	b := e.setup()
	if e.defined != nil || result.Magnitude() < 0x1p63 || op == ssa.OpMul && y == I64(1) || op == ssa.OpAdd && y == I64(0) {
		return code.At(b).Arithmetic(op, x, y)
	}
	pair := b.CallNamed("llvm.s"+op.String()+".with.overflow.i64", ssa.StructType(false, ssa.I64, ssa.I1), ssa.PureAttrs(), x, y)
	e.overflowed = or(b, e.overflowed, b.ExtractValue(pair, 1))
	if e.last != nil {
		e.last.SetArg(0, e.overflowed)
	}
	return b.ExtractValue(pair, 0)
}

func (e *Emitter) atom(a *scev.Atom) ssa.Value {
	switch {
	case a.Kind == scev.Counter:
		return e.Counters[a]
	case !a.Invariant():
		return compound(e.Builder, a.Kind, e.Poly(a.X), e.Poly(a.Y))
	case e.invariants[a] != nil:
	case a.Kind == scev.Param:
		v := e.Invariant(a.Value)
		b := e.setup()
		if v.Type().IsPtr() {
			v = b.Emit(ssa.OpPtrToInt, ssa.I64, v)
		}
		if e.defined == nil || !e.defined(a) { // the original may never use the value, and so may let it be poison
			v = b.Emit(ssa.OpFreeze, v.Type(), v)
		}
		e.invariants[a] = b.Resize(v, ssa.I64, true)
	default:
		x, y := e.Exact(a.X), e.Exact(a.Y)
		e.invariants[a] = compound(e.setup(), a.Kind, x, y)
	}
	return e.invariants[a]
}

// compound computes an atom from its two parts.
func compound(b *ssa.Builder, kind scev.AtomKind, x, y ssa.Value) ssa.Value {
	switch kind {
	case scev.Min:
		return b.Math("llvm.smin", x, y)
	case scev.Max:
		return b.Math("llvm.smax", x, y)
	}
	if c, ok := y.(ssa.Int); !ok || c.Int64() < 1 {
		y = b.Math("llvm.smax", y, I64(1)) // a test computes this before it knows that y is positive
	}
	quotient := floorDiv(b, x, y)
	if kind == scev.Div {
		return quotient
	}
	return b.Binary(ssa.OpSub, 0, x, b.Binary(ssa.OpMul, 0, quotient, y))
}

// Address returns the address that lies offset bytes after an invariant base.
func (e *Emitter) Address(base *scev.Atom, offset scev.Poly) ssa.Value {
	return e.Offset(e.Invariant(base.Value), e.Poly(offset))
}

// Expr computes a value of type t that is known from the parameters and the counters.
func (e *Emitter) Expr(x scev.Expr, t *ssa.Type) ssa.Value {
	if x.Base != nil {
		return e.Address(x.Base, x.Poly)
	}
	return e.Resize(e.Poly(x.Poly), t, true)
}
