package ssa

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Layout gives the sizes, alignments and offsets of types, in bytes, for one target.
type Layout struct {
	BigEndian bool

	text      string
	pointers  map[int]pointerSpec // by address space
	ints      map[int]int64       // width in bits → alignment
	floats    map[int]int64
	vectors   map[int]int64
	aggregate int64
	structs   sync.Map // *Type → *structShape; function passes ask concurrently
}

// A structShape is remembered, as working it out takes a walk over every struct inside.
type structShape struct {
	align   int64
	offsets []int64 // of each field, and then where the last one ends
}

type pointerSpec struct{ size, align int64 }

// ParseLayout reads an LLVM data layout string. The empty string gives LLVM's defaults.
func ParseLayout(text string) (*Layout, error) {
	l := &Layout{
		text:      text,
		pointers:  map[int]pointerSpec{0: {8, 8}},
		ints:      map[int]int64{1: 1, 8: 1, 16: 2, 32: 4, 64: 4},
		floats:    map[int]int64{},
		vectors:   map[int]int64{},
		aggregate: 1,
	}
	for spec := range strings.SplitSeq(text, "-") {
		if err := l.add(spec); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *Layout) add(spec string) error {
	if spec == "E" {
		l.BigEndian = true
	}
	if spec == "" || !strings.ContainsAny(spec[:1], "pifva") {
		return nil
	}
	var nums []int
	for i, part := range strings.Split(spec[1:], ":") {
		if i == 0 {
			part = "0" + strings.TrimLeft(part, "ue") // flags of pointers, and a number that may be absent
		}
		n, err := strconv.Atoi(part)
		if err != nil || n < 0 {
			return fmt.Errorf("%q is not a data layout specification", spec)
		}
		nums = append(nums, n)
	}
	if len(nums) < 2 || spec[0] == 'p' && len(nums) < 3 {
		return fmt.Errorf("data layout specification %q has no alignment", spec)
	}
	align := int64(max(nums[1]/8, 1))
	switch spec[0] {
	case 'p':
		l.pointers[nums[0]] = pointerSpec{int64(nums[1] / 8), int64(max(nums[2]/8, 1))}
	case 'i':
		l.ints[nums[0]] = align
	case 'f':
		l.floats[nums[0]] = align
	case 'v':
		l.vectors[nums[0]] = align
	case 'a':
		l.aggregate = align
	}
	return nil
}

// String returns the text that the layout was parsed from.
func (l *Layout) String() string { return l.text }

func (l *Layout) pointer(addrSpace int) pointerSpec {
	if p, ok := l.pointers[addrSpace]; ok {
		return p
	}
	return l.pointers[0]
}

// IntPtr returns the integer type that is as wide as a plain pointer.
func (l *Layout) IntPtr() *Type { return IntType(int(l.pointers[0].size) * 8) }

// Sized reports whether t has a size that is known at compile time. The other methods require it.
func (l *Layout) Sized(t *Type) bool {
	switch t.Kind {
	case IntKind, FloatKind, PtrKind:
		return true
	case ArrayKind, VectorKind:
		return !t.Scalable && l.Sized(t.Elem)
	case StructKind:
		if _, known := l.structs.Load(t); known {
			return true
		}
		return !t.Opaque && !slices.ContainsFunc(t.Fields, func(f *Type) bool { return !l.Sized(f) })
	}
	return false
}

func (l *Layout) bits(t *Type) int64 {
	switch t.Kind {
	case PtrKind:
		return l.pointer(t.AddrSpace).size * 8
	case VectorKind:
		return t.Len * l.bits(t.Elem)
	}
	return int64(t.Bits)
}

// StoreSize returns the number of bytes that a load or store of t touches.
func (l *Layout) StoreSize(t *Type) int64 {
	switch t.Kind {
	case ArrayKind:
		return t.Len * l.Size(t.Elem)
	case StructKind:
		return roundUp(l.FieldOffset(t, len(t.Fields)), l.Align(t))
	}
	return (l.bits(t) + 7) / 8
}

// Size returns the distance between consecutive elements of type t in an array.
func (l *Layout) Size(t *Type) int64 { return roundUp(l.StoreSize(t), l.Align(t)) }

// Align returns the alignment that the ABI demands for t.
func (l *Layout) Align(t *Type) int64 {
	switch t.Kind {
	case IntKind:
		return l.intAlign(t.Bits)
	case PtrKind:
		return l.pointer(t.AddrSpace).align
	case FloatKind:
		return listedOrNatural(l.floats, l.bits(t))
	case VectorKind:
		return listedOrNatural(l.vectors, l.bits(t))
	case ArrayKind:
		return l.Align(t.Elem)
	case StructKind:
		return l.shape(t).align
	}
	return 1
}

// intAlign follows the next wider listed integer, or else the widest.
func (l *Layout) intAlign(width int) int64 {
	if align, ok := l.ints[width]; ok {
		return align
	}
	next, widest := 0, 0
	for w := range l.ints {
		widest = max(widest, w)
		if w > width && (next == 0 || w < next) {
			next = w
		}
	}
	if next == 0 {
		next = widest
	}
	return l.ints[next]
}

func listedOrNatural(listed map[int]int64, width int64) int64 {
	if align, ok := listed[int(width)]; ok {
		return align
	}
	return 1 << bits.Len64(uint64(max(width+7, 8)/8-1))
}

// FieldOffset returns the offset of member i of a struct or an array; with i past the last, where that one ends.
func (l *Layout) FieldOffset(t *Type, i int) int64 {
	if t.Kind != StructKind {
		return int64(i) * l.Size(t.Elem)
	}
	return l.shape(t).offsets[min(i, len(t.Fields))]
}

func (l *Layout) shape(t *Type) *structShape {
	if known, ok := l.structs.Load(t); ok {
		return known.(*structShape)
	}
	s, end := &structShape{align: 1}, int64(0)
	if !t.Packed {
		s.align = l.aggregate
	}
	for _, f := range t.Fields {
		if !t.Packed {
			s.align, end = max(s.align, l.Align(f)), roundUp(end, l.Align(f))
		}
		s.offsets, end = append(s.offsets, end), end+l.Size(f)
	}
	s.offsets = append(s.offsets, end)
	if l.Sized(t) { // any other may still be waiting for its fields
		l.structs.Store(t, s)
	}
	return s
}

func roundUp(n, align int64) int64 { return (n + align - 1) / align * align }

// An Address is Base + Offset + the sum of Terms, in bytes. It is all that analyses may know of a
// getelementptr, whose types LLVM does not preserve.
type Address struct {
	Base   Value
	Offset int64
	Terms  []Term
	Flags  Flags
}

// A Term is an index, sign-extended or truncated to the width of a pointer, times Scale.
type Term struct {
	Index Value
	Scale int64
}

// AddressOf decomposes one getelementptr, instruction or constant, that gives a scalar pointer.
func (l *Layout) AddressOf(v Value) (Address, bool) {
	switch g := v.(type) {
	case *Instr:
		if g.Op == OpGEP && g.typ.IsPtr() {
			return l.address(g.ElemType, g.args, g.Flags)
		}
	case *ConstExpr:
		if g.Op == OpGEP && g.Typ.IsPtr() {
			return l.address(g.ElemType, g.Args, g.Flags)
		}
	}
	return Address{}, false
}

func (l *Layout) address(t *Type, args []Value, flags Flags) (Address, bool) {
	if !l.Sized(t) {
		return Address{}, false
	}
	a := Address{Base: args[0], Flags: flags}
	for i, index := range args[1:] {
		c, constant := index.(Int)
		if i > 0 && t.Kind == StructKind {
			a.Offset += l.FieldOffset(t, int(c.value))
			t = t.Fields[c.value]
			continue
		}
		if i > 0 {
			t = t.Elem
		}
		if constant {
			a.Offset += c.value * l.Size(t)
		} else {
			a.Terms = append(a.Terms, Term{index, l.Size(t)})
		}
	}
	return a, true
}
