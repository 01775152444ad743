package polyhedral

// The kernel of a product keeps a tile of elements in vector registers for a whole block of steps. A tile
// at an edge, or whose elements are not neighbours, goes through a buffer. Where the elements of a tile
// have different steps, as beside a diagonal, those that not all share are taken one element at a time.
// With variants for wider vectors, the panels suit the widest, and the others go over them in smaller tiles.
//
// The lanes of a buffer that have no element compute all the same. So traps are held meanwhile, and if a
// new flag is raised, it is taken back and the tile's elements are done again, one at a time.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// tileOf emits the work of one pair of panels.
func (k *packer) tileOf(b box, panels [2]ssa.Value, buffer *ssa.Instr) {
	e := k.e
	tile := box{k.panelSpan(b, rowAxis, panels[rowAxis]), k.panelSpan(b, columnAxis, panels[columnAxis]), b[stepAxis]}
	work := func(steps span) { k.throughRegisters(b, tile, steps, panels, buffer) }
	if !k.points.couples(stepAxis) {
		e.If(k.shadows[stepAxis].holds(e, tile, somewhere), func() { work(b[stepAxis]) }, nil)
		return
	}
	e.If(k.points.holds(e, tile, somewhere), func() {
		shared := k.points.along(e, stepAxis, tile)
		shared.last = e.Max(shared.last, e.Sub(shared.first, emit.I64(1)))
		k.oneByOne(b, tile, span{b[stepAxis].first, e.Min(e.Sub(shared.first, emit.I64(1)), b[stepAxis].last)}, panels)
		e.If(e.Compare(ssa.SLE, shared.first, shared.last), func() { work(shared) }, nil)
		k.oneByOne(b, tile, span{e.Add(shared.last, emit.I64(1)), b[stepAxis].last}, panels)
	}, nil)
}

// elements visits those of a tile that exist.
func (k *packer) elements(tile box, visit func(row, column ssa.Value)) {
	k.each(k.ends[rowAxis].along(k.e, rowAxis, tile), func(row ssa.Value) {
		k.each(k.shadows[stepAxis].along(k.e, columnAxis, box{at(row), tile[columnAxis]}), func(column ssa.Value) { visit(row, column) })
	})
}

// oneByOne takes some steps for each element by itself. It too reads the panels, so that the code of a tile does not
// depend on where the operands lie, and products can share it.
func (k *packer) oneByOne(b, tile box, steps span, panels [2]ssa.Value) {
	e := k.e
	e.If(e.Compare(ssa.SLE, steps.first, steps.last), func() {
		k.elements(tile, func(row, column ssa.Value) {
			own, element := k.points.along(e, stepAxis, box{at(row), at(column), steps}), k.elementAt(row, column)
			within := func(step ssa.Value) ssa.Value { return e.Compare(ssa.SLE, step, own.last) }
			c, old := k.fixedValues(), unaligned(e.Load(k.old.Type(), element))
			sum := e.While(own.first, emit.I64(1), within, []ssa.Value{old}, func(step ssa.Value, sum []ssa.Value) []ssa.Value {
				for axis, place := range []ssa.Value{row, column} {
					for i, v := range k.operands[axis] {
						c.Values[v] = unaligned(e.Load(v.Type(), k.slot(b, axis, i, panels[axis], step, e.Sub(place, tile[axis].first))))
					}
				}
				c.Values[k.old] = sum[0]
				for _, in := range k.arithmetic {
					e.Insert(c.CloneInstr(in, e.Func()))
				}
				return []ssa.Value{c.Value(k.updated)}
			}, plainly()...)
			unaligned(e.Store(sum[0], element))
		})
	}, nil)
}

// fixedValues computes those that are the same at all points.
func (k *packer) fixedValues() *ssa.Cloner {
	return k.evaluate([3]ssa.Value{emit.I64(0), emit.I64(0), emit.I64(0)}, k.fixed...)
}

func (k *packer) throughRegisters(b, tile box, steps span, panels [2]ssa.Value, buffer *ssa.Instr) {
	e := k.e
	var inPlace ssa.Value = ssa.False
	if k.contiguous(k.column) {
		full := tile
		for axis, length := range k.panel {
			full[axis].last = e.Add(tile[axis].first, emit.I64(length-1))
		}
		inPlace = k.shadows[stepAxis].holds(e, full, everywhere)
		for axis := range k.panel { // a slab may end inside a panel
			inPlace = k.all(inPlace, e.Compare(ssa.SLE, full[axis].last, b[axis].last))
		}
	}
	buffered := func(row, column ssa.Value) ssa.Value {
		return e.GEP(ssa.InBounds, buffer.ElemType, buffer, emit.I64(0), e.Sub(row, tile[rowAxis].first), e.Sub(column, tile[columnAxis].first))
	}
	move := func(from, to ssa.Value) { unaligned(e.Store(unaligned(e.Load(k.old.Type(), from)), to)) }

	var held ssa.Value
	var arms [2]*ssa.Block
	var starts [2][]ssa.Value
	rowStarts := func(arm int, address func(row, column ssa.Value) ssa.Value) {
		for n := range k.panel[rowAxis] {
			starts[arm] = append(starts[arm], address(e.Add(tile[rowAxis].first, emit.I64(n)), tile[columnAxis].first))
		}
		arms[arm] = e.Block()
	}
	e.If(inPlace, func() { rowStarts(0, k.elementAt) }, func() {
		e.CallNamed("llvm.memset.p0.i64", ssa.Void, nil, buffer, ssa.Zero(ssa.I8),
			emit.I64(k.panel[rowAxis]*k.panel[columnAxis]*k.size(k.old)), ssa.False)
		k.elements(tile, func(row, column ssa.Value) { move(k.elementAt(row, column), buffered(row, column)) })
		if slices.ContainsFunc(k.arithmetic, emit.Raises) {
			held = e.CallNamed("weft_rt_hold_flags", ssa.I64, emit.RuntimeAttrs, buffer)
		}
		rowStarts(1, buffered)
	})
	var saved *ssa.Instr
	if held != nil {
		saved = e.Phi(ssa.I64)
		saved.AddIncoming(emit.I64(0), arms[0])
		saved.AddIncoming(held, arms[1])
	}
	rows := make([]ssa.Value, k.panel[rowAxis])
	for n := range rows {
		phi := e.Phi(ssa.Ptr)
		phi.AddIncoming(starts[0][n], arms[0])
		phi.AddIncoming(starts[1][n], arms[1])
		rows[n] = phi
	}
	k.prefetchNext(rows)
	kernel{packer: k, block: b, steps: steps, panels: panels, fixed: k.fixedValues()}.inVariants(k.levels, rows)
	e.If(inPlace, nil, func() {
		keep := func() {
			k.elements(tile, func(row, column ssa.Value) { move(buffered(row, column), k.elementAt(row, column)) })
		}
		if held == nil {
			keep()
			return
		}
		raised := e.CallNamed("weft_rt_resume_flags", ssa.I64, emit.RuntimeAttrs, saved, buffer)
		e.If(e.Compare(ssa.EQ, raised, emit.I64(0)), keep, func() { k.oneByOne(b, tile, steps, panels) })
	})
}

func unaligned(access *ssa.Instr) *ssa.Instr {
	access.Align = 1
	return access
}

// A kernel emits the steps of a pair of panels for one size of registers.
type kernel struct {
	*packer
	registerTile
	block  box
	steps  span
	panels [2]ssa.Value
	fixed  *ssa.Cloner
}

// inVariants takes some steps for the elements that start at rows, with the widest of some levels that the processor has.
func (k kernel) inVariants(levels []machine.Level, rows []ssa.Value) {
	if len(levels) == 0 {
		k.overPanel(k.machine, rows)
		return
	}
	last := len(levels) - 1
	k.e.ChooseVariant(levels[last], ssa.True,
		func() []ssa.Value { k.overPanel(k.machine.With(levels[last]), rows); return nil },
		func() []ssa.Value { k.inVariants(levels[:last], rows); return nil })
}

// overPanel goes over the elements in tiles that fit the registers of m.
func (k kernel) overPanel(m machine.Machine, rows []ssa.Value) {
	e := k.e
	k.registerTile = k.registersOf(m).within(k.panel)
	across := func(axis int, size int64, body func(first ssa.Value)) {
		if size == k.panel[axis] {
			body(emit.I64(0))
		} else {
			e.For(emit.I64(0), emit.I64(k.panel[axis]), size, body, plainly()...)
		}
	}
	across(rowAxis, k.rows, func(row ssa.Value) {
		own := slices.Clone(rows[:k.rows])
		for n := k.rows; n < k.panel[rowAxis]; n++ {
			own[n%k.rows] = e.Select(e.Compare(ssa.EQ, row, emit.I64(n-n%k.rows)), rows[n], own[n%k.rows])
		}
		across(columnAxis, k.columns(), func(column ssa.Value) { k.overSteps([2]ssa.Value{row, column}, own) })
	})
}

func (k kernel) vectorOf(t *ssa.Type) *ssa.Type { return ssa.VectorType(k.lanes, t, false) }

// overSteps updates the tile that has its corner at some offsets across the panels.
func (k kernel) overSteps(corner [2]ssa.Value, rows []ssa.Value) {
	e, vector := k.e, k.vectorOf(k.old.Type())
	var addresses, sums []ssa.Value
	for _, row := range rows {
		row = e.Offset(row, e.Mul(corner[columnAxis], emit.I64(k.size(k.old))))
		for n := range k.vectors {
			addresses = append(addresses, e.GEP(ssa.InBounds, vector, row, emit.I64(n)))
			sums = append(sums, unaligned(e.Load(vector, addresses[len(addresses)-1])))
		}
	}
	c := ssa.NewCloner()
	for _, v := range k.product.fixed {
		c.Values[v] = e.Splat(k.fixed.Value(v), k.lanes)
	}
	within := func(step ssa.Value) ssa.Value { return e.Compare(ssa.SLE, step, k.steps.last) }
	sums = e.While(k.steps.first, emit.I64(1), within, sums, func(step ssa.Value, sums []ssa.Value) []ssa.Value {
		return k.takeStep(corner, step, c, sums)
	}, ssa.NewProperty("llvm.loop.unroll.count", ssa.MDValue{Value: ssa.ConstInt(ssa.I32, 2)}))
	for i, sum := range sums {
		unaligned(e.Store(sum, addresses[i]))
	}
}

// prefetchNext asks for the tile below, supposing that its rows lie as far apart as these. No sum can
// start before its element has arrived.
func (k *packer) prefetchNext(rows []ssa.Value) {
	e, width := k.e, k.panel[columnAxis]*k.size(k.old)
	if len(rows) < 2 {
		return
	}
	number := func(p ssa.Value) ssa.Value { return e.Emit(ssa.OpPtrToInt, ssa.I64, p) }
	ahead := e.Mul(e.Sub(number(rows[1]), number(rows[0])), emit.I64(int64(len(rows))))
	for _, row := range rows {
		k.askFor(e.Offset(row, ahead), width)
	}
}

// askFor prefetches some bytes, however they lie in their lines.
func (g *generator) askFor(start ssa.Value, bytes int64) {
	const forWriting, keep, data = 1, 2, 1
	word := func(n int64) ssa.Value { return ssa.ConstInt(ssa.I32, n) }
	for offset := int64(0); offset < bytes+work.CacheLine-1; offset += work.CacheLine {
		g.e.CallNamed("llvm.prefetch.p0", ssa.Void, nil, g.e.Offset(start, emit.I64(min(offset, bytes-1))), word(forWriting), word(keep), word(data))
	}
}

func (k kernel) takeStep(corner [2]ssa.Value, step ssa.Value, c *ssa.Cloner, sums []ssa.Value) []ssa.Value {
	e, next := k.e, slices.Clone(sums)
	slot := func(axis, operand int, offset int64) ssa.Value {
		return k.slot(k.block, axis, operand, k.panels[axis], step, e.Add(corner[axis], emit.I64(offset)))
	}
	columns := make([][]ssa.Value, k.vectors)
	for n := range columns {
		for i, v := range k.operands[columnAxis] {
			columns[n] = append(columns[n], unaligned(e.Load(k.vectorOf(v.Type()), slot(columnAxis, i, int64(n)*k.lanes))))
		}
	}
	for row := range k.rows {
		for i, v := range k.operands[rowAxis] {
			c.Values[v] = e.Splat(e.Load(v.Type(), slot(rowAxis, i, row)), k.lanes)
		}
		for n := range k.vectors {
			for i, v := range k.operands[columnAxis] {
				c.Values[v] = columns[n][i]
			}
			c.Values[k.old] = sums[row*k.vectors+n]
			for _, in := range k.arithmetic {
				var operands []ssa.Value
				for _, v := range in.Operands() {
					operands = append(operands, c.Value(v))
				}
				c.Values[in] = e.Widen(in, k.lanes, operands)
			}
			next[row*k.vectors+n] = c.Value(k.updated)
		}
	}
	return next
}
