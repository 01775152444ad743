package tapir_test

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/tapir"
)

func TestFiles(t *testing.T) {
	normalize := transform.Pass{Name: "normalize", Module: func(_ *transform.Context, m *ssa.Module) { tapir.Normalize(m) }}
	passtest.Run(t, "testdata/*", normalize, promote.Pass, tapir.Loops)
}
