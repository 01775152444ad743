package hpvmir

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/flood"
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
	var users []*ssa.Func
	callers := map[*ssa.Func][]*ssa.Func{}
	for _, f := range m.Funcs() {
		for in := range f.Instrs() {
			if NeedsNode(in) {
				users = append(users, f)
			} else if callee := in.CalledFunc(); callee != nil {
				callers[callee] = append(callers[callee], f)
			}
		}
	}
	found := map[*ssa.Func]bool{}
	for _, f := range flood.From(func(f *ssa.Func) []*ssa.Func { return callers[f] }, users...) {
		found[f] = true
	}
	return found
}

// Mentioned returns the globals and functions that an initialiser names, or an instruction that counts.
func Mentioned(m *ssa.Module, counts func(*ssa.Instr) bool) map[ssa.Value]bool {
	mentioned := map[ssa.Value]bool{}
	note := func(symbol ssa.Value) { mentioned[symbol] = true }
	for _, g := range m.Globals() {
		if g.Init != nil {
			ssa.VisitSymbols(g.Init, note)
		}
	}
	for _, f := range m.Funcs() {
		for in := range f.Instrs() {
			if counts(in) {
				for _, arg := range in.Args() {
					ssa.VisitSymbols(arg, note)
				}
			}
		}
	}
	return mentioned
}
