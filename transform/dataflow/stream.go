package dataflow

// Each child of a streaming root becomes a function that the runtime calls for each frame. A frame is
// one packed record: the root's outputs, which pop returns; its inputs, as pushed; and its channels.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// streamLauncher makes the function that opens a stream.
func streamLauncher(root *dataflow.Function) *ssa.Func {
	outputs := dataflow.OutputTypes(root.Func)
	frame := record{types: slices.Concat(outputs, root.Sig.Fields)}
	for _, c := range channels(root) {
		frame.types = append(frame.types, c.typ())
	}
	b, m := newFunc(root.Func, root.Label(), ".stream", launcherType), root.Module()
	launched := ssa.Zero(ssa.Ptr)
	if slices.ContainsFunc(root.Params, func(p *ssa.Param) bool { return boundOnce(root, p.Index()) }) {
		launched = b.Func().Params[0]
	}
	stream := code.CallRuntime(b, "weft_rt_stream_open", ssa.Ptr, launched,
		frame.offset(m, len(outputs)), frame.offset(m, len(outputs)+len(root.Params)),
		frame.offset(m, len(frame.types)), code.I64(int64(len(root.Children))), b.Workers())
	for i, n := range root.Children {
		code.CallRuntime(b, "weft_rt_stream_stage", ssa.Void, stream, code.I64(int64(i)), stage(root, n, frame))
		for j, earlier := range root.Children[:i] {
			if earlier.Feeds(n) {
				code.CallRuntime(b, "weft_rt_stream_edge", ssa.Void, stream, code.I64(int64(j)), code.I64(int64(i)))
			}
		}
	}
	b.Ret(stream)
	return b.Func()
}

// boundOnce reports whether an input of the root has bindings, and none that streams. Its value is then
// that of the launch.
func boundOnce(root *dataflow.Function, port int) bool {
	bindings := slices.DeleteFunc(links(root), func(l dataflow.Link) bool { return l.From != nil || l.Port != port })
	return len(bindings) > 0 && !slices.ContainsFunc(bindings, func(l dataflow.Link) bool { return l.Streaming })
}

// stage makes the function that runs a child on a frame, given the launch's inputs and the frame's arena.
func stage(root *dataflow.Function, n *dataflow.Node, frame record) *ssa.Func {
	b := newFunc(root.Func, n.Label(), ".stage", ssa.FuncType(ssa.Void, false, ssa.Ptr, ssa.Ptr, ssa.Ptr))
	f := b.Func()
	frame.base = f.Params[0]
	launched, args := record{f.Params[1], root.Sig.Fields}, make([]ssa.Value, len(root.Params))
	for i := range args {
		if boundOnce(root, i) {
			args[i] = launched.at(b, i).load(b)
		} else {
			args[i] = frame.at(b, len(root.Outputs)+i).load(b)
		}
	}
	l := &lowering{
		Writer: code.At(b), parent: root, frame: f.Entry(), memory: memory{arena: f.Params[2], lent: true}, places: map[channel]place{},
		argument: func(port int) ssa.Value { return args[port] },
		extent:   newCopier(b, root.Func, args).expression,
	}
	for i, c := range channels(root) {
		l.places[c] = frame.at(b, len(root.Outputs)+len(args)+i)
	}
	l.node(n)
	for port, bound := range root.Outputs {
		if bound.From == n {
			frame.at(b, port).store(b, l.places[channelOf(bound)].load(b))
		}
	}
	b.Ret()
	promoteVariables(f)
	return f
}
