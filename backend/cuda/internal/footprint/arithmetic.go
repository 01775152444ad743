package footprint

// This file bounds the results of integer instructions, which may wrap.

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

func (r *Region) arithmetic(in *ssa.Instr, x, y Range) Range {
	bits := bitsOf(in)
	wrapped := func(exact Range) Range {
		if in.Flags.Has(ssa.NSW) {
			return exact
		}
		return r.signed(exact, bits)
	}
	shift, constant := r.constant(y)
	constant = constant && shift >= 0 && shift < int64(min(bits, 63))
	switch {
	case in.Op == ssa.OpAdd, in.Op == ssa.OpOr && in.Flags.Has(ssa.Disjoint):
		return wrapped(r.Add(x, y))
	case in.Op == ssa.OpSub:
		return wrapped(r.Sub(x, y))
	case in.Op == ssa.OpMul:
		return wrapped(r.Mul(x, y))
	case in.Op == ssa.OpShl && constant:
		return wrapped(r.Mul(x, r.Const(1<<shift)))
	case in.Op == ssa.OpSDiv:
		return r.Div(x, y)
	case in.Op == ssa.OpSRem:
		return r.rem(x, y)
	case in.Op == ssa.OpUDiv: // a divisor that looks negative is huge
		return r.unless(r.negative(y), r.all(), r.signed(r.Div(r.unsigned(x, bits), y), bits))
	case in.Op == ssa.OpURem:
		most := r.min(r.plus(y, -1), r.unless(r.negative(x), r.all(), x))
		return r.unless(r.negative(y), r.all(), r.between(r.Const(0), most))
	case in.Op == ssa.OpAShr && constant:
		return r.shiftRight(x, shift)
	case in.Op == ssa.OpAShr:
		return r.Hull(x, r.between(r.Const(-1), r.Const(0)))
	case in.Op == ssa.OpLShr && constant && shift > 0:
		shifted := r.shiftRight(r.unsigned(x, bits), shift)
		if left := int64(bits) - shift; left <= narrow {
			return r.meet(shifted, r.between(r.Const(0), r.Const(1<<left-1)))
		}
		return shifted
	case in.Op == ssa.OpLShr:
		return r.unless(r.negative(x), r.all(), r.between(r.Const(0), x))
	case in.Op == ssa.OpAnd:
		return r.and(x, y)
	case in.Op == ssa.OpXor && r.is(y, -1):
		return r.Sub(y, x)
	case in.Op == ssa.OpXor && isSignOf(in.Arg(0), in.Arg(1)), in.Op == ssa.OpXor && isSignOf(in.Arg(1), in.Arg(0)):
		return r.Hull(r.Const(0), r.Max(r.Max(x, y), r.Max(r.Sub(r.Const(-1), x), r.Sub(r.Const(-1), y))))
	case in.Op == ssa.OpXor && (isSign(in.Arg(0)) || isSign(in.Arg(1))): // as in a division that rounds down
		if isSign(in.Arg(0)) {
			x, y = y, x
		}
		return r.unless(r.negative(y), r.Sub(r.Const(-1), x), x)
	case in.Op == ssa.OpOr, in.Op == ssa.OpXor:
		return r.or(x, y)
	}
	return r.ofType(bits)
}

// isSign reports whether v is 0 or -1, by the sign of another value.
func isSign(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	return ok && in.Op == ssa.OpAShr && in.Arg(1) == ssa.Value(ssa.ConstInt(in.Type(), int64(bitsOf(in)-1)))
}

func isSignOf(sign, v ssa.Value) bool { return isSign(sign) && sign.(*ssa.Instr).Arg(0) == v }

func (r *Region) intrinsic(call *ssa.Instr, arg func(int) Range) Range {
	switch {
	case call.Calls("llvm.smin"):
		return r.min(arg(0), arg(1))
	case call.Calls("llvm.smax"):
		return r.Max(arg(0), arg(1))
	case call.Calls("llvm.umin"):
		x, y := arg(0), arg(1)
		most := r.min(r.unless(r.negative(x), r.all(), x), r.unless(r.negative(y), r.all(), y))
		return r.unless(r.min(r.negative(x), r.negative(y)), r.all(), r.between(r.Const(0), most))
	case call.Calls("llvm.umax"):
		return r.Hull(arg(0), arg(1))
	case isAbs(call):
		return r.signed(r.Max(r.Max(arg(0), r.Sub(r.Const(0), arg(0))), r.Const(0)), bitsOf(call))
	}
	return r.ofType(bitsOf(call))
}

// isAbs also knows libc's functions, which older clangs call.
func isAbs(call *ssa.Instr) bool {
	return slices.ContainsFunc([]string{"llvm.abs", "abs", "labs", "llabs"}, call.Calls) && call.CalledFunc().IsDeclaration() &&
		len(call.CallArgs()) > 0
}

// checked bounds the result of an operation that also reports overflow.
func (r *Region) checked(extract *ssa.Instr, given *fact) Range {
	call, ok := extract.Arg(0).(*ssa.Instr)
	switch {
	case !ok || extract.Indices[0] != 0:
	case call.Calls("llvm.sadd.with.overflow"):
		return r.signed(r.Add(r.of(call.Arg(0), given), r.of(call.Arg(1), given)), bitsOf(extract))
	case call.Calls("llvm.smul.with.overflow"):
		return r.signed(r.Mul(r.of(call.Arg(0), given), r.of(call.Arg(1), given)), bitsOf(extract))
	}
	return r.ofType(bitsOf(extract))
}
