package ssa

import (
	"iter"
	"slices"
)

const loopID = "llvm.loop"

// Properties yields what an llvm.loop node says of its loop: each tuple, with the name that starts it.
func (n *Node) Properties() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 1; n.At(i) != nil; i++ {
			property, _ := n.At(i).(*Node)
			if name, ok := property.At(0).(MDString); ok && !yield(string(name), property) {
				return
			}
		}
	}
}

// Property returns the tuple of an llvm.loop node that starts with name, or nil. n may be nil.
func (n *Node) Property(name string) *Node {
	for other, property := range n.Properties() {
		if other == name {
			return property
		}
	}
	return nil
}

// NewProperty returns the tuple for a property of a loop.
func NewProperty(name string, values ...Metadata) *Node {
	return Tuple(slices.Insert(values, 0, Metadata(MDString(name)))...)
}

// LoopID returns the llvm.loop node of a back edge, or nil.
func (in *Instr) LoopID() *Node { return in.Meta.Get(loopID) }

// AddLoopProperties gives a back edge a new llvm.loop node, with these after all that it had.
func (in *Instr) AddLoopProperties(properties ...Metadata) {
	var fields []Metadata
	for i, id := 1, in.LoopID(); id.At(i) != nil; i++ {
		fields = append(fields, id.At(i))
	}
	in.Meta = in.Meta.With(loopID, SelfTuple(append(fields, properties...)...))
}
