package scalar

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// Fold returns a constant, or a value that is available at in, that can take its place, or nil. It
// changes nothing. The instruction must be reachable.
func Fold(in *ssa.Instr) ssa.Value {
	if c := Evaluate(in, itself); c != nil {
		return c
	}
	switch in.Op {
	case ssa.OpPhi:
		return flow.SoleValue(in)
	case ssa.OpSelect:
		return foldSelect(in.Arg(0), in.Arg(1), in.Arg(2))
	case ssa.OpICmp:
		return foldCompare(in)
	case ssa.OpLoad:
		return loadConstant(in, isConstant)
	case ssa.OpGEP:
		if in.Type() == in.Arg(0).Type() && !slices.ContainsFunc(in.Args()[1:], func(v ssa.Value) bool { return !is(v, 0) }) {
			return in.Arg(0)
		}
	case ssa.OpExtractValue:
		return foldExtractValue(in.Arg(0), in.Indices)
	case ssa.OpExtractElement:
		return foldExtractElement(in.Arg(0), in.Arg(1))
	case ssa.OpCall:
		if extremePredicate(in) != "" && in.Arg(0) == in.Arg(1) {
			return in.Arg(0)
		}
	default:
		if in.Op.Form() == ssa.FormCast {
			return foldCast(in)
		}
		if in.Op.Form() == ssa.FormBinary && in.Type().IsInt() && in.Op != ssa.OpFCmp {
			return foldBinary(in.Op, in.Arg(0), in.Arg(1))
		}
	}
	return nil
}

// foldAll folds the instructions of blocks, in order, and reports whether there was any to fold.
func foldAll(blocks []*ssa.Block, fold func(*ssa.Instr) ssa.Value) (changed bool) {
	for in := range ssa.InstrsOf(blocks) {
		if v := fold(in); v != nil {
			in.ReplaceWith(v)
			changed = true
		}
	}
	return changed
}

func foldBinary(op ssa.Op, x, y ssa.Value) ssa.Value {
	if op.Commutes() && ssa.IsConst(x) {
		x, y = y, x
	}
	zero := ssa.Zero(x.Type())
	switch op {
	case ssa.OpAdd, ssa.OpShl, ssa.OpLShr, ssa.OpAShr:
		return when(is(y, 0), x)
	case ssa.OpSub:
		return cmp.Or(when(is(y, 0), x), when(x == y, zero))
	case ssa.OpXor:
		return cmp.Or(when(is(y, 0), x), when(x == y, zero), when(is(y, -1), negated(x)))
	case ssa.OpMul:
		return cmp.Or(when(is(y, 1), x), when(is(y, 0), y))
	case ssa.OpSDiv, ssa.OpUDiv:
		return when(is(y, 1), x)
	case ssa.OpSRem, ssa.OpURem:
		return when(is(y, 1), zero)
	case ssa.OpAnd:
		return cmp.Or(when(is(y, -1) || x == y, x), when(is(y, 0), y))
	case ssa.OpOr:
		return cmp.Or(when(is(y, 0) || x == y, x), when(is(y, -1), y))
	}
	return nil
}

func when(applies bool, v ssa.Value) ssa.Value {
	if applies {
		return v
	}
	return nil
}

func foldSelect(cond, x, y ssa.Value) ssa.Value {
	switch {
	case x == y, cond == ssa.Value(ssa.True):
		return x
	case cond == ssa.Value(ssa.False):
		return y
	}
	return when(x == ssa.Value(ssa.True) && y == ssa.Value(ssa.False), cond)
}

func foldCompare(in *ssa.Instr) ssa.Value {
	if in.Arg(0) == in.Arg(1) && in.Type() == ssa.I1 {
		return boolean(holds(in.Pred, ssa.False, ssa.False))
	}
	if cond, ifTrue, ifFalse := asChoice(in); cond != nil {
		return foldSelect(cond, ifTrue, ifFalse)
	}
	return nil
}

// asChoice restates a comparison as a select of constants, if it sets a constant against a value
// that one condition decides. Otherwise cond is nil.
func asChoice(compare *ssa.Instr) (cond ssa.Value, ifTrue, ifFalse ssa.Value) {
	x := compare.Arg(0)
	if ext := extension(x); ext != nil && ext.Arg(0).Type() == ssa.I1 {
		cond, ifTrue, ifFalse = ext.Arg(0), convert(ext.Op, ssa.True, x.Type()), ssa.Zero(x.Type())
	} else if sel := ssa.Match(x, ssa.OpSelect); sel != nil {
		cond, ifTrue, ifFalse = sel.Arg(0), sel.Arg(1), sel.Arg(2)
	} else if x.Type() == ssa.I1 {
		cond, ifTrue, ifFalse = x, ssa.True, ssa.False
	} else {
		return nil, nil, nil
	}
	ifTrue, ifFalse = evaluateWith(compare, x, ifTrue), evaluateWith(compare, x, ifFalse)
	return when(ifTrue != nil && ifFalse != nil, cond), ifTrue, ifFalse
}

func foldCast(in *ssa.Instr) ssa.Value {
	x := in.Arg(0)
	var inner *ssa.Instr
	switch in.Op {
	case ssa.OpTrunc:
		inner = extension(x)
	case ssa.OpBitCast:
		if x.Type() == in.Type() {
			return x
		}
		inner = ssa.Match(x, ssa.OpBitCast)
	case ssa.OpFPExt:
		if c, ok := x.(ssa.Float); ok && in.Type() == ssa.F64 && isZeroOrNormal(c.Float64()) {
			return ssa.ConstFloat(ssa.F64, c.Float64())
		}
	}
	if inner != nil && inner.Arg(0).Type() == in.Type() {
		return inner.Arg(0)
	}
	return nil
}

// isZeroOrNormal reports whether a float widens to the same double in every floating-point mode.
func isZeroOrNormal(x float64) bool { return x == 0 || math.Abs(x) >= 0x1p-126 }

// maxInsertions bounds the search for a member, which keeps long chains of insertions linear.
const maxInsertions = 64

func foldExtractValue(aggregate ssa.Value, path []int64) ssa.Value {
	for range maxInsertions {
		if len(path) == 0 {
			return aggregate
		}
		if c, ok := aggregate.(*ssa.Aggregate); ok {
			aggregate, path = c.Elems[path[0]], path[1:]
			continue
		}
		insert := ssa.Match(aggregate, ssa.OpInsertValue)
		if insert == nil {
			break
		}
		switch n := min(len(path), len(insert.Indices)); {
		case !slices.Equal(path[:n], insert.Indices[:n]):
			aggregate = insert.Arg(0)
		case n == len(insert.Indices):
			aggregate, path = insert.Arg(1), path[n:]
		default:
			return nil
		}
	}
	return nil
}

func foldExtractElement(vector, index ssa.Value) ssa.Value {
	lane, ok := index.(ssa.Int)
	for range maxInsertions {
		insert := ssa.Match(vector, ssa.OpInsertElement)
		if !ok || insert == nil {
			break
		}
		var inserted ssa.Int
		if inserted, ok = insert.Arg(2).(ssa.Int); ok && inserted.Uint64() == lane.Uint64() {
			return insert.Arg(1)
		}
		vector = insert.Arg(0)
	}
	return nil
}
