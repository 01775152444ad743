package speculate_test

// That the new code is right is seen by running it, in tests/programs.

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/transform/planner"
)

func TestChoices(t *testing.T) { passtest.RunOnLoops(t, "testdata/*.c", planner.Pass("parallelize")) }
