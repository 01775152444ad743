package pointer

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// A Field is the place for one pointer, at a constant offset in a global or an alloca.
type Field struct {
	Variable ssa.Value
	Offset   int64
}

// FieldOf returns the field that a load, a store or a call of posix_memalign accesses, if it is one.
func FieldOf(in *ssa.Instr) (Field, bool) {
	if in.Block() == nil {
		return Field{}, false
	}
	base, offset := Split(layoutOf(in), in.Arg(addressIndex(in)))
	_, global := base.(*ssa.Global)
	alloca, local := base.(*ssa.Instr)
	return Field{base, offset}, global || local && alloca.Op == ssa.OpAlloca
}

func layoutOf(in *ssa.Instr) *ssa.Layout { return in.Block().Func().Module().Layout }

// addressIndex returns the operand that is the address of a load, a store or a call of posix_memalign.
func addressIndex(in *ssa.Instr) int {
	if in.Op == ssa.OpStore {
		return 1
	}
	return 0
}

// IsMemalign reports whether the instruction calls the C library's posix_memalign.
func IsMemalign(in *ssa.Instr) bool { return libc.Called(in).Param(libc.Block) == 0 }

// Contents is what the module does with a field.
type Contents struct {
	// Accesses read or write just its pointer. They are plain loads and stores, and calls of posix_memalign.
	Accesses []*ssa.Instr
	// Other is the first access that overlaps it and is not like those, or nil.
	Other *ssa.Instr
	// Exposure is a use of its variable that may reach any field, or nil.
	Exposure *ssa.Instr
}

// Known reports whether nothing but its Accesses reaches the field. Of a global, it says nothing about
// other modules and initialisers.
func (c *Contents) Known() bool { return c.Other == nil && c.Exposure == nil }

// Written lists the values that are put in the field. What posix_memalign allocates is that call.
func (c *Contents) Written() (values []ssa.Value) {
	for _, in := range c.Accesses {
		if in.Op == ssa.OpStore {
			values = append(values, in.Arg(0))
		} else if in.Op != ssa.OpLoad {
			values = append(values, in)
		}
	}
	return values
}

// A variable is the uses of a global or an alloca.
type variable struct {
	accesses []access
	exposure *ssa.Instr
	fields   map[int64]*Contents
}

type access struct {
	in           *ssa.Instr
	offset, size int64
	isPointer    bool
}

// Contents returns the accesses of a field. For one in a global, the tracer must have Symbols. Once a pass
// has erased an access, the variable is looked at again.
func (t *Tracer) Contents(f Field) *Contents {
	v := t.variables[f.Variable]
	if v == nil || v.fields[f.Offset] != nil && slices.ContainsFunc(v.fields[f.Offset].Accesses, isErased) {
		v = t.newVariable(f.Variable)
	}
	if v.fields[f.Offset] == nil {
		if slices.ContainsFunc(v.accesses, func(a access) bool { return isErased(a.in) }) {
			v = t.newVariable(f.Variable)
		}
		v.fields[f.Offset] = v.contents(f.Offset)
	}
	return v.fields[f.Offset]
}

func isErased(in *ssa.Instr) bool { return in.Block() == nil }

func (t *Tracer) newVariable(base ssa.Value) *variable {
	v := &variable{fields: map[int64]*Contents{}}
	if ssa.IsConst(base) {
		v.gather(base, t.Symbols.Uses[base])
	}
	v.gather(base, ssa.UsesOf(base))
	if t.variables == nil {
		t.variables = map[ssa.Value]*variable{}
	}
	t.variables[base] = v
	return v
}

func (v *variable) gather(base ssa.Value, uses []ssa.Use) {
	for _, u := range uses {
		in := u.User
		if isErased(in) { // since Symbols listed it; what took its place is not known
			v.exposure = in
			continue
		}
		layout := layoutOf(in)
		switch from, offset := Split(layout, in.Arg(u.Index)); {
		case from != base:
			v.exposure = in
		case in.Address() != nil && u.Index == addressIndex(in) && layout.Sized(in.AccessType()):
			t := in.AccessType()
			v.accesses = append(v.accesses, access{in, offset, layout.StoreSize(t), t == ssa.Ptr && in.IsPlainAccess()})
		case u.Index == 0 && IsMemalign(in):
			v.accesses = append(v.accesses, access{in, offset, layout.Size(ssa.Ptr), true})
		case u.Index == 0 && in.Op == ssa.OpGEP:
			v.gather(base, in.Uses())
		case in.LifetimeObject() == nil:
			v.exposure = in
		}
	}
}

func (v *variable) contents(offset int64) *Contents {
	c := &Contents{Exposure: v.exposure}
	for _, a := range v.accesses {
		switch {
		case a.offset >= offset+layoutOf(a.in).Size(ssa.Ptr) || a.offset+a.size <= offset:
		case a.offset == offset && a.isPointer:
			c.Accesses = append(c.Accesses, a.in)
		case c.Other == nil:
			c.Other = a.in
		}
	}
	return c
}
