package polyhedral

// A product is computed as Goto and van de Geijn do it (Anatomy of High-Performance Matrix Multiplication,
// 2008). For a block of steps, the operands are first evaluated into panels, in the order in which the
// kernel will read them. Then each task takes a tile of elements whose row panels stay in the second-level
// cache, while one column panel at a time stays in the first. Blocks of steps run in order, and elements
// start from their old values, so every sum is that of the source.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	// shortestSide is the fewest rows, columns and steps for which packing pays.
	shortestSide = 8
	// fewestPoints pays for two parallel loops.
	fewestPoints = 1 << 16
	// packedPanels bounds the panels on each side, and so the memory for them.
	packedPanels = 256
	// A task is as wide as leaves each worker so many, within these numbers of panels.
	tasksPerWorker            = 8
	narrowestTask, widestTask = 4, 64
	highestTask               = 32
)

// A blocking is the sizes, in rows, columns and steps, into which a product is cut.
type blocking struct {
	panel     [2]int64 // the tile of the widest registers
	task      [2]int64 // in panels; a width of 0 is chosen at run time
	mostSteps int64
}

// A registerTile is the elements that a kernel keeps in registers: so many rows, each of some vectors.
type registerTile struct{ rows, vectors, lanes int64 }

func (t registerTile) columns() int64 { return t.vectors * t.lanes }

func (p *product) size(v ssa.Value) int64 {
	return p.Loops[0].Header.Func().Module().Layout.Size(v.Type())
}

func (p *product) bytesOf(axis int) (sum int64) {
	for _, v := range p.operands[axis] {
		sum += p.size(v)
	}
	return sum
}

// registersOf gives the registers that the operands leave to the elements.
func (p *product) registersOf(m machine.Machine) registerTile {
	const mostRows = 8
	widest := p.size(p.old)
	for _, in := range p.arithmetic {
		widest = max(widest, p.size(in), p.size(in.Arg(0)))
	}
	t := registerTile{lanes: m.VectorBytes / widest, vectors: 2 + m.Registers/32}
	spare := m.Registers - t.vectors*int64(len(p.operands[columnAxis])) - int64(len(p.operands[rowAxis])+len(p.fixed)) - 1
	t.rows = min(max(spare/t.vectors, 1), mostRows)
	return t
}

// within shrinks a tile until a whole number of them make a panel.
func (t registerTile) within(panel [2]int64) registerTile {
	for panel[rowAxis]%t.rows != 0 {
		t.rows--
	}
	for panel[columnAxis]%t.columns() != 0 {
		t.vectors--
	}
	return t
}

// blockFor cuts a product for the widest of some levels, or else for m. tile may override all but the panels.
func (p *product) blockFor(m machine.Machine, levels []machine.Level, tile []int64) blocking {
	const stepLimit = 512
	widest := p.registersOf(m)
	if len(levels) > 0 {
		widest = p.registersOf(m.With(levels[len(levels)-1]))
		widest.rows = max(widest.rows&^1, 1) // so that fewer registers can take half
	}
	b := blocking{panel: [2]int64{widest.rows, widest.columns()}}
	b.mostSteps = min(max(m.L1/2/(b.panel[columnAxis]*p.bytesOf(columnAxis)), stepLimit/4), stepLimit)
	if p.trailing {
		b.mostSteps = blockSteps
	}
	b.task = [2]int64{min(max(m.L2/4/(b.mostSteps*b.panel[rowAxis]*p.bytesOf(rowAxis)), 1), highestTask), 0}
	if len(tile) > 0 {
		for axis := range b.task {
			b.task[axis] = max(tileAt(tile, axis)/b.panel[axis], 1)
		}
		b.mostSteps = tileAt(tile, stepAxis)
	}
	return b
}

// tileAt returns one of the sizes that the user has given. The last stands for all that follow.
func tileAt(tile []int64, i int) int64 { return tile[min(i, len(tile)-1)] }

// A packer emits one product.
type packer struct {
	*generator
	*product
	blocking
	levels []machine.Level // for which the kernel has variants
	whole  box
	depth  ssa.Value      // the steps of a block
	sides  [2]ssa.Value   // the most panels of a block
	packed [2][]ssa.Value // the panels of each operand
	outer  map[int]ssa.Value
}

func (g *generator) ceilDiv(x, y ssa.Value) ssa.Value {
	return g.e.Binary(ssa.OpUDiv, 0, g.e.Add(x, g.e.Sub(y, emit.I64(1))), y)
}

func (g *generator) count(s span) ssa.Value { return g.e.Add(g.e.Sub(s.last, s.first), emit.I64(1)) }

// guardProduct falls back unless a product has points, and is thick enough on every axis to pay.
func (g *generator) guardProduct(p *product, always bool) *packer {
	e := g.e
	k := &packer{generator: g, product: p, outer: map[int]ssa.Value{}}
	if !g.facts.GPU {
		k.levels = machine.Wider(e.Func(), slices.Values(p.arithmetic))
	}
	k.blocking = p.blockFor(g.machine, k.levels, g.tile)
	var nonEmpty []scev.Poly
	for dim := range p.Loops {
		if length, ok := p.lengths[dim]; ok {
			nonEmpty = append(nonEmpty, length.Plus(-1))
		}
	}
	for _, in := range p.ends[stepAxis].without(stepAxis) {
		nonEmpty = append(nonEmpty, in.rest)
	}
	e.RequireAll(nonEmpty...)
	points := emit.I64(1)
	for axis := range k.whole {
		k.whole[axis] = p.ends[axis].along(e, axis, box{})
		if length := g.count(k.whole[axis]); !always {
			e.RequireAtLeast(length, emit.I64(shortestSide))
			points = e.Mul(points, e.Min(length, emit.I64(fewestPoints)))
		}
	}
	if !always {
		e.RequireAtLeast(points, emit.I64(fewestPoints))
	}
	if !p.trailing && !always { // it must beat the original, and what vector lanes could make of that
		cycles := k.cycles()
		e.Outweigh(cycles)
		e.RequireAtLeast(e.Work(g.work[0], cost.LaneTicks), e.Mul(cycles, emit.I64(cost.Tick)))
	}
	steps := g.count(k.whole[stepAxis])
	if k.depth = emit.I64(k.mostSteps); !p.trailing {
		k.depth = g.ceilDiv(steps, g.ceilDiv(steps, k.depth))
	}
	for axis := range k.sides {
		k.sides[axis] = e.Min(g.ceilDiv(g.count(k.whole[axis]), emit.I64(k.panel[axis])), emit.I64(packedPanels))
	}
	return k
}

// layOut visits each operand with the offset of its panels, and returns the bytes of all.
func (k *packer) layOut(visit func(axis int, offset ssa.Value)) ssa.Value {
	e, bytes := k.e, emit.I64(0)
	for axis, operands := range k.operands {
		for _, v := range operands {
			visit(axis, bytes)
			own := e.Mul(e.Mul(k.sides[axis], k.depth), emit.I64(k.panel[axis]*k.size(v)))
			bytes = e.Add(bytes, e.Binary(ssa.OpAnd, 0, e.Add(own, emit.I64(emit.ScratchAlign-1)), emit.I64(-emit.ScratchAlign)))
		}
	}
	return bytes
}

// plainly keeps LLVM from multiplying the code of a loop that has little of the work.
func plainly() []ssa.Metadata {
	return []ssa.Metadata{ssa.NewProperty("llvm.loop.unroll.disable"), emit.NoVectors()}
}

// pieces cuts a span into those of some length.
func (k *packer) pieces(s span, length ssa.Value, body func(piece span)) {
	e := k.e
	within := func(first ssa.Value) ssa.Value { return e.Compare(ssa.SLE, first, s.last) }
	e.While(s.first, length, within, nil, func(first ssa.Value, _ []ssa.Value) []ssa.Value {
		body(span{first, e.Min(e.Add(first, e.Sub(length, emit.I64(1))), s.last)})
		return nil
	}, plainly()...)
}

func (k *packer) each(s span, body func(v ssa.Value)) {
	k.e.For(s.first, k.e.Add(s.last, emit.I64(1)), 1, body, plainly()...)
}

// emit does the product's points in a box.
func (k *packer) emit(b box) {
	k.layOut(func(axis int, offset ssa.Value) {
		k.packed[axis] = append(k.packed[axis], k.e.Offset(k.panels, offset))
	})
	b[rowAxis], b[columnAxis] = k.inSlab(k.row, b[rowAxis]), k.inSlab(k.column, b[columnAxis])
	k.overBatch(k.batch, b)
}

func (k *packer) overBatch(dims []int, b box) {
	e := k.e
	if len(dims) > 0 {
		k.each(k.inSlab(dims[0], span{emit.I64(0), e.Poly(k.lengths[dims[0]].Plus(-1))}), func(v ssa.Value) {
			k.outer[dims[0]] = v
			k.overBatch(dims[1:], b)
		})
		return
	}
	k.pieces(b[rowAxis], emit.I64(packedPanels*k.panel[rowAxis]), func(rows span) {
		k.pieces(b[columnAxis], emit.I64(packedPanels*k.panel[columnAxis]), func(columns span) {
			k.pieces(b[stepAxis], k.depth, func(steps span) { k.block(box{rows, columns, steps}) })
		})
	})
}

func (k *packer) block(b box) {
	e := k.e
	var panels, tasks, sizes [2]ssa.Value
	for axis := range panels {
		panels[axis], sizes[axis] = k.ceilDiv(k.count(b[axis]), emit.I64(k.panel[axis])), emit.I64(k.task[axis])
		if k.task[axis] == 0 {
			share := k.ceilDiv(e.Mul(panels[axis], tasks[rowAxis]), e.Mul(e.Workers(), emit.I64(tasksPerWorker)))
			sizes[axis] = e.Max(e.Min(share, emit.I64(widestTask)), emit.I64(narrowestTask))
		}
		tasks[axis] = k.ceilDiv(panels[axis], sizes[axis])
		sizes[axis] = k.ceilDiv(panels[axis], tasks[axis])
	}
	e.Parallel(e.Add(panels[rowAxis], panels[columnAxis]), func(n ssa.Value) {
		e.If(e.Compare(ssa.ULT, n, panels[rowAxis]), func() { k.pack(b, rowAxis, n) }, func() { k.pack(b, columnAxis, e.Sub(n, panels[rowAxis])) })
	}, plainly()...)
	e.Parallel(e.Mul(tasks[rowAxis], tasks[columnAxis]), func(n ssa.Value) {
		buffer := e.Alloca(ssa.ArrayType(k.panel[rowAxis], ssa.ArrayType(k.panel[columnAxis], k.old.Type())))
		own := func(axis int, op ssa.Op) span {
			first := e.Mul(e.Binary(op, 0, n, tasks[columnAxis]), sizes[axis])
			return span{first, e.Sub(e.Min(e.Add(first, sizes[axis]), panels[axis]), emit.I64(1))}
		}
		rows := own(rowAxis, ssa.OpUDiv)
		k.each(own(columnAxis, ssa.OpURem), func(column ssa.Value) {
			k.each(rows, func(row ssa.Value) { k.tileOf(b, [2]ssa.Value{row, column}, buffer) })
		})
	}, plainly()...)
}

// panelSpan returns the rows or columns of a block's nth panel.
func (k *packer) panelSpan(b box, axis int, n ssa.Value) span {
	first := k.e.Add(b[axis].first, k.e.Mul(n, emit.I64(k.panel[axis])))
	return span{first, k.e.Min(k.e.Add(first, emit.I64(k.panel[axis]-1)), b[axis].last)}
}

// slot returns the address of an operand's value for one step, at an offset across its nth panel.
func (k *packer) slot(b box, axis, operand int, n, step, offset ssa.Value) ssa.Value {
	e := k.e
	line := e.Add(e.Mul(n, k.depth), e.Sub(step, b[stepAxis].first))
	return e.GEP(ssa.InBounds, k.operands[axis][operand].Type(), k.packed[axis][operand], e.Add(e.Mul(line, emit.I64(k.panel[axis])), offset))
}

// pack fills a panel. Where the product has no point, it repeats the nearest value that is needed.
func (k *packer) pack(b box, axis int, n ssa.Value) {
	e, first := k.e, k.panelSpan(b, axis, n).first
	k.each(b[stepAxis], func(step ssa.Value) {
		needed := k.shadows[1-axis].along(e, axis, box{stepAxis: at(step)})
		fill := func(nearest func(ssa.Value) ssa.Value, properties ...ssa.Metadata) {
			e.For(emit.I64(0), emit.I64(k.panel[axis]), 1, func(offset ssa.Value) {
				point := [3]ssa.Value{emit.I64(0), emit.I64(0), step}
				point[axis] = nearest(e.Add(first, offset))
				values := k.evaluate(point, k.operands[axis]...)
				for i, v := range k.operands[axis] {
					k.describeVariable(e.Store(values.Value(v), k.slot(b, axis, i, n, step, offset)))
				}
			}, properties...)
		}
		last := e.Add(first, emit.I64(k.panel[axis]-1))
		e.If(k.all(e.Compare(ssa.SGE, first, needed.first), e.Compare(ssa.SLE, last, needed.last)),
			func() { fill(func(place ssa.Value) ssa.Value { return place }) },
			func() {
				fill(func(place ssa.Value) ssa.Value { return e.Max(e.Min(place, needed.last), needed.first) }, plainly()...)
			})
	})
}

// countersAt returns the statement's counters at a row, a column and a step.
func (k *packer) countersAt(point [3]ssa.Value) []ssa.Value {
	e, dims := k.e, make([]ssa.Value, len(k.Loops))
	for dim, v := range k.outer {
		dims[dim] = v
	}
	dims[k.row], dims[k.column] = point[rowAxis], point[columnAxis]
	step := point[stepAxis]
	for _, dim := range slices.Backward(k.steps[1:]) {
		length := e.Poly(k.lengths[dim])
		dims[dim], step = e.Binary(ssa.OpURem, 0, step, length), e.Binary(ssa.OpUDiv, 0, step, length)
	}
	dims[k.steps[0]] = step
	counters := slices.Repeat([]ssa.Value{emit.I64(0)}, len(dims))
	for dim, d := range k.basis {
		for i, n := range d {
			if n != 0 {
				counters[i] = e.Add(counters[i], e.Mul(dims[dim], emit.I64(n)))
			}
		}
	}
	return counters
}

// evaluate emits as much of the statement at a point as some of its values need.
func (k *packer) evaluate(point [3]ssa.Value, wanted ...ssa.Value) *ssa.Cloner {
	needed := map[ssa.Value]bool{}
	for _, v := range wanted {
		needed[v] = true
	}
	for _, in := range slices.Backward(k.Prelude) {
		for _, v := range k.Operands(in) {
			needed[v] = needed[v] || needed[in]
		}
	}
	part := *k.Statement
	part.Writes = nil
	part.Prelude = slices.DeleteFunc(slices.Clone(k.Prelude), func(in *ssa.Instr) bool { return !needed[in] })
	part.Reads = slices.DeleteFunc(slices.Clone(k.Reads), func(t scop.Transfer) bool { return !needed[t.Value] })
	return k.instance(&part, k.countersAt(point))
}

// elementAt returns the address of the element in a row and a column.
func (k *packer) elementAt(row, column ssa.Value) ssa.Value {
	load := k.evaluate([3]ssa.Value{row, column, k.whole[stepAxis].first}, k.old).Value(k.old).(*ssa.Instr)
	address := load.Address()
	load.Erase()
	return address
}
