package gpu

import (
	"path/filepath"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestStateThatAnotherFileReads(t *testing.T) {
	for _, name := range []string{"errno_elsewhere", "flags_elsewhere"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := filepath.Join("testdata", name)
			want := cprog.Reference(t, folder, "-O3")
			weft := cprog.Weft(t, "-O3", "-fweft-target=cuda", noCostModel, "-Rpass=weft", "-Rpass-missed=weft")
			program := weft.Build(t, folder).OnSimulator(t)
			for _, complaint := range cprog.DemandsOf(t, folder).Unmet("weft-gpu-kernels", program.Remarks, program.Expect(t, want)) {
				t.Error(complaint)
			}

			// The runtime must also find a reader that weft did not compile.
			object := filepath.Join(t.TempDir(), "main.o")
			if _, err := cprog.Clang(t, "-O3").Invoke(t, "-c", filepath.Join(folder, "main.c"), "-o", object); err != nil {
				t.Fatal(err)
			}
			if weft.With(object).Build(t, filepath.Join(folder, "kernels.c")).OnSimulator(t).Expect(t, want).Stat("kernels") == 0 {
				t.Error("no kernel was launched")
			}
		})
	}
}

func TestFloatHistogramsAgreeFromRunToRun(t *testing.T) {
	t.Parallel()
	program := build(t, "testdata/programs/float_histogram.c", noCostModel, "-ffast-math")
	program.Env("WEFT_GPUSIM_SEED=1").Expect(t, program.Env("WEFT_GPUSIM_SEED=2").Run(t, "bits"), "bits")
}

// The driver reserves much address space.
func TestNoKernelUnderAMemoryLimit(t *testing.T) {
	t.Parallel()
	const source = "testdata/limited.c"
	if build(t, source, noCostModel).Expect(t, cprog.Reference(t, source, "-O3")).Stat("kernels") != 0 {
		t.Error("a kernel was launched")
	}
}

func TestCallerKeepsItsContext(t *testing.T) {
	t.Parallel()
	run := build(t, "testdata/own_context.c", noCostModel).Run(t)
	if run.Stdout != "kept 0\nkept 7\nkept 14\n" || run.Stat("kernels") != 3 {
		t.Errorf("got %q and %q", run.Stdout, run.Stderr)
	}
}

// The driver allocates, and cannot be interrupted.
func TestProgramsThatTheDriverWouldDisturb(t *testing.T) {
	for _, name := range []string{"counted_malloc", "handler_loop", "fault_maps_page"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := "../programs/testdata/faults/" + name + ".c"
			if build(t, source, noCostModel).Expect(t, cprog.Reference(t, source, "-O3")).Stat("kernels") != 0 {
				t.Error("a kernel was launched")
			}
		})
	}
}
