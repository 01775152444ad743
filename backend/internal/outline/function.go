package outline

// This file makes the new functions and their stack frames.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// inherited lists the keyword attributes that say how code is to be compiled. Any other may be a
// fact about the parent that is false of a part of it.
var inherited = []string{
	"denormal_fpenv", "disable_sanitizer_instrumentation", "fn_ret_thunk_extern", "hot", "minsize", "mustprogress",
	"noimplicitfloat", "noprofile", "noredzone", "nounwind", "null_pointer_is_valid", "optdebug", "optnone",
	"optsize", "safestack", "shadowcallstack", "skipprofile", "speculative_load_hardening", "ssp", "sspreq",
	"sspstrong", "strictfp", "uwtable", "vscale_range",
}

// notInherited lists the prefixes of string attributes that concern calls of the parent itself. The
// others are settings of the code generator.
var notInherited = []string{`"alloc-`, `"cmse_`, `"dontcall-`, `"instrument-function-`, `"interrupt`, `"_ZGV`, `"vector-function-`}

func inherits(a ssa.Attr) bool {
	if strings.HasPrefix(a.Name, `"`) {
		return !slices.ContainsFunc(notInherited, func(prefix string) bool { return strings.HasPrefix(a.Name, prefix) })
	}
	return slices.Contains(inherited, a.Name) || strings.Contains(a.Name, "sanitize_")
}

// NewHelper adds an internal function without a result that is named after the loop and compiled as
// its parent is. The builder is at the end of its empty entry block.
func (l *Loop) NewHelper(suffix string, params ...*ssa.Type) (*ssa.Func, *ssa.Builder) {
	m := l.parent.Module()
	f := m.NewFunc(strings.TrimSuffix(l.parent.Name, ".code")+".loop", ssa.FuncType(ssa.Void, false, params...))
	if l.Body != nil {
		f.Name = l.Body.Name + "." + suffix
	} else if f.IsIntrinsic() { // the parent is called llvm or weft
		f.Name = "_" + f.Name
	}
	f.Linkage = "internal"
	f.Attrs = slices.DeleteFunc(slices.Clone(l.parent.Attrs), func(a ssa.Attr) bool { return !inherits(a) })
	if f.Attrs.Has("optnone") {
		f.Attrs = f.Attrs.With(ssa.Attr{Name: "noinline"})
	}
	f.Attrs = f.Attrs.With(ssa.Attr{Name: ssa.OutlinedAttr})
	m.AddFunc(f)

	b := ssa.AtEnd(f.NewBlock("entry"))
	b.Loc = giveSubprogram(f, l.parent, l.loc)
	return f, b
}

// IsFixedAlloca reports whether in is an alloca whose size is a constant.
func IsFixedAlloca(in *ssa.Instr) bool {
	return in.Op == ssa.OpAlloca && (len(in.Args()) == 0 || ssa.IsConst(in.Arg(0)))
}

// MoveToFrame puts an alloca, new or not, with those at the start of f.
func MoveToFrame(alloca *ssa.Instr, f *ssa.Func) {
	for in := range f.Entry().Instrs() {
		if !IsFixedAlloca(in) {
			alloca.MoveBefore(in)
			return
		}
	}
	f.Entry().Append(alloca)
}

// StackSlot adds room for one t to the frame of f.
func StackSlot(f *ssa.Func, t *ssa.Type, name string) *ssa.Instr {
	alloca := f.NewInstr(ssa.OpAlloca, ssa.Ptr)
	alloca.Name, alloca.ElemType, alloca.Align = name, t, f.Module().Layout.Align(t)
	MoveToFrame(alloca, f)
	return alloca
}
