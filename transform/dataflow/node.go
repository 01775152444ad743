package dataflow

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// loopHints are the properties by which a target knows where the parallel loops of a node should run.
var loopHints = [...]string{dataflow.CPU: ssa.CPUHint, dataflow.GPU: ssa.GPUHint}

// A grid emits the instances of one child.
type grid struct {
	*lowering
	child   *dataflow.Node
	extents []ssa.Value // x first
	count   ssa.Value   // their product
	inputs  []ssa.Value // the value of each, or the array of its values
	outputs []channel   // those that the instances must store
	arrays  map[channel]place
}

// An instance is the indices of one, x first.
type instance []ssa.Value

// node emits a child, from reading its inputs to writing its outputs.
func (l *lowering) node(n *dataflow.Node) {
	if n.Create.Block().Func() == l.Func() {
		l.Loc = n.Create.Loc
	}
	g := &grid{lowering: l, child: n, count: code.I64(1), arrays: map[channel]place{}}
	for _, link := range n.Inputs {
		if link.From == nil {
			g.inputs = append(g.inputs, l.argument(link.Port))
		} else {
			g.inputs = append(g.inputs, l.places[channelOf(link)].load(l.Builder))
		}
	}
	g.extents = seq.Map(n.Extents, l.extent)
	g.startOutputs()
	g.unlessEmpty(func() {
		g.allocateArrays()
		if hasBarriers(n) {
			g.phases()
		} else {
			g.each(g.whole)
		}
	})
}

// startOutputs stores what each output is if no instance runs, which for some is what it is anyway.
func (g *grid) startOutputs() {
	for _, c := range channels(g.parent) {
		if c.from != g.child {
			continue
		}
		v := ssa.Zero(c.typ())
		if common := commonOutput(g.child, c.port); common != nil {
			v = newCopier(g.Builder, g.child.Func, g.arguments(nil)).expression(common)
		} else {
			g.outputs = append(g.outputs, c)
		}
		g.places[c].store(g.Builder, v)
	}
}

func (g *grid) unlessEmpty(body func()) {
	var filled ssa.Value
	for _, extent := range g.extents {
		n, constant := extent.(ssa.Int)
		if count, ok := g.count.(ssa.Int); ok && constant {
			g.count = code.I64(count.Int64() * n.Int64())
		} else {
			g.count = g.Mul(g.count, extent)
		}
		if !constant || n.Int64() <= 0 {
			filled = g.and(filled, g.Compare(ssa.SGT, extent, code.I64(0)))
		}
	}
	g.when(filled, body)
}

// and and when take nil for true.
func (l *lowering) and(x, y ssa.Value) ssa.Value {
	if x == nil {
		return y
	}
	return l.Binary(ssa.OpAnd, 0, x, y)
}

func (l *lowering) when(cond ssa.Value, body func()) {
	if cond == nil {
		body()
	} else {
		l.If(cond, body, nil)
	}
}

func (g *grid) allocateArrays() {
	shared := g.memory.shared
	g.memory.shared = false // they are for a sibling, and this may be a task
	for _, c := range g.outputs {
		if c.array {
			g.arrays[c] = g.array(c.element(), g.count)
			g.places[c].store(g.Builder, g.arrays[c].address)
		}
	}
	g.memory.shared = shared
}

// each emits a nest of parallel loops over the instances, z outermost.
func (g *grid) each(body func(instance)) {
	at, frame := make(instance, len(g.extents)), g.frame
	var nest func(dimension int)
	nest = func(dimension int) {
		if dimension < 0 {
			body(at)
			return
		}
		g.Parallel(g.extents[dimension], func(index ssa.Value) {
			at[dimension], g.frame = index, g.Block()
			nest(dimension - 1)
		})
		g.identify(at[dimension].(*ssa.Instr).Incoming()[1].Terminator())
	}
	nest(len(at) - 1)
	g.frame = frame
}

// identify makes a loop the program's own, which the optimisers treat as they do a cilk_for.
func (g *grid) identify(backEdge *ssa.Instr) {
	var properties []ssa.Metadata
	if g.Loc != nil {
		properties = append(properties, g.Loc)
	}
	properties = append(properties, ssa.NewProperty("llvm.loop.mustprogress"))
	if hint := loopHints[g.child.Device()]; hint != "" {
		properties = append(properties, ssa.NewProperty(hint))
	}
	backEdge.Meta = backEdge.Meta.With("llvm.loop", ssa.SelfTuple(properties...))
}

// number emits the position of an instance among all.
func (g *grid) number(at instance) ssa.Value {
	n := at[len(at)-1]
	for d := len(at) - 2; d >= 0; d-- {
		n = g.Binary(ssa.OpAdd, ssa.NUW|ssa.NSW, g.Binary(ssa.OpMul, ssa.NUW|ssa.NSW, n, g.extents[d]), at[d])
	}
	return n
}

// arguments emits the inputs of an instance. With none, those that differ among instances are poison.
func (g *grid) arguments(at instance) []ssa.Value {
	args := slices.Clone(g.inputs)
	for port, link := range g.child.Inputs {
		want := g.child.Params[port].Type()
		switch {
		case perInstance(link) && at == nil:
			args[port] = ssa.Poison(want)
		case perInstance(link):
			args[port] = place{address: args[port], typ: channelOf(link).element()}.element(g.Builder, g.number(at)).load(g.Builder)
		}
		args[port] = narrow(g.Builder, args[port], want)
	}
	return args
}

// narrow undoes what C does to a variable argument.
func narrow(b *ssa.Builder, v ssa.Value, t *ssa.Type) ssa.Value {
	widened, _ := v.(*ssa.Instr)
	switch {
	case v.Type() == t:
		return v
	case widened != nil && widened.Op == ssa.OpFPExt && widened.Arg(0).Type() == t:
		return widened.Arg(0)
	case t.IsFloat():
		return b.Emit(ssa.OpFPTrunc, t, v)
	}
	return b.Resize(v, t, false)
}

// whole emits an instance from its start to its end.
func (g *grid) whole(at instance) {
	args := g.arguments(at)
	start := g.NewBlock("") // the frame needs an instruction for variables to go before
	g.Br(start)
	g.MoveToEnd(start)
	result, blocks := inline(g.Builder, g.frame, g.child.Func, args)
	g.storeOutputs(result, at)
	g.resolve(blocks, at)
}

func (g *grid) storeOutputs(result ssa.Value, at instance) {
	for _, c := range g.outputs {
		v := output(g.Builder, result, c.port)
		if c.array {
			g.arrays[c].element(g.Builder, g.number(at)).store(g.Builder, v)
			continue
		}
		var last ssa.Value
		for d, index := range at {
			last = g.and(last, g.Compare(ssa.EQ, index, g.Sub(g.extents[d], code.I64(1))))
		}
		g.when(last, func() { g.places[c].store(g.Builder, v) })
	}
}

// resolve gives their meaning to the intrinsics in a copy of the child's code.
func (g *grid) resolve(blocks []*ssa.Block, at instance) {
	stopExceptions(blocks)
	for _, in := range slices.Collect(ssa.InstrsOf(blocks)) {
		if in.Block() == nil {
			continue
		}
		switch hpvmir.Intrinsic(in) {
		case hpvmir.GetNode:
			answerQueries(in, at, g.extents)
		case hpvmir.Barrier:
			in.Erase()
		case hpvmir.Malloc:
			g.allocate(g.child, in)
		}
	}
}

// answerQueries replaces a call of getNode and its users. The parent becomes the node that asks.
func answerQueries(self *ssa.Instr, at instance, extents []ssa.Value) {
	for len(self.Uses()) > 0 {
		query := self.Uses()[0].User
		switch hpvmir.Intrinsic(query) {
		case hpvmir.GetParent:
			query.ReplaceWith(hpvmir.Call(ssa.Before(query), hpvmir.GetNode))
		case hpvmir.InstanceID:
			query.ReplaceWith(inDimension(query, at, 0))
		default:
			query.ReplaceWith(inDimension(query, extents, 1))
		}
	}
	self.Erase()
}

func inDimension(query *ssa.Instr, values []ssa.Value, otherwise int64) ssa.Value {
	if d := hpvmir.Dimension(query); d < len(values) {
		return values[d]
	}
	return code.I64(otherwise)
}
