package ranges

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// Bits returns the width of an integer or an address.
func Bits(v ssa.Value) int {
	if v.Type().IsInt() {
		return v.Type().Bits
	}
	return 64
}

// Result bounds an integer of up to 64 bits, given the bounds of what it is computed from. It takes the
// flag nsw at its word, so the range of such a result may reach beyond its type.
func (g Algebra[R]) Result(in *ssa.Instr, of func(ssa.Value) R) R {
	arg := func(i int) R { return of(in.Arg(i)) }
	switch in.Op {
	case ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpSDiv, ssa.OpUDiv, ssa.OpSRem, ssa.OpURem,
		ssa.OpShl, ssa.OpAShr, ssa.OpLShr, ssa.OpAnd, ssa.OpOr, ssa.OpXor:
		return g.arithmetic(in, arg(0), arg(1))
	case ssa.OpSExt:
		return arg(0)
	case ssa.OpZExt:
		return g.Unsigned(arg(0), Bits(in.Arg(0)))
	case ssa.OpTrunc:
		return g.Signed(arg(0), Bits(in))
	case ssa.OpSelect:
		return g.Hull(arg(1), arg(2))
	case ssa.OpExtractValue:
		return g.checked(in, of)
	case ssa.OpCall:
		return g.intrinsic(in, arg)
	}
	return g.OfType(Bits(in))
}

func (g Algebra[R]) arithmetic(in *ssa.Instr, x, y R) R {
	bits := Bits(in)
	wrapped := func(exact R) R {
		if in.Flags.Has(ssa.NSW) {
			return exact
		}
		return g.Signed(exact, bits)
	}
	n, constant := g.Constant(y)
	shifts := constant && n >= 0 && n < int64(bits)
	switch {
	case in.Op == ssa.OpAdd, in.Op == ssa.OpOr && in.Flags.Has(ssa.Disjoint):
		return wrapped(g.Add(x, y))
	case in.Op == ssa.OpSub:
		return wrapped(g.Sub(x, y))
	case in.Op == ssa.OpMul:
		return wrapped(g.Mul(x, y))
	case in.Op == ssa.OpShl && shifts && n < 63:
		return wrapped(g.Mul(x, g.Const(1<<n)))
	case in.Op == ssa.OpSDiv:
		return g.Div(x, y)
	case in.Op == ssa.OpSRem:
		return g.Rem(x, y)
	case in.Op == ssa.OpUDiv: // a divisor that looks negative is huge
		return g.UnlessNegative(y, g.All(), g.Signed(g.Div(g.Unsigned(x, bits), y), bits))
	case in.Op == ssa.OpURem:
		most := g.Min(g.Plus(y, -1), g.UnlessNegative(x, g.All(), x))
		return g.UnlessNegative(y, g.All(), g.Between(g.Const(0), most))
	case in.Op == ssa.OpAShr && shifts:
		return g.Unary(Shr, x, n)
	case in.Op == ssa.OpAShr:
		return g.Hull(x, g.Const(0))
	case in.Op == ssa.OpLShr && shifts && n > 0:
		shifted := g.Unary(Shr, g.Unsigned(x, bits), n)
		if left := int64(bits) - n; left <= Narrow {
			return g.Meet(shifted, g.Between(g.Const(0), g.Const(1<<left-1)))
		}
		return shifted
	case in.Op == ssa.OpLShr:
		return g.UnlessNegative(x, g.All(), g.Between(g.Const(0), x))
	case in.Op == ssa.OpAnd:
		return g.Apply(And, x, y, 0)
	case in.Op == ssa.OpXor && constant && n == -1:
		return g.Sub(y, x)
	case in.Op == ssa.OpXor && isSignOf(in.Arg(0), in.Arg(1)), in.Op == ssa.OpXor && isSignOf(in.Arg(1), in.Arg(0)):
		return g.Hull(g.Const(0), g.Max(g.Max(x, y), g.Max(g.Sub(g.Const(-1), x), g.Sub(g.Const(-1), y))))
	case in.Op == ssa.OpXor && (isSign(in.Arg(0)) || isSign(in.Arg(1))): // as in a division that rounds down
		if isSign(in.Arg(0)) {
			x, y = y, x
		}
		return g.UnlessNegative(y, g.Sub(g.Const(-1), x), x)
	case in.Op == ssa.OpOr, in.Op == ssa.OpXor:
		return g.Apply(Or, x, y, 0)
	}
	return g.OfType(bits)
}

// isSign reports whether v is 0 or -1, by the sign of another value.
func isSign(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	return ok && in.Op == ssa.OpAShr && in.Arg(1) == ssa.Value(ssa.ConstInt(in.Type(), int64(Bits(in)-1)))
}

func isSignOf(sign, v ssa.Value) bool { return isSign(sign) && sign.(*ssa.Instr).Arg(0) == v }

func (g Algebra[R]) intrinsic(call *ssa.Instr, arg func(int) R) R {
	switch {
	case call.Calls("llvm.smin"):
		return g.Min(arg(0), arg(1))
	case call.Calls("llvm.smax"):
		return g.Max(arg(0), arg(1))
	case call.Calls("llvm.umin"):
		x, y := arg(0), arg(1)
		most := g.Min(g.UnlessNegative(x, g.All(), x), g.UnlessNegative(y, g.All(), y))
		return g.UnlessNegative(g.Max(x, y), g.All(), g.Between(g.Const(0), most))
	case call.Calls("llvm.umax"):
		return g.Hull(arg(0), arg(1))
	case isAbs(call):
		x := arg(0)
		return g.Signed(g.Max(g.Max(x, g.Sub(g.Const(0), x)), g.Const(0)), Bits(call))
	}
	return g.OfType(Bits(call))
}

// isAbs also knows libc's functions, which older clangs call.
func isAbs(call *ssa.Instr) bool {
	return slices.ContainsFunc([]string{"llvm.abs", "abs", "labs", "llabs"}, call.Calls) && call.CalledFunc().IsDeclaration() &&
		len(call.CallArgs()) > 0 && call.Arg(0).Type() == call.Type() && !call.HasCallAttr("nobuiltin")
}

// checked bounds the result of an operation that also reports overflow.
func (g Algebra[R]) checked(extract *ssa.Instr, of func(ssa.Value) R) R {
	call, ok := extract.Arg(0).(*ssa.Instr)
	switch {
	case !ok || extract.Indices[0] != 0:
	case call.Calls("llvm.sadd.with.overflow"):
		return g.Signed(g.Add(of(call.Arg(0)), of(call.Arg(1))), Bits(extract))
	case call.Calls("llvm.smul.with.overflow"):
		return g.Signed(g.Mul(of(call.Arg(0)), of(call.Arg(1))), Bits(extract))
	}
	return g.OfType(Bits(extract))
}
