package scalar

import (
	"math"
	"sort"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// Evaluate returns the result of in if its operands, as valueOf gives them, are integers of at most
// 64 bits, and else nil. It leaves undefined results alone, but lets a broken nsw or nuw wrap.
func Evaluate(in *ssa.Instr, valueOf func(ssa.Value) ssa.Value) ssa.Value {
	if !isPure(in) || in.Type().Bits > 64 {
		return nil
	}
	operand := func(i int) (ssa.Int, bool) {
		c, ok := valueOf(in.Arg(i)).(ssa.Int)
		return c, ok && c.Type().Bits <= 64
	}
	x, ok := operand(0)
	switch {
	case !ok:
		return nil
	case in.Op == ssa.OpFreeze:
		return x
	case in.Op.Form() == ssa.FormCast:
		return convert(in.Op, x, in.Type())
	case in.Op == ssa.OpSelect:
		return nil
	}
	y, ok := operand(1)
	switch {
	case !ok:
		return nil
	case in.Op == ssa.OpICmp:
		return boolean(holds(in.Pred, x, y))
	case in.Op != ssa.OpCall:
		return arithmetic(in.Op, x, y)
	case holds(extremePredicate(in), x, y):
		return x
	}
	return y
}

// evaluateWith evaluates in as if its operand x were c.
func evaluateWith(in *ssa.Instr, x, c ssa.Value) ssa.Value {
	return Evaluate(in, func(v ssa.Value) ssa.Value {
		if v == x {
			return c
		}
		return v
	})
}

func itself(v ssa.Value) ssa.Value { return v }

func boolean(b bool) ssa.Int {
	if b {
		return ssa.True
	}
	return ssa.False
}

func holds(p ssa.Predicate, x, y ssa.Int) bool {
	less := x.Uint64() < y.Uint64()
	if p.Signed() {
		less = x.Int64() < y.Int64()
	}
	switch p {
	case ssa.EQ:
		return x == y
	case ssa.NE:
		return x != y
	case ssa.SLT, ssa.ULT:
		return less
	case ssa.SLE, ssa.ULE:
		return less || x == y
	case ssa.SGT, ssa.UGT:
		return !less && x != y
	}
	return !less
}

func arithmetic(op ssa.Op, x, y ssa.Int) ssa.Value {
	t := x.Type()
	s, z, u, v := x.Int64(), y.Int64(), x.Uint64(), y.Uint64()
	divides, shifts := v != 0, v < uint64(t.Bits)
	dividesSigned := divides && (z != -1 || !is(x, 1<<(t.Bits-1)))
	var n int64
	switch {
	case op == ssa.OpAdd:
		n = s + z
	case op == ssa.OpSub:
		n = s - z
	case op == ssa.OpMul:
		n = s * z
	case op == ssa.OpAnd:
		n = s & z
	case op == ssa.OpOr:
		n = s | z
	case op == ssa.OpXor:
		n = s ^ z
	case op == ssa.OpUDiv && divides:
		n = int64(u / v)
	case op == ssa.OpURem && divides:
		n = int64(u % v)
	case op == ssa.OpSDiv && dividesSigned:
		n = s / z
	case op == ssa.OpSRem && dividesSigned:
		n = s % z
	case op == ssa.OpShl && shifts:
		n = s << v
	case op == ssa.OpLShr && shifts:
		n = int64(u >> v)
	case op == ssa.OpAShr && shifts:
		n = s >> v
	default:
		return nil
	}
	return ssa.ConstInt(t, n)
}

func convert(op ssa.Op, x ssa.Int, t *ssa.Type) ssa.Value {
	switch op {
	case ssa.OpTrunc, ssa.OpSExt:
		return ssa.ConstInt(t, x.Int64())
	case ssa.OpZExt:
		return ssa.ConstInt(t, int64(x.Uint64()))
	case ssa.OpSIToFP:
		return exactFloat(t, float64(x.Int64()))
	case ssa.OpUIToFP:
		return exactFloat(t, float64(x.Uint64()))
	}
	return nil
}

// exactFloat returns a whole number if it is so small that no rounding can have touched it.
func exactFloat(t *ssa.Type, x float64) ssa.Value {
	if t == ssa.F64 && math.Abs(x) < 1<<53 || t == ssa.F32 && math.Abs(x) < 1<<24 {
		return ssa.ConstFloat(t, x)
	}
	return nil
}

// loadConstant returns what a load reads from a global that never changes, or nil.
func loadConstant(load *ssa.Instr, neverChanges func(*ssa.Global) bool) ssa.Value {
	if load.Op != ssa.OpLoad || !load.IsPlainAccess() || load.Block() == nil {
		return nil
	}
	m := load.Block().Func().Module()
	base, offset := pointer.Split(m.Layout, load.Address())
	g, ok := base.(*ssa.Global)
	if !ok || !neverChanges(g) || g.Init == nil || g.ExternallyInitialized || m.Interposable(&g.Symbol) {
		return nil
	}
	if t := load.Type(); t.IsInt() || t.IsFloat() || t.IsPtr() {
		return ConstantAt(m.Layout, g.Init, offset, t)
	}
	return nil
}

func isConstant(g *ssa.Global) bool { return g.Kind == ssa.Constant }

// ConstantAt returns the part of c that has type t and starts at offset, or nil.
func ConstantAt(layout *ssa.Layout, c ssa.Value, offset int64, t *ssa.Type) ssa.Value {
	whole := c.Type()
	aggregate, ok := c.(*ssa.Aggregate)
	switch {
	case !layout.Sized(whole) || offset < 0 || offset > layout.StoreSize(whole)-layout.StoreSize(t) || ssa.IsUndef(c):
		return nil
	case whole == t:
		return c
	case whole.IsAggregate() && c == ssa.Zero(whole):
		return ssa.Zero(t)
	case ok && whole.Kind == ssa.ArrayKind:
		size := layout.Size(whole.Elem)
		return ConstantAt(layout, aggregate.Elems[offset/size], offset%size, t)
	case ok && whole.Kind == ssa.StructKind:
		i := sort.Search(len(whole.Fields), func(i int) bool { return layout.FieldOffset(whole, i) > offset }) - 1
		return ConstantAt(layout, aggregate.Elems[i], offset-layout.FieldOffset(whole, i), t)
	}
	return nil
}
