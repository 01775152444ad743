package lower_test

import (
	"testing"

	"github.com/weft-compiler/weft/backend"
	"github.com/weft-compiler/weft/backend/cilk"
	"github.com/weft-compiler/weft/backend/serial"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

func TestLower(t *testing.T) {
	var passes []transform.Pass
	for _, target := range []backend.Target{cilk.Target, serial.Target} {
		passes = append(passes, transform.Pass{Name: target.Name(), Module: func(_ *transform.Context, m *ssa.Module) {
			if err := target.Lower(m); err != nil {
				t.Error(err)
			}
		}})
	}
	passtest.Run(t, "testdata/*.ll", passes...)
}
