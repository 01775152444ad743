package outline

// This file finds what the parent knows about each input, so that the body can be told.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// An input is a value of the parent that the region needs.
type input struct {
	value ssa.Value

	noCapture              bool // only for a nest
	noAlias, nonNull       bool
	align, dereferenceable int64 // 0 if unknown
}

func (r *region) findFacts(calls *callgraph.Graph) {
	aliasing := newAliasing(r, calls)
	for _, in := range r.inputs {
		if in.value.Type().IsPtr() {
			in.learn(r.parent())
			if r.task != nil && r.loop == nil {
				in.dereferenceable = 0 // the continuation may free what the task does not touch
			}
			in.noAlias = aliasing.isOnlyWayIn(in.value)
		}
	}
}

func (in *input) learn(f *ssa.Func) {
	var attrs ssa.Attrs
	switch v, _ := in.value.(*ssa.Instr); {
	case v == nil:
		attrs = in.value.(*ssa.Param).Attrs
	case v.Op == ssa.OpAlloca:
		in.nonNull, in.align = v.Type() == ssa.Ptr && !f.Attrs.Has("null_pointer_is_valid"), v.Align
		if layout := f.Module().Layout; len(v.Args()) == 0 && layout.Sized(v.ElemType) {
			in.dereferenceable = layout.Size(v.ElemType)
		}
		return
	case v.Op == ssa.OpLoad:
		in.nonNull, in.align, in.dereferenceable = v.Meta.Get("nonnull") != nil, number(v.Meta.Get("align")), number(v.Meta.Get("dereferenceable"))
		return
	case v.CalledFunc() != nil:
		attrs = slices.Concat(v.Call.RetAttrs, v.CalledFunc().RetAttrs)
	case v.Call != nil:
		attrs = v.Call.RetAttrs
	}
	in.nonNull, in.align, in.dereferenceable = attrs.Has("nonnull"), attrs.Int("align"), attrs.Int("dereferenceable")
}

func number(tuple *ssa.Node) int64 {
	n, _ := tuple.IntAt(0)
	return n
}

// facts states them for a parameter, and for the load from the context. Only noalias outlasts inlining,
// but the others are then at hand for the loops inside.
func (in *input) facts() (attrs ssa.Attrs, meta ssa.Attachments) {
	state := func(name, format string, n int64) {
		attrs = append(attrs, ssa.Attr{Name: name, Arg: fmt.Sprintf(format, n)})
		meta = meta.With(name, ssa.Tuple(ssa.MDValue{Value: code.I64(n)}))
	}
	if in.noAlias {
		attrs = ssa.NewAttrs("noalias")
	}
	if in.nonNull {
		attrs, meta = append(attrs, ssa.Attr{Name: "nonnull"}), meta.With("nonnull", ssa.Tuple())
	}
	if in.align > 1 {
		state("align", " %d", in.align)
	}
	if in.dereferenceable > 0 {
		state("dereferenceable", "(%d)", in.dereferenceable)
	}
	return attrs, meta
}

// A noalias parameter promises that, during one call, its memory is reached in no other way. An input
// may be called so if it is an object of its own (a restrict parameter, an alloca, a fresh
// allocation) and neither of these ways is open:
//
//   - Another pointer in the body is based on it: another input, or, once it has escaped, whatever
//     the body loads or its callees find.
//   - Another thread. Tasks that take a lock or use atomics may share memory without a race,
//     and noalias would let LLVM keep it in a register across the lock.

type aliasing struct {
	region       *region
	calls        *callgraph.Graph
	synchronises bool
	// findsPointers says that the body may come by a pointer that escaped.
	findsPointers bool
	before        map[*ssa.Block]bool // the blocks that can run before the region or in it
}

func newAliasing(r *region, calls *callgraph.Graph) *aliasing {
	instrs := r.instrs()
	a := &aliasing{region: r, calls: calls, before: map[*ssa.Block]bool{}}
	a.synchronises = slices.ContainsFunc(instrs, a.maySynchronise)
	a.findsPointers = slices.ContainsFunc(instrs, a.mayFindPointer) ||
		slices.ContainsFunc(r.inputs, func(in *input) bool {
			_, isParam := in.value.(*ssa.Param)
			return in.value.Type().HoldsPointer() && !isParam && !a.isObject(in.value)
		})
	if !slices.ContainsFunc(r.inputs, func(in *input) bool { return a.isObject(in.value) }) {
		return a // nothing will be followed
	}
	for _, b := range append(flood.From((*ssa.Block).Preds, r.from.Block()), r.blocks...) {
		a.before[b] = true
	}
	return a
}

func (a *aliasing) isOnlyWayIn(p ssa.Value) bool {
	if a.synchronises || !a.isObject(p) {
		return false
	}
	based, escapes := a.follow(p)
	if escapes && a.findsPointers {
		return false
	}
	return !slices.ContainsFunc(a.region.inputs, func(in *input) bool { return in.value != p && based[in.value] })
}

// follow returns the values that are computed from p, and whether any has escaped when the region runs.
func (a *aliasing) follow(p ssa.Value) (based map[ssa.Value]bool, escapes bool) {
	based = map[ssa.Value]bool{p: true}
	for work := []ssa.Value{p}; len(work) > 0; work = work[1:] {
		for _, use := range ssa.UsesOf(work[0]) {
			switch {
			case !forwardsPointer(use.User):
				escapes = escapes || a.before[use.User.Block()] && a.captures(use)
			case !based[use.User]:
				based[use.User], work = true, append(work, use.User)
			}
		}
	}
	return based, escapes
}

func (a *aliasing) isObject(p ssa.Value) bool {
	switch p := p.(type) {
	case *ssa.Param:
		return p.Attrs.Has("noalias") || p.Attrs.Has("byval")
	case *ssa.Instr:
		return p.Op == ssa.OpAlloca || a.calls.Fresh(p)
	}
	return false
}

func forwardsPointer(in *ssa.Instr) bool {
	return slices.Contains([]ssa.Op{ssa.OpGEP, ssa.OpPhi, ssa.OpSelect, ssa.OpFreeze, ssa.OpAddrSpaceCast}, in.Op)
}

func (a *aliasing) captures(use ssa.Use) bool {
	switch in := use.User; {
	case in.Op == ssa.OpLoad, in.Op == ssa.OpICmp:
		return false
	case in.Op == ssa.OpStore:
		return use.Index == 0
	case in.Call != nil && use.Index < len(in.CallArgs()):
		return a.calls.Captures(in, use.Index)
	}
	return true
}

func (a *aliasing) mayFindPointer(in *ssa.Instr) bool {
	if in.Call != nil {
		if effects := a.calls.Of(in); effects.Other != 0 || len(effects.Globals) > 0 {
			return true
		}
	}
	return in.Type().HoldsPointer() && !forwardsPointer(in) && in.Op != ssa.OpAlloca
}

func (a *aliasing) maySynchronise(in *ssa.Instr) bool {
	switch {
	case in.Op == ssa.OpLoad, in.Op == ssa.OpStore:
		return !in.IsPlainAccess()
	case in.Call != nil:
		effects := a.calls.Of(in)
		return effects.Ordered || effects.Opaque
	}
	return in.Op.MayWrite() && in.Op.Form() != ssa.FormForkJoin
}
