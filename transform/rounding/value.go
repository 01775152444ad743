package rounding

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/scalar"
)

// A value is the constants that LLVM may find for an SSA value, in any of the copies that it makes of the
// code. The zero value is never a constant.
type value struct {
	numbers []ssa.Value
	many    bool    // it may be any number
	late    bool    // the numbers appear only once LLVM has vectorised
	places  []place // where a pointer may point
	sums    []place // an integer as an unknown plus a constant, for a subtraction to cancel the unknown
	origin  *origin
}

// maxNumbers is the most that a value lists.
const maxNumbers = 256

// An origin is a step on the way of a constant.
type origin struct {
	frame  *frame
	instr  *ssa.Instr  // nil if only loops matter
	loops  []*loopRun  // that LLVM must treat as it does for clang
	global *ssa.Global // whose initialiser was read, or nil
	// variable is one that was read, and that LLVM sees through only while its address stays where it is.
	variable *object
	from     []*origin

	topFrame   *frame // the result of top, once it is known
	markedUpTo *frame // the top of the last hazard that marked it
}

func (o *origin) sources() []*origin { return o.from }

func (v value) constant() bool { return v.many || len(v.numbers) > 0 }

func (v value) any(holds func(float64) bool) bool {
	return v.many || slices.ContainsFunc(v.numbers, func(n ssa.Value) bool { return holds(number(n)) })
}

// add takes nil for a number that weft cannot compute.
func (v *value) add(n ssa.Value) {
	switch {
	case v.many || slices.Contains(v.numbers, n):
	case n == nil || len(v.numbers) == maxNumbers:
		v.many, v.numbers = true, nil
	default:
		v.numbers = append(slices.Clip(v.numbers), n)
	}
}

func (v *value) addPlace(p place) { v.places = withPlace(v.places, p) }

func withPlace(list []place, p place) []place {
	const maxPlaces = 64
	if len(list) >= maxPlaces {
		p.offset = anyOffset
	}
	if slices.Contains(list, p) || len(list) >= 2*maxPlaces {
		return list
	}
	return append(slices.Clip(list), p)
}

// include leaves the origin to the caller, and takes no sums.
func (v *value) include(other value) {
	if other.constant() {
		v.late = other.late && (v.late || !v.constant())
	}
	if other.many {
		v.add(nil)
	}
	for _, n := range other.numbers {
		v.add(n)
	}
	if len(v.places) == 0 || slices.Equal(v.places, other.places) { // the usual cases, which need no search
		v.places = other.places
		return
	}
	for _, p := range other.places {
		v.addPlace(p)
	}
}

func originsOf(values ...value) (origins []*origin) {
	for _, v := range values {
		if v.origin != nil {
			origins = append(origins, v.origin)
		}
	}
	return origins
}

// combinations visits each choice of one number from every value, and reports whether it could.
func combinations(values []value, visit func([]ssa.Value)) bool {
	const most = 4096
	count := 1
	for _, v := range values {
		if count *= len(v.numbers); v.many || count > most {
			return false
		}
	}
	chosen := make([]ssa.Value, len(values))
	for n := range count {
		for i, v := range values {
			chosen[i], n = v.numbers[n%len(v.numbers)], n/len(v.numbers)
		}
		visit(chosen)
	}
	return true
}

func allConstant(values []value) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(v value) bool { return !v.constant() })
}

func isReal(t *ssa.Type) bool { return t == ssa.F32 || t == ssa.F64 }

func isNumber(v ssa.Value) bool {
	switch v.(type) {
	case ssa.Int:
		return v.Type().Bits <= 64
	case ssa.Float:
		return isReal(v.Type())
	}
	return false
}

func number(v ssa.Value) float64 {
	if n, ok := v.(ssa.Int); ok {
		return float64(n.Int64())
	}
	return v.(ssa.Float).Float64()
}

// round rounds to a type. Its conversions also keep Go from fusing the operations around it.
func round(t *ssa.Type, x float64) float64 {
	if t == ssa.F32 {
		return float64(float32(x))
	}
	return float64(x)
}

// fused returns a*b + c, rounded once.
func fused(t *ssa.Type, a, b, c float64) float64 {
	sum := math.FMA(a, b, c)
	if t == ssa.F64 || math.IsInf(sum, 0) {
		return sum
	}
	// The product of floats is exact. A sum that is rounded to odd can be rounded again without harm.
	product := float64(a * b)
	share := sum - product
	if lost := (product - (sum - share)) + (c - share); lost != 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return round(t, sum)
}

func unfused(t *ssa.Type, a, b, c float64) float64 { return round(t, round(t, a*b)+c) }

// evaluate returns what LLVM folds an instruction to, or nil if weft does not compute that.
func evaluate(in *ssa.Instr, operands []ssa.Value) ssa.Value {
	if len(operands) == 0 {
		return nil
	}
	t := in.Type()
	if operands[0].Type().IsInt() {
		return scalar.Evaluate(in, func(v ssa.Value) ssa.Value { return operands[slices.Index(in.Args(), v)] })
	}
	x, y := number(operands[0]), number(operands[len(operands)-1])
	if (in.Op == ssa.OpFPToSI || in.Op == ssa.OpFPToUI) && t.Bits <= 64 && math.Abs(x) < 1<<62 {
		return ssa.ConstInt(t, int64(x))
	}
	if !isReal(t) {
		return nil
	}
	switch name := libc.Computed(in).Name; {
	case in.Op == ssa.OpFAdd:
		x += y
	case in.Op == ssa.OpFSub:
		x -= y
	case in.Op == ssa.OpFMul:
		x *= y
	case in.Op == ssa.OpFDiv:
		x /= y
	case in.Op == ssa.OpFNeg:
		x = -x
	case in.Op == ssa.OpFPExt, in.Op == ssa.OpFPTrunc:
	case in.Calls("llvm.fmuladd"):
		x = fused(t, x, number(operands[1]), y)
	case name == "sqrt", name == "sqrtf":
		x = math.Sqrt(x)
	case name == "fabs", name == "fabsf":
		x = math.Abs(x)
	default:
		return nil
	}
	return ssa.ConstFloat(t, round(t, x))
}
