package dataflow

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// OutputTypes returns the types of a node function's outputs. The slice is read-only.
func OutputTypes(f *ssa.Func) []*ssa.Type {
	if result := f.Sig.Elem; result.Kind == ssa.StructKind {
		return result.Fields
	}
	return nil
}

// promotedFrom reports whether an output is a t that C has widened, as it does a variable argument.
func (f *Function) promotedFrom(port int, t *ssa.Type) bool {
	if !f.IsLeaf() {
		bound := f.Outputs[port]
		return bound.From.promotedFrom(bound.Port, t)
	}
	values := hpvmir.Returned(f.Func, port)
	for i := 0; i < len(values); i++ {
		switch in, _ := values[i].(*ssa.Instr); {
		case in == nil && values[i] != nil && ssa.IsConst(values[i]):
		case in != nil && in.Op == ssa.OpPhi:
			values = append(values, slices.DeleteFunc(slices.Clone(in.Args()), func(v ssa.Value) bool { return slices.Contains(values, v) })...)
		case in != nil && (in.Op == ssa.OpFPExt || in.Op == ssa.OpSExt || in.Op == ssa.OpZExt) && in.Arg(0).Type() == t:
		default:
			return false
		}
	}
	own := OutputTypes(f.Func)[port]
	return own == ssa.F64 && t == ssa.F32 || own == ssa.I32 && t.IsInt() && t.Bits < own.Bits
}

func (f *Function) input(port int) string {
	if name := srcname.Of(f.Params[port], ""); name != "" {
		return fmt.Sprintf("input %d (%s) of node '%s'", port, name, f.Label())
	}
	return fmt.Sprintf("input %d of node '%s'", port, f.Label())
}

func (f *Function) output(port int) string {
	return fmt.Sprintf("output %d of node '%s'", port, f.Label())
}
