package dataflow_test

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/transform/dataflow"
)

// That the lowered code is right is seen by running it, in tests/hpvm.
func TestFiles(t *testing.T) {
	passtest.Run(t, "testdata/*.ll", dataflow.Fuse, dataflow.Lower(false), dataflow.Clear)
}
