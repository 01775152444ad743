// Package alias says which accesses of a function may touch the same memory.
//
// Three kinds of evidence tell locations apart: the objects that their pointers lead to, the types
// with which they are accessed, and their offsets from a common base. The first holds for all time.
// Types show only that a load does not see what a store wrote, since a store gives allocated memory
// a new type. Offsets compare the values that the pointers have at one moment.
package alias

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// An Analysis answers for one function, and remembers what it finds. It stays right while
// instructions are moved, erased or replaced by equal values, but not once a pointer gets a new way
// to escape, or code moves into a task.
type Analysis struct {
	fn      *ssa.Func
	calls   *callgraph.Graph
	layout  *ssa.Layout
	tracer  pointer.Tracer
	leaks   func(ssa.Value) bool
	objects map[ssa.Value][]object // by pointer
	escapes map[ssa.Value]bool     // by object
	effects map[*ssa.Instr]callgraph.Effects
	types   map[[2]*ssa.Node]bool
	hopeful bool

	spawns  bool
	shared  map[ssa.Value]bool // by object
	regions map[ssa.Value]*awaited
}

var cached = ssa.NewAnalysis(ssa.Instructions, func(*ssa.Func) **Analysis { return new(*Analysis) })

// Of returns the analysis of a definition as it is now, which is cached until the function changes or
// another call graph is given. A pass that edits while it asks keeps one result, as far as Analysis allows.
func Of(f *ssa.Func, calls *callgraph.Graph) *Analysis {
	slot := cached.Of(f)
	if *slot == nil || (*slot).calls != calls {
		*slot = &Analysis{
			fn: f, calls: calls, layout: f.Module().Layout, leaks: calls.EscapeTest(),
			objects: map[ssa.Value][]object{}, escapes: map[ssa.Value]bool{},
			effects: map[*ssa.Instr]callgraph.Effects{}, types: map[[2]*ssa.Node]bool{},
			spawns: task.Spawns(f), shared: map[ssa.Value]bool{}, regions: map[ssa.Value]*awaited{},
		}
	}
	return *slot
}

// Hopeful returns an analysis for which each call does what the call graph has Hoped. The client must make sure of that.
func (a *Analysis) Hopeful() *Analysis {
	hopeful := *a
	hopeful.hopeful, hopeful.effects = true, map[*ssa.Instr]callgraph.Effects{}
	return &hopeful
}

// Without returns an analysis for which some calls do nothing. It serves only to find what else stands in a loop's way.
func (a *Analysis) Without(calls []*ssa.Instr) *Analysis {
	rest := *a
	rest.effects = map[*ssa.Instr]callgraph.Effects{}
	for _, call := range calls {
		rest.effects[call] = callgraph.Effects{Args: make([]callgraph.ModRef, len(call.CallArgs()))}
	}
	return &rest
}

// IsHopeful reports whether the analysis is such a one.
func (a *Analysis) IsHopeful() bool { return a.hopeful }

// Calls returns the call graph that the analysis rests on.
func (a *Analysis) Calls() *callgraph.Graph { return a.calls }

// A Location is Size bytes at Ptr, accessed with the TBAA Tag, which may be nil.
type Location struct {
	Ptr  ssa.Value
	Size int64
	Tag  *ssa.Node

	// scoped says that the access has a scope of aliasing: from restrict, or from a version whose checks have told its array from errno.
	scoped bool
}

// UnknownSize stands for any part of the objects that a pointer leads to, before it or after.
const UnknownSize = -1

// LocationOf returns what a load or store accesses. It must be in a block.
func LocationOf(in *ssa.Instr) Location {
	loc := Location{in.Address(), UnknownSize, in.Meta.Get("tbaa"), in.Meta.Get("alias.scope") != nil}
	if layout := in.Block().Func().Module().Layout; layout.Sized(in.AccessType()) {
		loc.Size = layout.StoreSize(in.AccessType())
	}
	return loc
}

// Anywhere returns the location of all that p can reach by arithmetic.
func Anywhere(p ssa.Value) Location { return Location{Ptr: p, Size: UnknownSize} }

// A Result says whether two locations overlap.
type Result uint8

// The results.
const (
	No   Result = iota
	May         // or they overlap in part
	Must        // they are the same bytes
)

func (r Result) String() string { return [...]string{"no", "may", "must"}[r] }

// Alias compares two locations, with the values that their pointers have at one moment. After No, a
// load may move up past a store. Only Disjoint lets a store move up past another access.
func (a *Analysis) Alias(x, y Location) Result {
	if x.Size != UnknownSize && y.Size != UnknownSize {
		// A visible overlap outranks the types: clang too lets such punning work.
		if gap, ok := a.distance(x.Ptr, y.Ptr); ok {
			switch {
			case gap == 0 && x.Size == y.Size:
				return Must
			case gap >= x.Size || gap <= -y.Size:
				return No
			}
			return May
		}
	}
	if a.NeverSees(x, y) {
		return No
	}
	return May
}

// Disjoint reports whether two locations never overlap, in any two executions within one call of
// the function. Memory that is freed and allocated again counts as new.
func (a *Analysis) Disjoint(x, y Location) bool {
	return a.objectsDiffer(x.Ptr, y.Ptr) ||
		a.typesDiffer(x.Tag, y.Tag) && (sameStruct(x.Tag, y.Tag) || a.keepsType(x) || a.keepsType(y))
}

// NeverSees reports whether a load of one location never reads what a store to the other has written.
// The store may still overwrite what the load read earlier.
func (a *Analysis) NeverSees(x, y Location) bool {
	return a.objectsDiffer(x.Ptr, y.Ptr) || a.typesDiffer(x.Tag, y.Tag)
}

// distance returns q - p, if that is a constant.
func (a *Analysis) distance(p, q ssa.Value) (int64, bool) {
	from, to := pointer.Sum(a.layout, p), pointer.Sum(a.layout, q)
	return to.Offset - from.Offset, from.Base == to.Base && slices.Equal(from.Terms, to.Terms)
}

// Split takes the constant offset off a pointer.
func (a *Analysis) Split(p ssa.Value) (base ssa.Value, offset int64) {
	return pointer.Split(a.layout, p)
}

// Dereferenceable reports whether size bytes with that alignment can be loaded from p without a
// fault, wherever p is available.
func (a *Analysis) Dereferenceable(p ssa.Value, size, align int64) bool {
	base, offset := a.Split(p)
	extent, baseAlign := a.extent(base)
	align = max(align, 1)
	return size >= 0 && offset >= 0 && offset <= extent-size && max(baseAlign, 1)%align == 0 && offset%align == 0
}

// extent returns the number of bytes that are known to lie at base, and their alignment.
func (a *Analysis) extent(base ssa.Value) (size, align int64) {
	switch v := base.(type) {
	case *ssa.Param:
		if byval, ok := v.Attrs.Get("byval"); ok && byval.Type != nil {
			return a.sizeOf(byval.Type), v.Attrs.Int("align")
		}
		if result, ok := v.Attrs.Get("sret"); ok && result.Type != nil {
			return a.sizeOf(result.Type), v.Attrs.Int("align")
		}
		return v.Attrs.Int("dereferenceable"), v.Attrs.Int("align")
	case *ssa.Global:
		if isVariable(v) && v.Linkage != "extern_weak" {
			return a.sizeOf(v.ValueType), v.Align()
		}
	case *ssa.Instr:
		if v.Op == ssa.OpAlloca && len(v.Args()) == 0 {
			return a.sizeOf(v.ElemType), v.Align
		}
		if v.Calls("llvm.threadlocal.address") {
			return a.extent(v.Arg(0))
		}
	}
	return 0, 0
}

func (a *Analysis) sizeOf(t *ssa.Type) int64 {
	if !a.layout.Sized(t) {
		return 0
	}
	return a.layout.Size(t)
}
