package dataflow

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Clear is the pass that leaves nothing of HPVM in a lowered module. A node function that ordinary code
// still uses is kept, and runs as the only instance of a root.
var Clear = transform.Pass{
	Name:    "graph-clear",
	Summary: "erase the node functions and the intrinsics of lowered dataflow graphs",
	Module: func(_ *transform.Context, m *ssa.Module) {
		if len(mustFind(m).Launches) > 0 {
			return // they are yet to be lowered
		}
		m.NamedMeta = slices.DeleteFunc(m.NamedMeta, func(list ssa.NamedMetadata) bool { return strings.HasPrefix(list.Name, "hpvm_hint_") })
		eraseUnused(m, func(f *ssa.Func) bool { return f.Attrs.Has(nodeAttr) })
		for _, f := range m.Funcs() {
			clearFunc(f)
			f.Attrs = f.Attrs.Without(nodeAttr, hpvmir.LoweredAttr)
		}
		m.RemoveFuncs(hpvmir.IsInterface)
	},
}

// nodeAttr marks a function that a graph has taken in.
const nodeAttr = `"weft-node"`

// markNode lets Clear erase a node's function, unless that shows no sign of being one and other files
// may call it.
func markNode(f *ssa.Func) {
	hinted := slices.ContainsFunc(f.Module().NamedMeta, func(list ssa.NamedMetadata) bool {
		return slices.Contains(hpvmir.HintMetadata[:], list.Name) &&
			slices.ContainsFunc(list.Nodes, func(n *ssa.Node) bool { return n.At(0) == ssa.Metadata(ssa.MDValue{Value: f}) })
	})
	if f.IsLocal() || hinted || len(dataflow.OutputTypes(f)) > 0 || seq.Any(f.Instrs(), hpvmir.NeedsNode) {
		f.Attrs = f.Attrs.With(ssa.Attr{Name: nodeAttr})
	}
}

func clearFunc(f *ssa.Func) {
	for _, p := range f.Params {
		p.Attrs = withoutDirections(p.Attrs)
	}
	for _, wait := range hpvmir.Calls(f, hpvmir.Wait) {
		if isFinished(wait.Arg(0)) {
			wait.Erase()
		}
	}
	for _, in := range slices.Collect(f.Instrs()) {
		if in.Call != nil {
			clearCall(in)
		}
	}
}

func withoutDirections(attrs ssa.Attrs) ssa.Attrs { return attrs.Without("in", "out", "inout") }

var streamCalls = map[string]string{hpvmir.Push: "weft_rt_stream_push", hpvmir.Pop: "weft_rt_stream_pop", hpvmir.Wait: "weft_rt_stream_wait"}

func clearCall(in *ssa.Instr) {
	b := ssa.Before(in)
	switch name := hpvmir.Intrinsic(in); name {
	case hpvmir.Start:
		in.ReplaceWith(b.Call(in.Arg(0).(*ssa.Func), in.Arg(1)))
	case hpvmir.Push, hpvmir.Pop, hpvmir.Wait:
		in.ReplaceWith(code.CallRuntime(b, streamCalls[name], in.Type(), in.CallArgs()...))
	case hpvmir.Atomic:
		operation := strings.TrimPrefix(in.CalledFunc().Name, hpvmir.Atomic+".")
		in.ReplaceWith(b.AtomicRMW(ssa.Update(operation), in.Arg(0), in.Arg(1)))
	case hpvmir.Malloc: // it leaves the graph, and is the caller's to free
		in.ReplaceWith(code.CallRuntime(b, "malloc", ssa.Ptr, b.Resize(in.Arg(0), b.Func().Module().Layout.IntPtr(), false)))
	case hpvmir.InstanceID:
		in.ReplaceWith(ssa.ConstInt(ssa.I64, 0))
	case hpvmir.Instances:
		in.ReplaceWith(ssa.ConstInt(ssa.I64, 1))
	default:
		if callee, ok := in.Callee().(*ssa.Func); ok && hpvmir.IsInterface(callee) {
			in.Erase()
			return
		}
		in.Call.ArgAttrs = seq.Map(in.Call.ArgAttrs, withoutDirections)
	}
}

// isFinished reports whether a handle is plainly that of a launch which ran its graph to the end.
func isFinished(handle ssa.Value) bool {
	in, ok := handle.(*ssa.Instr)
	if !ok || in.Op != ssa.OpLoad {
		return hpvmir.Intrinsic(handle) == hpvmir.Start && !isStreaming(in)
	}
	variable, ok := in.Address().(*ssa.Instr)
	return ok && variable.Op == ssa.OpAlloca && !slices.ContainsFunc(variable.Uses(), func(u ssa.Use) bool {
		assigned := u.User.Op == ssa.OpStore && hpvmir.Intrinsic(u.User.Arg(0)) == hpvmir.Start && isFinished(u.User.Arg(0))
		return !assigned && u.User.Op != ssa.OpLoad && u.User.LifetimeObject() == nil
	})
}

// eraseUnused removes the candidates that nothing but one another uses.
func eraseUnused(m *ssa.Module, candidate func(*ssa.Func) bool) {
	unused := map[ssa.Value]bool{}
	for _, f := range seq.Keep(m.Funcs(), candidate) {
		unused[f] = true
	}
	for before := 0; before != len(unused); {
		before = len(unused)
		for symbol := range hpvmir.Mentioned(m, func(in *ssa.Instr) bool { return !unused[in.Block().Func()] }) {
			delete(unused, symbol)
		}
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return unused[f] })
	forgetInMetadata(m, unused)
}

// forgetInMetadata drops erased functions from hints, and from debug information, in which one can be
// the argument of a template.
func forgetInMetadata(m *ssa.Module, erased map[ssa.Value]bool) {
	seen := map[*ssa.Node]bool{nil: true}
	var visit func(*ssa.Node)
	visit = func(n *ssa.Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for i, field := range n.Fields {
			switch operand := field.Value.(type) {
			case *ssa.Node:
				visit(operand)
			case ssa.MDValue:
				if erased[operand.Value] {
					n.Fields[i].Value = ssa.MDValue{Value: ssa.Zero(operand.Value.Type())}
				}
			}
		}
	}
	for _, list := range m.NamedMeta {
		for _, n := range list.Nodes {
			visit(n)
		}
	}
	for _, f := range m.Funcs() {
		visit(f.Subprogram())
		for in := range f.Instrs() {
			visit(in.Loc)
			for _, record := range in.Debug() {
				visit(record.Variable)
				record.Forget(func(v ssa.Value) bool { return erased[v] })
			}
		}
	}
}
