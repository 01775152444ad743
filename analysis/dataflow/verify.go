package dataflow

// What Find requires:
//
//   - A node's function is defined, takes plain values, and can be copied into its parent.
//   - An internal node describes its graph in straight-line code, and computes nothing but extents.
//   - A link joins ports that exist and have one type. Each input and output has exactly one source.
//   - A one-to-one edge joins equal grids, and no edges form a cycle.
//   - The handle of a node goes straight to the intrinsic that needs it.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// Verify is Find, and also refuses the intrinsics of nodes in any function that is not one's.
func Verify(m *ssa.Module) (*Graphs, error) {
	graphs, err := Find(m)
	if err != nil {
		return nil, err
	}
	for _, f := range m.Funcs() {
		if slices.ContainsFunc(graphs.Functions, func(node *Function) bool { return node.Func == f }) {
			continue
		}
		for in := range f.Instrs() {
			if hpvmir.NeedsNode(in) {
				return nil, Errorf(in, "this call is only for nodes, but '%s' is used outside the graphs that this file launches", label(f))
			}
		}
	}
	return graphs, nil
}

func (l *Launch) verify() error {
	if l.Streaming && l.Root.IsLeaf() {
		return Errorf(l.Call, "the root '%s' of a stream has no children to be its stages", l.Root.Label())
	}
	given, layout := variableType(l.Call.Arg(1)), l.Root.Module().Layout
	if given == nil {
		return nil
	}
	whole := ssa.StructType(true, slices.Concat(l.Root.Sig.Fields, OutputTypes(l.Root.Func))...)
	for i := 0; i < min(len(given.Fields), len(whole.Fields)) && given.Fields[i] == whole.Fields[i]; i++ {
		if layout.FieldOffset(given, i) != layout.FieldOffset(whole, i) {
			return Errorf(l.Call, "the struct for node '%s' has padding before member %d; give it __attribute__((packed))", l.Root.Label(), i)
		}
	}
	if l.Streaming {
		return nil
	}
	have, need := layout.Size(given), layout.Size(whole)
	if l.InputsOnly = have < need && have == layout.Size(ssa.StructType(true, l.Root.Sig.Fields...)); have < need && !l.InputsOnly {
		return Errorf(l.Call, "the inputs and outputs of node '%s' take %d bytes, but this struct has %d; list them all, in order",
			l.Root.Label(), need, have)
	}
	return nil
}

// variableType returns the type of the local or global variable that p is the address of, or nil.
func variableType(p ssa.Value) *ssa.Type {
	switch p := p.(type) {
	case *ssa.Instr:
		if p.Op == ssa.OpAlloca && len(p.Args()) == 0 {
			return p.ElemType
		}
	case *ssa.Global:
		if p.Init != nil {
			return p.ValueType
		}
	}
	return nil
}

// verifyCode checks the function of the node that create makes.
func (f *Function) verifyCode(create *ssa.Instr, contextual map[*ssa.Func]bool) error {
	switch {
	case f.IsDeclaration():
		return Errorf(create, "node '%s' is not defined in this file; a graph must be in the file that launches it", f.Label())
	case f.Sig.Variadic:
		return Errorf(create, "node '%s' takes a variable number of arguments; give it fixed inputs", f.Label())
	}
	for i, p := range f.Params {
		if p.Attrs.Has("byval") || p.Attrs.Has("sret") {
			return Errorf(create, "%s is a struct; pass its members, or a pointer and a size", f.input(i))
		}
	}
	internal, barriers := len(hpvmir.Calls(f.Func, hpvmir.CreateNode)) > 0, len(hpvmir.Calls(f.Func, hpvmir.Barrier)) > 0
	for in := range f.Instrs() {
		if err := f.verifyInstr(in, contextual); err != nil {
			return err
		}
		switch {
		case internal && len(in.Targets()) > 1:
			return Errorf(in, "internal node '%s' branches; its graph must be the same in every run, so write it out", f.Label())
		case internal && !describes(in):
			return Errorf(in, "internal node '%s' computes here; move this into a leaf", f.Label())
		case barriers && in.Op == ssa.OpAlloca && (!hpvmir.IsVariable(in) || in.Align > hpvmir.MaxAlign):
			return Errorf(in, "node '%s' has barriers, so its variables need a fixed size, and an alignment of at most %d", f.Label(),
				hpvmir.MaxAlign)
		}
	}
	return nil
}

func (f *Function) verifyInstr(in *ssa.Instr, contextual map[*ssa.Func]bool) error {
	switch {
	case hpvmir.TiesFrame(in):
		return Errorf(in, "node '%s' uses setjmp, musttail or the address of a label; move that into a function that it calls", f.Label())
	case contextual[in.CalledFunc()]:
		return Errorf(in, "'%s' uses the node '%s' that calls it, but cannot be inlined; pass it the values that it needs",
			label(in.CalledFunc()), f.Label())
	case hpvmir.Intrinsic(in) == hpvmir.GetNode || hpvmir.Intrinsic(in) == hpvmir.GetParent:
		if i := slices.IndexFunc(in.Uses(), func(u ssa.Use) bool { return !hpvmir.IsQuery(u.User) }); i >= 0 {
			return Errorf(in.Uses()[i].User, "node '%s' keeps or passes on the handle of a node; it can only be queried", f.Label())
		}
	case hpvmir.IsQuery(in) && hpvmir.Intrinsic(in.Arg(0)) != hpvmir.GetNode && hpvmir.Intrinsic(in.Arg(0)) != hpvmir.GetParent:
		return Errorf(in, "node '%s' can only query itself and its ancestors; take the handle from getNode or getParentNode", f.Label())
	case hpvmir.Intrinsic(in) == hpvmir.CreateNode || hpvmir.Intrinsic(in) == hpvmir.CreateEdge:
		if i := slices.IndexFunc(in.Uses(), func(u ssa.Use) bool { return !hpvmir.Builds(u.User) }); i >= 0 {
			return Errorf(in.Uses()[i].User, "node '%s' keeps or passes on a handle; use it only for edges and bindings", f.Label())
		}
	}
	return nil
}

// describes reports whether in may be in an internal node.
func describes(in *ssa.Instr) bool {
	return hpvmir.Builds(in) || hpvmir.Arithmetic(in) || in.Op == ssa.OpRet || in.Op == ssa.OpAlloca || in.LifetimeObject() != nil ||
		in.Op == ssa.OpBr && len(in.Targets()[0].Preds()) == 1 ||
		slices.ContainsFunc([]string{"llvm.assume", "llvm.instrprof", "llvm.fake.use", "llvm.experimental.noalias.scope.decl"}, in.Calls)
}

func verifyPort(at *ssa.Instr, f *Function, kind string, port, count int) error {
	if port < 0 || port >= count {
		return Errorf(at, "node '%s' has no %s %d; it has %d, numbered from 0", f.Label(), kind, port, count)
	}
	return nil
}

func (f *Function) verifySource(l Link) error {
	if l.From == nil {
		return verifyPort(l.Call, f, "input", l.Port, len(f.Params))
	}
	return verifyPort(l.Call, l.From.Function, "output", l.Port, len(OutputTypes(l.From.Func)))
}

// verifyLink checks a link to a port that wants a type, and may have an earlier link.
func (f *Function) verifyLink(l Link, port string, want *ssa.Type, earlier Link) error {
	if earlier.Call != nil {
		return Errorf(l.Call, "%s is bound twice, here and before%s; it must have one source", port, srcname.OnLine(earlier.Call))
	}
	have, source := f.Sig.Fields, f.input
	if l.From != nil {
		have, source = OutputTypes(l.From.Func), l.From.output
	}
	if have[l.Port] != want && (hpvmir.Intrinsic(l.Call) != hpvmir.CreateEdge || !l.From.promotedFrom(l.Port, want)) {
		return Errorf(l.Call, "%s has type %s, but %s has type %s; make them equal", port, want, source(l.Port), have[l.Port])
	}
	return nil
}

func verifyGrids(l Link, to *Node, port int) error {
	if l.OneToOne && !slices.EqualFunc(l.From.Extents, to.Extents, hpvmir.SameValue) {
		return Errorf(l.Call, "the one-to-one edge from %s to %s joins unequal grids; give both nodes the same extents, or make it all-to-all",
			l.From.output(l.Port), to.input(port))
	}
	return nil
}

func (f *Function) verifyComplete() error {
	unbound := func(l Link) bool { return l.Call == nil }
	for _, child := range f.Children {
		if port := slices.IndexFunc(child.Inputs, unbound); port >= 0 {
			return Errorf(child.Create, "%s is unbound; feed it with a binding or an edge", child.input(port))
		}
	}
	if port := slices.IndexFunc(f.Outputs, unbound); port >= 0 {
		at := hpvmir.Calls(f.Func, hpvmir.CreateNode, hpvmir.CreateEdge, hpvmir.BindInput, hpvmir.BindOutput)
		return Errorf(at[len(at)-1], "%s is unbound; bind a child's output to it", f.output(port))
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

// CheckCalls returns an *Error for the first use of an intrinsic that is unknown or has the wrong
// form. All else in this package relies on there being none.
func CheckCalls(m *ssa.Module) error {
	for in := range m.Instrs() {
		for i, arg := range in.Args() {
			if callee, ok := arg.(*ssa.Func); ok && strings.HasPrefix(callee.Name, hpvmir.Prefix) {
				if err := checkCall(in, i, callee); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkCall(in *ssa.Instr, operand int, callee *ssa.Func) error {
	switch sig := hpvmir.Signature(callee.Name); {
	case strings.HasPrefix(callee.Name, hpvmir.Prefix+"tensor"):
		return Errorf(in, "%s is one of HPVM's tensor operations, which weft does not support; write it as a leaf", callee.Name)
	case sig == nil:
		return Errorf(in, "%s is not an intrinsic that weft knows", callee.Name)
	case in.Op != ssa.OpCall || operand != len(in.Args())-1 || in.Call.Sig != sig || callee.Sig != sig:
		return Errorf(in, "%s can only be called, and as %s", callee.Name, sig)
	}
	return nil
}
