// Package cilk is the target that runs tasks on weft's own work-stealing runtime.
package cilk

import (
	"github.com/weft-compiler/weft/backend"
	"github.com/weft-compiler/weft/backend/internal/lower"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Target is the cilk target.
var Target backend.Target = lower.Target{Called: "cilk", Prefix: "weft_rt_", Launch: launch}

func launch(b *ssa.Builder, loop *outline.Loop, options ssa.Value) {
	code.CallRuntime(b, "weft_rt_parallel_for", ssa.Void, loop.Body, loop.Context, loop.Count, options)
}
