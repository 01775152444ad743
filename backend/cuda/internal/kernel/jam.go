package kernel

// A thread with one point of a stencil has too few loads in flight to keep the memory busy, and shares none.
// So where the body is short and has no branches, a thread takes several iterations along the slowest axis,
// an instruction at a time. Their independence allows that.
//
//	b[y][x] = a[y-1][x] + a[y+1][x];    →    p = a[y-1][x], q = a[y][x], r = a[y+1][x], s = a[y+2][x], ...;
//	                                         b[y][x] = p + r, b[y+1][x] = q + s, ...;
//
// A thread at the end of the axis, which has fewer iterations, runs them as a loop.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

const (
	mostJammed = 4
	// The bounds for all of a thread's iterations, which keep it to few registers.
	jammedAccesses = 64
	jammedSize     = 512
)

type jam struct {
	*draft
	axes   Chain // of the source, as is all that follows
	guards []ssa.Value
	body   []*ssa.Instr
	width  int64
	scope  *scev.Scope
	loaded []loaded
}

// A loaded is a load that has been emitted, with its offset in the area as a polynomial in the thread's first iteration.
type loaded struct {
	*ssa.Instr
	area    *footprint.Area
	address scev.Poly
}

func (d *draft) planJam(axes Chain) *jam {
	grid := d.source.Grid
	last := grid.Last()
	body, end := line(last.Task.Entry, nil)
	if end.Terminator().Op != ssa.OpReattach || len(end.Preds()) != 1 || slices.Contains(d.Strided[:], true) {
		return nil
	}
	j := &jam{draft: d, axes: axes, body: body, width: mostJammed}
	for i, l := range grid[1:] {
		guard, ok := guardOf(grid[i], l)
		if !ok || !d.source.followsFromInputs(guard, isArithmetic) {
			return nil
		}
		j.guards = append(j.guards, guard)
	}
	accesses := int64(0)
	for _, in := range body {
		if in.IsPlainAccess() {
			accesses++
		} else if !isArithmetic(in) {
			return nil
		}
	}
	for j.width*accesses > jammedAccesses || j.width*int64(len(body)) > jammedSize {
		j.width /= 2
	}
	if j.width < 2 || !j.canReplayOuterLoops() {
		return nil
	}
	return j
}

func isArithmetic(in *ssa.Instr) bool { return in.Op.IsPure() || isCheapCall(in) }

func isCheapCall(in *ssa.Instr) bool {
	names := []string{"fmuladd", "fma", "fabs", "abs", "smin", "smax", "umin", "umax", "minnum", "maxnum", "copysign", "fshl", "fshr"}
	return slices.ContainsFunc(names, func(name string) bool { return in.Calls("llvm." + name) })
}

// canReplayOuterLoops reports whether what the body uses of the loops around it can be computed on demand.
func (j *jam) canReplayOuterLoops() bool {
	grid := j.source.Grid
	for _, l := range grid[:len(grid)-1] {
		if slices.ContainsFunc(own(l.Task), func(in *ssa.Instr) bool {
			isIndex := in.Block().Terminator().Op == ssa.OpDetach
			return len(in.Uses()) > 0 && in.Type() != ssa.Token && !isIndex && !recomputable(in) || isRealCall(in)
		}) {
			return false
		}
	}
	return true
}

// emit is given the draft's loops for the axes.
func (j *jam) emit(grid Chain) {
	slowest := len(grid) - 1
	j.Each[slowest] = j.width
	b, rest := code.CutBefore(j.Entry().Terminator())
	w := code.At(b)
	for _, l := range grid {
		if l.Preheader == j.Entry() {
			l.Preheader = rest
		}
	}
	places, step := j.places(w)

	shared, inside := ssa.NewCloner(), ssa.Value(ssa.True)
	below := func(axis int, place ssa.Value) ssa.Value {
		return w.Compare(ssa.ULT, place, j.replay(w, shared, j.axes[axis].Count))
	}
	for _, guard := range j.guards {
		inside = w.Select(inside, j.replay(w, shared, guard), ssa.False)
	}
	for axis := range slowest {
		inside = w.Select(inside, below(axis, places[axis]), ssa.False)
	}
	working := w.NewBlock("inside")
	w.CondBr(inside, working, j.done) // in the loop, a thread beyond another axis would step to the end of the slowest
	w.MoveToEnd(working)
	whole := below(slowest, w.Add(places[slowest], w.Mul(step, code.I64(j.width-1))))
	jammed := w.NewBlock("jammed")
	w.CondBr(whole, jammed, rest)
	w.MoveToEnd(jammed)
	j.emitBody(w, grid, places, step)
	w.Br(j.done)

	for axis, l := range grid {
		if axis == slowest {
			restart(enter(l), l, ssa.True, places[axis], step)
		} else {
			restart(enter(l), l, ssa.True, places[axis], nil)
		}
	}
}

// places returns the thread's first iteration on each axis, and the distance between those on the slowest. If that
// is x, a block's threads take turns, so that each access of theirs is to neighbours.
func (j *jam) places(w *code.Writer) (places []ssa.Value, step ssa.Value) {
	slowest := len(j.axes) - 1
	for axis := range slowest {
		place, _ := j.wholeGrid(w, axis)
		places = append(places, place)
	}
	block, _ := j.blocksOfGrid(w, slowest)
	thread, threads := threadsOfBlock(w, slowest)
	if slowest == 0 {
		return []ssa.Value{w.Add(w.Mul(w.Mul(block, threads), code.I64(j.width)), thread)}, threads
	}
	return append(places, j.narrowed(w, slowest, w.Mul(w.Add(w.Mul(block, threads), thread), code.I64(j.width)))), code.I64(1)
}

// replay computes a value of the source, from the draft's copy of it.
func (j *jam) replay(w *code.Writer, c *ssa.Cloner, v ssa.Value) ssa.Value {
	return j.again(w, c, j.Value(v))
}

func (j *jam) again(w *code.Writer, c *ssa.Cloner, v ssa.Value) ssa.Value {
	return code.Recompute(w.Builder, c, v, func(v ssa.Value) bool { return v.(*ssa.Instr).Block() != j.Entry() })
}

func (j *jam) emitBody(w *code.Writer, grid Chain, places []ssa.Value, step ssa.Value) {
	j.scope = scev.New(j.source.Grid[0].Natural().Blocks, nil)
	_ = j.scope.Seal(nil)      // no load is to be presumed invariant
	for _, l := range j.axes { // with no condition, since a parallel loop cannot wrap
		j.scope.Equate(l.Index, j.scope.Counter(l.Natural()).Poly())
	}
	iterations := make([]*ssa.Cloner, j.width)
	for n := range iterations {
		iterations[n] = ssa.NewCloner()
		for axis, l := range grid {
			iterations[n].Values[l.Index] = places[axis]
		}
		iterations[n].Values[grid.Last().Index] = w.Add(places[len(grid)-1], w.Mul(step, code.I64(int64(n))))
	}
	for _, in := range j.body {
		area, first, stride := j.addressOf(in)
		for n, c := range iterations {
			switch {
			case area != nil && (n == 0 || len(grid) > 1):
				j.load(w, c, j.Value(in).(*ssa.Instr), loaded{nil, area, first.Add(stride.Times(int64(n)))})
			case in.IsPlainAccess():
				j.replay(w, c, in)
			}
		}
		if in.Op == ssa.OpStore {
			j.loaded = nil
		}
	}
}

// addressOf returns a load's area, and its address in the first iteration along the slowest axis and from one to the
// next. The area is nil for any other instruction, and for an address that does not move evenly.
func (j *jam) addressOf(in *ssa.Instr) (area *footprint.Area, first, stride scev.Poly) {
	at := slices.IndexFunc(j.source.Areas, func(a *footprint.Area) bool {
		return slices.ContainsFunc(a.Accesses, func(access footprint.Access) bool { return access.Instr == in })
	})
	if in.Op != ssa.OpLoad || at < 0 {
		return nil, first, stride
	}
	area, slowest := j.source.Areas[at], j.axes.Last()
	counter, dependent := j.scope.Counter(slowest.Natural()), dependents(slowest.Index)
	moves := func(a *scev.Atom) bool { return a == counter || dependent[a.Value] }
	first, known := j.offsetOf(in.Address(), area.Root, in.Block())
	stride, rest := first.Split(counter)
	if !known || !stride.Valid() || !rest.Valid() || stride.Mentions(moves) || rest.Mentions(moves) || dependent[area.Root] {
		return nil, first, stride
	}
	return area, first, stride
}

// offsetOf returns the distance of a pointer from its root. It holds modulo 2⁶⁴, and so on no condition.
func (j *jam) offsetOf(p, root ssa.Value, at *ssa.Block) (offset scev.Poly, known bool) {
	for p != root {
		address, ok := j.Module().Layout.AddressOf(p)
		if !ok {
			return offset, false
		}
		p, offset = address.Base, offset.Plus(address.Offset)
		for _, term := range address.Terms {
			index := j.scope.Wrapped(term.Index, at)
			if term.Index.Type() != ssa.I64 || len(index.Needs) > 0 {
				return offset, false
			}
			offset = offset.Add(index.Poly.Times(term.Scale))
		}
	}
	return offset, offset.Valid()
}

// load emits a load for one iteration, unless another has made it. One near another takes its address from that.
func (j *jam) load(w *code.Writer, c *ssa.Cloner, in *ssa.Instr, this loaded) {
	distance := func(other loaded) (int64, bool) { return this.address.Sub(other.address).Const() }
	near := seq.Keep(j.loaded, func(other loaded) bool {
		_, constant := distance(other)
		return constant && other.area == this.area
	})
	for _, other := range near {
		if bytes, _ := distance(other); bytes == 0 && other.Type() == in.Type() {
			c.Values[in] = other.Instr
			return
		}
	}
	if len(near) == 0 {
		this.Instr = j.again(w, c, in).(*ssa.Instr)
	} else {
		bytes, _ := distance(near[0])
		this.Instr = w.Load(in.Type(), w.Offset(near[0].Address(), code.I64(bytes)))
		this.Align, c.Values[in] = in.Align, this.Instr
	}
	j.loaded = append(j.loaded, this)
}
