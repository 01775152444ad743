package rounding

// LLVM forwards a store to a load only if it can tell that their addresses are the same: one base, and
// the same indices. So each pointer that it cannot see through is an object of its own here.

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// An object is a base address. It keeps its identity from one run to the next.
type object struct {
	value   ssa.Value // the global, function or alloca, if it is one
	derived map[derivation]*object
}

// A derivation leads to the pointer that is loaded at an offset or, with an index, to an element.
type derivation struct {
	offset int64
	frame  *frame
	index  ssa.Value
}

func (o *object) derive(d derivation) *object {
	if o.derived[d] == nil {
		if o.derived == nil {
			o.derived = map[derivation]*object{}
		}
		o.derived[d] = &object{}
	}
	return o.derived[d]
}

// A place is an address.
type place struct {
	*object
	offset int64
}

// anyOffset is one of too many constants to list.
const anyOffset = math.MinInt64

func (p place) plus(bytes int64) place {
	if p.offset != anyOffset {
		p.offset += bytes
	}
	return p
}

// A write is a store of a value or, if there is a source, a copy.
type write struct {
	offset, size int64
	typ          *ssa.Type // nil for a fill or a copy
	value
	source *place
	instr  *ssa.Instr
	time   int
	loops  int // how many had been entered
}

func (w *write) overlaps(offset, size int64) bool {
	return offset == anyOffset || w.offset == anyOffset || w.offset < offset+size && offset < w.offset+w.size
}

// address computes a getelementptr from the values of its parts.
func (r *runner) address(f *frame, a ssa.Address) value {
	base := r.valueOf(f, a.Base)
	sum := value{}
	for _, p := range base.places {
		sum.addPlace(p.plus(a.Offset))
	}
	origins := originsOf(base)
	for _, term := range a.Terms {
		index, next := r.valueOf(f, term.Index), value{}
		for _, p := range sum.places {
			next.addPlace(place{p.derive(derivation{term.Scale, f, withoutCasts(term.Index)}), p.offset})
			if index.late && !r.isReadLate(p.object) {
				continue
			}
			if index.many {
				next.addPlace(place{p.object, anyOffset})
			}
			for _, n := range index.numbers {
				next.addPlace(p.plus(int64(number(n)) * term.Scale))
			}
		}
		sum, origins = next, append(origins, originsOf(index)...)
	}
	sum.origin = f.step(nil, origins)
	return sum
}

// isReadLate reports whether LLVM still looks into an object once it has vectorised.
func (r *runner) isReadLate(o *object) bool {
	g, global := o.value.(*ssa.Global)
	return o.value != nil && (!global || r.calls.Global(g).ReadOnly)
}

func withoutCasts(v ssa.Value) ssa.Value {
	if in, ok := v.(*ssa.Instr); ok && (in.Op == ssa.OpSExt || in.Op == ssa.OpZExt) {
		return in.Arg(0)
	}
	return v
}

func (r *runner) store(f *frame, in *ssa.Instr, address value, w write) {
	w.origin = &origin{frame: f, instr: in, from: originsOf(address, w.value)}
	w.instr, w.loops = in, len(r.loops)
	for _, p := range address.places {
		for l := r.loop; l != nil; l = l.outer {
			l.overwrites[p], l.uses[p.object] = true, true
		}
		if w.constant() || len(w.places) > 0 || w.source != nil {
			r.time++
			own := w
			own.offset, own.time = p.offset, r.time
			r.writes[p.object] = append(r.writes[p.object], &own)
		}
	}
}

// storeBlock handles memcpy, memmove and memset.
func (r *runner) storeBlock(f *frame, in *ssa.Instr, operands []value) {
	size := int64(math.MaxInt32)
	if n, ok := in.Arg(2).(ssa.Int); ok {
		size = min(size, n.Int64())
	}
	if operands[1].constant() {
		r.store(f, in, operands[0], write{size: size, value: operands[1]})
	}
	for _, source := range operands[1].places {
		r.store(f, in, operands[0], write{size: size, source: &source})
	}
}

func (r *runner) load(f *frame, in *ssa.Instr) value {
	address, t := r.valueOf(f, in.Address()), in.Type()
	var result value
	origins := originsOf(address)
	for _, p := range address.places {
		for l := r.loop; l != nil; l = l.outer {
			l.uses[p.object] = true
		}
		if in.IsPlainAccess() && r.layout.Sized(t) {
			origins = append(origins, r.read(f, p, t, r.oldestVisible(f, p), r.time+1, &result)...)
		}
		if t.IsPtr() {
			result.addPlace(place{p.derive(derivation{offset: p.offset}), 0})
		}
	}
	r.addEqual(f, &result, t, func(e *equality) bool {
		return e.subject.Type() == t && slices.ContainsFunc(e.places, func(p place) bool { return slices.Contains(address.places, p) })
	})
	origins = append(origins, originsOf(result)...)
	if result.constant() || len(origins) > 0 && t.IsPtr() {
		result.origin = &origin{frame: f, instr: in, from: origins}
	}
	return result
}

// oldestVisible returns the time of the first write that a load may see. In a loop that overwrites the
// place, an earlier one gives only the first value of a phi.
func (r *runner) oldestVisible(f *frame, p place) int {
	for l := r.loop; l != nil; l = l.outer {
		if l.overwrites[p] && !l.separatesFirst && p.offset != anyOffset {
			return max(l.start, f.start)
		}
	}
	return f.start
}

// read adds what may be found at a place from the writes between two times, and returns their origins.
func (r *runner) read(f *frame, p place, t *ssa.Type, first, end int, into *value) (origins []*origin) {
	if g, ok := p.value.(*ssa.Global); ok && r.readGlobal(field{g, p.offset}, t, into) {
		origins = append(origins, &origin{frame: f, global: g})
	}
	for _, w := range r.writes[p.object] {
		if r.steps--; w.time < first || w.time >= end || !w.overlaps(p.offset, r.layout.StoreSize(t)) {
			continue
		}
		at := &origin{frame: w.origin.frame, from: []*origin{w.origin}, loops: r.between(w, p.object)}
		if w.source != nil {
			source := place{w.source.object, anyOffset}
			if p.offset != anyOffset && w.offset != anyOffset {
				source = w.source.plus(p.offset - w.offset)
			}
			if r.copies++; r.copies < maxCopies {
				at.from = append(at.from, r.read(f, source, t, 0, w.time, into)...)
			}
		} else if !w.readInto(p.offset, t, into) {
			continue
		}
		origins = append(origins, at)
	}
	if len(origins) > 0 && !t.IsPtr() && r.mustNotEscape(p.object) {
		origins = append(origins, &origin{frame: f, variable: p.object})
	}
	return origins
}

// mustNotEscape reports whether an object is a local variable, or a global that is only read but is not
// declared constant, and that is reached through parameters. A task would put its address in memory.
func (r *runner) mustNotEscape(o *object) bool {
	if g, ok := o.value.(*ssa.Global); ok {
		facts := r.calls.Global(g)
		return g.Kind != ssa.Constant && facts.ReadOnly && !facts.Unpassed
	}
	return o.value != nil
}

// addUsers adds to the way of each hazard the loops that use one of its variables.
func (r *runner) addUsers() {
	ends := seq.Map(r.hazards, func(h *hazard) *origin { return h.origin })
	users := map[*object][]*loopRun{}
	for _, o := range flood.From((*origin).sources, ends...) {
		if _, known := users[o.variable]; !known && o.variable != nil {
			users[o.variable] = slices.DeleteFunc(slices.Clone(r.loops), func(l *loopRun) bool { return !l.uses[o.variable] })
		}
		o.loops = append(slices.Clip(o.loops), users[o.variable]...)
	}
}

// readInto adds what a load that overlaps w gets from it, and reports whether that is anything.
func (w *write) readInto(offset int64, t *ssa.Type, into *value) bool {
	switch {
	case w.typ == t && (w.offset == offset || w.offset == anyOffset || offset == anyOffset):
		into.include(w.value)
	case !w.constant() || t.IsPtr():
		return false
	case !w.any(func(x float64) bool { return math.Float64bits(x) != 0 }) && isNumber(ssa.Zero(t)):
		into.add(ssa.Zero(t))
	default:
		into.add(nil)
	}
	return true
}

// maxCopies bounds the copies that one load is followed through.
const maxCopies = 64

// between lists the loops since a write. The call of a new version there would hide it from the load,
// unless it is to a variable that the loop does not use.
func (r *runner) between(w *write, o *object) []*loopRun {
	since := r.loops[w.loops:]
	if _, local := o.value.(*ssa.Instr); local {
		r.steps -= len(since)
		return slices.DeleteFunc(slices.Clone(since), func(l *loopRun) bool { return !l.uses[o] })
	}
	return since
}
