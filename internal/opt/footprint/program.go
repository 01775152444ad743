// Package footprint bounds the memory that a piece of code may touch, and how long it runs.
//
// The bounds are interval arithmetic, written as a small program that the runtime evaluates just
// before the code runs. That needs no affine subscripts: a loaded index is bounded by the least and
// the greatest element of the array that it comes from, and a row by the table of rows. A range may
// be too wide, which costs a copy. It is never too narrow.
package footprint

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/ssa"
)

// A Range is a step of a program, and stands for the integers that it will give. The zero Range is empty.
type Range uint16

// The flags of a step that loads.
const (
	flagPointers = 1 << iota
	flagSteady
	flagThrough
	flagTyped
)

// A step is the runtime's struct weft_step.
type step struct {
	op           ranges.Op
	bytes, flags uint8
	a, b         Range
	k            int64
}

// traits is what is known of a range at compile time.
type traits struct {
	openBelow, openAbove bool // that end is too far off to be of use
	natural              bool // it is never negative
	loaded               bool // it depends on what the code loads
}

func (t traits) open() bool { return t.openBelow || t.openAbove }

// maxSteps leaves room, below the most that a Range can count, for what is under way when it is reached.
const maxSteps = 1 << 14

// A Program is steps, of which equal ones are one.
type Program struct {
	ranges.Algebra[Range]
	steps  []step
	traits []traits
	index  map[step]Range
	args   []ssa.Value
}

// newProgram returns a program that has only the empty range.
func newProgram() *Program {
	p := &Program{steps: []step{{}}, traits: []traits{{natural: true}}, index: map[step]Range{}}
	p.Domain = p
	return p
}

func (p *Program) add(s step, t traits) Range {
	if r, ok := p.index[s]; ok {
		return r
	}
	if len(p.steps) == math.MaxUint16 {
		panic("a footprint has too many steps")
	}
	a, b := p.traits[s.a], p.traits[s.b]
	t.loaded = t.loaded || a.loaded || b.loaded
	t.openBelow = t.openBelow && !t.natural
	p.index[s] = Range(len(p.steps))
	p.steps, p.traits = append(p.steps, s), append(p.traits, t)
	return p.index[s]
}

// Bounded reports whether both ends of r are likely to be of use.
func (p *Program) Bounded(r Range) bool { return !p.traits[r].open() }

// Constant returns the number in r, if it is known at compile time.
func (p *Program) Constant(r Range) (int64, bool) { return p.steps[r].k, p.steps[r].op == ranges.Const }

func (p *Program) is(r Range, n int64) bool { return p.steps[r] == step{op: ranges.Const, k: n} }

// Arg returns the range of a value that is known before the code runs.
func (p *Program) Arg(v ssa.Value) Range {
	if n, ok := v.(ssa.Int); ok {
		return p.Const(n.Int64())
	}
	return p.Unary(ranges.Arg, 0, placeIn(&p.args, v))
}

// placeIn returns the index of v in a list, to which it adds v if need be.
func placeIn(list *[]ssa.Value, v ssa.Value) int64 {
	*list = seq.Add(*list, v)
	return int64(slices.Index(*list, v))
}

// Apply adds a step, unless an identity gives its result.
func (p *Program) Apply(op ranges.Op, a, b Range, k int64) Range {
	_, fixed := p.Constant(a)
	if op == ranges.Mul && fixed {
		a, b = b, a
	}
	switch n, constant := p.Constant(b); {
	case op == ranges.Add && p.is(a, 0):
		return b
	case op == ranges.Add && p.is(b, 0), (op == ranges.Mul || op == ranges.Div) && p.is(b, 1), op == ranges.Unsigned && fixed && p.traits[a].natural:
		return a
	case op == ranges.Sub && constant && p.Bounded(b):
		return p.Plus(a, -n)
	case op == ranges.Hull && (a == 0 || b == 0 || a == b):
		return max(a, b)
	case op == ranges.Meet && (a == 0 || b == 0 || a == b):
		return min(a, b)
	}
	s := step{op: op, a: a, b: b, k: k}
	return p.add(s, p.traitsOf(s))
}

func (p *Program) traitsOf(s step) traits {
	x, y := p.traits[s.a], p.traits[s.b]
	of := func(openBelow, openAbove, natural bool) traits { return traits{openBelow, openAbove, natural, false} }
	alike := func(open, natural bool) traits { return of(open, open, natural) }
	switch s.op {
	case ranges.Const:
		return of(s.k == math.MinInt64, s.k == math.MaxInt64, s.k >= 0)
	case ranges.Add, ranges.Hull:
		return of(x.openBelow || y.openBelow, x.openAbove || y.openAbove, x.natural && y.natural)
	case ranges.Sub:
		return of(x.openBelow || y.openAbove, x.openAbove || y.openBelow, false)
	case ranges.Mul:
		if n, constant := p.Constant(s.b); n < 0 && constant {
			return of(x.openAbove, x.openBelow, false)
		} else if constant {
			return of(n > 0 && x.openBelow, n > 0 && x.openAbove, x.natural)
		}
		return alike(x.open() || y.open(), x.natural && y.natural)
	case ranges.Div:
		return alike(x.open(), x.natural && y.natural)
	case ranges.Rem:
		return alike(x.open() && y.open(), x.natural)
	case ranges.Shr:
		return x
	case ranges.And:
		return alike(x.open() && y.open(), x.natural || y.natural)
	case ranges.Or:
		return alike(x.open() || y.open(), x.natural && y.natural)
	case ranges.Min:
		return of(x.openBelow || y.openBelow, x.openAbove && y.openAbove, x.natural && y.natural)
	case ranges.Max:
		return of(x.openBelow && y.openBelow, x.openAbove || y.openAbove, x.natural || y.natural)
	case ranges.Meet:
		return of(x.openBelow && y.openBelow, x.openAbove && y.openAbove, x.natural || y.natural)
	case ranges.Between:
		return of(x.openBelow, y.openAbove, x.natural)
	case ranges.Least:
		return alike(x.openBelow, x.natural)
	case ranges.Greatest:
		return alike(x.openAbove, x.natural)
	case ranges.Signed, ranges.Unsigned:
		return alike(x.open() && s.k > ranges.Narrow, s.op == ranges.Unsigned && s.k < 64)
	}
	return traits{}
}

// Below returns the part of a that is less than n.
func (p *Program) Below(a Range, n int64) Range {
	if n <= 0 && p.traits[a].natural {
		return 0
	}
	return p.Meet(a, p.AtMost(p.Const(n-1)))
}

func (p *Program) least(a Range) Range { return p.Unary(ranges.Least, a, 0) }

// Greatest returns the upper end of a, alone.
func (p *Program) Greatest(a Range) Range { return p.Unary(ranges.Greatest, a, 0) }

// UnlessNegative returns r if x turns out to have no negative number, and else r and wide.
func (p *Program) UnlessNegative(x, wide, r Range) Range { return p.unless(p.Below(x, 0), wide, r) }

// unless returns r if trouble turns out empty, as it is expected to, and else r and wide.
func (p *Program) unless(trouble, wide, r Range) Range {
	if trouble == 0 {
		return r
	}
	nothing := p.add(step{op: ranges.Mul, a: trouble, b: p.Const(0)}, traits{})
	t := p.traits[r]
	t.natural = t.natural && p.traits[wide].natural
	return p.add(step{op: ranges.Hull, a: r, b: p.add(step{op: ranges.Add, a: nothing, b: wide}, traits{})}, t)
}

// A Table is a program without the steps that nothing needs, to be laid out as the runtime's struct weft_footprint.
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
	return &ssa.Aggregate{Typ: ssa.StructType(false, seq.Map(fields, ssa.Value.Type)...), Elems: fields}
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
