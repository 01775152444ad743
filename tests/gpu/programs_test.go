// Package gpu runs programs that were built for the cuda target on the simulator, in copy mode, and
// holds them against clang's builds. To add a test, put a program in testdata/programs; it is run with
// the argument "small". Its comments can demand more: see cprog.Demands.
package gpu

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

const (
	noCostModel   = "-fweft-no-cost-model"
	serialElision = "-I../cilk/testdata/serial" // lets clang compile Cilk
)

// build compiles a program for the GPU, and has ptxas assemble its kernels.
func build(t *testing.T, source string, flags ...string) cprog.Program {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kernels.ptx")
	weft := cprog.Weft(t, "-O3", "-fweft-target=cuda", "-fweft-emit-ptx="+path, "-Rpass=weft", "-Rpass-missed=weft")
	program := weft.With(flags...).Verifying().Build(t, source)
	t.Run("ptxas", func(t *testing.T) {
		ptx, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		testenv.Assemble(t, ptx)
	})
	return program.OnSimulator(t).Threads(2)
}

func TestPrograms(t *testing.T) { testPrograms(t) }

func testPrograms(t *testing.T, flags ...string) {
	sources, err := filepath.Glob("testdata/programs/*.c*")
	if err != nil || len(sources) == 0 {
		t.Fatal("found no programs")
	}
	for _, source := range sources {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			testProgram(t, source, flags)
		})
	}
}

func testProgram(t *testing.T, source string, flags []string) {
	demands := cprog.DemandsOf(t, source)
	flags = append(demands.Flags, flags...)
	want := cprog.Reference(t, source, append(flags, "-O3", serialElision)...)
	program := build(t, source, append(flags, noCostModel)...)
	for _, complaint := range demands.Unmet("weft-gpu-kernels", program.Remarks, program.Expect(t, want, "small")) {
		t.Error(complaint)
	}
	for _, setting := range []string{"WEFT_GPUSIM_SEED=1", "WEFT_GPUSIM_MEMORY=4K", "WEFT_GPU=off"} {
		program.Env(setting).Expect(t, want, "small")
	}
}
