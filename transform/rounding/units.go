package rounding

// In a module that was merged from several sources, LLVM would see constants that it does not see when
// clang compiles them one by one. Where that could change a bit, the borders between them are put back.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

func symbolsOf(m *ssa.Module) (symbols []*ssa.Symbol) {
	return slices.Concat(seq.Map(m.Globals(), func(g *ssa.Global) *ssa.Symbol { return &g.Symbol }),
		seq.Map(m.Funcs(), func(f *ssa.Func) *ssa.Symbol { return &f.Symbol }))
}

func isMerged(s *ssa.Symbol) bool { return s.Attrs.Has(ssa.UnitAttr) || s.Attrs.Has(ssa.HiddenAttr) }

// inOneUnit counts an inline function as part of every source that uses it.
func inOneUnit(user *ssa.Func, s *ssa.Symbol) bool {
	return !s.Attrs.Has(ssa.UnitAttr) || user.Attrs.Value(ssa.UnitAttr) == s.Attrs.Value(ssa.UnitAttr)
}

// user returns the innermost function that belongs to one source.
func (f *frame) user() *ssa.Func {
	for f.caller != nil && !f.fn.Attrs.Has(ssa.UnitAttr) {
		f = f.caller
	}
	return f.fn
}

// restoreBorders hides the constants of a hazard from LLVM where they cross from one source to another.
// It returns the functions in which it has changed a call.
func (h *hazard) restoreBorders() (changed []*ssa.Func) {
	top := h.origin.top()
	for _, o := range flood.From((*origin).sources, h.origin) {
		if g := o.global; g != nil {
			reveal(&g.Symbol)
			g.ExternallyInitialized = g.ExternallyInitialized || !inOneUnit(o.frame.user(), &g.Symbol)
		}
		for f := o.frame; f != top; f = f.caller {
			if reveal(&f.fn.Symbol); !inOneUnit(f.caller.user(), &f.fn.Symbol) {
				f.call.Call.Attrs = f.call.Call.Attrs.With(ssa.Attr{Name: "noinline"})
				if f.fn.Linkage != "available_externally" && f.caller.fn.Linkage != "available_externally" { // LLVM gets no imported body
					changed = append(changed, f.caller.fn)
				}
			}
		}
	}
	return changed
}

// reveal keeps LLVM from concluding anything from the uses of a symbol that it knows.
func reveal(s *ssa.Symbol) {
	if s.Attrs.Has(ssa.HiddenAttr) {
		s.Linkage, s.Visibility, s.Attrs = "", "hidden", s.Attrs.Without(ssa.HiddenAttr)
	}
}

// ForgetUnits drops what says where the definitions of m came from.
func ForgetUnits(m *ssa.Module) {
	for _, s := range slices.DeleteFunc(symbolsOf(m), func(s *ssa.Symbol) bool { return !isMerged(s) }) {
		s.Attrs = s.Attrs.Without(ssa.UnitAttr, ssa.HiddenAttr)
	}
}
