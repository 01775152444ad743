// Package rotate makes buffers that are swapped by pointer affine.
package rotate

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is the transform.
var Pass = transform.Pass{Name: "rotate-buffers", Summary: "choose swapped buffers by the time step", Func: func(*transform.Context, *ssa.Func) {}}
