package managed

import (
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// Why code may run, or data be used, before main has moved the globals.
const (
	beforeMain   = "code that runs before main may reach it"
	otherModules = "another module may reach it before main; -fweft-whole-program says that there is none"
)

// runsEarly finds the symbols that may be in use before main, with the reason for each. Code gets
// the address of an internal symbol only from a chain of mentions, which the search follows.
func runsEarly(m *ssa.Module) map[ssa.Value]string {
	early, main := map[ssa.Value]string{}, ssa.Value(mainOf(m))
	for _, reason := range []string{beforeMain, otherModules} {
		var work []ssa.Value
		add := func(symbol ssa.Value) {
			// A call of main moves the globals, whoever makes it and whenever.
			if early[symbol] == "" && symbol != main {
				early[symbol], work = reason, append(work, symbol)
			}
		}
		for _, g := range m.Globals() {
			if startsAs(&g.Symbol) == reason || g.Kind == ssa.IFunc {
				add(g)
			}
		}
		for _, f := range m.Funcs() {
			if startsAs(&f.Symbol) == reason {
				add(f)
			}
		}
		for i := 0; i < len(work); i++ {
			visitMentions(work[i], add)
		}
	}
	return early
}

func startsAs(s *ssa.Symbol) string {
	switch {
	case s.Name == "llvm.global_dtors":
		return ""
	case s.Name == "llvm.global_ctors", strings.Contains(s.Section(), "init"), strings.Contains(s.Section(), "ctors"):
		return beforeMain
	case !s.IsLocal() || s.Section() != "":
		return otherModules
	}
	return ""
}

func visitMentions(symbol ssa.Value, visit func(ssa.Value)) {
	switch s := symbol.(type) {
	case *ssa.Global:
		ssa.VisitSymbols(s.Init, visit)
	case *ssa.Func:
		for in := range s.Instrs() {
			in.VisitSymbols(visit)
		}
	}
}

// mainOf returns the function that the program is sure to start with, or nil.
func mainOf(m *ssa.Module) *ssa.Func {
	if f, ok := m.Lookup("main").(*ssa.Func); ok && !f.IsDeclaration() && f.Linkage == "" {
		return f
	}
	return nil
}
