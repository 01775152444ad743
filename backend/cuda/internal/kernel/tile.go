package kernel

// A block computes a tile of a product's results, and each of its threads keeps a small tile of them in
// registers. The operands for several steps are staged in shared memory, while those for the next are
// fetched. Each result still takes its steps in the source's order, so it keeps its bits.
//
// Past the edge of the results, or of the steps, a thread repeats the last one and stores nothing.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// Side is the threads along each side of a block.
	Side = 16
	// vectorBytes is the most that a thread reads from shared memory at once.
	vectorBytes = 16
	// registerBytes is what a thread's results may take. The rest needs up to twice as much again,
	// and a thread has 1,020 bytes of registers.
	registerBytes = 256
	// unrolledSize bounds the instructions of one step for all of a thread's results.
	unrolledSize = 1024
	// stageSteps is how many steps are staged at once.
	stageSteps = 8
)

// A Tiled is the kernel for a product.
type Tiled struct {
	*ssa.Func
	// Tile is how many results a block takes along x and y.
	Tile [2]int64
}

// Tiled builds the kernel that shares a product's operands, or returns nil if the nest is no product.
// It must be given blocks of Side by Side threads, and two or more iterations along x and y.
func (s *Source) Tiled(name string) *Tiled {
	if len(s.Phases) > 0 || len(s.Grid) < 2 {
		return nil
	}
	d := s.draft(name)
	p := recognise(d.copyOf(s.Grid), d.copyOf(s.Grid.ByAxis()))
	if p == nil {
		return nil
	}
	t := &tiler{product: p, w: code.At(ssa.AtEnd(d.Entry())), each: p.registerTile()}
	for i, operand := range t.operands {
		t.stages = append(t.stages, t.newStage(fmt.Sprint(name, "_stage", i), operand))
	}
	old := slices.Collect(d.Func.Blocks())[1:]
	d.Entry().Terminator().Erase()
	t.emit(name)
	t.w.Ret()
	d.EraseBlocks(old...)
	d.serialize()
	d.limitThreads(Side * Side)
	return &Tiled{d.Func, [2]int64{Side * t.each[0], Side * t.each[1]}}
}

// registerTile returns how many results a thread takes along x and y.
func (p *product) registerTile() [2]int64 {
	arithmetic := int64(0)
	for _, in := range p.step {
		if p.varies[in] && !p.shared(in) {
			arithmetic++
			if in.Op == ssa.OpFDiv || in.Call != nil && !in.Calls("llvm.fma") && !in.Calls("llvm.fmuladd") {
				arithmetic += 32
			}
		}
	}
	each := [2]int64{8, 8}
	budget := int64(registerBytes) * 2 / int64(len(p.operands))
	for axis := 0; each[1] > 1 && (each[0]*each[1]*p.resultBytes() > budget || each[0]*each[1]*arithmetic > unrolledSize); axis = 1 - axis {
		each[axis] /= 2
	}
	return each
}

type tiler struct {
	*product
	w      *code.Writer
	each   [2]int64
	thread [2]ssa.Value
	counts [2]ssa.Value
	origin [2]ssa.Value // of the block's tile
	steps  ssa.Value
	base   point
	stages []*stage
	zero   *ssa.Global // see afresh
}

// A point gives values to the instructions of the nest, for one result or one operand.
type point map[ssa.Value]ssa.Value

// A stage is the shared memory for one operand: a row of a tile's width for each step.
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
	at[v] = t.w.Insert(c.CloneInstr(in, t.w.Func()))
	return at[v]
}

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
	w.If(runs, func() { t.overTiles(len(t.axes) - 1) }, nil)
}

func (t *tiler) newStage(name string, operand *ssa.Instr) *stage {
	s := &stage{operand: operand}
	if !t.inX[operand] {
		s.axis = 1
	}
	// The padding keeps threads that stage neighbouring steps out of each other's banks.
	row := ssa.ArrayType(Side*t.each[s.axis]+vectorBytes/t.size(operand.Type()), operand.Type())
	s.memory = sharedVariable(name, ssa.ArrayType(stageSteps, row), vectorBytes)

	load := operand
	for load.Op != ssa.OpLoad {
		load = load.Arg(slices.IndexFunc(load.Args(), func(v ssa.Value) bool { return t.fetched[v] })).(*ssa.Instr)
	}
	s.bySteps = !stridesIn(t.axes[s.axis]).near(load.Address())
	return s
}

// overTiles lets the blocks share the tiles along an axis, and along those below it.
func (t *tiler) overTiles(axis int) {
	w := t.w
	if axis < 0 {
		t.tile()
		return
	}
	width := code.I64(1)
	if axis < 2 {
		width = code.I64(Side * t.each[axis])
	}
	count := t.eval(t.base, t.axes[axis].Count)
	block, blocks := blocksOfGrid(w, axis)
	if axis == len(t.axes)-1 {
		block = w.Select(leads(w, blocksOfGrid, len(t.axes)), block, count)
	}
	w.While(w.Mul(block, width), w.Mul(blocks, width), func(i ssa.Value) ssa.Value { return w.Compare(ssa.SLT, i, count) }, nil,
		func(i ssa.Value, _ []ssa.Value) []ssa.Value {
			if axis < 2 {
				t.origin[axis] = i
			} else {
				t.base[t.axes[axis].Index] = i
			}
			t.overTiles(axis - 1)
			return nil
		}, ssa.NewProperty("llvm.loop.unroll.disable"))
}

// offset returns where a thread's nth result along an axis lies in the tile. They come in runs that
// one read of shared memory serves.
func (t *tiler) offset(axis int, n int64) ssa.Value {
	run := min(vectorBytes/t.size(t.operands[0].Type()), t.each[axis])
	return t.w.Add(t.w.Mul(t.thread[axis], code.I64(run)), code.I64(n/run*run*Side+n%run))
}

func (t *tiler) clamped(axis int, offset ssa.Value) ssa.Value {
	return t.w.Min(t.w.Add(t.origin[axis], offset), t.w.Sub(t.counts[axis], code.I64(1)))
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
	for axis := range 2 {
		moved := t.w.Add(register(t.w, "tid", axis), t.w.Resize(zero, ssa.I64, false))
		t.thread[axis] = t.w.Binary(ssa.OpAnd, 0, moved, code.I64(Side-1))
	}
}

// results lists those of the thread. They keep what the earlier ones, if any, have loaded.
func (t *tiler) results(earlier []*result) (list []*result) {
	t.afresh()
	var index, inside [2][]ssa.Value
	for axis := range 2 {
		for n := range t.each[axis] {
			offset := t.offset(axis, n)
			index[axis] = append(index[axis], t.clamped(axis, offset))
			inside[axis] = append(inside[axis], t.w.Compare(ssa.SLT, t.w.Add(t.origin[axis], offset), t.counts[axis]))
		}
	}
	for y := range t.each[1] {
		for x := range t.each[0] {
			r := &result{maps.Clone(t.base), [2]int64{x, y}, t.w.Binary(ssa.OpAnd, 0, inside[0][x], inside[1][y])}
			r.point[t.axes[0].Index], r.point[t.axes[1].Index] = index[0][x], index[1][y]
			for _, in := range t.before {
				if in.Op == ssa.OpLoad && !t.shared(in) && earlier != nil {
					r.point[in] = earlier[len(list)].point[in]
				}
			}
			list = append(list, r)
		}
	}
	return list
}

// run does the loads and stores of one result in their order. The rest is computed as they need it.
func (t *tiler) run(r *result, list []*ssa.Instr) {
	for _, in := range list {
		switch {
		case in.Op == ssa.OpStore:
			t.eval(r.point, in.Arg(0))
			t.eval(r.point, in.Address())
			t.w.If(r.inside, func() { t.eval(r.point, in) }, nil)
		case in.Op == ssa.OpLoad && !t.shared(in):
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

// sumAll takes all the steps. Besides the state it carries the operands that are to be staged next.
func (t *tiler) sumAll(results []*result, state []ssa.Value) []ssa.Value {
	w, n := t.w, len(state)
	below := func(first ssa.Value) ssa.Value { return w.Compare(ssa.SLT, first, t.steps) }
	return w.While(code.I64(0), code.I64(stageSteps), below, slices.Concat(state, t.fetch(code.I64(0))),
		func(first ssa.Value, now []ssa.Value) []ssa.Value {
			t.put(now[n:])
			barrier(w.Builder)
			next := t.fetch(w.Add(first, code.I64(stageSteps)))
			count := w.Min(w.Sub(t.steps, first), code.I64(stageSteps))
			state := w.While(code.I64(0), code.I64(1), func(k ssa.Value) ssa.Value { return w.Compare(ssa.SLT, k, count) }, now[:n],
				func(k ssa.Value, now []ssa.Value) []ssa.Value { return t.takeStep(results, w.Add(first, k), k, now) },
				ssa.NewProperty("llvm.loop.unroll.count", ssa.MDValue{Value: ssa.ConstInt(ssa.I32, 2)}))
			barrier(w.Builder)
			return slices.Concat(state, next)
		}, ssa.NewProperty("llvm.loop.unroll.disable"))[:n]
}

// eachSlot visits the places in the stages that a thread fills. Neighbouring threads get those whose
// operands are neighbours in memory. If a stage has fewer places than there are threads, some fill the same.
func (t *tiler) eachSlot(visit func(s *stage, step, offset ssa.Value)) {
	w := t.w
	id := w.Add(w.Mul(t.thread[1], code.I64(Side)), t.thread[0])
	for _, s := range t.stages {
		width := Side * t.each[s.axis]
		for first := int64(0); first < width*stageSteps; first += Side * Side {
			slot := w.Binary(ssa.OpURem, 0, w.Add(id, code.I64(first)), code.I64(width*stageSteps))
			split := func(n int64) (high, low ssa.Value) {
				return w.Binary(ssa.OpUDiv, 0, slot, code.I64(n)), w.Binary(ssa.OpURem, 0, slot, code.I64(n))
			}
			step, offset := split(width)
			if s.bySteps {
				offset, step = split(stageSteps)
			}
			visit(s, step, offset)
		}
	}
}

func (t *tiler) fetch(first ssa.Value) (values []ssa.Value) {
	t.eachSlot(func(s *stage, step, offset ssa.Value) {
		at := t.base.atStep(t.w.Min(t.w.Add(first, step), t.w.Sub(t.steps, code.I64(1))))
		at[t.axes[s.axis].Index] = t.clamped(s.axis, offset)
		values = append(values, t.eval(at, s.operand))
	})
	return values
}

func (t *tiler) put(values []ssa.Value) {
	t.eachSlot(func(s *stage, step, offset ssa.Value) {
		t.w.Store(values[0], t.slot(s, step, offset))
		values = values[1:]
	})
}

func (t *tiler) slot(s *stage, step, offset ssa.Value) ssa.Value {
	return t.w.GEP(ssa.InBounds, s.memory.ValueType, s.memory, code.I64(0), step, offset)
}

// takeStep advances every result by one step, which is the kth of those staged.
func (t *tiler) takeStep(results []*result, step, k ssa.Value, state []ssa.Value) []ssa.Value {
	staged := make([][]ssa.Value, len(t.stages))
	for i, s := range t.stages {
		for n := range t.each[s.axis] {
			staged[i] = append(staged[i], t.w.Load(s.operand.Type(), t.slot(s, k, t.offset(s.axis, n))))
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
