package promote

import (
	"slices"
	"strconv"

	"github.com/weft-compiler/weft/ssa"
)

// split replaces an alloca by one for each of its pieces, if it can.
func split(alloca *ssa.Instr) {
	p := plan(alloca)
	if p == nil {
		return
	}
	declarations := takeDeclarations(alloca)
	for _, q := range p.pieces {
		q.alloca = ssa.Before(alloca).Alloca(q.typ)
		q.alloca.SetType(alloca.Type())
		if alloca.Name != "" {
			q.alloca.Name = alloca.Name + "." + strconv.FormatInt(q.start, 10)
		}
		declarePiece(declarations, q, alloca)
	}
	for _, a := range p.accesses {
		p.rewrite(a)
		a.User.Erase()
	}
	for _, address := range slices.Backward(p.addresses) {
		address.Erase()
	}
}

func (p *partition) rewrite(a access) {
	in, b := a.User, ssa.Before(a.User)
	switch {
	case in.Op == ssa.OpLoad:
		value := ssa.Undef(in.Type())
		for _, f := range a.fields {
			value = withMember(b, value, f.path, p.read(b, f))
		}
		in.ReplaceUses(value)
	case in.Op == ssa.OpStore:
		for _, f := range a.fields {
			p.write(b, f, member(b, in.Arg(0), f))
		}
	case isCopy(in):
		for _, q := range p.within(a.span) {
			p.copyPiece(b, a, q)
		}
	case isFill(in):
		for _, q := range p.within(a.span) {
			b.Store(filled(b, q, in.Arg(1).(ssa.Int)), q.alloca)
		}
	default: // a lifetime marker
		for _, q := range p.pieces {
			b.Store(ssa.Undef(q.typ), q.alloca)
		}
	}
}

func member(b *ssa.Builder, aggregate ssa.Value, f field) ssa.Value {
	if f.path == nil {
		return aggregate
	}
	in := b.Emit(ssa.OpExtractValue, f.typ, aggregate)
	in.Indices = f.path
	return in
}

func withMember(b *ssa.Builder, aggregate ssa.Value, path []int64, v ssa.Value) ssa.Value {
	if path == nil {
		return v
	}
	in := b.Emit(ssa.OpInsertValue, aggregate.Type(), aggregate, v)
	in.Indices = path
	return in
}

// read puts a field together from its pieces.
func (p *partition) read(b *ssa.Builder, f field) ssa.Value {
	pieces := p.within(f.span)
	load := func(q *piece, as *ssa.Type) ssa.Value { return reinterpret(b, b.Load(q.typ, q.alloca), as, q.span) }
	if len(pieces) == 1 {
		return load(pieces[0], f.typ)
	}
	if f.typ.Kind == ssa.VectorKind {
		vector := ssa.Poison(f.typ)
		for i, q := range pieces {
			vector = b.Emit(ssa.OpInsertElement, f.typ, vector, load(q, f.typ.Elem), ssa.ConstInt(ssa.I64, int64(i)))
		}
		return vector
	}
	bits := ssa.Zero(integer(f.span))
	for _, q := range pieces {
		part := b.Resize(load(q, integer(q.span)), bits.Type(), false)
		bits = b.Binary(ssa.OpOr, 0, bits, b.Binary(ssa.OpShl, 0, part, p.shift(f, q)))
	}
	return reinterpret(b, bits, f.typ, f.span)
}

// write spreads the value of a field over its pieces.
func (p *partition) write(b *ssa.Builder, f field, value ssa.Value) {
	pieces := p.within(f.span)
	for i, q := range pieces {
		part := value
		switch {
		case len(pieces) == 1:
		case f.typ.Kind == ssa.VectorKind:
			part = b.Emit(ssa.OpExtractElement, f.typ.Elem, value, ssa.ConstInt(ssa.I64, int64(i)))
		default:
			bits := reinterpret(b, value, integer(f.span), f.span)
			part = b.Resize(b.Binary(ssa.OpLShr, 0, bits, p.shift(f, q)), integer(q.span), false)
		}
		b.Store(reinterpret(b, part, q.typ, q.span), q.alloca)
	}
}

// shift returns the position of a piece's lowest bit in a field.
func (p *partition) shift(f field, q *piece) ssa.Value {
	if p.layout.BigEndian {
		return ssa.ConstInt(integer(f.span), 8*(f.end-q.end))
	}
	return ssa.ConstInt(integer(f.span), 8*(q.start-f.start))
}

func integer(s span) *ssa.Type { return ssa.IntType(int(8 * s.size())) }

// reinterpret gives the bytes of v, which fill s, another type.
func reinterpret(b *ssa.Builder, v ssa.Value, t *ssa.Type, s span) ssa.Value {
	switch {
	case v.Type() == t:
		return v
	case v.Type().IsPtr():
		return reinterpret(b, b.Emit(ssa.OpPtrToInt, integer(s), v), t, s)
	case t.IsPtr():
		return b.Emit(ssa.OpIntToPtr, t, reinterpret(b, v, integer(s), s))
	}
	return b.Emit(ssa.OpBitCast, t, v)
}

func filled(b *ssa.Builder, q *piece, pattern ssa.Int) ssa.Value {
	if pattern.Int64() == 0 {
		return ssa.Zero(q.typ)
	}
	return reinterpret(b, ssa.ConstInt(integer(q.span), int64(pattern.Uint64()*0x0101010101010101)), q.typ, q.span)
}

// copyPiece moves one piece to or from the other operand of a copy.
func (p *partition) copyPiece(b *ssa.Builder, a access, q *piece) {
	call, other, offset := a.User, 1-a.Index, q.start-a.start
	address := call.Arg(other)
	stated, _ := call.ArgAttr(other, "align")
	align := max(ssa.Attrs{stated}.Int("align"), 1)
	if offset != 0 {
		address, align = b.GEP(ssa.InBounds, ssa.I8, address, ssa.ConstInt(p.layout.IntPtr(), offset)), min(align, offset&-offset)
	}
	var outside *ssa.Instr
	if a.Index == 0 {
		outside = b.Load(q.typ, address)
		b.Store(outside, q.alloca)
	} else {
		outside = b.Store(b.Load(q.typ, q.alloca), address)
	}
	outside.Align, outside.Meta = align, call.Meta.Only("tbaa", "alias.scope", "noalias", "llvm.access.group")
	if tag := memberTag(call.Meta.Get("tbaa.struct"), span{offset, offset + q.size()}); tag != nil {
		outside.Meta = outside.Meta.With("tbaa", tag)
	}
}

// memberTag returns the TBAA tag of s, if that is exactly one member in a list of offsets, sizes
// and tags.
func memberTag(members *ssa.Node, s span) (tag *ssa.Node) {
	for i := 0; members.At(i) != nil; i += 3 {
		start, _ := members.IntAt(i)
		size, _ := members.IntAt(i + 1)
		if m := (span{start, start + size}); m.overlaps(s) {
			if m != s || tag != nil {
				return nil
			}
			tag, _ = members.At(i + 2).(*ssa.Node)
		}
	}
	return tag
}
