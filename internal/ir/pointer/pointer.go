// Package pointer is the one analysis of where pointers flow. Memory is told apart by field: a field is
// some bytes at an offset, whatever struct the source declared.
//
// It answers at two prices. A Tracer is exact about the values and the private variables of a function,
// and looks only at what it is asked about. A Flow covers a whole module, its heap and its calls too,
// and merges what may be mixed. Symbols gives globals and functions the use lists that they lack.
package pointer

import "github.com/weft-compiler/weft/ssa"

// IsNothing reports whether v is null or undefined.
func IsNothing(v ssa.Value) bool { return ssa.IsUndef(v) || v == ssa.Zero(ssa.Ptr) }

// Bases returns the pointers of which v is one, give or take an offset: the operands of address
// arithmetic, a cast, a phi or a select. It returns nil for any other value.
func Bases(v ssa.Value) []ssa.Value {
	if c, ok := v.(*ssa.ConstExpr); ok {
		return base(c.Op, c.Typ, c.Args)
	}
	in, ok := v.(*ssa.Instr)
	switch {
	case !ok || !in.Type().IsPtr():
		return nil
	case in.Op == ssa.OpPhi:
		return in.Args()
	case in.Op == ssa.OpSelect:
		return in.Args()[1:]
	case in.Op == ssa.OpCall && in.Calls("llvm.threadlocal.address"):
		return in.Args()[:1]
	}
	return base(in.Op, in.Type(), in.Args())
}

// base handles arithmetic and casts. An offset from null is a disguised integer, and so has no base.
func base(op ssa.Op, typ *ssa.Type, args []ssa.Value) []ssa.Value {
	keepsObject := op == ssa.OpGEP || op == ssa.OpBitCast || op == ssa.OpAddrSpaceCast
	if keepsObject && typ.IsPtr() && args[0].Type().IsPtr() && !IsNothing(args[0]) {
		return args[:1]
	}
	return nil
}

// maxSteps bounds a walk over address arithmetic, which in unreachable code may go round.
const maxSteps = 16

// Sum adds up a chain of getelementptrs.
func Sum(layout *ssa.Layout, p ssa.Value) ssa.Address {
	sum := ssa.Address{Base: p}
	for range maxSteps {
		step, ok := layout.AddressOf(sum.Base)
		if !ok {
			break
		}
		sum = ssa.Address{Base: step.Base, Offset: sum.Offset + step.Offset, Terms: append(step.Terms, sum.Terms...)}
	}
	return sum
}

// Split takes the constant offset off a pointer.
func Split(layout *ssa.Layout, p ssa.Value) (base ssa.Value, offset int64) {
	for range maxSteps {
		step, ok := layout.AddressOf(p)
		if !ok || len(step.Terms) > 0 {
			break
		}
		p, offset = step.Base, offset+step.Offset
	}
	return p, offset
}
