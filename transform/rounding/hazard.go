package rounding

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// A kind is a way in which constants change the result of an operation.
type kind int

const (
	insensitive kind = iota
	contraction      // a*b + c is rounded once or twice
	power            // pow becomes a product, a quotient, a root or an exponential
	recomputed       // a function of floats is computed in double, or an exponential by pow
	extremum         // fmin or fmax returns the other zero
)

func kindOf(in *ssa.Instr) kind {
	if in.Op != ssa.OpCall || !in.Type().Scalar().IsFloat() || in.Flags.Has(ssa.Reassoc) || in.Flags.Has(ssa.ApproxFunc) {
		return insensitive
	}
	switch row := libc.Computed(in); {
	case in.Calls("llvm.fmuladd"):
		return contraction
	case row.Accuracy == libc.EitherZero && in.Flags.Has(ssa.NoSignedZeros):
		return insensitive
	default:
		return kindOfFunc(row, in.Type())
	}
}

// kindOfFunc is given the type of the function's result.
func kindOfFunc(row libc.Func, t *ssa.Type) kind {
	switch {
	case row.Accuracy == libc.EitherZero:
		return extremum
	case row.Name == "pow", row.Name == "powf", row.Name == "powl":
		return power
	case row.Accuracy == libc.Approximate && t.Scalar() == ssa.F32, row.Name == "exp2", row.Name == "exp10":
		return recomputed
	}
	return insensitive
}

// A hazard is an operation whose result may depend on constants, with the way that they take.
type hazard struct {
	op     *ssa.Instr
	name   string
	origin *origin
}

// check records a hazard if the operands may be constants that change the result of op.
func (r *runner) check(f *frame, op *ssa.Instr, kind kind, name string, operands []value) {
	at := &origin{frame: f, instr: op}
	if host := f.firstWithFMA(); kind == contraction && host != nil && !f.machine.FMA && isReal(op.Type().Scalar()) {
		// It is fused only where it is inlined.
		at.from = []*origin{{frame: host}}
		r.hazards = append(r.hazards, &hazard{op, name, at})
		return
	}
	certain := make([]bool, len(operands))
	for i := range operands {
		certain[i] = op.CalledFunc() != nil && (isWideLiteral(op.Arg(i)) || f.certain.of(op.Arg(i)) != nil)
	}
	if slices.Contains(certain, false) && changes(kind, f, op.Type(), operands, certain) {
		at.from = originsOf(operands...)
		r.hazards = append(r.hazards, &hazard{op, name, at})
	}
}

// isWideLiteral reports whether v is a literal that is no number here, such as a long double.
func isWideLiteral(v ssa.Value) bool { return ssa.IsConst(v) && v.Type().IsFloat() && !isNumber(v) }

// changes is given at least one operand that is not certain.
func changes(kind kind, f *frame, t *ssa.Type, operands []value, certain []bool) bool {
	perhaps := func(i int, holds func(float64) bool) bool { return !certain[i] && operands[i].any(holds) }
	switch kind {
	case contraction:
		return contractionChanges(f, t, operands, certain)
	case extremum:
		isZero := func(x float64) bool { return x == 0 }
		return perhaps(0, isZero) || len(operands) > 1 && perhaps(1, isZero) // the reduction of a vector has one
	case power:
		// With a constant exponent, LLVM folds the call before it looks at the base.
		if perhaps(0, isSpecialBase) && (!certain[1] || !isReal(t.Scalar())) || perhaps(1, isSpecialExponent) {
			return true
		} else if t == ssa.F32 && foldsAsItRuns(operands[0], operands[1]) {
			return false
		}
	}
	nonZero := func(v value) bool { return v.any(isNonZero) }
	return (kind == recomputed || t.Scalar() == ssa.F32) && allConstant(operands) && slices.ContainsFunc(operands, nonZero)
}

func isNonZero(x float64) bool { return x != 0 }

func isSpecialBase(x float64) bool {
	fraction, _ := math.Frexp(x)
	return x == 10 || x != 1 && fraction == 0.5
}

// foldsAsItRuns reports whether powf has one result for these constants, however it is computed. A power
// of 0 or 1 is exact, and so is a float's square in double.
func foldsAsItRuns(base, exponent value) bool {
	return !base.any(func(x float64) bool { return x != 0 && x != 1 }) || !exponent.any(func(x float64) bool { return x != 2 })
}

func isSpecialExponent(x float64) bool { return x == 2 || x == -1 || math.Abs(x) == 0.5 }

// contractionChanges follows LLVM, which fuses three constants on any machine, and rounds the product of
// two by itself.
func contractionChanges(f *frame, t *ssa.Type, operands []value, certain []bool) bool {
	differ := func(operands []value, test func(a, b, c float64) bool) (found bool) {
		return allConstant(operands) && (!combinations(operands, func(x []ssa.Value) {
			found = found || test(number(x[0]), number(x[1]), number(x[len(x)-1]))
		}) || found)
	}
	if t.Scalar().Bits > 64 { // no machine fuses these
		return allConstant(operands)
	}
	if !operands[0].any(needsRounding) || !operands[1].any(needsRounding) {
		return false
	}
	certainProduct := certain[0] && certain[1]
	if f.machine.FMA || !f.machine.Known {
		inexact := func(a, b, _ float64) bool { return isFinite(a) && isFinite(b) && fused(t, a, b, -round(t, a*b)) != 0 }
		if !certainProduct && !certain[2] && differ(operands[:2], inexact) {
			return true
		}
	}
	return (!f.machine.FMA || certainProduct) &&
		differ(operands, func(a, b, c float64) bool { return cmp.Compare(fused(t, a, b, c), unfused(t, a, b, c)) != 0 })
}

// needsRounding reports whether a product with x may be inexact, short of overflow.
func needsRounding(x float64) bool {
	fraction, _ := math.Frexp(x)
	return x != 0 && (math.Abs(fraction) != 0.5 || math.Abs(x) < 0x1p-20 || math.Abs(x) > 0x1p20)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func sourceName(op *ssa.Instr) string {
	if kindOf(op) == contraction {
		return ssa.Contraction
	}
	name := libc.Computed(op).Name
	if op.CalledFunc().IsIntrinsic() && op.Type() == ssa.F32 && !strings.HasSuffix(name, "f") {
		name += "f"
	}
	return name
}
