package dataflow

// Lowering works from the leaves up. The description in an internal node is replaced by the code of its
// children, so to its own parent it looks like a leaf. A child's queries about itself become indices and
// extents; those about its parent become the parent's queries about itself, for the next level to answer.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Lower returns the pass that gives each launch a function of fork-join code. With forGPU, what the
// replicated parent of a GPU leaf allocates is always an alloca, which will be a block's shared memory.
func Lower(forGPU bool) transform.Pass {
	return transform.Pass{
		Name:    "graph-lower",
		Summary: "turn dataflow graphs into parallel loops and spawns",
		Module: func(_ *transform.Context, m *ssa.Module) {
			graphs := mustFind(m)
			for _, l := range graphs.Launches {
				if l.InputsOnly {
					discardOutputs(l)
				}
			}
			blocks := replicatedFunctions(graphs)
			for _, f := range graphs.Functions {
				markNode(f.Func)
				shareCommonOutputs(f)
				retarget(graphs, f, true, streamLauncher) // while the root still describes its graph
				if !f.IsLeaf() {
					lowerInternal(f, forGPU && f.Device() == dataflow.GPU, blocks[f])
				}
				retarget(graphs, f, false, launcher)
			}
		},
	}
}

// discardOutputs gives a launch a copy of its inputs that has room for the outputs.
func discardOutputs(l *dataflow.Launch) {
	ports := slices.Concat(l.Root.Sig.Fields, dataflow.OutputTypes(l.Root.Func))
	whole := atStart(task.FrameOf(l.Call.Block())).Alloca(ssa.StructType(true, ports...))
	copyMemory(ssa.Before(l.Call), whole, l.Call.Arg(1), ssa.StructType(true, l.Root.Sig.Fields...))
	l.Call.SetArg(1, whole)
}

// replicatedFunctions finds those that run inside a grid.
func replicatedFunctions(graphs *dataflow.Graphs) map[*dataflow.Function]bool {
	inside := map[*dataflow.Function]bool{}
	for _, f := range slices.Backward(graphs.Functions) {
		for _, child := range f.Children {
			inside[child.Function] = inside[child.Function] || inside[f] || child.Replicated()
		}
	}
	return inside
}

// retarget points the launches of one kind of a root, and their copies, at the function that build makes.
func retarget(graphs *dataflow.Graphs, root *dataflow.Function, streaming bool, build func(*dataflow.Function) *ssa.Func) {
	if !slices.ContainsFunc(graphs.Launches, func(l *dataflow.Launch) bool { return l.Root == root && l.Streaming == streaming }) {
		return
	}
	lowered := build(root)
	lowered.Attrs = lowered.Attrs.With(ssa.Attr{Name: hpvmir.LoweredAttr})
	for _, f := range root.Module().Funcs() {
		for _, call := range hpvmir.Calls(f, hpvmir.Start) {
			if call.Arg(0) == ssa.Value(root.Func) && isStreaming(call) == streaming {
				call.SetArg(0, lowered)
			}
		}
	}
}

func isStreaming(launch *ssa.Instr) bool { return launch.Arg(2) == ssa.Value(ssa.True) }

var launcherType = ssa.FuncType(ssa.Ptr, false, ssa.Ptr)

// finished is the handle of a graph that is not a stream. The runtime knows it as WEFT_GRAPH_FINISHED.
var finished = &ssa.ConstExpr{Typ: ssa.Ptr, Op: ssa.OpIntToPtr, Args: []ssa.Value{code.I64(1)}}

// launcher makes the function that runs a root on a packed struct of its inputs and outputs.
func launcher(root *dataflow.Function) *ssa.Func {
	b := newFunc(root.Func, root.Label(), ".graph", launcherType)
	fields := record{base: b.Func().Params[0], types: slices.Concat(root.Sig.Fields, dataflow.OutputTypes(root.Func))}
	args := make([]ssa.Value, len(root.Params))
	for i := range args {
		args[i] = fields.at(b, i).load(b)
	}
	result, blocks := inline(b, b.Func().Entry(), root.Func, args)
	stopExceptions(blocks)
	for i := range dataflow.OutputTypes(root.Func) {
		fields.at(b, len(args)+i).store(b, output(b, result, i))
	}
	b.Ret(finished)
	return b.Func()
}

// A lowering emits the children of one internal node.
type lowering struct {
	*code.Writer
	parent *dataflow.Function
	frame  *ssa.Block // the entry of the innermost task, where its variables go
	memory memory

	// argument gives an input of the parent, and extent a value of its function.
	argument func(port int) ssa.Value
	extent   func(ssa.Value) ssa.Value
	places   map[channel]place
	onGPU    bool // the target has one, and the parent's leaves are meant for it
}

// A channel is an output that is in use: the last instance's value, or an array of every instance's.
type channel struct {
	from  *dataflow.Node
	port  int
	array bool
}

func channelOf(l dataflow.Link) channel { return channel{l.From, l.Port, perInstance(l)} }

func perInstance(l dataflow.Link) bool { return l.OneToOne && l.From.Replicated() }

func (c channel) element() *ssa.Type { return dataflow.OutputTypes(c.from.Func)[c.port] }

func (c channel) typ() *ssa.Type {
	if c.array {
		return ssa.Ptr
	}
	return c.element()
}

func links(f *dataflow.Function) (all []dataflow.Link) {
	for _, child := range f.Children {
		all = append(all, child.Inputs...)
	}
	return append(all, f.Outputs...)
}

func channels(f *dataflow.Function) (all []channel) {
	for _, l := range links(f) {
		if l.From != nil {
			all = seq.Add(all, channelOf(l))
		}
	}
	return all
}

func returnOf(internal *ssa.Func) *ssa.Instr {
	blocks := internal.ReversePostorder()
	return blocks[len(blocks)-1].Terminator()
}

func lowerInternal(f *dataflow.Function, onGPU, inGrid bool) {
	description := seq.Filter(f.Instrs(), hpvmir.Builds)
	ret := returnOf(f.Func)
	f.Attrs = withoutEffects(f.Attrs)
	b, end := code.CutBefore(ret)
	l := &lowering{
		Writer: code.At(b), parent: f, frame: f.Entry(), onGPU: onGPU, memory: memory{shared: onGPU && inGrid}, places: map[channel]place{},
		argument: func(port int) ssa.Value { return f.Params[port] },
		extent:   func(v ssa.Value) ssa.Value { return v },
	}
	for _, c := range channels(f) {
		l.places[c] = l.variable(c.typ())
	}
	l.children()
	l.releaseMemory()
	if len(f.Outputs) > 0 {
		outputs := seq.Map(f.Outputs, func(bound dataflow.Link) ssa.Value { return l.places[channelOf(bound)].load(b) })
		ret.SetArg(0, code.Pack(b, ssa.Undef(f.Sig.Elem), outputs))
	}
	b.Br(end)
	for _, in := range slices.Backward(description) {
		in.Erase()
	}
	promoteVariables(f.Func)
}
