package gpu

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestDriverTrouble(t *testing.T) {
	t.Parallel()
	const source = "testdata/turns.c"
	program, want := build(t, source, noCostModel).Env("WEFT_GPU=auto", "WEFT_STATS=0"), cprog.Reference(t, source, "-O3")
	t.Run("no driver", func(t *testing.T) {
		testNoGPU(t, program.Env("WEFT_CUDA_DRIVER="+filepath.Join(t.TempDir(), "libcuda.so.1")), want, "libcuda.so.1")
	})
	t.Run("no device", func(t *testing.T) {
		testNoGPU(t, program.Env("WEFT_GPUSIM_INJECT=cuInit:1:CUDA_ERROR_NO_DEVICE"), want, "CUDA_ERROR_NO_DEVICE")
	})
	for setting, reason := range map[string]string{
		"WEFT_GPUSIM_VERSION=11070":        "the driver is for CUDA 11.7, and release 520 (CUDA 11.8) or later is needed",
		"WEFT_GPUSIM_ATTRIBUTES=75=7,76=0": "the card is sm_70, and sm_75 or later is needed",
		"WEFT_GPUSIM_ATTRIBUTES=20=2":      "the card's compute mode is 'prohibited'",
	} {
		t.Run(setting, func(t *testing.T) { testNoGPU(t, program.Env(setting), want, reason) })
	}
	t.Run("each call fails", func(t *testing.T) { testEachFailure(t, program, want) })
}

func TestChoiceOfCard(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "kernels.ptx")
	program := cprog.Weft(t, "-O3", "-fweft-target=cuda", noCostModel, "-fweft-emit-ptx="+path).Build(t, "testdata/cards.c")
	program = program.OnSimulator(t).Env("WEFT_GPUSIM_DEVICES=4")
	if ptx, err := os.ReadFile(path); err != nil || !bytes.Contains(ptx, []byte(".version 7.8\n.target sm_75")) {
		t.Errorf("the runtime's oldest driver and card are those for PTX 7.8 and sm_75, which the program lacks (%v)", err)
	}
	for settings, card := range map[string]int{
		"WEFT_GPUSIM_VERSION=11080":                            0,
		"OMPI_COMM_WORLD_LOCAL_RANK=2 SLURM_LOCALID=1":         2,
		"MPI_LOCALRANKID=5":                                    1,
		"MV2_COMM_WORLD_LOCAL_RANK=3":                          3,
		"MPI_LOCALRANKID=none SLURM_LOCALID=2":                 2,
		"SLURM_LOCALID=-1":                                     0,
		"SLURM_LOCALID=3 WEFT_GPUSIM_DEVICES=1":                0,
		"WEFT_GPUSIM_ATTRIBUTES=0:75=6":                        1,
		"WEFT_GPUSIM_ATTRIBUTES=0:75=6,2:20=2 SLURM_LOCALID=1": 3,
	} {
		run := program.Env(strings.Fields(settings)...).Run(t)
		if run.Stdout != fmt.Sprint("14 on ", card) || run.Stat("kernels") != 1 {
			t.Errorf("%s: got %q and %q, want a kernel on card %d", settings, run.Stdout, run.Stderr, card)
		}
	}
}

var onlyWarning = regexp.MustCompile(`^weft: warning: .*; running on the CPU\n$`)

func testNoGPU(t *testing.T, program cprog.Program, want cprog.Result, reason string) {
	said := program.Expect(t, want).Stderr
	if !onlyWarning.MatchString(said) || !strings.Contains(said, "no usable GPU") || !strings.Contains(said, reason) {
		t.Errorf("want one warning with %q, got %q", reason, said)
	}
	if run := program.Env("WEFT_GPU=off").Expect(t, want); run.Stderr != "" {
		t.Errorf("WEFT_GPU=off printed %q", run.Stderr)
	}
	if run := program.Env("WEFT_GPU=require").Run(t); run.Code != 1 || !strings.HasPrefix(run.Stderr, "weft: error: no usable GPU") {
		t.Errorf("WEFT_GPU=require gave %s and %q", run.Status, run.Stderr)
	}
}

func testEachFailure(t *testing.T, program cprog.Program, want cprog.Result) {
	trace := program.Env("WEFT_GPUSIM_TRACE=1").Expect(t, want).Stderr
	if !strings.Contains(trace, "cuLaunchKernel") || !strings.Contains(trace, "cuMemcpyDtoH") {
		t.Fatalf("the program should launch kernels and fetch their results:\n%s", trace)
	}
	for call := range strings.Count(trace, "\n") {
		// The first passes, and the second lasts.
		for _, code := range []string{"CUDA_ERROR_OUT_OF_MEMORY", "CUDA_ERROR_ILLEGAL_ADDRESS"} {
			run := program.Env(fmt.Sprintf("WEFT_GPUSIM_INJECT=*:%d:%s", call+1, code)).Run(t)
			recovered := cprog.Diff(want, run) == "" && (run.Stderr == "" || onlyWarning.MatchString(run.Stderr))
			lost := regexp.MustCompile(`(?m)^weft: error: cu\w+ failed with ` + code + `, and the results of the loop at \w+\.\w:\d+ are lost`)
			stopped := run.Code == 1 && lost.MatchString(run.Stderr) && strings.HasPrefix(want.Stdout, run.Stdout)
			if !recovered && !stopped {
				t.Errorf("%s in call %d: %s\n%s", code, call+1, run.Stderr, cprog.Diff(want, run))
			}
		}
	}
}

func TestIndicesWrittenAfterAnEvictionAreScannedAgain(t *testing.T) {
	t.Parallel()
	const source = "testdata/short_of_memory.c"
	build(t, source, noCostModel).Env("WEFT_GPUSIM_MEMORY=70K").Expect(t, cprog.Reference(t, source, "-O1"))
}
