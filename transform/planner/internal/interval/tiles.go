package interval

// Rows are cut from the top and columns from the right, so that only the tiles on the diagonal are ragged. A tile has strips of
// columns, each as wide as a few vectors. What the terms of a strip take from its columns is packed in a panel, with a line for each k.
// A lane whose column is too short for some k computes on zeros then, after its cell has taken its result.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

const (
	// A tile's side is a multiple of leastSide. The longer it is, the more rows share the packing of a panel.
	leastSide, mostSide = 32, 256
	// tilesPerWorker is how many tiles the longest diagonal should have for each.
	tilesPerWorker = 8
	// mostRows is the most rows that share the vectors of a line.
	mostRows = 8
	// mostSize keeps a split within 32 bits, and the panels far smaller than the table.
	mostSize = 1 << 24
	// slotBytes has room for the lanes of a strip, in any type.
	slotBytes = 256
)

var i64 = emit.I64

// A tiling writes the new code.
type tiling struct {
	*plan
	e *emit.Emitter
	// size is the number of rows that have cells.
	top, right, size ssa.Value
}

func (t *tiling) require(e *emit.Emitter) {
	t.e, t.top, t.right, t.size = e, e.Exact(t.first), e.Exact(t.end), e.Exact(t.end.Sub(t.first).Plus(-t.shortest))
	e.Require(e.Compare(ssa.ULT, e.Add(t.size, i64(-1)), i64(mostSize)))
	t.RequireVectors(e)
}

func (t *tiling) bytesOf(of *ssa.Type) int64 { return t.e.Func().Module().Layout.Size(of) }

// lanes returns the width of a strip.
func (t *tiling) lanes() int64 { return 128 / max(t.bytesOf(t.total.Type), 4) }

// lineBytes returns the size of a line of the panel.
func (t *tiling) lineBytes() (bytes int64) {
	for _, column := range t.columns {
		if t.changes(column)[byK] {
			bytes += t.lanes() * t.bytesOf(column.Type)
		}
	}
	return bytes
}

// The scratch memory of a task has two slots for each row of a group and for the current row, one for each of the columns that
// do not change with k, and then the panel.
func (t *tiling) slots() int64 { return 2*(mostRows+1) + int64(len(t.columns)) }

func (t *tiling) write(e *emit.Emitter) {
	roundUp := func(x, unit ssa.Value) ssa.Value { return e.FloorDiv(e.Add(x, e.Add(unit, i64(-1))), unit) }
	side := e.Mul(e.FloorDiv(t.size, e.Mul(e.Workers(), i64(tilesPerWorker*leastSide))), i64(leastSide))
	side = e.Min(e.Max(side, i64(leastSide)), i64(mostSide))
	diagonals := roundUp(t.size, side)
	tasks := e.Min(e.Workers(), diagonals)
	const page = 4096
	each := e.Mul(roundUp(e.Add(e.Mul(e.Add(t.size, i64(farthest)), i64(t.lineBytes())), i64(t.slots()*slotBytes)), i64(page)), i64(page))
	memory := e.Scratch(e.Mul(each, tasks))

	trips := e.Poly(t.Scope.Count(t.rows).Trips)
	if len(seq.Filter(t.rows.Instrs(), recur.IsStore)) > len(seq.Filter(t.cells.Instrs(), recur.IsStore)) {
		e.For(i64(0), trips, 1, func(row ssa.Value) { t.startOfRow(e, row, true) })
	}
	e.For(i64(0), diagonals, 1, func(diagonal ssa.Value) {
		tiles := e.Sub(diagonals, diagonal)
		parts := e.Min(tasks, tiles)
		e.Parallel(parts, func(part ssa.Value) {
			own := e.Offset(memory, e.Mul(part, each))
			t.ForMachines(e, nil, func(m machine.Machine) []ssa.Value {
				return e.While(part, parts, func(tile ssa.Value) ssa.Value { return e.Compare(ssa.SLT, tile, tiles) }, nil,
					func(tile ssa.Value, _ []ssa.Value) []ssa.Value {
						top, left := e.Add(t.top, e.Mul(tile, side)), e.Sub(t.right, e.Mul(e.Sub(tiles, tile), side))
						e.For(left, e.Add(left, side), t.lanes(), func(j ssa.Value) { t.newStrip(m, own, j).write(top, e.Add(top, side)) })
						return nil
					})
			})
		})
	})
	e.Release(memory)
	t.Resume(e, trips, nil)
}

// A strip is some columns of a tile, from left on.
type strip struct {
	*tiling
	memory, left ssa.Value
	// group is how many rows have their totals in registers together.
	group int64
}

func (t *tiling) newStrip(m machine.Machine, memory, left ssa.Value) *strip {
	s := &strip{tiling: t, memory: memory, left: left, group: mostRows}
	var bytes int64
	for _, part := range s.partTypes() {
		bytes += t.lanes() * t.bytesOf(part)
	}
	for s.group > 1 && s.group*bytes > m.Registers*m.VectorBytes/2 {
		s.group /= 2
	}
	return s
}

// A partial is a vector of totals and, for an argmin, one of the splits that gave them, counted from the top, or -1.
type partial = []ssa.Value

func (s *strip) partTypes() []*ssa.Type {
	if !s.argmin {
		return []*ssa.Type{s.total.Type}
	}
	return []*ssa.Type{s.total.Type, ssa.IntType(max(s.total.Type.Bits, 32))}
}

func (s *strip) vector(t *ssa.Type) *ssa.Type { return ssa.VectorType(s.lanes(), t, false) }

func (s *strip) empty() partial {
	empty := partial{s.e.Splat(s.identity(), s.lanes())}
	if s.argmin {
		empty = append(empty, s.e.Splat(ssa.ConstInt(s.partTypes()[1], -1), s.lanes()))
	}
	return empty
}

func (s *strip) slot(row ssa.Value, part int) ssa.Value {
	return s.e.Offset(s.memory, s.e.Add(s.e.Mul(row, i64(2*slotBytes)), i64(int64(part)*slotBytes)))
}

// inScratch gives an access to a vector the alignment that any has there.
func inScratch(in *ssa.Instr) *ssa.Instr {
	in.Align = leastSide / 2
	return in
}

func (s *strip) save(row ssa.Value, x partial) {
	for n, v := range x {
		inScratch(s.e.Store(v, s.slot(row, n)))
	}
}

// write does the rows from top up to bottom, the last one first.
func (s *strip) write(top, bottom ssa.Value) {
	e, end := s.e, s.e.Add(s.left, i64(s.lanes()))
	last := e.Add(e.Min(bottom, e.Add(end, i64(-s.shortest))), i64(-1))
	// The splits before this one are within the margins for all lanes, and their first parts lie left of the strip.
	shared := e.Add(s.left, i64(-1-s.high))
	e.While(last, i64(-1), func(i ssa.Value) ssa.Value { return e.Compare(ssa.SGE, i, top) }, []ssa.Value{e.Add(end, i64(-1-s.high))},
		func(i ssa.Value, packed []ssa.Value) []ssa.Value {
			first := e.Add(i, i64(s.low))
			e.While(e.Add(packed[0], i64(-1)), i64(-1), func(k ssa.Value) ssa.Value { return e.Compare(ssa.SGE, k, first) }, nil,
				func(k ssa.Value, _ []ssa.Value) []ssa.Value { s.pack(k); return nil })
			s.cellsOfRow(i, end, s.leftOfStrip(i, first, shared))
			return []ssa.Value{e.Min(packed[0], first)}
		})
}

// leftOfStrip folds the splits of a row from first up to end. The last row of a group does for all its rows those whose second parts
// lie below it.
func (s *strip) leftOfStrip(i, first, end ssa.Value) partial {
	e := s.e
	row := e.Binary(ssa.OpAnd, 0, e.Sub(i, s.top), i64(s.group-1))
	below := e.Add(e.Sub(first, row), i64(s.group-1))
	near := s.product([]ssa.Value{i}, first, e.Min(below, end))[0]
	return e.Choose(e.Compare(ssa.SLT, below, end), func() []ssa.Value {
		e.If(e.Compare(ssa.EQ, row, i64(s.group-1)), func() {
			var rows []ssa.Value
			for r := range s.group {
				rows = append(rows, e.Add(i, i64(r+1-s.group)))
			}
			for r, far := range s.product(rows, below, end) {
				s.save(i64(int64(r)), far)
			}
		}, nil)
		var far partial
		for n, t := range s.partTypes() {
			far = append(far, inScratch(e.Load(s.vector(t), s.slot(row, n))))
		}
		if !s.argmin {
			return s.add(near, far, nil)
		}
		return s.add(near, far, e.Compare(ssa.SGE, far[1], ssa.Zero(far[1].Type())))
	}, func() []ssa.Value { return near })
}

// product folds the splits from first up to end, for some rows.
func (s *strip) product(rows []ssa.Value, first, end ssa.Value) (totals []partial) {
	e, width := s.e, len(s.partTypes())
	more := func(k ssa.Value) ssa.Value { return e.Compare(ssa.SLT, k, end) }
	all := seq.Flat(rows, func(ssa.Value) partial { return s.empty() })
	all = e.While(first, i64(1), more, all, func(k ssa.Value, all []ssa.Value) (next []ssa.Value) {
		for r, i := range rows {
			next = append(next, s.step(i, k, all[r*width:(r+1)*width])...)
		}
		return next
	}, recur.NotUnrolled())
	for r := range rows {
		totals = append(totals, all[r*width:(r+1)*width])
	}
	return totals
}

// step folds one split of a row into each lane.
func (s *strip) step(i, k ssa.Value, total partial) partial {
	e, v := s.e, s.at(i, nil, k)
	v.Given = func(n *recur.Node) ssa.Value {
		if line := s.line(n, k); line != nil {
			return inScratch(e.Load(s.vector(n.Type), line))
		}
		return nil
	}
	term := partial{v.Vector(s.term)}
	if s.argmin {
		term = append(term, e.Splat(e.Resize(e.Sub(k, s.top), s.partTypes()[1], true), s.lanes()))
	}
	if s.guard == s.formulas.True {
		return s.add(total, term, nil)
	}
	return s.add(total, term, v.Vector(s.guard))
}

// add folds later terms into a total, in the lanes where a guard, which may be nil, holds.
func (s *strip) add(total, later partial, guard ssa.Value) partial {
	e := s.e
	if s.argmin {
		wins := e.Compare(s.operator.Pred, later[0], total[0])
		if guard != nil {
			wins = e.Select(guard, wins, ssa.Zero(wins.Type()))
		}
		return partial{e.Select(wins, later[0], total[0]), e.Select(wins, later[1], total[1])}
	}
	sum := s.operator.Apply(e.Builder, total[0], later[0])
	if guard != nil {
		sum = e.Select(guard, sum, total[0])
	}
	return partial{sum}
}

// at returns an evaluator for a point. A coordinate that is nil must not matter.
func (s *strip) at(point ...ssa.Value) *recur.Evaluator {
	return &recur.Evaluator{E: s.e, Lanes: s.lanes(), Poly: func(x scev.Poly) ssa.Value {
		l, _ := s.linear(&s.triangle, x)
		sum := s.e.Poly(l[rest])
		for n, coordinate := range point {
			if !l[n].IsZero() {
				sum = s.e.Add(sum, s.e.Mul(coordinate, s.e.Poly(l[n])))
			}
		}
		return sum
	}}
}

// line returns where the panel has the lanes of a node for a split, or nil if that is none of the columns.
func (s *strip) line(n *recur.Node, k ssa.Value) ssa.Value {
	e, offset := s.e, s.slots()*slotBytes
	for slot, column := range s.columns {
		switch moves := s.changes(column)[byK]; {
		case column == n && moves:
			return e.Offset(s.memory, e.Add(e.Mul(e.Sub(k, s.top), i64(s.lineBytes())), i64(offset)))
		case column == n:
			return e.Offset(s.memory, i64((s.slots()-1-int64(slot))*slotBytes))
		case moves:
			offset += s.lanes() * s.bytesOf(column.Type)
		}
	}
	return nil
}

// pack fills the line of a split. Each line has all the lanes that those packed before it have.
func (s *strip) pack(k ssa.Value) {
	e := s.e
	idle := e.Max(e.Sub(e.Add(k, i64(1+s.high)), s.left), i64(0))
	for _, column := range s.columns {
		line, t := s.line(column, k), s.vector(column.Type)
		byLane := func() {
			inScratch(e.Store(ssa.Zero(t), line))
			e.For(idle, i64(s.lanes()), 1, func(lane ssa.Value) {
				e.Store(s.at(nil, e.Add(s.left, lane), k).Value(column), e.GEP(ssa.InBounds, column.Type, line, lane))
			}, recur.NotUnrolled(), emit.NoVectors())
		}
		switch {
		case !s.changes(column)[byK]:
			e.If(e.Compare(ssa.SGE, e.Add(k, i64(1+s.high)), s.left), byLane, nil)
		case s.isConsecutive(column):
			e.If(e.Compare(ssa.EQ, idle, i64(0)), func() {
				inScratch(e.Store(recur.Like(column.Access, e.Load(t, s.at(nil, s.left, k).Address(column))), line))
			}, byLane)
		default:
			byLane()
		}
	}
}

func (s *strip) isConsecutive(column *recur.Node) bool {
	if column.Kind != recur.Element {
		return false
	}
	at, _ := s.placeOf(column.Access)
	return at[0][byJ].IsZero() && at[1][byJ].Equal(column.Access.Size)
}

// cellsOfRow does the cells of a row in their order. Before each, all lanes get the last split that it takes from them.
func (s *strip) cellsOfRow(i, end ssa.Value, total partial) {
	e := s.e
	more := func(j ssa.Value) ssa.Value { return e.Compare(ssa.SLT, j, end) }
	e.While(e.Max(s.left, e.Add(i, i64(s.shortest))), i64(1), more, total, func(j ssa.Value, total partial) partial {
		k := e.Add(j, i64(-1-s.high))
		long := e.Compare(ssa.SGE, k, e.Add(i, i64(s.low)))
		next := e.Choose(long, func() partial { return s.step(i, k, total) }, func() partial { return total })
		s.save(i64(mostRows), next)
		if s.library != "" {
			found := s.lane(0, j)
			decisive := e.Binary(ssa.OpAnd, 0, e.Compare("one", found, ssa.Zero(found.Type())), e.Compare("one", found, s.identity()))
			long = e.Select(long, decisive, ssa.False)
		}
		s.cell(i, j, long)
		return next
	}, recur.NotUnrolled())
}

// cell copies one. If it is long, its loop over the splits is done before that starts.
func (s *strip) cell(i, j, long ssa.Value) {
	e, v, atoms := s.e, s.at(i, j, nil), s.counterAtoms()
	_, c := s.Iterate(e, s.cells, s.startOfRow(e, v.Poly(atoms[0].Poly()), false), v.Poly(atoms[1].Poly()), nil)
	after, entry := e.Block(), c.Block(s.splits.Preheader())
	c.Block(s.splits.Latch()).Terminator().AddLoopProperties(recur.NotUnrolled(), emit.NoVectors())
	for _, l := range s.cells.Children {
		for inner := range l.Nest() {
			c.Block(inner.Latch()).Terminator().AddLoopProperties(emit.Settled.Property())
		}
	}
	initial := func(phi *ssa.Instr) ssa.Value { return c.Value(phi.ValueFrom(s.splits.Preheader())) }
	_, enter := code.CutBefore(entry.Terminator())
	e.MoveToEnd(entry)
	body := s.Body(s.splits)
	state := e.Choose(long, func() []ssa.Value {
		length := e.Sub(j, i)
		variables := s.asWritten(c, i64(0), s.low, seq.Map(s.Variables(s.splits), initial))
		variables = s.asWritten(c, e.Add(length, i64(-s.high)), s.high, s.takeLane(c, i, j, variables))
		return s.State(e, s.splits, length, variables)
	}, func() []ssa.Value { return seq.Map(body.Phis, initial) })
	e.Br(enter)
	for n, phi := range body.Phis {
		copied := c.Value(phi).(*ssa.Instr)
		copied.SetArg(slices.Index(copied.Incoming(), enter), state[n])
	}
	e.MoveToEnd(after)
}

// asWritten runs a few splits of a cell, counted from its first.
func (s *strip) asWritten(cell *ssa.Cloner, first ssa.Value, count int64, variables []ssa.Value) []ssa.Value {
	if count > leastHigh {
		return s.e.Count(first, s.e.Add(first, i64(count)), variables, func(split ssa.Value, now []ssa.Value) []ssa.Value {
			next, _ := s.Iterate(s.e, s.splits, cell, split, now)
			return next
		})
	}
	for n := range count {
		variables, _ = s.Iterate(s.e, s.splits, cell, s.e.Add(first, i64(n)), variables)
	}
	return variables
}

// lane loads one part of what the product has found for a cell.
func (s *strip) lane(part int, j ssa.Value) ssa.Value {
	t := s.partTypes()[part]
	return s.e.Load(t, s.e.GEP(ssa.InBounds, t, s.slot(i64(mostRows), part), s.e.Sub(j, s.left)))
}

// takeLane gives a cell what the product has found for it.
func (s *strip) takeLane(cell *ssa.Cloner, i, j ssa.Value, variables []ssa.Value) []ssa.Value {
	e := s.e
	if s.argmin { // if no split has won, any will do
		return s.asWritten(cell, e.Max(e.Sub(e.Add(e.Resize(s.lane(1, j), ssa.I64, true), s.top), i), i64(s.low)), 1, variables)
	}
	v, part := s.at(i, j, nil), s.lane(0, j)
	v.Given = func(n *recur.Node) ssa.Value {
		if n.Kind == recur.Before {
			return cell.Value(n.Value)
		}
		return nil
	}
	if s.addend != nil {
		part = e.Binary(map[bool]ssa.Op{true: ssa.OpFAdd, false: ssa.OpAdd}[part.Type().IsFloat()], 0, part, v.Value(s.addend))
	}
	operator := s.operator
	if s.library != "" {
		operator = depend.Operator{Op: ssa.OpCall, Intrinsic: s.library}
	}
	if s.total.Kind == recur.Carried {
		return []ssa.Value{operator.Apply(e.Builder, variables[0], part)}
	}
	recur.Like(s.total.Access, e.Store(operator.Apply(e.Builder, v.Value(s.total), part), v.Address(s.total)))
	return nil
}
