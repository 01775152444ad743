package dataflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
)

// Find returns the graphs that a module launches, or an *Error for the first fault in one. The module
// has passed CheckCalls, and the variables of its node functions are values.
func Find(m *ssa.Module) (*Graphs, error) {
	s := &finder{hints: hints(m), contextual: hpvmir.Contextual(m), known: map[*ssa.Func]*Function{}}
	for _, f := range m.Funcs() {
		for _, call := range hpvmir.Calls(f, hpvmir.Start) {
			if err := s.launch(call); err != nil {
				return nil, err
			}
		}
	}
	return &s.Graphs, nil
}

type finder struct {
	Graphs
	hints      map[ssa.Value]Hint
	contextual map[*ssa.Func]bool
	known      map[*ssa.Func]*Function // nil while its children are being found
}

func hints(m *ssa.Module) map[ssa.Value]Hint {
	found := map[ssa.Value]Hint{}
	for _, list := range m.NamedMeta {
		hint := slices.Index(hpvmir.HintMetadata[:], list.Name)
		for _, entry := range list.Nodes {
			if f, ok := entry.At(0).(ssa.MDValue); ok && hint >= 0 {
				found[f.Value] = Hint(hint)
			}
		}
	}
	return found
}

func (s *finder) launch(call *ssa.Instr) error {
	if f, ok := call.Arg(0).(*ssa.Func); ok && f.Attrs.Has(hpvmir.LoweredAttr) {
		return nil
	}
	if _, ok := call.Arg(2).(ssa.Int); !ok {
		return Errorf(call, "whether a launch is streaming must be a constant")
	}
	root, err := s.function(call)
	if err != nil {
		return err
	}
	l := &Launch{Call: call, Root: root, Streaming: call.Arg(2) == ssa.Value(ssa.True)}
	s.Launches = append(s.Launches, l)
	return l.verify()
}

// function returns what a launch or a new node runs.
func (s *finder) function(call *ssa.Instr) (*Function, error) {
	code, ok := call.Arg(0).(*ssa.Func)
	if !ok {
		return nil, Errorf(call, "the function of a node must be known at compile time; name it here")
	}
	if f, seen := s.known[code]; seen {
		if f == nil {
			return nil, Errorf(call, "node '%s' contains itself; a hierarchy must end in leaves", label(code))
		}
		return f, nil
	}
	s.known[code] = nil
	f := &Function{Func: code, Hint: s.hints[code]}
	if err := f.verifyCode(call, s.contextual); err != nil {
		return nil, err
	}
	if err := s.describe(f); err != nil {
		return nil, err
	}
	s.known[code], s.Functions = f, append(s.Functions, f)
	return f, nil
}

// describe fills in the graph of an internal node.
func (s *finder) describe(f *Function) error {
	for _, create := range hpvmir.Calls(f.Func, hpvmir.CreateNode) {
		code, err := s.function(create)
		if err != nil {
			return err
		}
		extents := slices.Clone(create.CallArgs()[1:])
		f.Children = append(f.Children, &Node{code, create, extents, make([]Link, len(code.Params))})
	}
	if !f.IsLeaf() {
		f.Outputs = make([]Link, len(OutputTypes(f.Func)))
	}
	for _, call := range hpvmir.Calls(f.Func, hpvmir.CreateEdge, hpvmir.BindInput, hpvmir.BindOutput) {
		if err := f.link(call); err != nil {
			return err
		}
	}
	if err := f.verifyComplete(); err != nil {
		return err
	}
	return f.sortChildren()
}

// link adds an edge or a binding.
func (f *Function) link(call *ssa.Instr) error {
	var nodes []*Node
	var numbers []int
	for _, arg := range call.CallArgs() {
		child := slices.IndexFunc(f.Children, func(n *Node) bool { return arg == ssa.Value(n.Create) })
		switch number, constant := arg.(ssa.Int); {
		case child >= 0:
			nodes = append(nodes, f.Children[child])
		case constant:
			numbers = append(numbers, int(number.Int64()))
		case arg.Type().IsPtr():
			return Errorf(call, "this is not a child that node '%s' creates; only those can be linked here", f.Label())
		default:
			return Errorf(call, "the ports and flags of a link in node '%s' must be constants", f.Label())
		}
	}
	l := Link{Call: call, Streaming: numbers[len(numbers)-1] != 0}
	switch hpvmir.Intrinsic(call) {
	case hpvmir.BindInput:
		l.Port = numbers[0]
		return f.feed(nodes[0], numbers[1], l)
	case hpvmir.BindOutput:
		l.From, l.Port = nodes[0], numbers[0]
		return f.feedOutput(numbers[1], l)
	}
	l.From, l.OneToOne, l.Port = nodes[0], numbers[0] == 0, numbers[1]
	return f.feed(nodes[1], numbers[2], l)
}

func (f *Function) feed(to *Node, port int, l Link) error {
	if err := cmp.Or(f.verifySource(l), verifyPort(l.Call, to.Function, "input", port, len(to.Params))); err != nil {
		return err
	}
	if err := f.verifyLink(l, to.input(port), to.Params[port].Type(), to.Inputs[port]); err != nil {
		return err
	}
	to.Inputs[port] = l
	return verifyGrids(l, to, port)
}

func (f *Function) feedOutput(port int, l Link) error {
	if err := cmp.Or(f.verifySource(l), verifyPort(l.Call, f, "output", port, len(f.Outputs))); err != nil {
		return err
	}
	if err := f.verifyLink(l, f.output(port), OutputTypes(f.Func)[port], f.Outputs[port]); err != nil {
		return err
	}
	f.Outputs[port] = l
	return nil
}

// sortChildren puts each child after those that feed it, and otherwise keeps the program's order.
func (f *Function) sortChildren() error {
	var sorted, path []*Node
	var place func(*Node) error
	place = func(n *Node) error {
		if n == nil || slices.Contains(sorted, n) {
			return nil
		}
		path = append(path, n)
		for port, l := range n.Inputs {
			if at := slices.Index(path, l.From); at >= 0 {
				return Errorf(l.Call, "the edge to %s closes a cycle (%s); a graph must be acyclic", n.input(port), cycle(path[at:]))
			}
			if err := place(l.From); err != nil {
				return err
			}
		}
		sorted, path = append(sorted, n), path[:len(path)-1]
		return nil
	}
	for _, child := range f.Children {
		if err := place(child); err != nil {
			return err
		}
	}
	f.Children = sorted
	return nil
}

// cycle spells a path that was followed against the edges.
func cycle(path []*Node) string {
	names := []string{path[0].Label()}
	for _, n := range slices.Backward(path) {
		names = append(names, n.Label())
	}
	return strings.Join(names, " -> ")
}
