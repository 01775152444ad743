package ssa

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// TypeKind says which family a type belongs to.
type TypeKind uint8

// The families of types. OtherKind covers those that are only a spelling, such as x86_amx.
const (
	VoidKind TypeKind = iota
	IntKind
	FloatKind
	PtrKind
	ArrayKind
	VectorKind
	StructKind
	FuncKind
	OtherKind
)

// A Type is interned, so equal types are equal pointers. Its fields are read-only.
type Type struct {
	Kind      TypeKind
	Bits      int     // integers and floats
	AddrSpace int     // pointers
	Len       int64   // arrays and vectors
	Elem      *Type   // arrays and vectors; the result of a function
	Fields    []*Type // structs; the parameters of a function
	Scalable  bool    // vectors
	Packed    bool    // structs
	Opaque    bool    // named structs without a body
	Named     bool    // structs that are equal only to themselves
	Variadic  bool    // functions

	id       uint64
	spelling string
}

// The types without parameters.
var (
	Void         = intern(Type{Kind: VoidKind, spelling: "void"})
	I1           = IntType(1)
	I8           = IntType(8)
	I16          = IntType(16)
	I32          = IntType(32)
	I64          = IntType(64)
	I128         = IntType(128)
	Half         = floatType("half", 16)
	BFloat       = floatType("bfloat", 16)
	F32          = floatType("float", 32)
	F64          = floatType("double", 64)
	X86F80       = floatType("x86_fp80", 80)
	F128         = floatType("fp128", 128)
	PPCF128      = floatType("ppc_fp128", 128)
	Ptr          = PtrType(0)
	Label        = OtherType("label")
	Token        = OtherType("token")
	MetadataType = OtherType("metadata")
)

var (
	types      sync.Map // identity → *Type
	lastTypeID atomic.Uint64
)

// intern keys on the ids of the parts, because two modules may give one name to different structs.
func intern(t Type) *Type {
	key := []byte(t.spelling)
	if t.Elem != nil {
		key = binary.LittleEndian.AppendUint64(key, t.Elem.id)
	}
	for _, f := range t.Fields {
		key = binary.LittleEndian.AppendUint64(key, f.id)
	}
	known, ok := types.Load(string(key))
	if !ok {
		t.id = lastTypeID.Add(1)
		known, _ = types.LoadOrStore(string(key), &t)
	}
	return known.(*Type)
}

func floatType(name string, bits int) *Type {
	return intern(Type{Kind: FloatKind, Bits: bits, spelling: name})
}

// IntType returns the integer type of the given width.
func IntType(bits int) *Type {
	return intern(Type{Kind: IntKind, Bits: bits, spelling: "i" + strconv.Itoa(bits)})
}

// PtrType returns the pointer type of an address space.
func PtrType(addrSpace int) *Type {
	spelling := "ptr"
	if addrSpace != 0 {
		spelling = "ptr addrspace(" + strconv.Itoa(addrSpace) + ")"
	}
	return intern(Type{Kind: PtrKind, AddrSpace: addrSpace, spelling: spelling})
}

// OtherType returns a type that weft knows only by its spelling.
func OtherType(spelling string) *Type { return intern(Type{Kind: OtherKind, spelling: spelling}) }

// ArrayType returns [n x elem].
func ArrayType(n int64, elem *Type) *Type {
	spelling := "[" + strconv.FormatInt(n, 10) + " x " + elem.spelling + "]"
	return intern(Type{Kind: ArrayKind, Len: n, Elem: elem, spelling: spelling})
}

// VectorType returns <n x elem>, or <vscale x n x elem>.
func VectorType(n int64, elem *Type, scalable bool) *Type {
	open := "<"
	if scalable {
		open = "<vscale x "
	}
	spelling := open + strconv.FormatInt(n, 10) + " x " + elem.spelling + ">"
	return intern(Type{Kind: VectorKind, Len: n, Elem: elem, Scalable: scalable, spelling: spelling})
}

// StructType returns a literal struct. It keeps fields.
func StructType(packed bool, fields ...*Type) *Type {
	return intern(Type{Kind: StructKind, Fields: fields, Packed: packed, spelling: structBody(packed, fields)})
}

// FuncType returns a signature. It keeps params.
func FuncType(result *Type, variadic bool, params ...*Type) *Type {
	list := seq.Map(params, (*Type).String)
	if variadic {
		list = append(list, "...")
	}
	spelling := result.spelling + " (" + strings.Join(list, ", ") + ")"
	return intern(Type{Kind: FuncKind, Elem: result, Fields: params, Variadic: variadic, spelling: spelling})
}

// NamedStruct returns a new opaque struct, spelled as given, such as "%struct.S" or "%0".
func NamedStruct(spelling string) *Type {
	return &Type{Kind: StructKind, Named: true, Opaque: true, id: lastTypeID.Add(1), spelling: spelling}
}

// SetBody completes a named struct, before it is shared.
func (t *Type) SetBody(packed bool, fields ...*Type) {
	t.Opaque, t.Packed, t.Fields = false, packed, fields
}

func structBody(packed bool, fields []*Type) string {
	body := "{}"
	if len(fields) > 0 {
		body = "{ " + strings.Join(seq.Map(fields, (*Type).String), ", ") + " }"
	}
	if packed {
		return "<" + body + ">"
	}
	return body
}

// String returns LLVM's spelling.
func (t *Type) String() string { return t.spelling }

// IsInt reports whether t is a scalar integer type.
func (t *Type) IsInt() bool { return t.Kind == IntKind }

// IsFloat reports whether t is a scalar floating-point type.
func (t *Type) IsFloat() bool { return t.Kind == FloatKind }

// IsPtr reports whether t is a scalar pointer type.
func (t *Type) IsPtr() bool { return t.Kind == PtrKind }

// IsAggregate reports whether t is a struct or an array.
func (t *Type) IsAggregate() bool { return t.Kind == StructKind || t.Kind == ArrayKind }

// HoldsPointer reports whether t is a pointer, or has one among its elements or fields.
func (t *Type) HoldsPointer() bool {
	return t.IsPtr() || t.Elem != nil && t.Elem.HoldsPointer() || slices.ContainsFunc(t.Fields, (*Type).HoldsPointer)
}

// Scalar returns the element type of a vector, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == VectorKind {
		return t.Elem
	}
	return t
}

// WithScalar returns a type of t's shape, scalar or vector, made of elem.
func (t *Type) WithScalar(elem *Type) *Type {
	if t.Kind == VectorKind {
		return VectorType(t.Len, elem, t.Scalable)
	}
	return elem
}

// Member returns the type of member i of a struct, array or vector, or nil if there is none.
func (t *Type) Member(i int64) *Type {
	switch {
	case t.Kind == StructKind && i >= 0 && i < int64(len(t.Fields)):
		return t.Fields[i]
	case t.Kind == ArrayKind, t.Kind == VectorKind:
		return t.Elem
	}
	return nil
}

// Mangled returns the suffix that stands for t in the name of an overloaded intrinsic.
func (t *Type) Mangled() string {
	switch {
	case t.Kind == PtrKind:
		return "p" + strconv.Itoa(t.AddrSpace)
	case t.Kind == VectorKind && t.Scalable:
		return "nxv" + strconv.FormatInt(t.Len, 10) + t.Elem.Mangled()
	case t.Kind == VectorKind:
		return "v" + strconv.FormatInt(t.Len, 10) + t.Elem.Mangled()
	case t == BFloat:
		return "bf16"
	case t == PPCF128:
		return "ppcf128"
	case t.Kind == FloatKind:
		return "f" + strconv.Itoa(t.Bits)
	}
	return t.spelling
}
