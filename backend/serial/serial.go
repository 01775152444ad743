// Package serial is the target that runs each task where it is spawned, and needs no runtime.
package serial

import (
	"github.com/weft-compiler/weft/backend"
	"github.com/weft-compiler/weft/backend/internal/lower"
	"github.com/weft-compiler/weft/ssa"
)

// Target is the serial target.
var Target backend.Target = lower.Target{
	Called:  "serial",
	Workers: func(*ssa.Builder) ssa.Value { return ssa.ConstInt(ssa.I64, 1) },
}
