package ssa

import (
	"slices"
	"strconv"
)

// A Record tells the debugger where a source variable is. Records hang on the instruction that they
// precede and are not uses, so that -g cannot change what a pass does. Before LLVM 19 they were
// spelled as calls of llvm.dbg.*, which Module.DebugCalls brings back.
type Record struct {
	Kind     RecordKind
	Variable *Node // or the label
	Expr     *Node
	Loc      *Node
	ArgList  bool // the values are spelled as a !DIArgList

	// An assign record has an address too, which is its last value.
	AssignID, AddressExpr *Node

	// The spelling as a call has these besides.
	Tail  TailKind
	Attrs Attrs
	Meta  Attachments

	values []Value
	owner  *Instr
}

// A RecordKind says what a record tells.
type RecordKind string

// The kinds of records.
const (
	ValueRecord   RecordKind = "value"   // the variable's value from here on
	DeclareRecord RecordKind = "declare" // its address for all its life
	AssignRecord  RecordKind = "assign"  // both, at a store
	LabelRecord   RecordKind = "label"
)

// Values returns the locations of the variable. The slice is read-only. An empty location is a
// MetadataArg.
func (r *Record) Values() []Value { return r.values }

// Owner returns the instruction that the record precedes.
func (r *Record) Owner() *Instr { return r.owner }

// SetValues replaces all locations.
func (r *Record) SetValues(values ...Value) {
	r.values = make([]Value, len(values))
	for i, v := range values {
		r.SetValue(i, v)
	}
}

// SetValue replaces location i.
func (r *Record) SetValue(i int, v Value) {
	r.values[i] = v
	if l := localOf(v); l != nil {
		l.records = append(l.records, r)
	}
}

// Erase takes the record off its instruction.
func (r *Record) Erase() {
	if r.owner != nil {
		r.owner.debug = slices.DeleteFunc(slices.Clone(r.owner.debug), func(other *Record) bool { return other == r })
		r.owner = nil
	}
}

// Debug returns the records that precede the instruction. The slice is read-only.
func (in *Instr) Debug() []*Record { return in.debug }

// AddRecord puts r just before the instruction, which must not be a phi or an exception pad.
func (in *Instr) AddRecord(r *Record) {
	r.owner = in
	in.debug = append(in.debug, r)
}

// passRecordsTo leaves the records at their place in the code when the instruction goes away.
func (in *Instr) passRecordsTo(next *Instr) {
	for _, r := range in.debug {
		r.owner = next
	}
	if next != nil {
		next.debug = append(in.debug, next.debug...)
	}
	in.debug = nil
}

// NewLocation returns a DILocation. inlinedAt may be nil.
func NewLocation(line, col int, scope, inlinedAt *Node) *Node {
	loc := &Node{Kind: "DILocation", Fields: []Field{
		{"line", MDWord(strconv.Itoa(line))}, {"column", MDWord(strconv.Itoa(col))}, {"scope", scope},
	}}
	if inlinedAt != nil {
		loc.Fields = append(loc.Fields, Field{"inlinedAt", inlinedAt})
	}
	return loc
}

// Position returns the place in the source that a DILocation names, or zeros for a nil one.
func Position(loc *Node) (file string, line, col int) {
	return loc.Node("scope").Node("file").Text("filename"), loc.Int("line"), loc.Int("column")
}

// Subprogram returns the function's DISubprogram, or nil.
func (f *Func) Subprogram() *Node { return f.Meta.Get("dbg") }

// Forget marks as optimised out those of the record's values that pass a test.
func (r *Record) Forget(lost func(Value) bool) {
	for i, v := range r.Values() {
		if lost(v) {
			r.SetValue(i, Poison(v.Type()))
		}
	}
}
