package gpu

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// The versions of a loop for the CPU, with their vectors and scratch memory, must not keep its data on the host.
func TestManagedModeCopiesNothing(t *testing.T) {
	for _, name := range []string{"nbody", "spmv_csr", "histogram"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := "../../bench/everyday/" + name + ".c"
			program := build(t, source, noCostModel, "-fweft-gpu-memory=managed", "-fweft-whole-program")
			got := program.Expect(t, cprog.Reference(t, source, "-O3"), "small")
			if got.Stat("kernels") == 0 || got.Stat("h2d_bytes") != 0 {
				t.Errorf("%d kernels ran, and %d bytes were copied for them", got.Stat("kernels"), got.Stat("h2d_bytes"))
			}
		})
	}
}
