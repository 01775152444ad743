package unroll_test

// That the new code is right is seen by running it, in tests/programs.

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/transform/unroll"
)

func TestLists(t *testing.T) { passtest.RunOnLoops(t, "testdata/*.c", unroll.Lists) }
