package hpvm

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// RaiseCalls replaces each call that has an intrinsic. An error in the program is a *dataflow.Error.
func RaiseCalls(m *ssa.Module) error {
	for _, f := range m.Funcs() {
		for in := range f.Instrs() {
			if err := prepare(in); err != nil {
				return err
			}
		}
		for _, call := range seq.Filter(f.Instrs(), hasIntrinsic) {
			if err := raise(call); err != nil {
				return err
			}
		}
	}
	if err := dataflow.CheckCalls(m); err != nil {
		return err
	}
	return checkInputs(m)
}

// hasIntrinsic reports whether in is a call of the interface, other than those for RaisePorts.
func hasIntrinsic(in *ssa.Instr) bool {
	return !slices.Contains([]string{"", hintCall, attributesCall, returnCall}, called(in))
}

// checkInputs refuses a node with a parameter that clang has made two of, as later ports would shift.
func checkInputs(m *ssa.Module) error {
	for _, f := range m.Funcs() {
		for _, call := range hpvmir.Calls(f, hpvmir.CreateNode, hpvmir.Start) {
			if node, ok := call.Arg(0).(*ssa.Func); ok {
				if i := slices.IndexFunc(node.Params, isSecondHalf); i > 0 {
					return dataflow.Errorf(call,
						"input %d of this node is a struct or a pair of numbers; pass its members, or a pointer and a size", i-1)
				}
			}
		}
	}
	return nil
}

// isSecondHalf reports whether a parameter only fills the second member of a variable that is put
// together from two registers, for which clang uses a struct with no name.
func isSecondHalf(p *ssa.Param) bool {
	uses := ssa.UsesOf(p)
	if len(uses) != 1 || uses[0].User.Op != ssa.OpStore {
		return false
	}
	member, ok := uses[0].User.Address().(*ssa.Instr)
	if !ok || member.Op != ssa.OpGEP || len(member.Args()) != 3 || member.Arg(2) != ssa.Value(ssa.ConstInt(ssa.I32, 1)) {
		return false
	}
	variable, ok := member.Arg(0).(*ssa.Instr)
	return ok && variable.Op == ssa.OpAlloca && len(member.ElemType.Fields) == 2 && !member.ElemType.Named
}

// prepare leaves plain calls as the only uses of the interface. None of it throws.
func prepare(in *ssa.Instr) error {
	for i, arg := range in.Args() {
		f, ok := arg.(*ssa.Func)
		switch {
		case !ok || !isInterface(f) && !slices.Contains(hpvmir.Tracker, f.Name) || !f.IsDeclaration():
		case in.Call == nil || i != len(in.Args())-1:
			return dataflow.Errorf(in, "%s has no address; it can only be called", f.Name)
		case in.Op == ssa.OpInvoke:
			code.DropUnwinding(in)
		}
	}
	return nil
}

func raise(call *ssa.Instr) error {
	name, args, err := translate(call)
	if err != nil {
		return err
	}
	sig, b := hpvmir.Signature(name), ssa.Before(call)
	if len(args) != len(sig.Fields) || len(call.Uses()) > 0 && call.Type().Kind != sig.Elem.Kind {
		return dataflow.Errorf(call, "%s is not called as hpvm.h describes it; check its arguments", called(call))
	}
	for i, want := range sig.Fields {
		if args[i] = convert(b, args[i], want); args[i] == nil {
			return dataflow.Errorf(call, "an argument of %s has the wrong type; check their order", called(call))
		}
	}
	raised := hpvmir.Call(b, name, args...)
	if len(call.Uses()) > 0 {
		call.ReplaceUses(convert(b, raised, call.Type()))
	}
	call.Erase()
	return nil
}

var renamed = map[string]string{"edge": hpvmir.CreateEdge, "bindIn": hpvmir.BindInput, "bindOut": hpvmir.BindOutput}

// translate returns the intrinsic for a call, and the arguments in its order.
func translate(call *ssa.Instr) (string, []ssa.Value, error) {
	name, args := strings.TrimPrefix(called(call), prefix), slices.Clone(call.CallArgs())
	switch {
	case strings.HasPrefix(name, "tensor") || name == "node_id":
		return "", nil, dataflow.Errorf(call, "%s belongs to HPVM's tensor operations, which weft does not support; write it as a leaf", called(call))
	case name == "createNodeND":
		if dimensions, ok := constant(call, 0); ok && dimensions <= 3 && len(args) == 2+dimensions {
			return hpvmir.CreateName(dimensions), args[1:], nil
		}
		return "", nil, dataflow.Errorf(call, "%s takes a constant from 0 to 3, a function, and that many extents", called(call))
	case name == "launch" && len(args) > 0:
		return hpvmir.Start, append(args[1:], args[0]), nil
	case name == "atomic_inc":
		return hpvmir.Atomic + ".add", append(args, ssa.ConstInt(ssa.I32, 1)), nil
	case name == "atomic_dec":
		return hpvmir.Atomic + ".sub", append(args, ssa.ConstInt(ssa.I32, 1)), nil
	case renamed[name] != "":
		return renamed[name], args, nil
	}
	if name = hpvmir.Prefix + strings.ReplaceAll(name, "_", "."); hpvmir.Signature(name) == nil {
		return "", nil, dataflow.Errorf(call, "%s is not a part of HPVM that weft knows", called(call))
	}
	return name, args, nil
}

// convert returns v as a t, or nil if C has no such conversion.
func convert(b *ssa.Builder, v ssa.Value, t *ssa.Type) ssa.Value {
	n, isConstant := v.(ssa.Int)
	switch {
	case v.Type() == t:
		return v
	case t.IsPtr() && isConstant && n.Int64() == 0: // NULL, among variable arguments
		return ssa.Zero(t)
	case !v.Type().IsInt() || !t.IsInt():
		return nil
	case isConstant && t == ssa.I1:
		return ssa.ConstInt(t, int64(min(n.Uint64(), 1)))
	case isConstant:
		return ssa.ConstInt(t, n.Int64())
	case t == ssa.I1:
		return b.Compare(ssa.NE, v, ssa.Zero(v.Type()))
	}
	return b.Resize(v, t, true)
}
