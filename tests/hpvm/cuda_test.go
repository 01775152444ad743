package hpvm

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

func buildForGPU(t *testing.T, source string) (cprog.Program, []byte) {
	path := filepath.Join(t.TempDir(), "kernels.ptx")
	program := cprog.Weft(t, "-O2", "-fweft-target=cuda", "-fweft-emit-ptx="+path).Verifying().Build(t, source)
	ptx, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Assemble(t, ptx)
	return program.OnSimulator(t).Threads(2), ptx
}

func runOK(t *testing.T, program cprog.Program, args ...string) cprog.Result {
	got := program.Run(t, args...)
	if !got.Succeeded() || got.Stdout != "ok\n" {
		t.Fatalf("%s\n%s%s", got.Status, got.Stdout, got.Stderr)
	}
	return got
}

func TestHintedLeavesAreKernels(t *testing.T) {
	t.Parallel()
	program, ptx := buildForGPU(t, "testdata/device.c")
	for _, want := range []string{".shared", "bar.sync", "atom."} {
		if !bytes.Contains(ptx, []byte(want)) {
			t.Errorf("the PTX has no %s", want)
		}
	}
	const kernelsInALaunch, bufferBytes = 3, 640
	few, many := runOK(t, program, "2"), runOK(t, program.Env("WEFT_GPUSIM_SEED=1"), "12")
	if got := many.Stat("kernels"); got != 12*kernelsInALaunch {
		t.Errorf("12 launches of the graph started %d kernels", got)
	}
	for _, direction := range []string{"h2d_bytes", "d2h_bytes"} {
		if more := many.Stat(direction) - few.Stat(direction); more >= bufferBytes {
			t.Errorf("ten more launches added %d to %s", more, direction)
		}
	}
	runOK(t, program.Env("WEFT_GPU=off"), "3")
}

// What is too large for shared memory runs on the CPU, and is too large for its stack too.
func TestAllocationsOfEverySizeOnTheGPU(t *testing.T) {
	t.Parallel()
	program, _ := buildForGPU(t, "testdata/programs/allocation.c")
	if runOK(t, program).Stat("kernels") == 0 {
		t.Error("no kernel was launched")
	}
}
