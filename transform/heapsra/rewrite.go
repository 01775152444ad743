package heapsra

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// rewrite gives a family its new layout, and returns the functions and globals that have changed.
func rewrite(f *family, l *layout) []ssa.Value {
	w := &web{family: f, layout: l, parts: map[*member][]ssa.Value{}, advances: map[*member]ssa.Value{}}
	changed := f.symbols()
	for _, site := range f.sites {
		makeRoomAfter(site)
	}
	for _, m := range f.members {
		forgetLayout(m)
		if m.step != nil {
			w.replace(m.value, w.partOf(m, 0))
		}
	}
	for _, site := range f.sites {
		w.part(site, 0)
	}
	for _, call := range f.releases {
		w.roundRelease(call)
	}
	for _, call := range f.assumptions {
		w.replace(call, nil)
	}
	for _, a := range f.accesses {
		w.rewriteAccess(a)
	}
	for _, in := range f.comparisons {
		w.rewriteComparison(in)
	}
	for _, in := range f.differences {
		w.rewriteDifference(in)
	}
	w.fill()
	for _, fn := range f.functions {
		w.redeclare(fn)
	}
	for _, r := range w.replacements {
		if in, ok := r.old.(*ssa.Instr); !ok {
			r.old.(*ssa.Param).ReplaceUses(r.by)
		} else if r.by != nil {
			in.ReplaceWith(r.by)
		} else {
			in.Erase()
		}
	}
	return changed
}

// symbols lists the globals that are members and the functions that have one, some of them often.
func (f *family) symbols() []ssa.Value {
	list := seq.Map(f.functions, func(fn *ssa.Func) ssa.Value { return fn })
	for _, m := range f.members {
		if g, ok := m.variable.Variable.(*ssa.Global); ok {
			list = append(list, g)
		}
		if in, ok := m.value.(*ssa.Instr); ok {
			list = append(list, in.Block().Func())
		}
		for _, in := range m.writers {
			list = append(list, in.Block().Func())
		}
	}
	return list
}

// forgetLayout drops what tells the optimiser, or a debugger, that a member points to a whole struct.
func forgetLayout(m *member) {
	var records []*ssa.Record
	holder := m.value
	if holder == nil {
		holder = m.variable.Variable
	}
	switch v := holder.(type) {
	case *ssa.Global:
		if v.ValueType == ssa.Ptr {
			v.Meta = v.Meta.Without("dbg")
		}
	case *ssa.Param:
		records = v.Records()
	case *ssa.Instr:
		if records = v.Records(); v.Op == ssa.OpLoad {
			v.Meta = v.Meta.Without("dereferenceable", "dereferenceable_or_null", "align")
		}
	}
	for _, r := range records {
		r.Forget(func(v ssa.Value) bool { return v == holder })
	}
}

func (w *web) rewriteAccess(a *access) {
	in := a.User
	switch a.manner {
	case columnwise:
		if a.Index == 0 {
			w.transferColumns(a)
		}
	case piecewise:
		w.copyPieces(a)
	case contiguous:
		f := w.within(a.extent())[0]
		if !f.read {
			w.replace(in, nil)
			return
		}
		in.SetArg(a.Index, w.address(a, f, 0))
		if in.Call != nil {
			forgetArgAttrs(in, a.Index)
		} else {
			in.Align = min(max(in.Align, 1), f.align)
		}
	}
}

// address returns the new home of the byte that lies skip bytes after an access's pointer, in field f.
func (w *web) address(a *access, f *field, skip int64) ssa.Value {
	element, offset := w.partOf(a.pointer, f.column.index), w.offsetOf(a.pointer)
	b := before(a.User)
	var flags ssa.Flags
	if a.User.Call == nil {
		flags = ssa.InBounds
	}
	return b.offset(flags, element, b.add(offset, i64(skip-f.start+f.offset)))
}

// forgetArgAttrs drops the promises about an argument, such as its alignment and its extent.
func forgetArgAttrs(call *ssa.Instr, i int) {
	if attrs := call.Call.ArgAttrs; i < len(attrs) {
		call.Call.ArgAttrs = slices.Clone(attrs)
		call.Call.ArgAttrs[i] = nil
	}
}

// copyPieces copies between an element and other memory, which cannot overlap it. A struct that is
// passed by value is put together on the stack.
func (w *web) copyPieces(a *access) {
	in, b, whole := a.User, before(a.User), a.extent()
	var other ssa.Value
	if isCopy(in) {
		other = in.Arg(1 - a.Index)
		w.replace(in, nil)
	} else {
		other = temporaryFor(a.Use)
		in.SetArg(a.Index, other)
	}
	for _, piece := range piecesOf(w.within(whole)) {
		start, end := max(piece.start, whole.start), min(piece.end, whole.end)
		to, from := w.address(a, piece, start-whole.start), b.offset(0, other, i64(start-whole.start))
		if a.reads {
			to, from = from, to
		}
		b.transfer("llvm.memcpy", to, from, i64(end-start))
	}
}

// piecesOf joins the fields that are still neighbours, and leaves out those that are dropped.
func piecesOf(fields []*field) []*field {
	var pieces []*field
	var last *field
	for _, f := range fields {
		switch {
		case !f.read:
		case last != nil && last.column == f.column && last.end == f.start && last.offset+last.size() == f.offset:
			last.end = f.end
		default:
			piece := *f
			last, pieces = &piece, append(pieces, &piece)
		}
	}
	return pieces
}

func temporaryFor(u ssa.Use) ssa.Value {
	byval, _ := u.User.ArgAttr(u.Index, "byval")
	align, _ := u.User.ArgAttr(u.Index, "align")
	temporary := ssa.Before(task.FrameOf(u.User.Block()).InsertionPoint()).Alloca(byval.Type)
	temporary.Align = max(temporary.Align, ssa.Attrs{align}.Int("align"))
	u.User.Call.Tail = ""
	return temporary
}

// transferColumns fills or copies, in each column, what the old range of bytes has become there.
func (w *web) transferColumns(a *access) {
	in, b, start := a.User, before(a.User), a.pointer.place.lo
	intrinsic := "llvm.memmove"
	if isFill(in) {
		intrinsic = "llvm.memset"
	} else if in.Calls("llvm.memcpy") {
		intrinsic = "llvm.memcpy"
	}
	endIn := func(c *column) ssa.Value { return i64(w.position(c, start+a.size)) }
	if a.size == unknownSize {
		endIn = w.positions(b, b.add(b.Resize(in.Arg(2), ssa.I64, false), i64(start)))
	}
	for _, c := range w.columns {
		first := i64(w.position(c, start))
		length := b.sub(endIn(c), first)
		if length == i64(0) {
			continue
		}
		from := in.Arg(1)
		if isCopy(in) {
			from = b.offset(0, w.part(from, c.index), first)
		}
		b.transfer(intrinsic, b.offset(0, w.partOf(a.pointer, c.index), first), from, length)
	}
	w.replace(in, nil)
}

// positions is layout.position for a number of bytes that is known only at run time.
func (w *web) positions(b builder, n ssa.Value) func(*column) ssa.Value {
	elements := b.Binary(ssa.OpUDiv, 0, n, i64(w.size))
	if w.isWholeElements(n) {
		return func(c *column) ssa.Value { return b.times(elements, c.size) }
	}
	rest := b.Binary(ssa.OpURem, 0, n, i64(w.size))
	return func(c *column) ssa.Value {
		inside := i64(0)
		for _, f := range piecesOf(c.fields) {
			reached := b.add(b.Math("llvm.umin", rest, i64(f.end)), i64(f.offset-f.start))
			inside = b.Select(b.Compare(ssa.UGT, rest, i64(f.start)), reached, inside)
		}
		return b.add(b.times(elements, c.size), inside)
	}
}

// rewriteComparison lets the offsets decide between pointers into one element. Those into different
// elements, and null, compare as their first parts do.
func (w *web) rewriteComparison(in *ssa.Instr) {
	x, y := w.values[in.Arg(0)], w.values[in.Arg(1)]
	if x == nil || y == nil || x.place == y.place && x.place.exact() {
		return
	}
	p, q, b := w.partOf(x, 0), w.partOf(y, 0), before(in)
	offsets := b.Compare(in.Pred, w.offsetOf(x), w.offsetOf(y))
	w.replace(in, b.Select(b.and(b.Compare(ssa.EQ, p, q), b.Compare(ssa.NE, p, null)), offsets, b.Compare(in.Pred, p, q)))
}

func (w *web) rewriteDifference(sub *ssa.Instr) {
	x, y := pointersOf(sub)
	b := before(sub)
	// C divides the difference exactly, and only within one array; a difference of numbers promises nothing.
	var flags ssa.Flags
	if !slices.ContainsFunc(sub.Uses(), func(u ssa.Use) bool { return !u.User.Flags.Has(ssa.Exact) }) {
		flags = ssa.Exact
	}
	elements := b.Binary(ssa.OpSDiv, flags, b.distance(w.part(x, 0), w.part(y, 0)), i64(w.columns[0].size))
	offsets := b.sub(w.part(x, w.offsetPart()), w.part(y, w.offsetPart()))
	if flags != 0 {
		b.flags = ssa.NSW
	}
	w.replace(sub, b.add(b.times(elements, w.size), offsets))
}
