package vectorize

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// lanes are those that run a block or take an edge: none unless on holds, and then those of mask.
// A uniform branch only changes on, so it stays a branch, and the code behind it needs no mask.
type lanes struct {
	on   ssa.Value // an i1
	mask ssa.Value // nil for all; it may be poison unless on holds
	some bool      // on implies that the mask is not empty
}

func running(mask ssa.Value) lanes { return lanes{on: ssa.True, mask: mask, some: true} }

// both is x && y, in which y may be poison where x is false.
func (w *widener) both(x, y ssa.Value) ssa.Value {
	if x == nil || x == ssa.Value(ssa.True) {
		return y
	}
	return w.e.Select(x, y, ssa.Zero(y.Type()))
}

func (w *widener) not(x ssa.Value) ssa.Value { return w.e.Compare(ssa.EQ, x, ssa.Zero(x.Type())) }

// narrow returns those of the lanes for which a condition holds.
func (w *widener) narrow(at lanes, cond ssa.Value) lanes {
	if isVector(cond) {
		return lanes{on: at.on, mask: w.both(at.mask, cond)}
	}
	if !at.some { // with no lane there, it is computed from anything
		cond = w.e.Emit(ssa.OpFreeze, ssa.I1, cond)
	}
	return lanes{on: w.both(at.on, cond), mask: at.mask, some: at.some}
}

func oneMask(list []lanes) bool {
	return !slices.ContainsFunc(list, func(l lanes) bool { return l.mask != list[0].mask })
}

func (w *widener) union(list []lanes) lanes {
	all := list[0]
	for _, next := range list[1:] {
		if oneMask(list) {
			all.on, all.some = w.e.Binary(ssa.OpOr, 0, all.on, next.on), all.some && next.some
		} else {
			all = lanes{on: ssa.True, mask: w.e.Binary(ssa.OpOr, 0, w.flatten(all), w.flatten(next))}
		}
	}
	return all
}

// flatten returns the lanes as a plain mask.
func (w *widener) flatten(at lanes) ssa.Value {
	if at.mask == nil {
		return w.splat(at.on)
	}
	return w.both(at.on, at.mask)
}

// occupied returns whether there is any of the lanes.
func (w *widener) occupied(at lanes) ssa.Value {
	if at.some {
		return at.on
	}
	return w.both(at.on, w.anyOf(at.mask))
}

func (w *widener) anyOf(mask ssa.Value) ssa.Value {
	bits := w.bits(mask)
	return w.e.Compare(ssa.NE, bits, ssa.Zero(bits.Type()))
}

// bits returns a mask as an integer.
func (w *widener) bits(mask ssa.Value) ssa.Value {
	return w.e.Emit(ssa.OpBitCast, ssa.IntType(int(w.width)), mask)
}

// firstOf returns the first lane among some bits, which must have one.
func (w *widener) firstOf(bits ssa.Value) ssa.Value {
	return w.e.Resize(w.e.Math("llvm.cttz", bits, ssa.True), ssa.I64, false)
}

// rolled are the properties of a loop over the lanes, which is to stay small.
func rolled() []ssa.Metadata {
	return []ssa.Metadata{emit.Settled.Property(), emit.NoVectors(), ssa.NewProperty("llvm.loop.unroll.disable")}
}

func (w *widener) eachLane(body func(k ssa.Value)) {
	w.e.For(emit.I64(0), emit.I64(w.width), 1, body, rolled()...)
}

// eachOf writes a loop over the lanes among some bits.
func (w *widener) eachOf(bits ssa.Value, body func(k ssa.Value)) {
	e, left := w.e, w.newVariable(bits)
	more := func(ssa.Value) ssa.Value { return e.Compare(ssa.NE, left.get(), ssa.Zero(left.typ)) }
	e.While(emit.I64(0), emit.I64(1), more, nil, func(ssa.Value, []ssa.Value) []ssa.Value {
		now := left.get()
		left.set(e.Binary(ssa.OpAnd, 0, now, e.Binary(ssa.OpSub, 0, now, ssa.ConstInt(left.typ, 1))))
		body(w.firstOf(now))
		return nil
	}, rolled()...)
}

func isVector(v ssa.Value) bool { return v.Type().Kind == ssa.VectorKind }

func (w *widener) vectorOf(t *ssa.Type) *ssa.Type { return ssa.VectorType(w.width, t, false) }

// value returns what stands for v in the vector loop.
func (w *widener) value(v ssa.Value) ssa.Value {
	if w.Defines(v) {
		return w.values[v.(*ssa.Instr)]
	}
	return v
}

// vector is value, with one that is uniform in every lane.
func (w *widener) vector(v ssa.Value) ssa.Value { return w.splat(w.value(v)) }

func (w *widener) splat(v ssa.Value) ssa.Value {
	if isVector(v) {
		return v
	}
	switch v.(type) {
	case ssa.Int, ssa.Float:
		return &ssa.Aggregate{Typ: w.vectorOf(v.Type()), Elems: slices.Repeat([]ssa.Value{v}, int(w.width))}
	}
	return w.e.Splat(v, w.width)
}

func (w *widener) laneNumbers(t *ssa.Type) ssa.Value {
	numbers := &ssa.Aggregate{Typ: w.vectorOf(t)}
	for k := range w.width {
		numbers.Elems = append(numbers.Elems, ssa.ConstInt(t, k))
	}
	return numbers
}

// lane returns element k of a vector, or a scalar as it is.
func (w *widener) lane(v, k ssa.Value) ssa.Value {
	if !isVector(v) {
		return v
	}
	return w.e.Emit(ssa.OpExtractElement, v.Type().Elem, v, k)
}

func (w *widener) withLane(vector, k, v ssa.Value) ssa.Value {
	return w.e.Emit(ssa.OpInsertElement, vector.Type(), vector, v, k)
}

// A variable is in memory until the pass ends, which spares the writing of its phis.
type variable struct {
	builder *ssa.Builder
	place   ssa.Value
	typ     *ssa.Type
}

func (w *widener) newVariable(initial ssa.Value) *variable {
	v := &variable{w.e.Builder, w.e.Local(initial.Type()), initial.Type()}
	v.set(initial)
	return v
}

func (v *variable) get() ssa.Value  { return v.builder.Load(v.typ, v.place) }
func (v *variable) set(x ssa.Value) { v.builder.Store(x, v.place) }
func (v *variable) or(x ssa.Value)  { v.set(v.builder.Binary(ssa.OpOr, 0, v.get(), x)) }

// A row is a vector in memory, whose lanes a loop can go over.
type row struct {
	w     *widener
	place ssa.Value
	elem  *ssa.Type
}

func (w *widener) newRow(elem *ssa.Type) row {
	return row{w, w.e.Local(ssa.ArrayType(w.width, elem)), elem}
}

func (w *widener) spill(vector ssa.Value) row {
	r := w.newRow(vector.Type().Elem)
	r.set(vector)
	return r
}

func (r row) lane(k ssa.Value) ssa.Value { return r.w.e.Load(r.elem, r.at(k)) }

// frozen is get for lanes that may never have been set.
func (r row) frozen() ssa.Value { return r.w.e.Emit(ssa.OpFreeze, r.w.vectorOf(r.elem), r.get()) }

func (r row) at(k ssa.Value) ssa.Value { return r.w.e.GEP(ssa.InBounds, r.elem, r.place, k) }
func (r row) set(v ssa.Value)          { r.w.e.Store(v, r.place).Align = r.w.sizeOf(r.elem) }

func (r row) get() ssa.Value {
	load := r.w.e.Load(r.w.vectorOf(r.elem), r.place)
	load.Align = r.w.sizeOf(r.elem)
	return load
}
