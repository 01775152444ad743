package promote

// This file decides whether and where an alloca is split. It is cut wherever an access starts or
// ends, so that each access covers whole pieces. The declared type only suggests how to move bytes
// that are copied and never looked at; padding is moved too, as it may be another union member.

import (
	"math/bits"
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// Beyond these limits, a copy of the pieces would be slower than a copy of the memory.
const (
	maxBytes  = 512
	maxPieces = 48
)

// A span is a range of bytes.
type span struct{ start, end int64 }

func (s span) size() int64            { return s.end - s.start }
func (s span) covers(inner span) bool { return s.start <= inner.start && inner.end <= s.end }
func (s span) overlaps(t span) bool   { return s.start < t.end && t.start < s.end }

// A field is a scalar or vector within an access or an object.
type field struct {
	span
	typ  *ssa.Type
	path []int64 // where it is in an aggregate
}

// An access is a use of the alloca: a load, a store, a copy, a fill or a lifetime marker.
type access struct {
	span
	ssa.Use
	fields []field // of a load or store
}

type piece struct {
	span
	typ    *ssa.Type
	alloca *ssa.Instr
}

type partition struct {
	layout    *ssa.Layout
	alloca    *ssa.Instr
	whole     span
	addresses []*ssa.Instr // the alloca, and what is derived from it
	accesses  []access
	pieces    []*piece
}

// plan returns how to split an alloca, or nil if it has to stay as it is.
func plan(alloca *ssa.Instr) *partition {
	layout := alloca.Block().Func().Module().Layout
	p := &partition{layout: layout, alloca: alloca, whole: span{0, layout.Size(alloca.ElemType)}}
	if p.whole.size() > maxBytes || !p.findAccesses() || !p.cut() {
		return nil
	}
	if slices.ContainsFunc(p.accesses, func(a access) bool { return !p.canRewrite(a) }) {
		return nil
	}
	return p
}

func (p *partition) findAccesses() bool {
	p.addresses = []*ssa.Instr{p.alloca}
	offsets, seen := []int64{0}, map[*ssa.Instr]bool{}
	for i := 0; i < len(p.addresses); i++ {
		for _, u := range p.addresses[i].Uses() {
			if address, ok := p.layout.AddressOf(u.User); ok && len(address.Terms) == 0 {
				p.addresses, offsets = append(p.addresses, u.User), append(offsets, offsets[i]+address.Offset)
				continue
			}
			if offsets[i] < 0 || offsets[i] > p.whole.end {
				return false
			}
			a, ok := p.classify(u, offsets[i])
			if !ok || !p.whole.covers(a.span) || seen[u.User] {
				return false
			}
			p.accesses, seen[u.User] = append(p.accesses, a), true
		}
	}
	return true
}

func (p *partition) classify(u ssa.Use, offset int64) (a access, ok bool) {
	in := u.User
	switch {
	case isAccess(u):
		t := in.AccessType()
		if !p.layout.Sized(t) || p.layout.Size(t) > maxBytes {
			return a, false
		}
		a = access{span{offset, offset + p.layout.StoreSize(t)}, u, p.fieldsOf(t, offset, nil)}
		return a, !slices.ContainsFunc(a.fields, func(f field) bool { return !isBytes(f.typ) })
	case marksLifetime(in, p.whole.size()):
		return access{span: p.whole, Use: u}, offset == 0
	case isCopy(in) && u.Index < 2, isFill(in) && u.Index == 0:
		size, constant := in.Arg(2).(ssa.Int)
		plain := in.Op == ssa.OpCall && in.Arg(3) == ssa.Value(ssa.False)
		return access{span: span{offset, offset + size.Int64()}, Use: u}, plain && constant && size.Uint64() <= maxBytes
	}
	return a, false
}

func isCopy(in *ssa.Instr) bool { return in.Calls("llvm.memcpy") || in.Calls("llvm.memmove") }
func isFill(in *ssa.Instr) bool { return in.Calls("llvm.memset") && in.Arg(1).Type() == ssa.I8 }

// isBytes reports whether a value of type t is exactly the bytes that it takes in memory.
func isBytes(t *ssa.Type) bool { return t == ssa.Ptr || t.Scalar().Bits > 0 && t.Scalar().Bits%8 == 0 }

func (p *partition) fieldsOf(t *ssa.Type, offset int64, path []int64) []field {
	var fields []field
	switch {
	case p.layout.Size(t) == 0:
	case t.IsAggregate():
		for i := range max(t.Len, int64(len(t.Fields))) {
			fields = append(fields, p.fieldsOf(t.Member(i), offset+p.layout.FieldOffset(t, int(i)), append(slices.Clip(path), i))...)
		}
	default:
		fields = []field{{span{offset, offset + p.layout.StoreSize(t)}, t, path}}
	}
	return fields
}

// cut makes the pieces, and reports whether they are few enough.
func (p *partition) cut() bool {
	var cuts []int64
	var typed []field
	var untyped []span
	for _, a := range p.accesses {
		for _, f := range a.fields {
			cuts, typed = append(cuts, f.start, f.end), append(typed, f)
		}
		if isCopy(a.User) || isFill(a.User) {
			cuts, untyped = append(cuts, a.start, a.end), append(untyped, a.span)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i := 1; i < len(cuts) && len(p.pieces) <= maxPieces; i++ {
		s := span{cuts[i-1], cuts[i]}
		if t := pieceType(s, typed); t != nil {
			p.pieces = append(p.pieces, &piece{span: s, typ: t})
		} else if slices.ContainsFunc(untyped, s.overlaps) {
			p.cutUntyped(s)
		}
	}
	return len(p.pieces) <= maxPieces
}

// pieceType returns the type for bytes that loads or stores touch, or nil if none does.
func pieceType(s span, typed []field) *ssa.Type {
	// Where types disagree, the one wins that would lose most by a detour through another.
	preference := []ssa.TypeKind{ssa.FloatKind, ssa.IntKind, ssa.PtrKind, ssa.VectorKind}
	var best *ssa.Type
	for _, f := range typed {
		if !f.covers(s) {
			continue
		}
		t := f.typ
		if f.span != s {
			if t = t.Scalar(); int64(t.Bits) != 8*s.size() {
				t = ssa.IntType(int(8 * s.size()))
			}
		}
		if best == nil || slices.Index(preference, t.Kind) > slices.Index(preference, best.Kind) {
			best = t
		}
	}
	return best
}

func (p *partition) cutUntyped(s span) {
	at := s.start
	integersUpTo := func(end int64) {
		for at < end {
			size := min(8, int64(1)<<(bits.Len64(uint64(end-at))-1))
			p.pieces = append(p.pieces, &piece{span: span{at, at + size}, typ: ssa.IntType(int(8 * size))})
			at += size
		}
	}
	for _, f := range p.fieldsOf(p.alloca.ElemType, 0, nil) {
		if s.covers(f.span) && isBytes(f.typ) && f.size() > 1 {
			integersUpTo(f.start)
			p.pieces, at = append(p.pieces, &piece{span: f.span, typ: f.typ}), f.end
		}
	}
	integersUpTo(s.end)
}

// within returns the pieces that make up s.
func (p *partition) within(s span) []*piece {
	return slices.DeleteFunc(slices.Clone(p.pieces), func(q *piece) bool { return !s.covers(q.span) })
}

func (p *partition) canRewrite(a access) bool {
	if isFill(a.User) {
		pattern, constant := a.User.Arg(1).(ssa.Int)
		wide := slices.ContainsFunc(p.within(a.span), func(q *piece) bool { return q.size() > 8 })
		return constant && (pattern.Int64() == 0 || !wide)
	}
	return !slices.ContainsFunc(a.fields, func(f field) bool {
		pieces := p.within(f.span)
		isNoLane := func(q *piece) bool { return 8*q.size() != int64(f.typ.Elem.Bits) }
		// A pointer in parts would forget its object, and one undefined lane would spoil the others.
		return len(pieces) > 1 && (f.typ.IsPtr() || f.typ.Kind == ssa.VectorKind && slices.ContainsFunc(pieces, isNoLane))
	})
}
