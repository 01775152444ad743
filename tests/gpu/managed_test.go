package gpu

import (
	"path/filepath"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

const managed, wholeProgram = "-fweft-gpu-memory=managed", "-fweft-whole-program"

// The versions of a loop for the CPU, with their vectors and scratch memory, must not keep its data on the host.
func TestManagedModeCopiesNothing(t *testing.T) {
	for _, name := range []string{"nbody", "spmv_csr", "histogram"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := "../../bench/everyday/" + name + ".c"
			program := build(t, source, noCostModel, managed, wholeProgram)
			expectInPlace(t, program.Expect(t, cprog.Reference(t, source, "-O3"), "small"), 1)
		})
	}
}

func expectInPlace(t *testing.T, run cprog.Result, leastKernels int) {
	t.Helper()
	if run.Stat("kernels") < leastKernels || run.Stat("h2d_bytes") != 0 {
		t.Errorf("%d kernels ran, want %d, and %d bytes were copied for them", run.Stat("kernels"), leastKernels, run.Stat("h2d_bytes"))
	}
}

func TestAllocationPastTheCard(t *testing.T) {
	t.Parallel()
	const source = "testdata/managed/past_device.c"
	program := build(t, source, noCostModel, managed).Env("WEFT_GPUSIM_MEMORY=1M")
	expectInPlace(t, program.Expect(t, cprog.Reference(t, source, "-O3"), "small"), 1)
}

func TestManagedContainers(t *testing.T) {
	t.Parallel()
	const source = "testdata/managed/containers.cpp"
	operators := filepath.Join(t.TempDir(), "own_new.o")
	clang := cprog.Clang(t, "-O3", "-lstdc++")
	if _, err := clang.Invoke(t, "-c", "testdata/managed/own_new.cpp", "-o", operators); err != nil {
		t.Fatal(err)
	}
	weft := cprog.Weft(t, "-O3", "-fweft-target=cuda", noCostModel, managed, wholeProgram, "-lstdc++").Verifying()
	program, want := weft.Build(t, source).OnSimulator(t), clang.Build(t, source).Run(t)
	expectInPlace(t, program.Expect(t, want), 6)
	program.Env("WEFT_GPUSIM_MEMORY=8K").Expect(t, want)
	program.Env("WEFT_GPU=off").Expect(t, want)
	weft.With(operators).Build(t, source).OnSimulator(t).Expect(t, clang.With(operators).Build(t, source).Run(t))
}

func TestForkInAnotherFile(t *testing.T) {
	t.Parallel()
	const folder = "testdata/managed/fork_elsewhere"
	program := cprog.Weft(t, "-O3", "-fweft-target=cuda", noCostModel, managed).Build(t, folder).OnSimulator(t)
	expectInPlace(t, program.Expect(t, cprog.Reference(t, folder, "-O3"), "small"), 1)
}

func TestMisalignedRowsOfManagedMemory(t *testing.T) {
	t.Parallel()
	testProgram(t, "testdata/programs/unaligned_rows.c", []string{managed, wholeProgram})
}
