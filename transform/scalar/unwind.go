package scalar

import (
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// dropHandlers makes a call of each invoke that cannot throw. clang presumes that any function may, once its
// caller has something to destroy, and the edge to the handler would be one more way out of a loop.
func dropHandlers(c *transform.Context, f *ssa.Func) {
	if f.Personality == nil {
		return
	}
	for b := range f.Blocks() {
		if in := b.Terminator(); in.Op == ssa.OpInvoke && !in.IsFoldable() && !c.Calls.Of(in).MayThrow {
			call := code.DropUnwinding(in)
			call.Meta = call.Meta.Without("prof")
		}
	}
	flow.Prune(f)
}
