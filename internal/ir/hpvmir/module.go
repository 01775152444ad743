package hpvmir

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// Present reports whether a module declares an intrinsic or a function of the Tracker.
func Present(m *ssa.Module) bool { return slices.ContainsFunc(m.Funcs(), IsInterface) }

// IsInterface reports whether f is an intrinsic, known or not, or declares a function of the Tracker.
func IsInterface(f *ssa.Func) bool {
	return strings.HasPrefix(f.Name, Prefix) || f.IsDeclaration() && slices.Contains(Tracker, f.Name)
}

// Contextual returns the functions that use an intrinsic which NeedsNode, themselves or in a callee.
func Contextual(m *ssa.Module) map[*ssa.Func]bool {
	return pointer.LeadingTo(m, seq.Keep(m.Funcs(), func(f *ssa.Func) bool { return seq.Any(f.Instrs(), NeedsNode) }))
}

// Mentioned returns the globals and functions that an initialiser names, or an instruction that counts.
func Mentioned(m *ssa.Module, counts func(*ssa.Instr) bool) map[ssa.Value]bool {
	mentioned := map[ssa.Value]bool{}
	note := func(symbol ssa.Value) { mentioned[symbol] = true }
	for _, g := range m.Globals() {
		ssa.VisitSymbols(g.Init, note)
	}
	for in := range m.Instrs() {
		if counts(in) {
			in.VisitSymbols(note)
		}
	}
	return mentioned
}
