// Package logic takes the conditions of branches apart.
package logic

import "github.com/weft-compiler/weft/ssa"

// Split says what it means for a logical operation to be true, or else false: that all of parts, or else
// some, have a certain truth. Any other instruction has no parts.
func Split(in *ssa.Instr, holds bool) (parts []ssa.Value, all, truth bool) {
	switch {
	case in.Op == ssa.OpAnd, in.Op == ssa.OpSelect && in.Arg(2) == ssa.Value(ssa.False):
		return in.Args()[:2], holds, holds
	case in.Op == ssa.OpOr:
		return in.Args(), !holds, holds
	case in.Op == ssa.OpSelect && in.Arg(1) == ssa.Value(ssa.True):
		return []ssa.Value{in.Arg(0), in.Arg(2)}, !holds, holds
	case in.Op == ssa.OpXor && in.Arg(1) == ssa.Value(ssa.True):
		return in.Args()[:1], true, !holds
	}
	return nil, false, false
}

// Implied visits the comparisons whose outcome follows from that of cond.
func Implied(cond ssa.Value, holds bool, visit func(test *ssa.Instr, holds bool)) {
	const maxDepth = 6
	var walk func(cond ssa.Value, holds bool, depth int)
	walk = func(cond ssa.Value, holds bool, depth int) {
		in, ok := cond.(*ssa.Instr)
		if !ok || depth > maxDepth {
			return
		}
		if in.Op == ssa.OpICmp || in.Op == ssa.OpFCmp {
			visit(in, holds)
		} else if parts, all, truth := Split(in, holds); all {
			for _, part := range parts {
				walk(part, truth, depth+1)
			}
		}
	}
	walk(cond, holds, 0)
}
