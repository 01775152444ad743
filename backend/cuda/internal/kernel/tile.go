package kernel

// A block computes a tile of a product's results, and each of its threads keeps a small tile of them in
// registers. The operands for several steps are staged in one half of shared memory, while those for the
// next are fetched for the other. Each result still takes its steps in the source's order, so it keeps its bits.
//
// Past the edge of the results, a thread of a small tile repeats the last one. The last large tile is moved
// back from the edge instead, so that its addresses stay evenly spaced. Neither stores what it repeats.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// Side is the threads along y in a tile. Along x there are as many, or half as many with twice the registers.
	Side = 16
	// residentTiles is how many a multiprocessor should hold, so that one computes while the other waits.
	residentTiles = 2
	// vectorBytes is the most that a thread reads from shared memory at once.
	vectorBytes = 16
	// registerBytes is what the results of a tile may take. The rest needs as much again, and two resident tiles
	// then have all of a multiprocessor's registers.
	registerBytes = 64 << 10
	// unrolledSize bounds the instructions of one step for all of a thread's results.
	unrolledSize = 1024
	// shortStep is the most of those for which all the staged steps are unrolled.
	shortStep = 256
	// stageSteps is how many steps are staged at once.
	stageSteps = 8
)

// A TileSize is the most results that a thread takes along each side.
type TileSize int64

// A large tile is the faster, but needs counts that are no less than its sides, and many results to fill a card.
const (
	SmallTile TileSize = 4
	LargeTile TileSize = 8
)

// Tiled builds the kernel that shares a product's operands. It returns nil if the nest is no product, or if it has
// no room for a tile that is large. It must be given two or more iterations along x and y.
func (s *Source) Tiled(name string, size TileSize) *Kernel {
	d, p := s.draftProduct(name)
	if p == nil {
		return nil
	}
	t := &tiler{product: p, draft: d, w: code.At(ssa.AtEnd(d.Entry())), layout: p.layoutOf(size), movesBack: size == LargeTile}
	if small := p.layoutOf(SmallTile); size == LargeTile && t.area() <= small.area() {
		return nil
	}
	for i, operand := range t.operands {
		t.stages = append(t.stages, t.newStage(fmt.Sprint(name, "_stage", i), operand))
	}
	old := slices.Collect(d.Func.Blocks())[1:]
	d.Entry().Terminator().Erase()
	t.emit(name)
	t.w.Ret()
	d.EraseBlocks(old...)
	d.serialize()
	d.limit(device.MaxThreadsAttr, int(t.threads()))
	d.limit(device.MinBlocksAttr, residentTiles)
	d.Teams, d.Threads, d.Each = true, t.threads(), [Axes]int64{t.width(0), t.width(1), 1}
	return d.Kernel
}

// IsProduct reports whether the nest can be tiled.
func (s *Source) IsProduct() bool {
	_, p := s.draftProduct("")
	return p != nil
}

func (s *Source) draftProduct(name string) (*draft, *product) {
	if len(s.Phases) > 0 || len(s.Grid) < 2 || slices.ContainsFunc(s.Grid, func(l *task.Loop) bool { return !s.covers(l) }) {
		return nil, nil
	}
	d := s.draft(name)
	return d, recognise(d.copyOf(s.Grid), d.copyOf(s.Grid.ByAxis()))
}

// arithmetic estimates the instructions of one step for one result.
func (p *product) arithmetic() (count int64) {
	for _, in := range p.step {
		if p.varies[in] && !p.shared(in) {
			count++
			if in.Op == ssa.OpFDiv || in.Call != nil && !isCheapCall(in) {
				count += 32
			}
		}
	}
	return count
}

// A layout has, along x and y, the threads of a tile and the results of each.
type layout struct{ sides, each [2]int64 }

func (l layout) width(axis int) int64 { return l.sides[axis] * l.each[axis] }
func (l layout) threads() int64       { return l.sides[0] * l.sides[1] }
func (l layout) area() int64          { return l.width(0) * l.width(1) }

// layoutOf shrinks a tile until it fits. A large one first gives up threads, since the more results a thread has, the
// less it reads from shared memory for each.
func (p *product) layoutOf(size TileSize) layout {
	l := layout{[2]int64{Side, Side}, [2]int64{int64(size), int64(size)}}
	fits := func() bool {
		var staged int64
		for _, operand := range p.operands {
			staged += p.size(p.stageType(operand, l))
		}
		return l.area()*p.resultBytes() <= registerBytes*2/int64(len(p.operands)) && staged < maxStaticShared &&
			l.each[0]*l.each[1]*p.arithmetic() <= unrolledSize
	}
	if size == LargeTile && !fits() {
		l.sides[0] /= 2
	}
	for axis := 1; l.each[0] > 1 && !fits(); axis = 1 - axis {
		l.each[axis] /= 2
	}
	return l
}

// axisOf returns the axis along which an operand changes.
func (p *product) axisOf(operand *ssa.Instr) int {
	if p.inX[operand] {
		return 0
	}
	return 1
}

// stageType has two halves, and in each a row for each step. The padding keeps threads that stage neighbouring steps
// out of each other's banks.
func (p *product) stageType(operand *ssa.Instr, l layout) *ssa.Type {
	row := ssa.ArrayType(l.width(p.axisOf(operand))+vectorBytes/p.size(operand.Type()), operand.Type())
	return ssa.ArrayType(2*stageSteps, row)
}

type tiler struct {
	*product
	layout
	draft     *draft
	w         *code.Writer
	movesBack bool
	id        ssa.Value // of the thread in its block
	thread    [2]ssa.Value
	counts    [2]ssa.Value
	origin    [2]ssa.Value // of the block's tile
	first     [2]ssa.Value // of the results that it stores
	steps     ssa.Value
	base      point
	stages    []*stage
	zero      *ssa.Global // see afresh
}

// A point gives values to the instructions of the nest, for one result or one operand.
type point map[ssa.Value]ssa.Value

// A stage is the shared memory for one operand.
type stage struct {
	operand *ssa.Instr
	axis    int
	memory  *ssa.Global
	bySteps bool // in memory, the steps of one row are neighbours
}

// eval computes v at a point, where that has not been done.
func (t *tiler) eval(at point, v ssa.Value) ssa.Value {
	in, ok := v.(*ssa.Instr)
	if at[v] != nil || !ok || in.Block() == t.w.Func().Entry() {
		return cmp.Or(at[v], v)
	}
	if stride, ok := t.inductions[in]; ok {
		moved := t.w.Resize(t.w.Mul(at[nil], code.I64(stride)), in.Type(), true)
		at[v] = t.w.Binary(ssa.OpAdd, in.ValueFrom(t.sum.Latch()).(*ssa.Instr).Flags&ssa.NSW, t.eval(at, t.initial(in)), moved)
		return at[v]
	}
	c := ssa.NewCloner()
	for _, arg := range in.Args() {
		c.Values[arg] = t.eval(at, arg)
	}
	compute := func() []ssa.Value { return []ssa.Value{t.w.Insert(c.CloneInstr(in, t.w.Func()))} }
	if isRealCall(in) && t.fromOwn[in] { // given what another thread has overwritten, it might set errno, or never return
		at[v] = t.w.Choose(at[t.insideKey()], compute, func() []ssa.Value { return []ssa.Value{ssa.Zero(in.Type())} })[0]
	} else {
		at[v] = compute()[0]
	}
	return at[v]
}

// insideKey is where a result's point keeps whether the thread stores it. No operand is a terminator.
func (t *tiler) insideKey() ssa.Value { return t.sum.Header.Terminator() }

// atStep returns a point for one step of the sum, which is kept under the key nil.
func (at point) atStep(step ssa.Value) point {
	later := maps.Clone(at)
	later[nil] = step
	return later
}

func (t *tiler) emit(name string) {
	w := t.w
	t.base = point{}
	for axis := range 2 {
		t.counts[axis] = t.eval(t.base, t.axes[axis].Count)
	}
	t.zero = sharedVariable(name+"_zero", ssa.I32, 4)
	w.Store(ssa.Zero(ssa.I32), t.zero)
	signed := t.test.Pred.Signed()
	first, end := t.eval(t.base, t.initial(t.counter)), t.eval(t.base, t.test.Arg(1))
	t.steps = w.Select(w.Compare(t.test.Pred, first, end), w.Sub(w.Resize(end, ssa.I64, signed), w.Resize(first, ssa.I64, signed)), code.I64(0))
	var runs ssa.Value = ssa.True
	for _, guard := range t.guards {
		runs = w.Select(runs, t.eval(t.base, guard), ssa.False)
	}
	for axis, l := range t.axes {
		block, _ := t.draft.blocksOfGrid(w, axis)
		if axis < 2 {
			width := code.I64(t.width(axis))
			block = w.Mul(block, width)
			if t.first[axis], t.origin[axis] = block, block; t.movesBack {
				t.origin[axis] = w.Min(block, w.Sub(t.counts[axis], width))
			}
		} else {
			t.base[l.Index] = block
		}
		runs = w.Select(runs, w.Compare(ssa.SLT, block, t.eval(t.base, l.Count)), ssa.False)
	}
	w.If(runs, t.tile, nil)
}

func (t *tiler) newStage(name string, operand *ssa.Instr) *stage {
	s := &stage{operand: operand, axis: t.axisOf(operand), memory: sharedVariable(name, t.stageType(operand, t.layout), vectorBytes)}
	load := operand
	for load.Op != ssa.OpLoad {
		load = load.Arg(slices.IndexFunc(load.Args(), func(v ssa.Value) bool { return t.fetched[v] })).(*ssa.Instr)
	}
	s.bySteps = !stridesIn(t.axes[s.axis]).near(load.Address())
	return s
}

// offset returns where a thread's nth result along an axis lies in the tile. They come in runs that
// one read of shared memory serves.
func (t *tiler) offset(axis int, n int64) ssa.Value {
	run := min(vectorBytes/t.size(t.operands[0].Type()), t.each[axis])
	return t.w.Add(t.w.Mul(t.thread[axis], code.I64(run)), code.I64(n/run*run*t.sides[axis]+n%run))
}

// index returns the iteration at an offset in the tile.
func (t *tiler) index(axis int, offset ssa.Value) ssa.Value {
	index := t.w.Add(t.origin[axis], offset)
	if t.movesBack {
		return index
	}
	return t.w.Min(index, t.w.Sub(t.counts[axis], code.I64(1)))
}

// owns reports whether the results at an offset in the tile are the block's to store.
func (t *tiler) owns(axis int, offset ssa.Value) ssa.Value {
	index := t.w.Add(t.origin[axis], offset)
	if t.movesBack {
		return t.w.Compare(ssa.SGE, index, t.first[axis])
	}
	return t.w.Compare(ssa.SLT, index, t.counts[axis])
}

// A result is one of those that a thread computes.
type result struct {
	point
	n      [2]int64
	inside ssa.Value
}

// afresh finds the thread's place anew, by way of a zero that no compiler can see through. Else the
// addresses of all its results would be computed early, and held in registers that the sums need.
func (t *tiler) afresh() {
	zero := t.w.Load(ssa.I32, t.zero)
	zero.Flags = ssa.Volatile
	w := t.w
	t.id = w.Binary(ssa.OpAnd, 0, w.Add(register(w, "tid", 0), w.Resize(zero, ssa.I64, false)), code.I64(t.threads()-1))
	// Shared memory serves wide reads at its full rate only if neighbouring threads, or those next but one, read the
	// same. So the lowest bit of the id goes to x and the next to y, and a warp has 8 by 4 places.
	bitsOf := [2][]int64{{0, 2, 3}, {1, 4, 5, 6}}
	if t.sides[0] == Side {
		bitsOf[0] = append(bitsOf[0], 7)
	}
	for axis, bits := range bitsOf {
		t.thread[axis] = code.I64(0)
		for to, from := range bits {
			bit := w.Binary(ssa.OpAnd, 0, w.Binary(ssa.OpLShr, 0, t.id, code.I64(from-int64(to))), code.I64(1<<to))
			t.thread[axis] = w.Add(t.thread[axis], bit)
		}
	}
}

// results lists those of the thread. They keep what the earlier ones, if any, have loaded.
func (t *tiler) results(earlier []*result) (list []*result) {
	t.afresh()
	var index, inside [2][]ssa.Value
	for axis := range 2 {
		for n := range t.each[axis] {
			offset := t.offset(axis, n)
			index[axis] = append(index[axis], t.index(axis, offset))
			inside[axis] = append(inside[axis], t.owns(axis, offset))
		}
	}
	for y := range t.each[1] {
		for x := range t.each[0] {
			r := &result{maps.Clone(t.base), [2]int64{x, y}, t.w.Binary(ssa.OpAnd, 0, inside[0][x], inside[1][y])}
			r.point[t.insideKey()] = r.inside
			r.point[t.axes[0].Index], r.point[t.axes[1].Index] = index[0][x], index[1][y]
			for _, in := range t.before {
				if (in.Op == ssa.OpLoad && !t.shared(in) || isRealCall(in)) && earlier != nil {
					r.point[in] = earlier[len(list)].point[in]
				}
			}
			list = append(list, r)
		}
	}
	return list
}

// run does the loads, stores and calls of one result in their order. The rest is computed as they need it.
func (t *tiler) run(r *result, list []*ssa.Instr) {
	for _, in := range list {
		switch {
		case in.Op == ssa.OpStore:
			t.eval(r.point, in.Arg(0))
			t.eval(r.point, in.Address())
			t.w.If(r.inside, func() { t.eval(r.point, in) }, nil)
		case in.Op == ssa.OpLoad && !t.shared(in), isRealCall(in):
			t.eval(r.point, in)
		}
	}
}

func (t *tiler) tile() {
	w, results := t.w, t.results(nil)
	var state []ssa.Value
	for _, r := range results {
		t.run(r, t.before)
		for _, phi := range t.carried {
			state = append(state, t.eval(r.point, t.initial(phi)))
		}
	}
	// Without a step, no operand may be touched.
	state = w.Choose(w.Compare(ssa.SGT, t.steps, code.I64(0)), func() []ssa.Value {
		if t.load == nil {
			return t.sumAll(results, state)
		}
		all := slices.Clone(state)
		for _, r := range results {
			all = append(all, t.eval(maps.Clone(r.point), t.load))
		}
		all = t.sumAll(results, all)
		for i, r := range t.results(results) {
			w.If(r.inside, func() {
				w.Store(all[len(state)+i], t.eval(maps.Clone(r.point), t.load.Address())).Align = t.store.Align
			}, nil)
		}
		return all[:len(state)]
	}, func() []ssa.Value { return state })
	for i, r := range t.results(results) {
		for k, phi := range t.carried {
			r.point[phi] = state[i*len(t.carried)+k]
		}
		r.point[nil] = t.steps
		t.run(r, t.after)
	}
}

// sumAll takes all the steps. While two whole stages are left, nothing needs to look out for the last step.
func (t *tiler) sumAll(results []*result, state []ssa.Value) []ssa.Value {
	w := t.w
	t.put(code.I64(0), t.fetch(code.I64(0), true))
	barrier(w.Builder)
	stages := func(from, to ssa.Value, nearEnd bool) {
		below := func(first ssa.Value) ssa.Value { return w.Compare(ssa.SLT, first, to) }
		state = w.While(from, code.I64(stageSteps), below, state, func(first ssa.Value, now []ssa.Value) []ssa.Value {
			return t.takeStage(results, first, now, nearEnd)
		}, ssa.NewProperty("llvm.loop.unroll.disable"))
	}
	far := w.Max(w.Sub(w.Binary(ssa.OpAnd, 0, t.steps, code.I64(-stageSteps)), code.I64(stageSteps)), code.I64(0))
	stages(code.I64(0), far, false)
	stages(far, t.steps, true)
	return state
}

// takeStage takes the steps from first on that are staged, and stages the next.
func (t *tiler) takeStage(results []*result, first ssa.Value, state []ssa.Value, nearEnd bool) []ssa.Value {
	w := t.w
	following, count, unrolling := w.Add(first, code.I64(stageSteps)), code.I64(stageSteps), "llvm.loop.unroll.disable"
	if nearEnd {
		count = w.Min(w.Sub(t.steps, first), count)
	} else if int64(len(results))*t.arithmetic() <= shortStep {
		unrolling = "llvm.loop.unroll.full"
	}
	fetched := t.fetch(following, nearEnd)
	state = w.While(code.I64(0), code.I64(1), func(k ssa.Value) ssa.Value { return w.Compare(ssa.SLT, k, count) }, state,
		func(k ssa.Value, now []ssa.Value) []ssa.Value { return t.takeStep(results, first, k, now) }, ssa.NewProperty(unrolling))
	t.put(following, fetched)
	barrier(w.Builder)
	return state
}

// eachSlot visits the places in the stages that a thread fills. Neighbouring threads get those whose
// operands are neighbours in memory. If a stage has fewer places than there are threads, some fill the same.
func (t *tiler) eachSlot(visit func(s *stage, step, offset ssa.Value)) {
	w := t.w
	for _, s := range t.stages {
		width := t.width(s.axis)
		id, run := w.Binary(ssa.OpURem, 0, t.id, code.I64(width*stageSteps)), width
		if s.bySteps {
			run = stageSteps
		}
		for first := int64(0); first < width*stageSteps; first += t.threads() {
			slow, fast := w.Add(w.Binary(ssa.OpUDiv, 0, id, code.I64(run)), code.I64(first/run)), w.Binary(ssa.OpURem, 0, id, code.I64(run))
			if s.bySteps {
				visit(s, fast, slow)
			} else {
				visit(s, slow, fast)
			}
		}
	}
}

// fetch computes the thread's share of the operands for the stage from first on. Near the end it repeats the last step.
func (t *tiler) fetch(first ssa.Value, nearEnd bool) (values []ssa.Value) {
	t.eachSlot(func(s *stage, step, offset ssa.Value) {
		if step = t.w.Add(first, step); nearEnd {
			step = t.w.Min(step, t.w.Sub(t.steps, code.I64(1)))
		}
		at := t.base.atStep(step)
		at[t.axes[s.axis].Index] = t.index(s.axis, offset)
		values = append(values, t.eval(at, s.operand))
	})
	return values
}

func (t *tiler) put(first ssa.Value, values []ssa.Value) {
	t.eachSlot(func(s *stage, step, offset ssa.Value) {
		t.w.Store(values[0], t.slot(s, first, step, offset))
		values = values[1:]
	})
}

// slot returns the place for the kth step of the stage from first on.
func (t *tiler) slot(s *stage, first, k, offset ssa.Value) ssa.Value {
	half := t.w.Binary(ssa.OpAnd, 0, first, code.I64(stageSteps))
	return t.w.GEP(ssa.InBounds, s.memory.ValueType, s.memory, code.I64(0), t.w.Add(half, k), offset)
}

// takeStep advances every result by one step, which is the kth of the stage from first on.
func (t *tiler) takeStep(results []*result, first, k ssa.Value, state []ssa.Value) []ssa.Value {
	step, staged := t.w.Add(first, k), make([][]ssa.Value, len(t.stages))
	for i, s := range t.stages {
		for n := range t.each[s.axis] {
			staged[i] = append(staged[i], t.w.Load(s.operand.Type(), t.slot(s, first, k, t.offset(s.axis, n))))
		}
	}
	next := make([]ssa.Value, len(state))
	for i, r := range results {
		at := r.atStep(step)
		for j, s := range t.stages {
			at[s.operand] = staged[j][r.n[s.axis]]
		}
		phis, cell := i*len(t.carried), len(results)*len(t.carried)+i
		for j, phi := range t.carried {
			at[phi] = state[phis+j]
		}
		if t.load != nil {
			at[t.load] = state[cell]
			next[cell] = t.eval(at, t.store.Arg(0))
		}
		for j, phi := range t.carried {
			next[phis+j] = t.eval(at, phi.ValueFrom(t.sum.Latch()))
		}
	}
	return next
}
