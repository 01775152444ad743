package emit

import (
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Opaque returns a number whose value LLVM cannot know, so that it learns nothing from a test against it.
// The bias has only one high bit, which the shift drops.
func (e *Emitter) Opaque(n ssa.Value) ssa.Value {
	return e.Binary(ssa.OpXor, 0, n, e.Binary(ssa.OpShl, 0, e.CallNamed(code.SizeBias, ssa.I64, biasAttrs), I64(2)))
}
