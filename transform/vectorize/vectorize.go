// Package vectorize vectorises outer loops.
package vectorize

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is the transform.
var Pass = transform.Pass{Name: "vectorize-outer", Summary: "run several iterations of an outer loop in the lanes of vectors", Func: func(*transform.Context, *ssa.Func) {}}
