package polyhedral

// Once time is tiled, a stencil waits for the first-level cache: a vector that straddles two lines costs as much
// as two, and the rows of a tile are too short to hide a scalar remainder. So each row is written in vectors of
// one line. Its stores are aligned, and the neighbours along it are shifted out of registers:
//
//	head = f(a + 0), tail = f(a + n - 8);
//	for (j = first aligned; j + 16 <= n; j += 8) {
//	  next = a[j+8 : j+16];
//	  b[j : j+8] = f(shift(before, here), here, shift(here, next));
//	  before = here, here = next;
//	}
//	b[0 : 8] = head, b[n-8 : n] = tail;
//
// The two ends overlap the rest. They are computed before anything is stored, so they repeat the same values
// even where the row is updated in place. No lane is ever idle.

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// stencilCopies is how many times a row has its statement in vectors.
const stencilCopies = 4

// stencil returns a statement in lanes, if it does the bulk of the work, in time tiles, and walks along its arrays.
func (p *plan) stencil(st *scop.Statement, lane direction) *wideStatement {
	const largest = 400
	if p.gpu || p.machine.VectorBytes == 0 || st.Size() > largest || !slices.ContainsFunc(p.paths[st], isTimeTile) ||
		!slices.Contains(p.heavy(), st) {
		return nil
	}
	w := p.widen(st, lane)
	if w == nil {
		return nil
	}
	for i, r := range w.references {
		stored := func(earlier *reference) bool { return earlier.write && earlier.sameArray(r) }
		if r.advance(lane) != 1 || !r.write && slices.ContainsFunc(w.references[:i], stored) {
			return nil
		}
	}
	return w
}

// gainsAlone reports whether the bulk of the work is in stencils that are faster than LLVM's loops even on one thread.
func (p *plan) gainsAlone() bool {
	return !p.always && p.widestVectors() >= work.CacheLine && !slices.ContainsFunc(p.heavy(), func(st *scop.Statement) bool {
		return !p.hasAlignedRows(st) || !isStencil(st) || !p.paths[st][0].wavefront
	})
}

func (p *plan) hasAlignedRows(st *scop.Statement) bool {
	inner, step := p.innermost(st)
	return inner != nil && inner.vector && !slices.ContainsFunc(p.paths[st], isJammed) && p.stencil(st, step) != nil
}

func isBanded(l *loop) bool { return l.banded }

func isJammed(l *loop) bool { return l.jam > 1 }

func isTimeTile(l *loop) bool { return l.time }

// stencilsIn returns the statements of a vector loop, if they are all stencils.
func (g *generator) stencilsIn(n *isl.For) (stencils []*wideStatement) {
	if !g.planned(n).vector || g.planned(n).parallel || n.Step != 1 || !bounded(n) {
		return nil
	}
	for _, call := range callsIn(n) {
		w := g.stencil(g.statementIn(call), stepOf(call, n))
		if w == nil {
			return nil
		}
		stencils = append(stencils, w)
	}
	return stencils
}

func lanesOf(w *wideStatement) int64 { return work.CacheLine / w.widest() }

func (w *wideStatement) widest() int64 { return slices.Max(seq.Map(w.references, (*reference).size)) }

// stencilLoop emits a loop of stencils. It carries no dependence, so each may go over the row by itself.
func (g *generator) stencilLoop(n *isl.For, body func(iterator ssa.Value)) {
	e, stencils := g.e, g.stencilsIn(n)
	first, end := g.bounds(n)
	count := e.Sub(end, first)
	e.If(e.Compare(ssa.SGE, count, emit.I64(slices.Max(seq.Map(stencils, lanesOf)))), func() {
		for i, call := range callsIn(n) {
			g.under(g.values.with(n.Iterator, first), func() { g.enter(call) })
			r := &stencilRow{generator: g, wideStatement: stencils[i], lanes: lanesOf(stencils[i]), count: count, starts: map[*reference]ssa.Value{}}
			r.emit()
		}
	}, func() { e.For(first, end, 1, body, plainly()...) })
}

// A stencilRow emits one statement for a row of at least one vector.
type stencilRow struct {
	*generator
	*wideStatement
	lanes  int64
	count  ssa.Value
	starts map[*reference]ssa.Value // the addresses in the first iteration
}

// A stream is loads of one row that are less than a vector apart.
type stream struct {
	anchor  *reference
	offsets map[*reference]int64 // from the anchor, in elements
	// low and high are the least and the greatest offset.
	low, high int64
}

func (r *stencilRow) emit() {
	e := r.e
	for _, ref := range r.references {
		r.starts[ref] = r.address(ref)
	}
	ends := []ssa.Value{emit.I64(0), e.Sub(r.count, emit.I64(r.lanes))}
	held := seq.Map(ends, func(at ssa.Value) func() { return r.compute(at, nil) })

	lead := r.references[slices.IndexFunc(r.references, func(ref *reference) bool { return ref.write })]
	element := e.Binary(ssa.OpUDiv, 0, e.Emit(ssa.OpPtrToInt, ssa.I64, r.starts[lead]), emit.I64(lead.size()))
	at := e.Sub(emit.I64(r.lanes), e.Binary(ssa.OpAnd, 0, element, emit.I64(r.lanes-1)))
	if streams := r.streams(lead); len(streams) > 0 {
		at = r.slide(streams, at)
	}
	e.For(at, ends[1], r.lanes, func(at ssa.Value) { r.compute(at, nil)() }, r.vectorised()...)
	for _, store := range held {
		store()
	}
}

func (r *stencilRow) place(ref *reference, at ssa.Value, offset int64) ssa.Value {
	return r.e.GEP(0, ref.value.Type(), r.starts[ref], r.e.Add(at, emit.I64(offset)))
}

func (r *stencilRow) load(ref *reference, at ssa.Value, offset int64) ssa.Value {
	return r.describeAccess(ref, r.e.Load(ssa.VectorType(r.lanes, ref.value.Type(), false), r.place(ref, at, offset)))
}

// compute emits the vector of iterations that starts at one, given some of its loads. It returns what emits the stores.
func (r *stencilRow) compute(at ssa.Value, given map[*reference]ssa.Value) (store func()) {
	results := map[*reference]ssa.Value{}
	r.inLanes(r.wideStatement, lanePort{
		lanes: r.lanes,
		load: func(ref *reference) ssa.Value {
			if given[ref] != nil {
				return given[ref]
			}
			return r.load(ref, at, 0)
		},
		store: func(ref *reference, v ssa.Value) { results[ref] = v },
	})
	return func() {
		for _, ref := range r.references {
			if ref.write {
				r.describeAccess(ref, r.e.Store(results[ref], r.place(ref, at, 0)))
			}
		}
	}
}

// distance returns how many elements one reference lies after another of the same row, if that is constant.
func distance(from, to *reference) (int64, bool) {
	a, b := from.access, to.access
	if a == nil || b == nil || a.Array != b.Array || from.value.Type() != to.value.Type() ||
		a.Row == nil && a.Base != b.Base || a.Row != nil && !a.Row.Poly.Equal(b.Row.Poly) {
		return 0, false
	}
	bytes, constant := b.Poly.Sub(a.Poly).Const()
	return bytes / from.size(), constant && bytes%from.size() == 0
}

// streams groups the loads, where one instruction can shift a line. Arrays mostly lie alike in their lines, so the
// anchor is the load that is in the column of the aligned store, or else the middle one.
func (r *stencilRow) streams(lead *reference) (list []*stream) {
	const mostStreams = 10 // each holds two registers
	rest := seq.Keep(r.references, func(ref *reference) bool { return !ref.write && ref.access != nil })
	for len(rest) > 0 && len(list) < mostStreams && r.widestVectors() >= work.CacheLine {
		first := rest[0]
		offset := func(ref *reference) int64 { n, _ := distance(first, ref); return n }
		near := func(ref *reference) bool { n, ok := distance(first, ref); return ok && max(n, -n) < r.lanes }
		members := seq.Keep(rest, near)
		rest = slices.DeleteFunc(slices.Clone(rest), near)
		slices.SortStableFunc(members, func(a, b *reference) int { return cmp.Compare(offset(a), offset(b)) })
		aligned := seq.Find(slices.Values(members), func(ref *reference) bool {
			if lead.access == nil {
				return false
			}
			bytes, constant := ref.access.Poly.Sub(lead.access.Poly).Const()
			return constant && bytes%(r.lanes*ref.size()) == 0
		})
		s := &stream{anchor: cmp.Or(aligned, members[len(members)/2]), offsets: map[*reference]int64{}}
		for _, ref := range members {
			if n := offset(ref) - offset(s.anchor); max(n, -n) < r.lanes {
				s.offsets[ref], s.low, s.high = n, min(s.low, n), max(s.high, n)
			}
		}
		if s.low < s.high {
			list = append(list, s)
		}
	}
	return list
}

// slide emits the vectors from one iteration on for which the streams can be read ahead, and returns the iteration after them.
// It loads nothing that the original does not.
func (r *stencilRow) slide(streams []*stream, from ssa.Value) ssa.Value {
	e, ahead := r.e, int64(1)
	for _, s := range streams {
		if s.high > 0 {
			ahead = max(ahead, r.lanes-s.high)
		}
	}
	last := e.Sub(r.count, emit.I64(r.lanes+ahead))
	fits := func(at ssa.Value) ssa.Value { return e.Compare(ssa.SLE, at, last) }
	return e.Choose(fits(from), func() []ssa.Value {
		state := []ssa.Value{from}
		for _, s := range streams {
			lowest := r.load(s.anchor, from, s.low)
			state = append(state, r.shifted(lowest, lowest, -r.lanes-s.low), r.load(s.anchor, from, 0))
		}
		return e.While(from, emit.I64(r.lanes), fits, state, func(at ssa.Value, state []ssa.Value) []ssa.Value {
			given, next := map[*reference]ssa.Value{}, []ssa.Value{e.Add(at, emit.I64(r.lanes))}
			for i, s := range streams {
				next = append(next, r.advance(s, at, state[1+2*i], state[2+2*i], given)...)
			}
			r.compute(at, given)()
			return next
		}, r.vectorised()...)[:1]
	}, func() []ssa.Value { return []ssa.Value{from} })[0]
}

// advance gives a stream's loads their values, from its vectors before and at an iteration. It returns those for the next.
func (r *stencilRow) advance(s *stream, at, before, here ssa.Value, given map[*reference]ssa.Value) []ssa.Value {
	after := here
	if s.high > 0 {
		after = r.load(s.anchor, at, r.lanes)
	} else {
		here = r.load(s.anchor, at, 0)
	}
	for _, ref := range r.references {
		switch offset, member := s.offsets[ref]; {
		case !member:
		case offset < 0:
			given[ref] = r.shifted(before, here, r.lanes+offset)
		default:
			given[ref] = r.shifted(here, after, offset)
		}
	}
	return []ssa.Value{here, after}
}
