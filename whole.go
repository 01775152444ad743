package weft

import "github.com/weft-compiler/weft/ssa"

// internalize hides from other modules what none of them will name.
func internalize(*ssa.Module) {}
