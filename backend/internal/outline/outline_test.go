package outline_test

import (
	"testing"

	"github.com/weft-compiler/weft/backend/cilk"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// The cilk target adds the least to what the outliner makes.
func TestOutline(t *testing.T) {
	passtest.Run(t, "testdata/*.ll", transform.Pass{Name: "cilk", Module: func(_ *transform.Context, m *ssa.Module) {
		if err := cilk.Target.Lower(m); err != nil {
			t.Error(err)
		}
	}})
}
