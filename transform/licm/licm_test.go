package licm_test

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/transform/licm"
	"github.com/weft-compiler/weft/transform/promote"
)

func TestFiles(t *testing.T) { passtest.Run(t, "testdata/*", promote.Pass, licm.Pass) }
