package outline

// This file finds what the parent knows about each input, so that the body can be told.

import (
	"slices"
	"strconv"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/ssa"
)

// An input is a value of the parent that the region needs.
type input struct {
	value ssa.Value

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
	switch v := in.value.(type) {
	case *ssa.Param:
		in.learnFromAttrs(v.Attrs)
	case *ssa.Instr:
		switch {
		case v.Op == ssa.OpAlloca:
			in.learnFromAlloca(v, f)
		case v.Op == ssa.OpLoad:
			in.nonNull = v.Meta.Get("nonnull") != nil
			in.align, in.dereferenceable = number(v.Meta.Get("align")), number(v.Meta.Get("dereferenceable"))
		case v.Call != nil:
			in.learnFromAttrs(resultAttrs(v))
		}
	}
}

func (in *input) learnFromAttrs(attrs ssa.Attrs) {
	in.nonNull, in.align, in.dereferenceable = attrs.Has("nonnull"), attrs.Int("align"), attrs.Int("dereferenceable")
}

func (in *input) learnFromAlloca(alloca *ssa.Instr, f *ssa.Func) {
	in.nonNull = alloca.Type() == ssa.Ptr && !f.Attrs.Has("null_pointer_is_valid")
	in.align = alloca.Align
	if layout := f.Module().Layout; len(alloca.Args()) == 0 && layout.Sized(alloca.ElemType) {
		in.dereferenceable = layout.Size(alloca.ElemType)
	}
}

func resultAttrs(call *ssa.Instr) ssa.Attrs {
	attrs := slices.Clone(call.Call.RetAttrs)
	if callee := call.CalledFunc(); callee != nil {
		attrs = append(attrs, callee.RetAttrs...)
	}
	return attrs
}

func number(tuple *ssa.Node) int64 {
	value, _ := tuple.At(0).(ssa.MDValue)
	n, _ := value.Value.(ssa.Int)
	return n.Int64()
}

// attrs states the facts for a parameter. Only noalias outlasts inlining, but the others are then
// at hand for the loops inside.
func (in *input) attrs() ssa.Attrs {
	var attrs ssa.Attrs
	if in.noAlias {
		attrs = append(attrs, ssa.Attr{Name: "noalias"})
	}
	if in.nonNull {
		attrs = append(attrs, ssa.Attr{Name: "nonnull"})
	}
	if in.align > 1 {
		attrs = append(attrs, ssa.Attr{Name: "align", Arg: " " + strconv.FormatInt(in.align, 10)})
	}
	if in.dereferenceable > 0 {
		attrs = append(attrs, ssa.Attr{Name: "dereferenceable", Arg: "(" + strconv.FormatInt(in.dereferenceable, 10) + ")"})
	}
	return attrs
}

// metadata states the facts for the load from the context.
func (in *input) metadata() ssa.Attachments {
	tuple := func(n int64) *ssa.Node { return ssa.Tuple(ssa.MDValue{Value: ssa.ConstInt(ssa.I64, n)}) }
	var meta ssa.Attachments
	if in.nonNull {
		meta = meta.With("nonnull", ssa.Tuple())
	}
	if in.align > 1 {
		meta = meta.With("align", tuple(in.align))
	}
	if in.dereferenceable > 0 {
		meta = meta.With("dereferenceable", tuple(in.dereferenceable))
	}
	return meta
}
