// Package split splits the index sets of loops.
package split

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is the transform.
var Pass = transform.Pass{Name: "split-loops", Summary: "split loops at their borders and pivots", Func: func(*transform.Context, *ssa.Func) {}}
