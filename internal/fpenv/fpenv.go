// Package fpenv tells whether a module cares about the floating-point environment.
package fpenv

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

var flagWatchers = []string{"fetestexcept", "fegetexceptflag", "fegetenv", "feholdexcept", "feenableexcept", "llvm.x86.sse.stmxcsr"}

// FlagWatcher names a function by which m may notice a floating-point exception, or returns "". If there
// is one, a vector must not compute in lanes whose results are dropped.
func FlagWatcher(m *ssa.Module) string {
	if i := slices.IndexFunc(flagWatchers, func(name string) bool { return m.Lookup(name) != nil }); i >= 0 {
		return flagWatchers[i]
	}
	return ""
}
