package ssa

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// An Attr is one attribute of a function, parameter, result or global. It is spelled Name, then Arg
// or the parenthesised Type.
type Attr struct {
	Name string // with its quotes, if it is a string attribute
	Arg  string // as spelled: ` 8`, `(argmem: read)`, `="x86-64"`
	Type *Type  // as in byval(T)
}

// OutlinedAttr marks a function that is the body of a parallel loop, and so is parallel enough.
const OutlinedAttr = `"weft-outlined"`

// RaisedAttr marks a copy of OpenMP code until it is kept or dropped, and has the name of the original.
const RaisedAttr = `"weft-raised"`

// These mark the definitions of a module that was merged from several sources, until the passes that must
// know what LLVM would have seen of each have run.
const (
	// UnitAttr has the number of the source.
	UnitAttr = `"weft-unit"`
	// HiddenAttr says that the symbol was not local there.
	HiddenAttr = `"weft-hidden"`
	// LentAttr says that a body which is available externally is the one that the link will use.
	LentAttr = `"weft-lent"`
)

// Attrs is a list of attributes. Lists are shared, so they are replaced and never changed in place.
type Attrs []Attr

// NewAttrs returns attributes that have no arguments.
func NewAttrs(names ...string) Attrs {
	return seq.Map(names, func(name string) Attr { return Attr{Name: name} })
}

// Get returns the attribute of that name.
func (as Attrs) Get(name string) (Attr, bool) {
	for _, a := range as {
		if a.Name == name {
			return a, true
		}
	}
	return Attr{}, false
}

// Has reports whether there is an attribute of that name.
func (as Attrs) Has(name string) bool {
	_, ok := as.Get(name)
	return ok
}

// Value returns an attribute's argument without its punctuation, or "" if there is none.
func (as Attrs) Value(name string) string {
	a, _ := as.Get(name)
	arg := strings.TrimLeft(a.Arg, " =")
	if len(arg) >= 2 && (arg[0] == '(' || arg[0] == '"') {
		return arg[1 : len(arg)-1]
	}
	return arg
}

// Int returns the number in an attribute such as align or dereferenceable, or 0 if there is none.
func (as Attrs) Int(name string) int64 {
	n, _ := strconv.ParseInt(as.Value(name), 10, 64)
	return n
}

// With returns the list with a in place of any attribute of its name.
func (as Attrs) With(a Attr) Attrs { return append(as.Without(a.Name), a) }

// Without returns the list less the named attributes.
func (as Attrs) Without(names ...string) Attrs {
	return slices.DeleteFunc(slices.Clone(as), func(a Attr) bool { return slices.Contains(names, a.Name) })
}

func (a Attr) String() string {
	if a.Type != nil {
		return a.Name + "(" + a.Type.spelling + ")"
	}
	return a.Name + a.Arg
}

func (as Attrs) String() string {
	return strings.Join(seq.Map(as, Attr.String), " ")
}
