// Package openmp holds programs with OpenMP's pragmas against clang's builds of them, on as many threads. Their
// comments say which regions must be raised, and why the others must not: see cprog.Demands.
package openmp

import (
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestPrograms(t *testing.T) {
	for _, source := range cprog.Files(t, "testdata") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			demands := cprog.DemandsOf(t, source)
			for _, v := range []struct{ shared, own string }{
				{"-O2", "-fweft-no-cost-model -Rpass=weft -Rpass-missed=weft"},
				{"-O3 -march=native", ""},
				{"-O2 -g", "-fweft-target=openmp"},
			} {
				flags := append(strings.Fields("-fopenmp "+v.shared), demands.Flags...)
				reference := cprog.Clang(t, flags...).Build(t, source)
				program := cprog.Weft(t, flags...).With(strings.Fields(v.own)...).Verifying().Build(t, source)
				var last cprog.Result
				for _, threads := range []int{1, 2, 7} {
					last = program.Threads(threads).Expect(t, reference.Threads(threads).Run(t))
				}
				if len(program.Remarks) > 0 {
					for _, complaint := range demands.Unmet("weft-openmp-finish", program.Remarks, last) {
						t.Error(complaint)
					}
				}
			}
		})
	}
}
