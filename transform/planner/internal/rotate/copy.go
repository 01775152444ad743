package rotate

// A step that copies its new grid back with memcpy is affine once that is a nest of loops, in the shape in which the step
// has written the grid.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A gridCopy is a call of memcpy as a nest of loops.
type gridCopy struct {
	call             *ssa.Instr
	element          *ssa.Type
	extents, strides []scev.Poly // from the outside in; strides are in bytes
}

func isCopy(in *ssa.Instr) bool { return in.Calls("llvm.memcpy") && in.Arg(3) == ssa.Value(ssa.False) }

func (t *timeLoop) findCopies() {
	stores := t.innerStores()
	for _, call := range t.quiet() {
		if !isCopy(call) {
			continue
		}
		source, size := t.scope.Signed(call.Arg(1), call.Block()), t.scope.Signed(call.Arg(2), call.Block())
		i := slices.IndexFunc(stores, func(a *depend.Access) bool { return a.Base == source.Base && a.Poly.Known() })
		conditions, met := t.scope.Require(size.Needs)
		if i < 0 || !met || !size.Poly.Known() || !size.Poly.Invariant() {
			continue
		}
		if c, ok := shapeOf(call, size.Poly, stores[i]); ok {
			t.copies, t.conditions = append(t.copies, c), slices.Concat(t.conditions, conditions, c.extents)
		}
	}
}

// innerStores lists those of a quiet step that are in its loops.
func (t *timeLoop) innerStores() (stores []*depend.Access) {
	for _, in := range t.quiet() {
		if in.Op == ssa.OpStore && len(t.scope.LoopsAround(in.Block())) > 1 {
			stores = append(stores, depend.AccessesOf(t.scope, in)...)
		}
	}
	return stores
}

// shapeOf cuts some bytes into the planes, rows and elements of a store, as far as they divide them.
func shapeOf(call *ssa.Instr, bytes scev.Poly, like *depend.Access) (gridCopy, bool) {
	c := gridCopy{call: call, element: like.Instr.AccessType()}
	divides := func(stride, whole scev.Poly) bool {
		_, rest := whole.DivMod(stride)
		return stride.Invariant() && rest.IsZero()
	}
	for strides := append(like.Poly.Strides(), like.Size); !bytes.Equal(like.Size); {
		var largest *scev.Poly
		for i, stride := range strides {
			if !stride.Equal(bytes) && divides(stride, bytes) && divides(like.Size, stride) && (largest == nil || divides(*largest, stride)) {
				largest = &strides[i]
			}
		}
		if largest == nil {
			return c, false
		}
		extent, _ := bytes.DivMod(*largest)
		c.extents, c.strides, bytes = append(c.extents, extent), append(c.strides, *largest), *largest
	}
	return c, len(c.extents) > 0 && (c.element.IsInt() || c.element == ssa.F32 || c.element == ssa.F64)
}

// expand replaces a copy of the call by its loops.
func (t *timeLoop) expand(e *emit.Emitter, c gridCopy, call *ssa.Instr) {
	resume := e.Builder
	b, rest := code.CutBefore(call)
	b.Loc, e.Builder = call.Loc, b
	size := func(a *scev.Atom) ssa.Value { // Poly would freeze it, and so hide that it is the size that the sweeps have
		if a.Kind == scev.Param && !t.Defines(a.Value) {
			return e.Resize(a.Value, ssa.I64, true)
		}
		return e.Poly(a.Poly())
	}
	var nest func(depth int, to, from ssa.Value)
	nest = func(depth int, to, from ssa.Value) {
		if depth == len(c.extents) {
			load := e.Load(c.element, from)
			load.Align, e.Store(load, to).Align = 1, 1
			return
		}
		stride := e.Sum(c.strides[depth], size)
		e.For(emit.I64(0), e.Sum(c.extents[depth], size), 1, func(index ssa.Value) {
			offset := e.Binary(ssa.OpMul, ssa.NSW, index, stride)
			nest(depth+1, e.GEP(ssa.InBounds, ssa.I8, to, offset), e.GEP(ssa.InBounds, ssa.I8, from, offset))
		})
	}
	nest(0, call.Arg(0), call.Arg(1))
	e.Br(rest)
	call.Erase()
	e.Builder = resume
}
