package lower

// This file looks for a signal handler that may fork. Any function with a handler's type whose address
// is taken may be one, whichever module installs it.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

var (
	handlerTypes = []*ssa.Type{ssa.FuncType(ssa.Void, false, ssa.I32), ssa.FuncType(ssa.Void, false, ssa.I32, ssa.Ptr, ssa.Ptr)}
	// harmless holds what handlers commonly call that internal/ir/libc has no row for.
	harmless = []string{"write", "signal", "sigaction", "raise", "kill", "alarm", "wait", "waitpid", "sem_post"}
)

// handlerCallsOut reports whether a possible handler may reach fork or unknown code.
func handlerCallsOut(m *ssa.Module) bool {
	unknown := false
	flood.From(func(f *ssa.Func) (callees []*ssa.Func) {
		unknown = unknown || f.IsDeclaration() && mayFork(f)
		for in := range f.Instrs() {
			if callee := in.CalledFunc(); callee != nil {
				callees = append(callees, callee)
			} else if in.Call != nil {
				unknown = true
			}
		}
		return callees
	}, possibleHandlers(m)...)
	return unknown
}

func mayFork(declared *ssa.Func) bool {
	if row := libc.Declared(declared); row.Name != "" {
		return row.Has(libc.Forks)
	}
	return !declared.IsIntrinsic() && !declared.Attrs.Has("noreturn") && !slices.Contains(harmless, declared.Name)
}

func possibleHandlers(m *ssa.Module) (found []*ssa.Func) {
	note := func(symbol ssa.Value) {
		if f, ok := symbol.(*ssa.Func); ok && slices.Contains(handlerTypes, f.Sig) {
			found = append(found, f)
		}
	}
	for _, g := range m.Globals() {
		ssa.VisitSymbols(g.Init, note)
	}
	for _, f := range m.Funcs() {
		for in := range f.Instrs() {
			operands := in.Args()
			if in.Call != nil {
				operands = in.CallArgs()
			}
			for _, operand := range operands {
				ssa.VisitSymbols(operand, note)
			}
		}
	}
	return found
}
