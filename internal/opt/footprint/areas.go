package footprint

// This file gathers accesses into areas.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/ssa"
)

// An Access is the use of memory through one operand of an instruction.
type Access struct {
	Instr   *ssa.Instr
	Operand int
	How     callgraph.ModRef
	Bytes   ssa.Value // nil for any part of the object
}

// Ptr returns the operand.
func (a Access) Ptr() ssa.Value { return a.Instr.Arg(a.Operand) }

// Writes reports whether the access may.
func (a Access) Writes() bool { return a.How&callgraph.Mod != 0 }

// Location returns the access as alias analysis wants it.
func (a Access) Location() alias.Location {
	if a.Instr.Address() != nil {
		return alias.LocationOf(a.Instr)
	}
	return alias.Anywhere(a.Ptr())
}

// AccessesOf lists what an instruction touches through its operands. A call may touch more.
func AccessesOf(in *ssa.Instr, aa *alias.Analysis) []Access {
	size := func(t *ssa.Type) ssa.Value {
		return ssa.ConstInt(ssa.I64, in.Block().Func().Module().Layout.StoreSize(t))
	}
	switch {
	case in.Op == ssa.OpLoad:
		return []Access{{in, 0, callgraph.Ref, size(in.Type())}}
	case in.Op == ssa.OpStore:
		return []Access{{in, 1, callgraph.Mod, size(in.AccessType())}}
	case in.Op == ssa.OpAtomicRMW, in.Op == ssa.OpCmpXchg:
		return []Access{{in, 0, callgraph.Ref | callgraph.Mod, size(in.Arg(1).Type())}}
	case in.Call == nil || in.LifetimeObject() != nil:
		return nil
	case in.Calls("llvm.memcpy"), in.Calls("llvm.memmove"):
		return []Access{{in, 0, callgraph.Mod, in.Arg(2)}, {in, 1, callgraph.Ref, in.Arg(2)}}
	case in.Calls("llvm.memset"):
		return []Access{{in, 0, callgraph.Mod, in.Arg(2)}}
	}
	var list []Access
	for i, how := range aa.Effects(in).Args {
		if how != 0 && in.Arg(i).Type().IsPtr() {
			list = append(list, Access{in, i, how, nil})
		}
	}
	return list
}

// An Area is the bytes that are reached by arithmetic on one pointer.
type Area struct {
	Root     ssa.Value
	Accesses []Access

	read, written, dense Range
	doubted              bool // written stands for everything, if the region overwrites what it has scanned
}

// Root strips from a pointer the arithmetic that the region does.
func (r *Region) Root(p ssa.Value) ssa.Value {
	for r.Defines(p) && p.(*ssa.Instr).Op == ssa.OpGEP {
		p = p.(*ssa.Instr).Arg(0)
	}
	return p
}

// Private reports whether a pointer leads only to the region's own stack.
func (r *Region) Private(p ssa.Value) bool {
	objects := r.aa.Objects(p)
	return len(objects) > 0 && !slices.ContainsFunc(objects, func(o ssa.Value) bool { return !r.owns(o) })
}

func (r *Region) owns(object ssa.Value) bool {
	return r.Defines(object) && object.(*ssa.Instr).Op == ssa.OpAlloca
}

func (r *Region) onHost(p ssa.Value) bool { return !slices.ContainsFunc(r.aa.Objects(p), r.owns) }

// Areas bounds accesses of the region. If there is one that it cannot bound, it returns that instead.
func (r *Region) Areas(accesses []Access) ([]*Area, *Access) {
	for i, a := range accesses {
		if !r.Bounded(r.bytesOf(a)) {
			return nil, &accesses[i]
		}
	}
	areas := r.Estimate(accesses)
	if len(areas) > 0 {
		trouble := r.overwrittenScans()
		areas[0].written, areas[0].doubted = r.unless(trouble, r.All(), areas[0].written), trouble != 0
	}
	return areas, nil
}

// Whole returns the area of a global whose Extent is known.
func (r *Region) Whole(g *ssa.Global, how callgraph.ModRef) *Area {
	area := &Area{Root: g, read: r.Between(r.Arg(g), r.Plus(r.Arg(g), r.layout.Size(g.ValueType)-1))}
	if how&callgraph.Mod != 0 {
		area.written = area.read
	}
	return area
}

// OnlyRead returns the areas without what they may write.
func OnlyRead(areas []*Area) []*Area {
	return seq.Map(areas, func(a *Area) *Area { return &Area{Root: a.Root, Accesses: a.Accesses, read: a.read} })
}

// Estimate is Areas for a cost model. It leaves out what it cannot bound, and trusts every scan.
func (r *Region) Estimate(accesses []Access) (areas []*Area) {
	for _, a := range accesses {
		bytes := r.bytesOf(a)
		if !r.Bounded(bytes) {
			continue
		}
		root := r.Root(a.Ptr())
		at := slices.IndexFunc(areas, func(area *Area) bool { return area.Root == root })
		if at < 0 {
			at, areas = len(areas), append(areas, &Area{Root: root})
		}
		area := areas[at]
		area.Accesses = append(area.Accesses, a)
		if a.How&callgraph.Ref != 0 {
			area.read = r.Hull(area.read, bytes)
		}
		if a.Writes() {
			area.written = r.Hull(area.written, bytes)
		}
	}
	return areas
}

func (r *Region) bytesOf(a Access) Range {
	if !r.onHost(a.Ptr()) {
		return r.All()
	}
	size := r.All()
	if a.Bytes != nil {
		size = r.Unsigned(r.At(a.Bytes, a.Instr.Block()), ranges.Bits(a.Bytes))
	}
	return r.reach(a.Ptr(), a.Instr.Block(), size)
}

// reach bounds the bytes of an access of some size, within its object if the ends of that are known.
func (r *Region) reach(p ssa.Value, at *ssa.Block, size Range) Range {
	bytes := r.All()
	if r.Bounded(size) {
		start := r.At(p, at)
		bytes = r.Between(start, r.Add(start, r.Plus(size, -1)))
	}
	if object := r.objectOf(p); object != nil {
		return r.within(object, bytes)
	}
	return bytes
}

// within returns the part of some addresses that is in an object, if its ends are known.
func (r *Region) within(object ssa.Value, bytes Range) Range {
	factors := Extent(object, r.layout)
	if factors == nil {
		return bytes
	}
	extent := r.Const(1)
	for _, factor := range factors {
		extent = r.Mul(extent, r.Unsigned(r.Arg(factor), ranges.Bits(factor)))
	}
	return r.Meet(bytes, r.Between(r.Arg(object), r.Add(r.Arg(object), r.Plus(extent, -1))))
}

// ObjectOf returns the one object that an area lies in, or nil.
func (r *Region) ObjectOf(area *Area) ssa.Value {
	if objects := r.aa.Objects(area.Root); len(objects) == 1 {
		return objects[0]
	}
	return nil
}

// Fresh notes that an area lies in an object of known Extent which holds nothing yet. So it need not be read, and all of it may be
// taken as written.
func (r *Region) Fresh(area *Area, object ssa.Value) {
	if !area.doubted {
		area.read, area.written, area.dense = 0, r.within(object, r.Hull(area.read, area.written)), r.Const(1)
	}
}

// objectOf returns the one object, made before the region, that p points into, or nil. Of one that is
// made again and again, a pointer that has come through a phi may lead to an earlier instance.
func (r *Region) objectOf(p ssa.Value) ssa.Value {
	objects := r.aa.Objects(p)
	if len(objects) != 1 || r.Defines(objects[0]) || !objects[0].Type().IsPtr() {
		return nil
	}
	in, made := objects[0].(*ssa.Instr)
	if !made {
		return objects[0]
	}
	once := r.forest.Innermost(in.Block()) == nil && in.Block() != r.entry && r.dom.Dominates(in.Block(), r.entry)
	if once || pointer.Sum(r.layout, p).Base == objects[0] {
		return in
	}
	return nil
}

// HeapCall returns the library's row for a call, or for one of the runtime's that does the same to the heap.
func HeapCall(in *ssa.Instr) libc.Func {
	callee := in.CalledFunc()
	if callee == nil {
		return libc.Func{}
	}
	switch callee.Name {
	case "weft_rt_scratch", "weft_rt_managed_variable":
		return libc.Named("malloc")
	case "weft_rt_release":
		return libc.Named("free")
	}
	if name, managed := strings.CutPrefix(callee.Name, "weft_rt_managed_"); managed {
		return libc.Named(name)
	}
	return libc.Declared(callee)
}

// Extent returns integers whose product is the size of an object, or nil if that is not known.
func Extent(object ssa.Value, layout *ssa.Layout) []ssa.Value {
	switch o := object.(type) {
	case *ssa.Global: // another module may have a larger definition of one that is weak or common
		if o.Init != nil && (o.Kind == ssa.Variable || o.Kind == ssa.Constant) && (o.Linkage == "" || o.IsLocal()) && o.ThreadLocal == "" {
			return []ssa.Value{ssa.ConstInt(ssa.I64, layout.Size(o.ValueType))}
		}
	case *ssa.Instr:
		if o.Op == ssa.OpAlloca {
			return append([]ssa.Value{ssa.ConstInt(ssa.I64, layout.Size(o.ElemType))}, o.Args()...)
		}
		return HeapCall(o).Sizes(o)
	}
	return nil
}

// overwrittenScans returns the scanned bytes that the region may write. While there are none, all
// that was concluded from the scans holds, by induction over the region's run.
func (r *Region) overwrittenScans() (both Range) {
	writers := seq.Filter(ssa.InstrsOf(r.blocks), func(in *ssa.Instr) bool {
		return in.Op.MayWrite() && in.Op.Form() != ssa.FormForkJoin && in.LifetimeObject() == nil
	})
	for i := 0; i < len(r.scans); i++ { // bounding a write may add to them
		s := r.scans[i]
		read := alias.LocationOf(s.load)
		for _, in := range writers {
			if len(r.steps) > 2*maxSteps || in.Call != nil && r.writesUnseen(in, read) {
				return r.All()
			}
			for _, a := range AccessesOf(in, r.aa) {
				if a.Writes() && !r.aa.NeverSees(read, a.Location()) && !r.replaces(in, s.load) {
					both = r.Hull(both, r.Meet(s.bytes, r.bytesOf(a)))
				}
			}
		}
	}
	return both
}

// replaces reports whether a store only overwrites what its own iteration has loaded, and all loops
// around it are parallel. Then the load cannot see it without a race.
func (r *Region) replaces(store, load *ssa.Instr) bool {
	if store.Op != ssa.OpStore || store.Address() != load.Address() || store.AccessType() != load.Type() || !r.dom.Available(load, store) {
		return false
	}
	for l := r.forest.Innermost(load.Block()); l != nil && r.inside[l.Header]; l = l.Parent {
		if task.LoopOf(l) == nil || l.Irreducible {
			return false
		}
	}
	return true
}

// writesUnseen reports whether a call may write a location other than through its operands.
func (r *Region) writesUnseen(call *ssa.Instr, loc alias.Location) bool {
	e := r.aa.Effects(call)
	e.Args = nil
	return e.Writes() && r.aa.ModRef(call, alias.Anywhere(loc.Ptr))&callgraph.Mod != 0
}

// Fills notes that a store of an area runs at least as often as the product of some counts, each time
// in a different iteration. If its addresses differ too, and are as many as the area has, it is dense.
func (r *Region) Fills(area *Area, store Access, counts []Range) {
	if !r.affine(store.Ptr(), 0) {
		return
	}
	stored := r.Arg(store.Bytes)
	for _, n := range counts {
		stored = r.Mul(stored, r.Max(r.least(n), r.Const(0)))
	}
	area.dense = r.Hull(area.dense, r.Meet(stored, r.Plus(r.Sub(r.Greatest(area.written), r.least(area.written)), 1)))
}

// affine reports whether v is sums and products of the indices of parallel loops. Iterations that
// stored to one such address would race, which no program may rely on.
func (r *Region) affine(v ssa.Value, depth int) bool {
	const maxDepth = 10
	if !r.Defines(v) {
		return true
	}
	switch in := v.(*ssa.Instr); in.Op {
	case ssa.OpPhi:
		return in.Block().Terminator().Op == ssa.OpDetach
	case ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpShl, ssa.OpGEP, ssa.OpSExt, ssa.OpZExt, ssa.OpTrunc:
		return depth < maxDepth && !slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !r.affine(arg, depth+1) })
	}
	return false
}
