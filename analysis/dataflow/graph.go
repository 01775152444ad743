// Package dataflow finds and verifies the hierarchical dataflow graphs of HPVM (Kotsifakou and others,
// PPoPP 2018), which a module describes with the llvm.hpvm.* intrinsics.
//
// A node runs a function once for each point of its grid. The function's parameters are its inputs,
// and the members of the struct that it returns are its outputs. The function of a leaf computes. That
// of an internal node only describes a graph of children.
package dataflow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
)

// Graphs is all the graphs of a module. They may share functions.
type Graphs struct {
	Launches []*Launch
	// Functions lists those of all nodes, each after those of its children.
	Functions []*Function
}

// A Launch runs the graph under a root.
type Launch struct {
	Call      *ssa.Instr
	Root      *Function
	Streaming bool
	// InputsOnly says that its struct is a variable that ends where the outputs would begin.
	InputsOnly bool
}

// A Function is what all nodes that run one function have in common.
type Function struct {
	*ssa.Func
	Hint Hint
	// Children lists each node after those that feed it. A leaf has none.
	Children []*Node
	// Outputs says where each output of an internal node comes from.
	Outputs []Link
}

// A Node is a child in the graph of an internal node.
type Node struct {
	*Function
	Create *ssa.Instr
	// Extents are those of the grid, x first, as values of the parent's function. There may be none.
	Extents []ssa.Value
	Inputs  []Link
}

// A Link is an edge or a binding, seen from the port that it feeds.
type Link struct {
	Call *ssa.Instr
	From *Node // nil for an input of the parent
	Port int   // of From, or of the parent
	// OneToOne gives each instance the value of its counterpart, and not that of the last instance.
	OneToOne  bool
	Streaming bool
}

// A Hint says where a node would like to run.
type Hint int

// The hints, with their values in C.
const (
	Anywhere Hint = iota
	CPU
	GPU
)

// SetHint gives a hint to a function that has none.
func SetHint(f *ssa.Func, hint Hint) {
	m, name := f.Module(), hpvmir.HintMetadata[hint]
	i := slices.IndexFunc(m.NamedMeta, func(list ssa.NamedMetadata) bool { return list.Name == name })
	if i < 0 {
		i, m.NamedMeta = len(m.NamedMeta), append(m.NamedMeta, ssa.NamedMetadata{Name: name})
	}
	m.NamedMeta[i].Nodes = append(m.NamedMeta[i].Nodes, ssa.Tuple(ssa.MDValue{Value: f}))
}

// IsLeaf reports whether the function computes, and has no children.
func (f *Function) IsLeaf() bool { return len(f.Children) == 0 }

// OutputTypes returns the types of a node function's outputs. The slice is read-only.
func OutputTypes(f *ssa.Func) []*ssa.Type {
	if result := f.Sig.Elem; result.Kind == ssa.StructKind {
		return result.Fields
	}
	return nil
}

// Label is what the programmer calls the function.
func (f *Function) Label() string { return label(f.Func) }

func label(f *ssa.Func) string {
	return cmp.Or(f.Subprogram().Text("name"), f.Name)
}

// Device is the hint that counts: a leaf's own. For an internal node it is GPU if any leaf below has
// that hint, and CPU if all have that one.
func (f *Function) Device() Hint {
	if f.IsLeaf() {
		return f.Hint
	}
	device := CPU
	for _, child := range f.Children {
		if own := child.Device(); own != CPU && device != GPU {
			device = own
		}
	}
	return device
}

// Replicated reports whether the node has a grid.
func (n *Node) Replicated() bool { return len(n.Extents) > 0 }

// Feeds reports whether an edge leads from n to other.
func (n *Node) Feeds(other *Node) bool {
	return slices.ContainsFunc(other.Inputs, func(l Link) bool { return l.From == n })
}

// Downstream returns the children of f that a path of edges leads to from n, and n itself.
func (f *Function) Downstream(n *Node) map[*Node]bool {
	reached := map[*Node]bool{n: true}
	for _, child := range f.Children {
		if slices.ContainsFunc(child.Inputs, func(l Link) bool { return reached[l.From] }) {
			reached[child] = true
		}
	}
	return reached
}

// An Error is a fault in a graph, or a misuse of HPVM's interface.
type Error struct {
	File         string
	Line, Column int // 0 without debug information
	Message      string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: error: %s", e.File, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: error: %s", e.File, e.Line, e.Column, e.Message)
}

// Errorf returns an *Error at an instruction, or at the next one that has a line.
func Errorf(at *ssa.Instr, format string, args ...any) error {
	for at.Loc.Int("line") == 0 && at.Next() != nil {
		at = at.Next()
	}
	file, line, column := ssa.Position(at.Loc)
	if file == "" {
		file = at.Block().Func().Module().SourceFile
	}
	return &Error{file, line, column, fmt.Sprintf(format, args...)}
}
