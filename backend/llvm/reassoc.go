package llvm

import "github.com/weft-compiler/weft/ssa"

// StripReassoc takes the flag reassoc off the module's arithmetic. The reductions of vectors keep it,
// as there it selects the operation: without it they add their lanes in order.
func StripReassoc(m *ssa.Module) {
	for _, f := range m.Funcs() {
		for in := range f.Instrs() {
			if !in.Calls("llvm.vector.reduce.fadd") && !in.Calls("llvm.vector.reduce.fmul") {
				in.Flags &^= ssa.Reassoc
			}
		}
	}
}
