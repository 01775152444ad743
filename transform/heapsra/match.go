package heapsra

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

var null = ssa.Zero(ssa.Ptr)

// match returns v if it is an instruction with one of the opcodes, and else nil.
func match(v ssa.Value, ops ...ssa.Op) *ssa.Instr {
	if in, ok := v.(*ssa.Instr); ok && slices.Contains(ops, in.Op) {
		return in
	}
	return nil
}

func constant(v ssa.Value) (int64, bool) {
	c, ok := v.(ssa.Int)
	return c.Int64(), ok
}

// scaled takes a product with a constant apart. The factor of any other value is 1.
func scaled(v ssa.Value) (x ssa.Value, factor int64) {
	if in := match(v, ssa.OpMul); in != nil {
		for i, arg := range in.Args() {
			if c, ok := constant(arg); ok && c > 0 && c <= maxOffset {
				return in.Arg(1 - i), c
			}
		}
	}
	if in := match(v, ssa.OpShl); in != nil {
		if c, ok := constant(in.Arg(1)); ok && c >= 0 && c < 31 {
			return in.Arg(0), 1 << c
		}
	}
	return v, 1
}
