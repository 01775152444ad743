package dataflow

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/internal/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// OutputTypes returns the types of a node function's outputs. The slice is read-only.
func OutputTypes(f *ssa.Func) []*ssa.Type {
	if result := f.Sig.Elem; result.Kind == ssa.StructKind {
		return result.Fields
	}
	return nil
}

// Member returns what was inserted as member i of a struct, or nil if that is not plain to see.
func Member(v ssa.Value, i int) ssa.Value {
	for {
		switch aggregate := v.(type) {
		case *ssa.Aggregate:
			return aggregate.Elems[i]
		case ssa.Literal: // zeros, or undefined
			return ssa.Zero(v.Type().Fields[i])
		case *ssa.Instr:
			if aggregate.Op != ssa.OpInsertValue || len(aggregate.Indices) != 1 {
				return nil
			}
			if aggregate.Indices[0] == int64(i) {
				return aggregate.Arg(1)
			}
			v = aggregate.Arg(0)
		default:
			return nil
		}
	}
}

// Returned lists the Member for an output at each return of f.
func Returned(f *ssa.Func, port int) (values []ssa.Value) {
	for _, b := range f.ReversePostorder() {
		if ret := b.Terminator(); ret.Op == ssa.OpRet {
			values = append(values, Member(ret.Arg(0), port))
		}
	}
	return values
}

// promotedFrom reports whether an output is a t that C has widened, as it does a variable argument.
func (f *Function) promotedFrom(port int, t *ssa.Type) bool {
	if !f.IsLeaf() {
		bound := f.Outputs[port]
		return bound.From.promotedFrom(bound.Port, t)
	}
	values := Returned(f.Func, port)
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
