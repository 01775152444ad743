package openmp

// A region gets the addresses of its shared variables. If nothing else has such an address, no store through
// another pointer can change the variable, so it is read once and not in each iteration.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

func (x *finisher) describeCaptures(r *region, raised *ssa.Func) {
	if x.serial {
		return
	}
	for i, param := range raised.Params[2:] {
		shared := func(fork *ssa.Instr) bool {
			v := ssa.Match(captured(fork)[i], ssa.OpAlloca)
			return v == nil || len(seq.Keep(captured(fork), func(arg ssa.Value) bool { return rootOf(arg) == ssa.Value(v) })) > 1 || x.isKept(v, 0)
		}
		if param.Type() == ssa.Ptr && !slices.ContainsFunc(r.forks, shared) {
			param.Attrs = param.Attrs.With(ssa.Attr{Name: "noalias"})
		}
	}
}

// isKept reports whether a copy of an address may outlive the calls and the regions that it is given to.
func (x *finisher) isKept(address ssa.Value, depth int) bool {
	const deepest = 8
	return depth > deepest || slices.ContainsFunc(ssa.UsesOf(address), func(use ssa.Use) bool {
		switch in := use.User; {
		case in.Op == ssa.OpGEP:
			return x.isKept(in, depth+1)
		case forked(in) != nil:
			return x.isKept(forked(in).Params[use.Index-1], depth+1)
		case in.Call != nil && use.Index < len(in.CallArgs()):
			return x.Calls.Captures(in, use.Index)
		default:
			return in.Op != ssa.OpLoad && (in.Op != ssa.OpStore || use.Index == 0)
		}
	})
}

// rootOf returns the pointer that an address is computed from.
func rootOf(address ssa.Value) ssa.Value {
	for ssa.Match(address, ssa.OpGEP) != nil {
		address = address.(*ssa.Instr).Arg(0)
	}
	return address
}
