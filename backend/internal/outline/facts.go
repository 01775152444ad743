package outline

// This file finds what the parent knows about each input, so that the body can be told.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/opt/code"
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
	value, _ := tuple.At(0).(ssa.MDValue)
	n, _ := value.Value.(ssa.Int)
	return n.Int64()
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
