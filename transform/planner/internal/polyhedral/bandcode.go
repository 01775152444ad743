package polyhedral

// This file writes the code of a band. Steps are counted in the iterator of the first lane.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	// transposed is how many rows and steps the runtime transposes at once.
	transposed = 8
	// bandSize counts the instructions around a band's statements, for each stage.
	bandSize = 80
	// fewestSteps is the least for which lanes pay.
	fewestSteps = 16
)

// rowType is the runtime's struct weft_row.
var rowType = ssa.StructType(false, ssa.Ptr, ssa.I64, ssa.I64)

// A bandWriter emits the bands of one nest.
type bandWriter struct {
	*generator
	*band
	outer, inner *isl.For
	lag          int64
	piece        int64     // how many steps go through the buffers together
	firsts, ends ssa.Value // tables of each lane's steps
	rooms        map[*stage]room
	top          ssa.Value // the outer iterator of the first lane
	whole        window    // the steps in which all lanes run
}

// A room is the scratch memory of a stage: the tables of the rows that it reads and writes, and its buffer.
type room struct{ read, written, buffer ssa.Value }

func (b *band) rowsOf(s *stage) int64 { return b.lanes + s.high.lanes - s.low.lanes }

func (b *band) pitchOf(s *stage) int64 {
	return (b.rowsOf(s) + transposed - 1) / transposed * transposed
}

func (s *stage) elementType() *ssa.Type { return s.references[0].value.Type() }

func (g *generator) inBands(n *isl.For) {
	e := g.e
	k := &bandWriter{generator: g, band: g.bandAt(n), outer: n, inner: n.Body.(*isl.For), lag: g.planned(n).lag}
	stepBytes := int64(0)
	for _, s := range k.stages {
		stepBytes += k.pitchOf(s) * s.references[0].size()
	}
	// Tiles in time have their rows in the cache. Other rows come from afar, which is faster in long pieces.
	const fewestBlocks, mostBlocks = 4, 64
	space := g.machine.L2 / 8
	if slices.ContainsFunc(g.paths[k.statements[0].Statement], isTimeTile) {
		space = g.machine.L1 / 2
	}
	k.piece = min(max(space/stepBytes/transposed, fewestBlocks), mostBlocks) * transposed
	bytes := k.layOut(func(int64) ssa.Value { return nil })
	memory := e.TryScratch(emit.I64(bytes))
	k.layOut(func(offset int64) ssa.Value { return e.Offset(memory, emit.I64(offset)) })

	first, end := g.bounds(n)
	e.For(first, end, k.lanes, func(top ssa.Value) {
		k.top = top
		found := e.Choose(k.all(e.Compare(ssa.NE, memory, ssa.Zero(ssa.Ptr)), k.mayPay(end)), func() []ssa.Value { return k.measure(end) },
			func() []ssa.Value { return append(slices.Repeat([]ssa.Value{emit.I64(0)}, 4), ssa.False) })
		k.whole = window{found[2], found[3]}
		e.If(found[4], func() { k.run(window{found[0], found[1]}) }, func() {
			g.plain([]*isl.For{n, k.inner}, []window{{top, e.Add(top, emit.I64(k.lanes))}, {}})
		})
	}, plainly()...)
	e.Release(memory)
}

// layOut places all in scratch memory, and returns its size.
func (k *bandWriter) layOut(at func(offset int64) ssa.Value) (total int64) {
	const rowBytes = 24
	take := func(bytes int64) ssa.Value {
		address := at(total)
		total += (bytes + emit.ScratchAlign - 1) / emit.ScratchAlign * emit.ScratchAlign
		return address
	}
	k.firsts, k.ends, k.rooms = take(8*k.lanes), take(8*k.lanes), map[*stage]room{}
	for _, s := range k.stages {
		cells := (k.piece + s.high.steps - s.low.steps) * k.pitchOf(s)
		size := s.references[0].size()
		r := room{read: take(rowBytes * k.rowsOf(s)), written: take(rowBytes * k.lanes)}
		// The lanes of the store, or of the first load, start a cache line.
		skip := emit.ScratchAlign - (s.shifts[s.store].lanes-s.low.lanes)*size%emit.ScratchAlign
		r.buffer = at(total + skip)
		take(skip + cells*size)
		k.rooms[s] = r
	}
	return total
}

// enterLane makes the counters those of a lane at a step.
func (k *bandWriter) enterLane(lane, step ssa.Value) {
	e := k.e
	at := k.values.with(k.outer.Iterator, e.Add(k.top, lane)).with(k.inner.Iterator, e.Sub(step, e.Mul(lane, emit.I64(k.lag))))
	k.under(at, func() { k.enter(callsIn(k.inner)[0]) })
}

func (k *bandWriter) field(table, row ssa.Value, i int64) ssa.Value {
	return k.e.GEP(ssa.InBounds, rowType, table, row, ssa.ConstInt(ssa.I32, i))
}

// mayPay tests whether the band's first row or its last is long. The core overlaps short ones by itself, and they
// would not even pay for the tables. Lanes that lag spend as many steps to start and end as there are of them.
func (k *bandWriter) mayPay(rowsEnd ssa.Value) ssa.Value {
	if k.always {
		return ssa.True
	}
	e, longest := k.e, emit.I64(0)
	for _, row := range []ssa.Value{k.top, e.Add(e.Min(e.Add(k.top, emit.I64(k.lanes)), rowsEnd), emit.I64(-1))} {
		k.under(k.values.with(k.outer.Iterator, row), func() {
			first, end := k.bounds(k.inner)
			longest = e.Max(longest, e.Sub(end, first))
		})
	}
	return e.Compare(ssa.SGE, longest, emit.I64(max(fewestSteps, k.lag*k.lanes)))
}

// measure fills in the tables. It returns the ends of the steps in which any lane runs, of those in which all do, and whether
// lanes pay. They do not if most would be idle, and in a step with none running the loads that they share might be out of bounds.
func (k *bandWriter) measure(rowsEnd ssa.Value) []ssa.Value {
	const fewestRunning = 5
	e := k.e
	empty := func(table ssa.Value, rows int64) {
		e.For(emit.I64(0), emit.I64(rows), 1, func(row ssa.Value) {
			e.Store(emit.I64(beyondAll), k.field(table, row, 1))
			e.Store(emit.I64(-beyondAll), k.field(table, row, 2))
		}, plainly()...)
	}
	for _, s := range k.stages {
		if empty(k.rooms[s].read, k.rowsOf(s)); s.store != nil {
			empty(k.rooms[s].written, k.lanes)
		}
	}
	below := func(lane ssa.Value) ssa.Value { return e.Compare(ssa.SLT, lane, emit.I64(k.lanes)) }
	initial := []ssa.Value{emit.I64(beyondAll), emit.I64(-beyondAll), emit.I64(0), ssa.True, emit.I64(-beyondAll), emit.I64(beyondAll)}
	all := e.While(emit.I64(0), emit.I64(1), below, initial, func(lane ssa.Value, all []ssa.Value) []ssa.Value {
		var own window
		row, lag := e.Add(k.top, lane), e.Mul(lane, emit.I64(k.lag))
		k.under(k.values.with(k.outer.Iterator, row), func() { own.first, own.end = k.bounds(k.inner) })
		own = window{e.Add(own.first, lag), e.Add(own.end, lag)}
		runs := k.all(e.Compare(ssa.SLT, row, rowsEnd), e.Compare(ssa.SLT, own.first, own.end))
		e.Store(own.first, e.GEP(ssa.InBounds, ssa.I64, k.firsts, lane))
		e.Store(e.Select(runs, own.end, own.first), e.GEP(ssa.InBounds, ssa.I64, k.ends, lane))
		return e.Choose(runs, func() []ssa.Value {
			k.noteRows(lane, own)
			touches := k.all(e.Compare(ssa.SLE, own.first, all[1]), e.Compare(ssa.SGE, own.end, all[0]))
			joined := k.all(all[3], e.Select(e.Compare(ssa.EQ, all[2], emit.I64(0)), ssa.True, touches))
			points := e.Add(all[2], e.Sub(own.end, own.first))
			return []ssa.Value{e.Min(all[0], own.first), e.Max(all[1], own.end), points, joined, e.Max(all[4], own.first), e.Min(all[5], own.end)}
		}, func() []ssa.Value { return append(slices.Clip(all[:5]), emit.I64(-beyondAll)) })
	}, plainly()...)
	steps := e.Sub(all[1], all[0])
	busy := e.Compare(ssa.SGE, all[2], e.Mul(steps, emit.I64(fewestRunning)))
	return []ssa.Value{all[0], all[1], all[4], all[5], k.all(all[3], busy, e.Compare(ssa.SGE, steps, emit.I64(fewestSteps)))}
}

// noteRows widens the rows of the tables to what a lane reaches in its steps.
func (k *bandWriter) noteRows(lane ssa.Value, own window) {
	e := k.e
	k.enterLane(lane, own.first)
	note := func(table, row ssa.Value, r *reference) {
		steps := emit.I64(k.staged[r].shifts[r].steps)
		first, end := e.Add(own.first, steps), e.Add(own.end, steps)
		e.Store(e.Offset(k.address(r), e.Mul(first, emit.I64(-k.strideOf(r)))), k.field(table, row, 0))
		e.Store(e.Min(e.Load(ssa.I64, k.field(table, row, 1)), first), k.field(table, row, 1))
		e.Store(e.Max(e.Load(ssa.I64, k.field(table, row, 2)), end), k.field(table, row, 2))
	}
	for _, s := range k.stages {
		for _, r := range s.references {
			if !r.write {
				note(k.rooms[s].read, e.Add(lane, emit.I64(s.shifts[r].lanes-s.low.lanes)), r)
			}
		}
		if s.store != nil {
			note(k.rooms[s].written, lane, s.store)
		}
	}
}

func (k *bandWriter) strideOf(r *reference) int64 { return r.advance(k.step) * r.size() }

// cellOf returns the place in a buffer of the first lane, at a shift from some step of the piece.
func (k *bandWriter) cellOf(s *stage, step ssa.Value, by shift) ssa.Value {
	e, pitch := k.e, k.pitchOf(s)
	index := e.Add(e.Mul(step, emit.I64(pitch)), emit.I64((by.steps-s.low.steps)*pitch+by.lanes-s.low.lanes))
	return e.GEP(0, s.elementType(), k.rooms[s].buffer, index)
}

func (k *bandWriter) vectorOf(t *ssa.Type) *ssa.Type { return ssa.VectorType(k.lanes, t, false) }

func (k *bandWriter) loadCells(s *stage, step ssa.Value, by shift) ssa.Value {
	return unaligned(k.e.Load(k.vectorOf(s.elementType()), k.cellOf(s, step, by)))
}

func (k *bandWriter) run(steps window) {
	e := k.e
	e.For(steps.first, steps.end, k.piece, func(first ssa.Value) {
		end := e.Min(e.Add(first, emit.I64(k.piece)), steps.end)
		transpose := func(name string, s *stage, buffer, table ssa.Value, rows, from, to int64) {
			e.CallNamed(name, ssa.Void, emit.RuntimeAttrs, buffer, emit.I64(k.pitchOf(s)), table, emit.I64(rows),
				emit.I64(k.strideOf(s.references[0])), e.Add(first, emit.I64(from)), e.Add(end, emit.I64(to)))
		}
		for _, s := range k.stages {
			transpose("weft_rt_rows_to_columns", s, k.rooms[s].buffer, k.rooms[s].read, k.rowsOf(s), s.low.steps, s.high.steps)
		}
		k.runPiece(first, e.Sub(end, first))
		for _, s := range k.stages {
			if by := s.shifts[s.store]; s.store != nil {
				transpose("weft_rt_columns_to_rows", s, k.cellOf(s, emit.I64(0), by), k.rooms[s].written, k.lanes, by.steps, by.steps)
			}
		}
	}, plainly()...)
}

// withinPiece returns a table of steps as a vector, counted from the start of a piece and held to its length.
func (k *bandWriter) withinPiece(table, first, count ssa.Value) ssa.Value {
	e, wide := k.e, k.vectorOf(ssa.I64)
	steps := e.Binary(ssa.OpSub, 0, unaligned(e.Load(wide, table)), e.Splat(first, k.lanes))
	steps = e.Math("llvm.smin", e.Math("llvm.smax", steps, ssa.Zero(wide)), e.Splat(count, k.lanes))
	return e.Emit(ssa.OpTrunc, k.vectorOf(ssa.I32), steps)
}

// carried lists the references whose lanes go from step to step in registers: those that are resident, and the stores
// that the next step loads, which would else wait for the buffer.
func (k *bandWriter) carried() []*reference {
	return seq.Keep(k.references(), func(r *reference) bool {
		s := k.staged[r]
		return k.resident[r] == r || s != nil && s.store == r && s.low.steps < s.shifts[r].steps
	})
}

func (k *bandWriter) runPiece(first, count ssa.Value) {
	e, carried := k.e, k.carried()
	firsts, ends := k.withinPiece(k.firsts, first, count), k.withinPiece(k.ends, first, count)
	some := e.Compare(ssa.SLT, firsts, ends)
	k.enterLane(emit.I64(0), first)
	homes := map[*reference]ssa.Value{}
	initial := seq.Map(carried, func(r *reference) ssa.Value {
		if s := k.staged[r]; s != nil {
			return k.loadCells(s, emit.I64(-1), s.shifts[r])
		}
		homes[r] = k.address(r)
		return e.Masked("load", k.vectorOf(r.value.Type()), 1, some, homes[r])
	})
	within := func(step ssa.Value) ssa.Value { return e.Compare(ssa.SLT, step, count) }
	final := e.While(emit.I64(0), emit.I64(1), within, initial, func(step ssa.Value, state []ssa.Value) []ssa.Value {
		at := e.Add(first, step)
		k.enterLane(emit.I64(0), at)
		k.prefetch()
		return e.Choose(k.all(e.Compare(ssa.SLE, k.whole.first, at), e.Compare(ssa.SLT, at, k.whole.end)),
			func() []ssa.Value { return k.takeStep(step, nil, state) },
			func() []ssa.Value {
				now := e.Splat(e.Emit(ssa.OpTrunc, ssa.I32, step), k.lanes)
				return k.takeStep(step, k.all(e.Compare(ssa.SLE, firsts, now), e.Compare(ssa.SLT, now, ends)), state)
			})
	}, k.vectorised()...)
	for i, r := range carried {
		if slices.ContainsFunc(k.references(), func(other *reference) bool { return other.write && k.resident[other] == r }) {
			e.Masked("store", final[i].Type(), 1, some, final[i], homes[r])
		}
	}
}

// prefetch asks for the lanes that go straight to memory, some steps ahead. Each step has them on another page.
func (k *bandWriter) prefetch() {
	const ahead = 16
	e := k.e
	var asked []*reference
	for _, r := range k.references() {
		near := func(other *reference) bool { n, ok := distance(other, r); return ok && max(n, -n) < k.lanes }
		if r.access == nil || r.access.Row != nil || k.staged[r] != nil || k.resident[r] != nil || slices.ContainsFunc(asked, near) {
			continue
		}
		asked = append(asked, r)
		k.askFor(e.Offset(k.address(r), e.Poly(r.st.Stride(r.access.Poly, k.step).Times(ahead))), k.lanes*r.size())
	}
}

// takeStep emits the statements for the lanes that are running, which is nil for all. It takes and returns what is carried.
func (k *bandWriter) takeStep(index, running ssa.Value, state []ssa.Value) []ssa.Value {
	t := &bandStep{bandWriter: k, index: index, running: running, before: map[*reference]ssa.Value{}, latest: map[*reference]ssa.Value{}}
	for i, r := range k.carried() {
		t.before[r], t.latest[r] = state[i], state[i]
	}
	for _, w := range k.statements {
		k.inLanes(w, lanePort{lanes: k.lanes, load: t.load, store: t.store})
	}
	return seq.Map(k.carried(), func(r *reference) ssa.Value { return t.latest[r] })
}

// A bandStep moves the lanes in one step of a piece.
type bandStep struct {
	*bandWriter
	index, running ssa.Value
	// before holds what is carried into the step, and latest what has been made of it.
	before, latest map[*reference]ssa.Value
}

func (t *bandStep) load(r *reference) ssa.Value {
	var v ssa.Value
	switch s := t.staged[r]; {
	case t.resident[r] != nil:
		v = t.latest[t.resident[r]]
	case s == nil && t.running == nil:
		v = t.describeAccess(r, t.e.Load(t.vectorOf(r.value.Type()), t.address(r)))
	case s == nil:
		v = t.e.Masked("load", t.vectorOf(r.value.Type()), 1, t.running, t.address(r))
	case t.before[s.store] != nil && s.shifts[r].steps == s.shifts[s.store].steps-1:
		v = t.justStored(s, s.shifts[r])
	default:
		v = t.loadCells(s, t.index, s.shifts[r])
	}
	if t.running == nil {
		return v
	}
	return emit.Quiet(t.e.Writer, t.running, v, true)
}

// justStored shifts what the step before stored. The lanes beyond the band come from the buffer.
func (t *bandStep) justStored(s *stage, by shift) ssa.Value {
	e, from := t.e, by.lanes-s.shifts[s.store].lanes
	v := t.shifted(t.before[s.store], t.before[s.store], from)
	for lane := range t.lanes {
		if lane+from < 0 || lane+from >= t.lanes {
			outside := e.Load(s.elementType(), t.cellOf(s, t.index, shift{by.lanes + lane, by.steps}))
			v = e.Emit(ssa.OpInsertElement, v.Type(), v, outside, emit.I64(lane))
		}
	}
	return v
}

func (t *bandStep) store(r *reference, v ssa.Value) {
	switch e, s := t.e, t.staged[r]; {
	case t.resident[r] != nil:
		if t.running != nil {
			v = e.Select(t.running, v, t.latest[t.resident[r]])
		}
		t.latest[t.resident[r]] = v
	case s == nil && t.running == nil:
		t.describeAccess(r, e.Store(v, t.address(r)))
	case s == nil:
		e.Masked("store", v.Type(), 1, t.running, v, t.address(r))
	default:
		if t.running != nil {
			v = e.Select(t.running, v, t.loadCells(s, t.index, s.shifts[r]))
		}
		t.latest[s.store] = v
		unaligned(e.Store(v, t.cellOf(s, t.index, s.shifts[r])))
	}
}
