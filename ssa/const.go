package ssa

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// Int is an integer constant that an int64 can hold. Wider ones are Literals.
type Int struct {
	typ   *Type
	value int64
}

// ConstInt returns n, wrapped to the width of t.
func ConstInt(t *Type, n int64) Int {
	if shift := 64 - t.Bits; shift > 0 {
		n = n << shift >> shift
	}
	return Int{t, n}
}

// The constants of type i1.
var (
	True  = ConstInt(I1, 1)
	False = ConstInt(I1, 0)
)

// Int64 returns the value, sign-extended: for True it is -1.
func (c Int) Int64() int64 { return c.value }

// Uint64 returns the value, zero-extended. Of a type wider than 64 bits it gives the low ones.
func (c Int) Uint64() uint64 {
	shift := max(64-c.typ.Bits, 0)
	return uint64(c.value) << shift >> shift
}

// Float is a float or double constant. Those of other floating-point types are Literals.
type Float struct {
	typ  *Type
	bits uint64
}

// ConstFloat returns x, which t must hold exactly. A float NaN has its payload in the top bits.
func ConstFloat(t *Type, x float64) Float { return Float{t, math.Float64bits(x)} }

// Float64 returns the value.
func (c Float) Float64() float64 { return math.Float64frombits(c.bits) }

// A Literal is a constant that is known by its spelling and mentions no other value: null, undef,
// poison, zeroinitializer, none, a string, a long array of plain data, a wide number, or inline assembly.
type Literal struct {
	Typ  *Type
	Text string
}

// Undef returns the undefined value of a type.
func Undef(t *Type) Value { return Literal{t, "undef"} }

// Poison returns the poison value of a type.
func Poison(t *Type) Value { return Literal{t, "poison"} }

// IsUndef reports whether v is undef or poison.
func IsUndef(v Value) bool {
	c, ok := v.(Literal)
	return ok && (c.Text == "undef" || c.Text == "poison")
}

// Zero returns the value of a type whose bits are all zero.
func Zero(t *Type) Value {
	switch {
	case t.IsInt():
		return Int{t, 0}
	case t == F32, t == F64:
		return Float{t, 0}
	case t.IsPtr():
		return Literal{t, "null"}
	}
	return Literal{t, "zeroinitializer"}
}

// An Aggregate is a constant struct, array or vector.
type Aggregate struct {
	Typ   *Type
	Elems []Value
}

// A ConstExpr is a constant that the linker computes. One that an instruction could compute has its parts in
// the fields of an Instr of the same names. Any other has OpUnknown and a Template, such as
// "splat (i32 \x00)" or "dso_local_equivalent \x00".
type ConstExpr struct {
	Typ      *Type
	Op       Op
	Flags    Flags
	Pred     Predicate
	ElemType *Type
	Args     []Value
	Template Template
}

// A BlockAddress is the address of a block, which is thereby pinned.
type BlockAddress struct {
	Typ   *Type
	Func  *Func
	Block *Block
}

// Type returns the type of the constant.
func (c Int) Type() *Type { return c.typ }

// Type returns the type of the constant.
func (c Float) Type() *Type { return c.typ }

// Type returns the type of the constant.
func (c Literal) Type() *Type { return c.Typ }

// Type returns the type of the constant.
func (c *Aggregate) Type() *Type { return c.Typ }

// Type returns the type of the constant.
func (c *ConstExpr) Type() *Type { return c.Typ }

// Type returns the type of the constant.
func (c *BlockAddress) Type() *Type { return c.Typ }

func (Int) isValue()           {}
func (Float) isValue()         {}
func (Literal) isValue()       {}
func (*Aggregate) isValue()    {}
func (*ConstExpr) isValue()    {}
func (*BlockAddress) isValue() {}

// Parts returns the elements of an aggregate or the operands of a constant expression, and nil for any
// other value. The slice is read-only.
func Parts(v Value) []Value {
	switch c := v.(type) {
	case *Aggregate:
		return c.Elems
	case *ConstExpr:
		return c.Args
	}
	return nil
}

// ConstString returns the array of bytes that C makes of s.
func ConstString(s string) Value {
	return Literal{Typ: ArrayType(int64(len(s)+1), I8), Text: "c" + quote(s+"\x00")}
}

// VisitSymbols calls visit for each global or function that v is or, as a constant, mentions.
func VisitSymbols(v Value, visit func(Value)) {
	switch c := v.(type) {
	case *Global, *Func:
		visit(v)
	case *BlockAddress:
		visit(c.Func)
	}
	for _, part := range Parts(v) {
		VisitSymbols(part, visit)
	}
}

// Substitute returns v with each part that has no parts replaced. It is v itself if none changes.
func Substitute(v Value, replace func(Value) Value) Value {
	parts := seq.Map(Parts(v), func(part Value) Value { return Substitute(part, replace) })
	if parts == nil {
		return replace(v)
	}
	if slices.Equal(parts, Parts(v)) {
		return v
	}
	if c, ok := v.(*ConstExpr); ok {
		copied := *c
		copied.Args = parts
		return &copied
	}
	return &Aggregate{Typ: v.Type(), Elems: parts}
}
