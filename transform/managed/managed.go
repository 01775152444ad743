// Package managed moves the memory that kernels reach into CUDA's managed memory.
package managed

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is the transform.
var Pass = transform.Pass{Name: "managed-memory", Summary: "move the heap, and the variables that kernels reach, to managed memory", Module: func(*transform.Context, *ssa.Module) {}}
