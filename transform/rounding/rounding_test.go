package rounding_test

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/rounding"
)

func TestFiles(t *testing.T) { passtest.Run(t, "testdata/*", promote.Pass, rounding.Mark) }
