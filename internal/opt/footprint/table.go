package footprint

// This file lays a program out as the runtime's struct weft_footprint.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/ssa"
)

// A Table is a program without the steps that nothing needs.
type Table struct {
	// Args are the values that the runtime must be given.
	Args []ssa.Value

	program *Program
	steps   []step
	place   map[Range]Range
	areas   []*Area
}

// Table starts a table of areas, whose first arguments are the given ones.
func (p *Program) Table(areas []*Area, args ...ssa.Value) *Table {
	return &Table{Args: slices.Clone(args), program: p, steps: []step{{}}, place: map[Range]Range{0: 0}, areas: areas}
}

// Index makes r part of the table, and returns its number there.
func (t *Table) Index(r Range) ssa.Value { return ssa.ConstInt(ssa.I16, int64(t.keep(r))) }

func (t *Table) keep(r Range) Range {
	if place, ok := t.place[r]; ok {
		return place
	}
	s := t.program.steps[r]
	s.a, s.b = t.keep(s.a), t.keep(s.b)
	if s.op == ranges.Arg {
		s.k = placeIn(&t.Args, t.program.args[s.k])
	}
	t.place[r], t.steps = Range(len(t.steps)), append(t.steps, s)
	return t.place[r]
}

// Footprint ends the table, adds its arrays to a module, and returns the struct that points to them.
func (t *Table) Footprint(m *ssa.Module) ssa.Value {
	var areas, steps []ssa.Value
	for _, a := range t.areas {
		areas = append(areas, Struct(t.Index(a.read), t.Index(a.written), t.Index(a.dense)))
	}
	for _, s := range t.steps {
		steps = append(steps, Struct(
			ssa.ConstInt(ssa.I8, int64(s.op)), ssa.ConstInt(ssa.I8, int64(s.bytes)), ssa.ConstInt(ssa.I8, int64(s.flags)),
			ssa.ConstInt(ssa.I16, int64(s.a)), ssa.ConstInt(ssa.I16, int64(s.b)), ssa.ConstInt(ssa.I64, s.k)))
	}
	array := func(name string, elems []ssa.Value) ssa.Value {
		if len(elems) == 0 {
			return ssa.Zero(ssa.Ptr)
		}
		return Private(m, name, ssa.Constant, Array(elems...))
	}
	return Struct(array("weft.steps", steps), array("weft.areas", areas), ssa.ConstInt(ssa.I32, int64(len(steps))),
		ssa.ConstInt(ssa.I32, int64(len(areas))))
}

// Struct returns a constant that is laid out as C would.
func Struct(fields ...ssa.Value) ssa.Value {
	types := make([]*ssa.Type, len(fields))
	for i, field := range fields {
		types[i] = field.Type()
	}
	return &ssa.Aggregate{Typ: ssa.StructType(false, types...), Elems: fields}
}

// Array returns a constant of one or more elements.
func Array(elems ...ssa.Value) ssa.Value {
	return &ssa.Aggregate{Typ: ssa.ArrayType(int64(len(elems)), elems[0].Type()), Elems: elems}
}

// Private adds a global that no other module sees.
func Private(m *ssa.Module, name string, kind ssa.GlobalKind, init ssa.Value) *ssa.Global {
	g := &ssa.Global{Symbol: ssa.Symbol{Name: name, Linkage: "private"}, Kind: kind, ValueType: init.Type(), Init: init}
	m.AddGlobal(g)
	return g
}
