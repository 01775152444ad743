package passtest

import (
	"testing"

	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/gvn"
	"github.com/weft-compiler/weft/transform/licm"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

// RunOnLoops is Run for a loop optimiser, which the files name alone. The clean-up that it needs comes first.
func RunOnLoops(t *testing.T, glob string, pass transform.Pass) {
	t.Helper()
	run(t, glob, []transform.Pass{pass},
		promote.Pass, scalar.Constants, scalar.Simplify, scalar.CFG, gvn.Pass, scalar.Simplify, scalar.CFG,
		scalar.Loops, licm.Pass, gvn.Pass, scalar.DeadCode)
}
