package alias

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// An object is the origin of a pointer, with what that says of its memory.
type object struct {
	value  ssa.Value
	kind   kind
	global *ssa.Global // of a global, and of what one owns
	facts  callgraph.GlobalFacts
}

// The kinds are ordered from the best known to the least.
type kind uint8

const (
	local    kind = iota // made by this call: an alloca or an allocation, or a restrict parameter
	global               // a variable or a constant
	owned                // loaded from a global that has an Owner
	param                // anything that was there before the call
	escaped              // loaded, returned or cast from an integer: anything that has escaped
	untraced             // anything at all
)

// Objects lists what ptr is computed from, through arithmetic, phis and selects: globals, allocas,
// parameters, calls (posix_memalign too), loads. If they are too many, it gives ptr itself.
func (a *Analysis) Objects(ptr ssa.Value) []ssa.Value {
	return seq.Map(a.objectsOf(ptr), func(o object) ssa.Value { return o.value })
}

// Identified reports whether ptr leads only to objects that are known apart from all others of
// their like: allocas, allocations, globals, what a global alone owns, and restrict parameters.
func (a *Analysis) Identified(ptr ssa.Value) bool {
	return a.all(ptr, func(o object) bool { return o.kind <= owned })
}

// Escapes reports whether a callee can reach an object without being given it, or a loaded pointer
// can lead to it. That is so for all but some allocas, allocations and restrict parameters.
func (a *Analysis) Escapes(object ssa.Value) bool {
	return seq.Memo(a.escapes, object, func() bool { return !a.isLocal(object) || a.leaks(object) })
}

func (a *Analysis) all(ptr ssa.Value, holds func(object) bool) bool {
	return !slices.ContainsFunc(a.objectsOf(ptr), func(o object) bool { return !holds(o) })
}

func (a *Analysis) objectsOf(ptr ssa.Value) []object {
	return seq.Memo(a.objects, ptr, func() []object {
		origins := a.tracer.Origins(ptr)
		if len(origins) == 0 || origins[0] == pointer.Untraced || a.fn.Attrs.Has("null_pointer_is_valid") {
			return []object{{value: ptr, kind: untraced}}
		}
		return seq.Map(origins, a.classify)
	})
}

func (a *Analysis) classify(origin ssa.Value) object {
	if a.isLocal(origin) {
		return object{value: origin, kind: local}
	}
	switch v := origin.(type) {
	case *ssa.Param:
		return object{value: v, kind: param}
	case *ssa.Global:
		if isVariable(v) {
			return object{v, global, v, a.calls.Global(v)}
		}
	case *ssa.Instr:
		if g, ok := v.Address().(*ssa.Global); ok && a.calls.Global(g).Owner != nil {
			return object{value: v, kind: owned, global: a.calls.Global(g).Owner}
		}
	}
	return object{value: origin, kind: escaped}
}

func (a *Analysis) isLocal(origin ssa.Value) bool {
	switch v := origin.(type) {
	case *ssa.Param:
		return v.Attrs.Has("noalias") || v.Attrs.Has("byval")
	case *ssa.Instr:
		return v.Op == ssa.OpAlloca || a.calls.Allocation(v)
	}
	return false
}

func isVariable(g *ssa.Global) bool { return g.Kind == ssa.Variable || g.Kind == ssa.Constant }

func (a *Analysis) objectsDiffer(p, q ssa.Value) bool {
	others := a.objectsOf(q)
	for _, x := range a.objectsOf(p) {
		for _, y := range others {
			if !a.differ(x, y) {
				return false
			}
		}
	}
	return true
}

func (a *Analysis) differ(x, y object) bool {
	if x.kind > y.kind {
		x, y = y, x
	}
	if x.value == y.value || y.kind == untraced {
		return false
	}
	switch x.kind {
	case local:
		onStack := ssa.Match(x.value, ssa.OpAlloca) != nil
		return y.kind <= global || y.kind == param || y.kind == owned && onStack || !a.Escapes(x.value)
	case global:
		return y.kind <= owned || x.facts.Unpassed || y.kind == escaped && x.facts.Private
	case owned:
		return y.kind == owned && x.global != y.global
	}
	return false
}
