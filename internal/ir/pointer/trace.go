package pointer

// Tracing passes through the same things in both directions: address arithmetic, casts, phis, selects,
// and slots, which are the fields of stack variables that are only loaded and stored. So if Follow finds
// no use that lets an object escape, every pointer into it has that object among its Origins, or is Untraced.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// The number of values that one walk may visit.
const (
	originBudget = 64
	followBudget = 20000
)

// A Tracer traces pointers back to where they come from, and forward to where they are used, within their
// functions. Its zero value is ready for use.
type Tracer struct {
	Symbols   *Symbols // only for the Contents of globals
	variables map[ssa.Value]*variable
}

// Untraced stands among the Origins for a walk that gave up: the pointer may be anything at all.
var Untraced ssa.Value = ssa.Literal{Typ: ssa.Ptr, Text: "untraced"}

// Origins lists the values that p is computed from, less null and undef. What posix_memalign puts
// in a slot has that call as its origin.
func (t *Tracer) Origins(p ssa.Value) []ssa.Value {
	var origins []ssa.Value
	seen := append(make([]ssa.Value, 0, 8), p)
	for i := 0; i < len(seen); i++ {
		sources, derived := t.sources(seen[i])
		if !derived && !IsNothing(seen[i]) {
			origins = append(origins, seen[i])
		}
		for _, v := range sources {
			seen = seq.Add(seen, v)
			if len(seen) > originBudget {
				return []ssa.Value{Untraced}
			}
		}
	}
	return origins
}

// sources returns the pointers that v merely passes on, if it does.
func (t *Tracer) sources(v ssa.Value) ([]ssa.Value, bool) {
	if in, ok := v.(*ssa.Instr); ok && in.Op == ssa.OpLoad {
		if slot := t.slot(in); slot != nil {
			return slot.Written(), true
		}
	}
	bases := Bases(v)
	return bases, bases != nil
}

// OnlyMeasures reports whether an instruction makes an integer of a pointer just to find its distance from others
// into the same object. That tells nobody where the object is.
func (t *Tracer) OnlyMeasures(cast *ssa.Instr) bool {
	if cast.Op != ssa.OpPtrToInt {
		return false
	}
	object := t.Origins(cast.Arg(0))
	elsewhere := func(v ssa.Value) bool {
		other := ssa.Match(v, ssa.OpPtrToInt)
		return len(object) != 1 || object[0] == Untraced || other == nil || IsNothing(other.Arg(0)) || !slices.Equal(t.Origins(other.Arg(0)), object)
	}
	// Only the subtraction of pointers divides exactly, and the language keeps that within one object.
	inexact := func(in *ssa.Instr) bool { return in.Op != ssa.OpSDiv || !in.Flags.Has(ssa.Exact) }
	return !slices.ContainsFunc(cast.Users(), func(user *ssa.Instr) bool {
		return user.Op != ssa.OpSub || slices.ContainsFunc(user.Users(), inexact) && slices.ContainsFunc(user.Args(), elsewhere)
	})
}

// UsesOf lists the uses of an origin that belongs to the function.
func (t *Tracer) UsesOf(origin ssa.Value) []ssa.Use {
	call, ok := origin.(*ssa.Instr)
	if !ok || !IsMemalign(call) {
		return ssa.UsesOf(origin)
	}
	return []ssa.Use{{User: call, Index: allocation}}
}

// allocation is the Index of the use with which posix_memalign stores what it has allocated.
const allocation = -1

// Follow calls visit for those of uses that consume the pointer, and follows the others. It reports
// whether it came to an end within its budget.
func (t *Tracer) Follow(uses []ssa.Use, visit func(ssa.Use)) bool {
	seen := map[*ssa.Instr]bool{}
	work := slices.Clone(uses)
	for steps := -len(work); len(work) > 0; steps++ {
		if steps > followBudget {
			return false
		}
		u := seq.Pop(&work)
		heirs, passed := t.heirs(u)
		if !passed {
			visit(u)
		}
		for _, in := range heirs {
			if !seen[in] {
				seen[in], work = true, append(work, in.Uses()...)
			}
		}
	}
	return true
}

// heirs returns the instructions to which a use passes its pointer on, if it does.
func (t *Tracer) heirs(u ssa.Use) ([]*ssa.Instr, bool) {
	in := u.User
	if u.Index != allocation && (in.Op != ssa.OpStore || u.Index != 0) {
		if Bases(in) == nil {
			return nil, false
		}
		return []*ssa.Instr{in}, true
	}
	slot := t.slot(in)
	if slot == nil {
		return nil, false
	}
	return slices.DeleteFunc(slices.Clone(slot.Accesses), func(in *ssa.Instr) bool { return in.Op != ssa.OpLoad }), true
}

// slot returns what a load, a store or a call of posix_memalign accesses, or nil if that is no slot.
func (t *Tracer) slot(in *ssa.Instr) *Contents {
	if in.Call == nil && in.AccessType() != ssa.Ptr {
		return nil
	}
	if field, ok := FieldOf(in); ok && !ssa.IsConst(field.Variable) {
		if c := t.Contents(field); c.Known() {
			return c
		}
	}
	return nil
}
