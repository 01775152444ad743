package lower

// This file looks for a signal handler that may fork. Any function with a handler's type whose address
// is taken may be one, whichever module installs it.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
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

func possibleHandlers(m *ssa.Module) []*ssa.Func {
	symbols := pointer.SymbolsOf(m)
	return slices.DeleteFunc(slices.Clone(m.Funcs()), func(f *ssa.Func) bool { return !slices.Contains(handlerTypes, f.Sig) || !symbols.Taken(f) })
}
