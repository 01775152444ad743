package layout

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A leaf is a scalar of the struct, or an array of them.
type leaf struct {
	path     string // such as "f2[#].x", where # stands for a subscript
	typ      string
	length   int // of the array, or 0
	bitfield bool
	unread   bool
}

func (l leaf) at(subscript any) string {
	return strings.ReplaceAll(l.path, "#", fmt.Sprint(subscript))
}

// A shape is a random struct. Its first member is a plain scalar that is read.
type shape struct {
	text   string
	leaves []leaf
	nested []string // the members of type struct @inner
}

var scalarTypes = []string{"char", "unsigned char", "short", "int", "unsigned", "long", "float", "double", "double", "long"}

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

func newShape(r *rand.Rand) shape {
	var s shape
	x, y := pick(r, scalarTypes), pick(r, scalarTypes)
	var members []string
	for i := range 2 + r.IntN(7) {
		name, typ, length := fmt.Sprint("f", i), pick(r, scalarTypes), 2+r.IntN(4)
		declare := func(format string, args ...any) { members = append(members, fmt.Sprintf(format, args...)) }
		add := func(l leaf) {
			l.path, l.unread = name+l.path, i > 0 && r.IntN(6) == 0
			s.leaves = append(s.leaves, l)
		}
		switch kind := r.IntN(12); {
		case i == 0 || kind < 6:
			declare("%s %s;", typ, name)
			add(leaf{typ: typ})
		case kind < 8:
			declare("%s %s[%d];", typ, name, length)
			add(leaf{path: "[#]", typ: typ, length: length})
		case kind < 10:
			declare("struct @inner %s;", name)
			add(leaf{path: ".x", typ: x})
			add(leaf{path: ".y", typ: y})
			s.nested = append(s.nested, name)
		case kind < 11:
			declare("struct @inner %s[%d];", name, length)
			add(leaf{path: "[#].x", typ: x, length: length})
			add(leaf{path: "[#].y", typ: y, length: length})
		default:
			declare("unsigned %sa : 7, %[1]sb : 11;", name)
			add(leaf{path: "a", typ: "unsigned", bitfield: true})
			add(leaf{path: "b", typ: "unsigned", bitfield: true})
		}
	}
	s.text = fmt.Sprintf("struct @inner { %s x; %s y; };\ntypedef struct { %s } @T;\n", x, y, strings.Join(members, " "))
	return s
}
