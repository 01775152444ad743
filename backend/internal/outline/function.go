package outline

// This file makes the new functions and their stack frames.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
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

// NewHelper adds an internal function without a result that is named after the body and compiled as
// its parent is. The builder is at the end of its empty entry block.
func (o *Outlined) NewHelper(suffix string, params ...*ssa.Type) (*ssa.Func, *ssa.Builder) {
	return o.newFunc(suffix, ssa.FuncType(ssa.Void, false, params...))
}

func (o *Outlined) newFunc(suffix string, sig *ssa.Type) (*ssa.Func, *ssa.Builder) {
	f := addRelative(cmp.Or(o.Body, o.parent), suffix, sig)
	f.Attrs = slices.DeleteFunc(slices.Clone(o.parent.Attrs), func(a ssa.Attr) bool { return !inherits(a) })
	if f.Attrs.Has("optnone") {
		f.Attrs = f.Attrs.With(ssa.Attr{Name: "noinline"})
	}
	f.Attrs = f.Attrs.With(ssa.Attr{Name: ssa.OutlinedAttr})

	b := ssa.AtEnd(f.NewBlock("entry"))
	b.Loc = giveSubprogram(f, o.parent, o.loc)
	return f, b
}

// transparent matches the suffixes that are left out of further names.
var transparent = regexp.MustCompile(`\.(code|nest(\.\d+)?)$`)

// addRelative declares an internal function that is named after f.
func addRelative(f *ssa.Func, suffix string, sig *ssa.Type) *ssa.Func {
	relative := f.Module().NewFunc(transparent.ReplaceAllString(f.Name, "")+"."+suffix, sig)
	if relative.IsIntrinsic() { // f is called llvm or weft
		relative.Name = "_" + relative.Name
	}
	relative.Linkage = "internal"
	f.Module().AddFunc(relative)
	return relative
}

// Twin returns an internal copy of f that f can hand its own arguments to, or nil if that would not
// do the same as f.
func Twin(f *ssa.Func, suffix string) *ssa.Func {
	cannotForward := func(p *ssa.Param) bool {
		return slices.ContainsFunc([]string{"inalloca", "preallocated", "swifterror"}, p.Attrs.Has)
	}
	if f.Sig.Variadic || !canGiveUpCode(f) || slices.ContainsFunc(f.Params, cannotForward) ||
		seq.Any(f.Instrs(), needsOwnFrame) {
		return nil
	}
	twin := addRelative(f, suffix, f.Sig)
	twin.Conv, twin.RetAttrs, twin.Personality = f.Conv, f.RetAttrs, f.Personality
	twin.Attrs = slices.DeleteFunc(slices.Clone(f.Attrs), func(a ssa.Attr) bool { return !inherits(a) })
	giveSubprogram(twin, f, nil)
	c := ssa.NewCloner()
	c.Node = code.Rescoper(f, twin)
	for i, p := range f.Params {
		twin.Params[i].Name, twin.Params[i].Attrs = p.Name, p.Attrs
		c.Values[p] = twin.Params[i]
	}
	c.CloneBlocks(slices.Collect(f.Blocks()), twin, nil)
	return twin
}

// moveToFrame puts an alloca, new or not, with those at the start of f.
func moveToFrame(alloca *ssa.Instr, f *ssa.Func) {
	for in := range f.Entry().Instrs() {
		if !stackvar.IsFixed(in) {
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
	moveToFrame(alloca, f)
	return alloca
}
