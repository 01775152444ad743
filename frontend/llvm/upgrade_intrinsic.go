package llvm

// This file gives old intrinsics their names and signatures of LLVM 16, where weft's passes look
// at them. LLVM itself upgrades the rest, such as those of a target.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/ssa"
)

// typedPointerSuffix matches a mangled pointer, or a vector of them, and the start of its pointee.
var typedPointerSuffix = lazy.Regexp(`^((?:(?:nx)?v\d+)?p\d+)(?:[ifpva]\d|nxv|bf16|ppcf|sl?_|f_)`)

// intrinsicName returns the name that a function has with opaque pointers.
func intrinsicName(name string) string {
	if !strings.HasPrefix(name, "llvm.") {
		return name
	}
	switch name {
	case "llvm.lifetime.start", "llvm.lifetime.end", "llvm.prefetch", "llvm.frameaddress":
		return name + ".p0"
	}
	var kept []string
	inStructName := false // which may have dots, and ends in "s"
	for part := range strings.SplitSeq(name, ".") {
		switch match := typedPointerSuffix().FindStringSubmatch(part); {
		case inStructName:
			inStructName = !strings.HasSuffix(part, "s")
		case match != nil:
			kept = append(kept, match[1])
			inStructName = strings.Contains(part, "s_") && (!strings.HasSuffix(part, "s") || strings.HasSuffix(part, "s_class"))
		case part == "sl_p0i8i32s": // what a landing pad gives
			kept = append(kept, "sl_p0i32s")
		default:
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, ".")
}

// alignOperand is where llvm.memcpy, llvm.memmove and llvm.memset took an alignment until LLVM 7.
const alignOperand = 3

func takesAlignment(name string, sig *ssa.Type) bool {
	family, _, _ := strings.Cut(name, ".p")
	return (family == "llvm.memcpy" || family == "llvm.memmove" || family == "llvm.memset") && len(sig.Fields) == 5
}

// missingFlags returns how many of its trailing flags an old llvm.objectsize lacks.
func missingFlags(name string, sig *ssa.Type) int {
	if !strings.HasPrefix(name, "llvm.objectsize.") {
		return 0
	}
	return max(4-len(sig.Fields), 0)
}

func upgradeSignature(f *ssa.Func) {
	params := slices.Clone(f.Params)
	if takesAlignment(f.Name, f.Sig) {
		params = slices.Delete(params, alignOperand, alignOperand+1)
	}
	var types []*ssa.Type
	for _, param := range params {
		types = append(types, param.Type())
	}
	for range missingFlags(f.Name, f.Sig) {
		types = append(types, ssa.I1)
	}
	if len(types) == len(f.Params) {
		return
	}
	f.SetSignature(ssa.FuncType(f.Sig.Elem, false, types...))
	for i, param := range params {
		f.Params[i].Attrs = param.Attrs
	}
}

// upgradeCall fits a call to the signature that upgradeSignature gave its callee.
func upgradeCall(call *ssa.Instr) {
	callee, ok := call.Callee().(*ssa.Func)
	if !ok || call.Op != ssa.OpCall || len(call.Call.Bundles) > 0 || len(call.CallArgs()) != len(call.Call.Sig.Fields) {
		return
	}
	site, args := *call.Call, slices.Clone(call.CallArgs())
	if takesAlignment(callee.Name, site.Sig) {
		site.ArgAttrs = alignedPointers(call)
		args = slices.Delete(args, alignOperand, alignOperand+1)
	}
	for range missingFlags(callee.Name, site.Sig) {
		args = append(args, ssa.False)
	}
	if len(args) == len(call.CallArgs()) {
		return
	}
	site.Sig = callee.Sig
	current := ssa.Before(call).Emit(ssa.OpCall, call.Type(), append(args, callee)...)
	current.Name, current.Call, current.Meta = call.Name, &site, call.Meta
	for _, r := range call.Debug() {
		r.Erase()
		current.AddRecord(r)
	}
	call.ReplaceWith(current)
}

// alignedPointers returns the attributes of the first two arguments, with the call's alignment.
func alignedPointers(call *ssa.Instr) []ssa.Attrs {
	attrs := make([]ssa.Attrs, 2)
	copy(attrs, call.Call.ArgAttrs)
	align, _ := call.Arg(alignOperand).(ssa.Int)
	for i := range attrs {
		if call.Arg(i).Type().IsPtr() && align.Int64() > 0 {
			attrs[i] = attrs[i].With(ssa.Attr{Name: "align", Arg: " " + strconv.FormatInt(align.Int64(), 10)})
		}
	}
	return attrs
}
