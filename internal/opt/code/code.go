// Package code writes structured code: loops, conditions and arithmetic on 64-bit indices. It also has
// the small edits that several layers make.
package code

import "github.com/weft-compiler/weft/ssa"

// A Writer is a builder. Loops and conditions need it to be at the end of a block.
type Writer struct{ *ssa.Builder }

// At returns a writer that uses b.
func At(b *ssa.Builder) *Writer { return &Writer{b} }

// I64 returns a constant of the type of indices.
func I64(n int64) ssa.Value { return ssa.ConstInt(ssa.I64, n) }

// Add returns x + y, which may wrap.
func (w *Writer) Add(x, y ssa.Value) ssa.Value { return w.Arithmetic(ssa.OpAdd, x, y) }

// Sub returns x - y, which may wrap.
func (w *Writer) Sub(x, y ssa.Value) ssa.Value { return w.Binary(ssa.OpSub, 0, x, y) }

// Mul returns x * y, which may wrap.
func (w *Writer) Mul(x, y ssa.Value) ssa.Value { return w.Arithmetic(ssa.OpMul, x, y) }

// Arithmetic adds or multiplies, unless an operand is the identity.
func (w *Writer) Arithmetic(op ssa.Op, x, y ssa.Value) ssa.Value {
	identity := I64(0)
	if op == ssa.OpMul {
		identity = I64(1)
	}
	if a, ok := x.(ssa.Int); ok && op == ssa.OpMul && a.Type() == ssa.I64 {
		if b, ok := y.(ssa.Int); ok {
			return I64(a.Int64() * b.Int64())
		}
	}
	switch identity {
	case x:
		return y
	case y:
		return x
	}
	return w.Binary(op, 0, x, y)
}

// Min returns the lesser of two signed numbers.
func (w *Writer) Min(x, y ssa.Value) ssa.Value { return w.Math("llvm.smin", x, y) }

// Max returns the greater of two signed numbers.
func (w *Writer) Max(x, y ssa.Value) ssa.Value { return w.Math("llvm.smax", x, y) }

// Offset returns the address that lies a number of bytes after base.
func (w *Writer) Offset(base, bytes ssa.Value) ssa.Value {
	if bytes == I64(0) {
		return base
	}
	return w.GEP(0, ssa.I8, base, bytes)
}
