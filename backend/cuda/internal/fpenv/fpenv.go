// Package fpenv tells whether a module cares about the floating-point environment.
package fpenv

import (
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// FlagWatcher names a function by which m may notice a floating-point exception, or returns "". If there
// is one, a vector must not compute in lanes whose results are dropped.
func FlagWatcher(m *ssa.Module) string { return libc.Mentioned(m, libc.SeesFlags) }
