package heapsra_test

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/transform/heapsra"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

func TestFiles(t *testing.T) {
	passtest.Run(t, "testdata/*", promote.Pass, scalar.Simplify, scalar.CFG, heapsra.Pass, scalar.DeadCode)
}
