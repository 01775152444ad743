package depend

import (
	"cmp"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// Declared is Independent for a loop whose iterations are known to share no memory that they write,
// such as a parallel one. It finds the count and the variables, and compares no accesses. So whether
// each instruction is Reorderable, and each early load unchanged, is for the caller to see.
func Declared(loop *loops.Loop, aa *alias.Analysis, reassociate bool) (*Loop, error) {
	if err := Shape(loop); err != nil {
		return nil, err
	}
	l := &Loop{Loop: loop, Prover: NewProver(scev.New(loop.Blocks, aa)), reassociate: reassociate}
	if l.Count = l.Scope.Count(loop); l.Count == nil {
		return nil, uncounted(loop)
	}
	return l, cmp.Or(l.classifyScalars()...)
}

// ErrorOf names the only value that a call which sets errno can give it, or "" if there are several.
// Calls that agree in this may run in any order.
func ErrorOf(call *ssa.Instr) string { return libc.Called(call).Errors.Only() }
