// Package serial is the target that runs each task where it is spawned, and needs no runtime.
package serial

import (
	"github.com/weft-compiler/weft/backend"
	"github.com/weft-compiler/weft/backend/internal/lower"
)

// Target is the serial target.
var Target backend.Target = lower.Target{Called: "serial"}
