package ssa

import (
	"slices"
	"strconv"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// Metadata is a *Node, an MDString, an MDValue or an MDWord. A nil Metadata is spelled null.
type Metadata interface{ isMetadata() }

// A Node is a tuple such as !{!1, !"x"}, or a specialised node such as !DILocation(line: 1). Nodes
// have no numbers until they are printed. Once shared, a node is replaced and never changed.
type Node struct {
	Kind     string // "DILocation" and so on; empty for a tuple
	Distinct bool
	Fields   []Field
}

// A Field is an operand of a node. Those of tuples and of DIExpressions have no Name.
type Field struct {
	Name  string
	Value Metadata
}

// MDString is a string, without quotes or escapes.
type MDString string

// MDWord is a field that is kept as spelled: a number, a keyword, or a list of flags.
type MDWord string

// MDValue is a constant inside a node.
type MDValue struct{ Value Value }

func (*Node) isMetadata()    {}
func (MDString) isMetadata() {}
func (MDWord) isMetadata()   {}
func (MDValue) isMetadata()  {}

// A MetadataArg is metadata as the argument of an intrinsic.
type MetadataArg struct{ Metadata Metadata }

// Type returns MetadataType.
func (MetadataArg) Type() *Type { return MetadataType }
func (MetadataArg) isValue()    {}

// Tuple returns !{elems...}.
func Tuple(elems ...Metadata) *Node {
	return &Node{Fields: seq.Map(elems, func(e Metadata) Field { return Field{Value: e} })}
}

// SelfTuple returns a distinct tuple that starts with itself, as loops and alias scopes are named.
func SelfTuple(elems ...Metadata) *Node {
	n := Tuple(append([]Metadata{nil}, elems...)...)
	n.Distinct, n.Fields[0].Value = true, n
	return n
}

// At returns operand i, or nil if there is none. Like the other getters, it accepts a nil node.
func (n *Node) At(i int) Metadata {
	if n == nil || i >= len(n.Fields) {
		return nil
	}
	return n.Fields[i].Value
}

// Get returns the named field, or nil if there is none.
func (n *Node) Get(name string) Metadata {
	if n != nil {
		for _, f := range n.Fields {
			if f.Name == name {
				return f.Value
			}
		}
	}
	return nil
}

// Node returns the named field if it is a node.
func (n *Node) Node(name string) *Node {
	child, _ := n.Get(name).(*Node)
	return child
}

// Text returns the named field if it is a string.
func (n *Node) Text(name string) string {
	s, _ := n.Get(name).(MDString)
	return string(s)
}

// Int returns the named field if it is a number.
func (n *Node) Int(name string) int { return wordInt(n.Get(name)) }

func wordInt(md Metadata) int {
	word, _ := md.(MDWord)
	if word == "" { // most fields are absent, and Atoi would allocate an error
		return 0
	}
	i, _ := strconv.Atoi(string(word))
	return i
}

// With returns a copy of n in which the named field is value. A nil value removes the field.
func (n *Node) With(name string, value Metadata) *Node {
	c := &Node{Kind: n.Kind, Distinct: n.Distinct, Fields: slices.Clone(n.Fields)}
	i := slices.IndexFunc(c.Fields, func(f Field) bool { return f.Name == name })
	switch {
	case i >= 0 && value == nil:
		c.Fields = slices.Delete(c.Fields, i, i+1)
	case i >= 0:
		c.Fields[i].Value = value
	case value != nil:
		c.Fields = append(c.Fields, Field{name, value})
	}
	return c
}

// An Attachment is "!Kind !node" on an instruction, a global or a function.
type Attachment struct {
	Kind string // without the "!"
	Node *Node
}

// Attachments are shared between clones, so they are replaced and never changed in place.
type Attachments []Attachment

// Get returns the first node of a kind, or nil.
func (as Attachments) Get(kind string) *Node {
	return seq.Find(slices.Values(as), func(a Attachment) bool { return a.Kind == kind }).Node
}

// With returns the list with n as its node of that kind. A nil node removes the kind.
func (as Attachments) With(kind string, n *Node) Attachments {
	if n == nil {
		return as.Without(kind)
	}
	return append(as.Without(kind), Attachment{kind, n})
}

// Without returns the list less the given kinds.
func (as Attachments) Without(kinds ...string) Attachments {
	return slices.DeleteFunc(slices.Clone(as), func(a Attachment) bool { return slices.Contains(kinds, a.Kind) })
}

// Only returns the attachments of the given kinds.
func (as Attachments) Only(kinds ...string) Attachments {
	return slices.DeleteFunc(slices.Clone(as), func(a Attachment) bool { return !slices.Contains(kinds, a.Kind) })
}

// IntAt returns the integer constant that is element i of a tuple, if it is one, and else 0.
func (n *Node) IntAt(i int) (int64, bool) {
	value, _ := n.At(i).(MDValue)
	c, ok := value.Value.(Int)
	return c.Int64(), ok
}
