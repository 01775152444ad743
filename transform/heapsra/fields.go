package heapsra

import (
	"cmp"
	"slices"
	"sort"

	"github.com/weft-compiler/weft/ssa"
)

// An access is a use of a member that reads or writes size bytes.
type access struct {
	ssa.Use
	pointer *member
	size    int64
	reads   bool
	manner  manner
}

const unknownSize = -1

// A manner is how an access is carried over to the columns.
type manner uint8

const (
	contiguous manner = iota // its bytes stay side by side, in one field
	piecewise                // a copy between part of an element and other memory, done field by field
	columnwise               // a fill, or a copy between equal places, of any length, done column by column
)

// An extent is the bytes of an element from start up to end.
type extent struct{ start, end int64 }

func (x extent) size() int64 { return x.end - x.start }

func (a *access) extent() extent { return extent{a.pointer.place.lo, a.pointer.place.hi + a.size} }

// An element is cut into fields, so that no contiguous access crosses a border.
type element struct {
	size   int64
	fields []*field
}

type field struct {
	extent
	align int64
	read  bool

	column *column // nil if it is dropped
	offset int64   // within the column's element
}

// within lists the fields that overlap x.
func (e *element) within(x extent) []*field {
	first := sort.Search(len(e.fields), func(i int) bool { return e.fields[i].end > x.start })
	last := sort.Search(len(e.fields), func(i int) bool { return e.fields[i].start >= x.end })
	return e.fields[first:max(first, last)]
}

// findElement tries each likely size, and gives the obstacle of the likeliest if none will do.
func findElement(f *family) (*element, *obstacle) {
	first := because(nil, "the size of its elements is not known")
	for i, size := range elementSizes(f) {
		e, why := elementOfSize(f, size)
		if why == nil || i == 0 && why.partner != nil {
			return e, why
		}
		if i == 0 {
			first = why
		}
	}
	return nil, first
}

func elementOfSize(f *family, size int64) (*element, *obstacle) {
	if why := placeMembers(f, size); why != nil {
		return nil, why
	}
	if why := checkSizes(f, size); why != nil {
		return nil, why
	}
	if why := checkPlaces(f, size); why != nil {
		return nil, why
	}
	for _, a := range f.accesses {
		if why := chooseManner(f, a, size); why != nil {
			return nil, why
		}
	}
	e, why := cut(f.accesses, size)
	if why == nil {
		why = findPunning(e, f.accesses)
	}
	return e, why
}

// checkSizes makes sure that operator new is asked for whole elements, since its size must not be rounded up.
func checkSizes(f *family, size int64) *obstacle {
	for _, site := range f.sites {
		if heapCallOf(site) != operatorNew {
			continue
		}
		bytes, known := constant(site.Arg(0))
		if !known {
			bytes = factorOf(site.Arg(0))
		}
		if bytes%size != 0 {
			return because(nil, "its block holds more than its elements, as it does if they have destructors")
		}
	}
	return nil
}

// checkPlaces makes sure that what is freed is a first element, and that pointers are ordered as
// their elements and offsets are.
func checkPlaces(f *family, size int64) *obstacle {
	for _, call := range f.releases {
		if f.values[call.Arg(0)].place.hi != 0 {
			return because(call, "a pointer to a field may be freed")
		}
	}
	for _, in := range f.comparisons {
		x, y := f.values[in.Arg(0)], f.values[in.Arg(1)]
		if x != nil && y != nil && max(x.place.hi, y.place.hi) >= size {
			return because(in, "a pointer that may lie in either of two elements is compared")
		}
	}
	return nil
}

func chooseManner(f *family, a *access, size int64) *obstacle {
	in, at := a.User, a.pointer.place
	fits := a.size != unknownSize && at.hi+a.size <= size
	var other *member
	if isCopy(in) {
		other = f.values[in.Arg(1-a.Index)]
	}
	switch {
	case at.exact() && (isFill(in) || other != nil && other.place == at):
		a.manner = columnwise
	case !fits && isCopy(in) && other == nil:
		why := because(in, "many elements are copied to or from other memory")
		why.partner = in.Arg(1 - a.Index)
		return why
	case !fits || a.size == 0 || !at.exact() && in.Call != nil && !isCopy(in) && !isFill(in):
		return because(in, "it has an access that does not fit its fields")
	case at.exact() && in.Call != nil && other == nil:
		a.manner = piecewise
	default:
		a.manner = contiguous
	}
	return nil
}

// cut makes one field of each run of overlapping contiguous accesses. What lies between them is cut
// where a copy starts or ends.
func cut(accesses []*access, size int64) (*element, *obstacle) {
	var spans []extent
	var widest *access
	borders := []int64{0, size}
	for _, a := range accesses {
		if a.manner != columnwise {
			borders = append(borders, a.extent().start, a.extent().end)
		}
		if a.manner == contiguous {
			if spans = append(spans, a.extent()); widest == nil || a.extent().size() > widest.extent().size() {
				widest = a
			}
		}
	}
	runs := merged(spans)
	if len(runs) == 1 && (runs[0].size() == size || !widest.pointer.place.exact()) {
		return nil, because(widest.User, "one access may reach all of its fields")
	}
	slices.Sort(borders)
	e, start := &element{size: size}, int64(0)
	for _, end := range slices.Compact(borders)[1:] {
		for len(runs) > 0 && runs[0].end <= end {
			runs = runs[1:]
		}
		if len(runs) == 0 || runs[0].start >= end {
			e.fields, start = append(e.fields, &field{extent: extent{start, end}, align: 1}), end
		}
	}
	for _, a := range accesses {
		e.note(a)
	}
	return e, nil
}

func merged(spans []extent) []extent {
	slices.SortFunc(spans, func(x, y extent) int { return cmp.Compare(x.start, y.start) })
	var runs []extent
	for _, x := range spans {
		if last := len(runs) - 1; last >= 0 && x.start < runs[last].end {
			runs[last].end = max(runs[last].end, x.end)
		} else {
			runs = append(runs, x)
		}
	}
	return runs
}

// note records what an access needs of its fields. A copy from column to column needs nothing.
func (e *element) note(a *access) {
	const heapAlignment = 16
	if a.manner == columnwise {
		return
	}
	for _, f := range e.within(a.extent()) {
		f.read = f.read || a.reads
		f.align = max(f.align, min(a.User.Align, alignmentOf(f.start|f.end|e.size|heapAlignment)))
	}
}

func alignmentOf(offset int64) int64 { return offset & -offset }

// findPunning finds bytes that are accessed as bytes, or through a union, and as another type too.
// Such a program cares for its layout.
func findPunning(e *element, accesses []*access) *obstacle {
	type view struct {
		extent
		as *ssa.Type
	}
	views := map[*field][]view{}
	scalars := slices.DeleteFunc(slices.Clone(accesses), func(a *access) bool {
		return a.User.Address() == nil || a.User.AccessType().Kind == ssa.VectorKind
	})
	for _, a := range scalars {
		f, v := e.within(a.extent())[0], view{a.extent(), a.User.AccessType()}
		copied := v.as.IsInt() && a.User.Meta.Get("tbaa") == nil // as small structs and padding are
		if a.pointer.place.exact() && !copied && !slices.Contains(views[f], v) {
			views[f] = append(views[f], v)
		}
	}
	for _, a := range scalars {
		x := a.extent()
		differs := func(v view) bool { return v.as != a.User.AccessType() && v.start < x.end && x.start < v.end }
		if a.untyped() && slices.ContainsFunc(views[e.within(x)[0]], differs) {
			return because(a.User, "a field is accessed as bytes or through a union")
		}
	}
	return nil
}

// untyped reports whether a load or store may alias any type, and can reach each byte of its extent.
func (a *access) untyped() bool {
	tagged, _ := a.User.Meta.Get("tbaa").At(1).(*ssa.Node)
	if a.User.AccessType() != ssa.I8 && tagged.At(0) != ssa.MDString("omnipotent char") {
		return false
	}
	s := a.pointer.step
	return a.pointer.place.exact() || s != nil && slices.ContainsFunc(s.terms, func(t term) bool { return t.Scale == a.size })
}
