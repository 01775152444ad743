package heapsra

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A function takes the further parts of its parameters after all others, and returns those of its
// result in a struct. Only the parts that were asked for are passed.

// A passed is one further part of a parameter.
type passed struct {
	param *ssa.Param
	part  int
}

// These describe a function as an allocator, in terms of its old signature and layout.
var allocatorAttrs = []string{"allocsize", "allockind", `"alloc-family"`}

// furtherParts lists the parts that have been made of a member, which may be nil, besides the first.
func (w *web) furtherParts(m *member) []int {
	var list []int
	for k, part := range w.parts[m] {
		if k > 0 && part != nil {
			list = append(list, k)
		}
	}
	return list
}

func (w *web) redeclare(f *ssa.Func) {
	old, types := f.Params, slices.Clone(f.Sig.Fields)
	var extra []passed
	for _, p := range old {
		for _, k := range w.furtherParts(w.values[p]) {
			extra, types = append(extra, passed{p, k}), append(types, w.typeOf(k))
		}
	}
	result := f.Sig.Elem
	if m := w.results[f]; m != nil {
		result, f.RetAttrs = w.widenReturns(m), nil
	}
	f.Attrs = f.Attrs.Without(allocatorAttrs...)
	f.SetSignature(ssa.FuncType(result, false, types...))
	f.Changed()
	for i, p := range old {
		if f.Params[i].Name = p.Name; w.values[p] == nil {
			f.Params[i].Attrs = p.Attrs
		}
		w.replace(p, f.Params[i])
	}
	for i, x := range extra {
		w.replace(w.part(x.param, x.part), f.Params[len(old)+i])
	}
	for i, call := range w.Symbols.Calls[f] {
		w.Symbols.Calls[f][i] = w.widenCall(call, f, old, extra)
	}
}

// widenReturns returns the new type of a result.
func (w *web) widenReturns(m *member) *ssa.Type {
	further := w.furtherParts(m)
	if len(further) == 0 {
		return ssa.Ptr
	}
	parts := append([]int{0}, further...)
	types := seq.Map(parts, w.typeOf)
	result := ssa.StructType(false, types...)
	for _, ret := range m.writers {
		values := seq.Map(parts, func(k int) ssa.Value { return w.part(ret.Arg(0), k) })
		ret.SetArg(0, code.Pack(ssa.Before(ret), ssa.Poison(result), values))
	}
	return result
}

func (w *web) widenCall(old *ssa.Instr, f *ssa.Func, params []*ssa.Param, extra []passed) *ssa.Instr {
	args := slices.Clone(old.CallArgs())
	for _, x := range extra {
		args = append(args, w.part(old.Arg(x.param.Index()), x.part))
	}
	if w.results[f] != nil {
		makeRoomAfter(old)
	}
	call, site := ssa.Before(old).Emit(old.Op, f.Sig.Elem, append(args, f)...), *old.Call
	for _, target := range old.Targets() {
		call.AddTarget(target)
	}
	call.Call, call.Name, call.Flags, call.Meta = &site, old.Name, old.Flags, old.Meta
	call.Call.Sig, call.Call.Attrs = f.Sig, old.Call.Attrs.Without(allocatorAttrs...)
	for i, p := range params {
		if w.values[p] != nil {
			forgetArgAttrs(call, i)
		}
	}
	var first ssa.Value = call
	if m := w.results[f]; m != nil {
		call.Call.RetAttrs = nil
		b := after(call)
		for i, k := range w.furtherParts(m) {
			if i == 0 {
				first = b.ExtractValue(call, 0)
			}
			if parts := w.parts[w.values[old]]; parts != nil && parts[k] != nil {
				w.replace(parts[k], b.ExtractValue(call, int64(i+1)))
			}
		}
	}
	w.replace(old, first)
	return call
}
