package srcname

import (
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// A Declaration is what the debug information says of a variable, or of a member within one.
type Declaration struct {
	Name     string // as in "p->next"
	Indirect bool   // it is reached through a pointer

	typ       *ssa.Node
	offset    int64 // within it, were all variable subscripts 0
	through   bool  // Name is that of the pointer to it
	contained bool  // it is a part of a library's object, and Name is that of the whole
}

// Declared describes the scalar at an address. Its Name is empty if nothing is known.
func Declared(address ssa.Value, layout *ssa.Layout) Declaration {
	return objectAt(address, layout, nil, maxSteps).scalar()
}

// StructSize returns the size of the struct that the declared pointer points to, or 0.
func (d Declaration) StructSize() int64 {
	if t := d.pointee().typ; isStruct(t) {
		return int64(t.Int("size") / 8)
	}
	return 0
}

// IsVectorOfStructs reports whether a variable is a std::vector of the user's own structs, with several members.
func IsVectorOfStructs(v *ssa.Node) bool {
	t := bare(v.Node("type"))
	parameter, _ := t.Node("templateParams").At(0).(*ssa.Node)
	element := bare(parameter.Node("type"))
	members := 0
	for i := 0; isStruct(element) && element.Node("elements").At(i) != nil; i++ {
		if m, _ := element.Node("elements").At(i).(*ssa.Node); tag(m) == "DW_TAG_member" && !strings.HasPrefix(m.Text("name"), "_") {
			members++
		}
	}
	return Plain(t.Text("name")) == "vector" && members > 1
}

// objectAt prefers the variables that are in scope at user, which may be nil.
func objectAt(address ssa.Value, layout *ssa.Layout, user *ssa.Node, steps int) Declaration {
	if g, ok := address.(*ssa.Global); ok {
		return variable(g.Meta.Get("dbg").Node("var"))
	}
	if r := recordOf(address, user); r != nil && r.Kind == ssa.DeclareRecord {
		return variable(r.Variable)
	} else if r != nil && r.Expr.At(0) == nil {
		return variable(r.Variable).pointee()
	}
	if a, ok := layout.AddressOf(address); ok && steps > 0 {
		d := objectAt(a.Base, layout, user, steps-1)
		d.offset += a.Offset
		return d
	}
	if load, ok := address.(*ssa.Instr); ok && load.Op == ssa.OpLoad && steps > 0 {
		return objectAt(load.Address(), layout, user, steps-1).scalar().pointee()
	}
	return Declaration{}
}

func variable(v *ssa.Node) Declaration { return Declaration{Name: v.Text("name"), typ: v.Node("type")} }

func (d Declaration) pointee() Declaration {
	if t := bare(d.typ); isPointer(t) {
		return Declaration{Name: d.Name, Indirect: true, typ: bare(t.Node("baseType")), through: tag(t) == "DW_TAG_pointer_type"}
	}
	return Declaration{}
}

// scalar goes down through arrays and structs to what is at the offset.
func (d Declaration) scalar() Declaration {
	t := bare(d.typ)
	if size := int64(t.Int("size") / 8); size > 0 {
		d.offset = (d.offset%size + size) % size
	}
	if tag(t) == "DW_TAG_array_type" {
		d.typ, d.through = t.Node("baseType"), true
		return d.scalar()
	}
	for i := 0; isStruct(t) && t.Node("elements").At(i) != nil; i++ {
		m, _ := t.Node("elements").At(i).(*ssa.Node)
		if within := d.offset - int64(m.Int("offset")/8); 0 <= within && within < sizeOfPart(m) {
			return d.member(m, within).scalar()
		}
	}
	return d
}

// sizeOfPart returns the bytes of a member or of a base class, and else 0.
func sizeOfPart(m *ssa.Node) int64 {
	switch tag(m) {
	case "DW_TAG_member":
		return int64(m.Int("size") / 8)
	case "DW_TAG_inheritance":
		if size := bare(m).Int("size") / 8; size > 1 { // an empty one takes no room
			return int64(size)
		}
	}
	return 0
}

func (d Declaration) member(m *ssa.Node, offset int64) Declaration {
	switch name := m.Text("name"); {
	case name == "":
	case name[0] == '_': // a library's own, so that the user knows it by the name of the whole
		return Declaration{Name: d.Name, Indirect: d.Indirect, contained: true}
	case d.Name == "this":
		d.Name, d.through = name, false
	case d.through:
		d.Name, d.through = d.Name+"->"+name, false
	default:
		d.Name += "." + name
	}
	d.typ, d.offset = m.Node("baseType"), offset
	return d
}

func tag(t *ssa.Node) ssa.MDWord {
	word, _ := t.Get("tag").(ssa.MDWord)
	return word
}

// bare looks through typedefs and qualifiers.
func bare(t *ssa.Node) *ssa.Node {
	for t != nil && t.Kind == "DIDerivedType" && !isPointer(t) {
		t = t.Node("baseType")
	}
	return t
}

func isPointer(t *ssa.Node) bool {
	return tag(t) == "DW_TAG_pointer_type" || tag(t) == "DW_TAG_reference_type"
}

func isStruct(t *ssa.Node) bool {
	return tag(t) == "DW_TAG_structure_type" || tag(t) == "DW_TAG_class_type"
}
