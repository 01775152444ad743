package gpu

import (
	"fmt"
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
		testNoGPU(t, program.Env("WEFT_CUDA_DRIVER="+filepath.Join(t.TempDir(), "libcuda.so.1")), want)
	})
	t.Run("no device", func(t *testing.T) {
		testNoGPU(t, program.Env("WEFT_GPUSIM_INJECT=cuInit:1:CUDA_ERROR_NO_DEVICE"), want)
	})
	t.Run("each call fails", func(t *testing.T) { testEachFailure(t, program, want) })
}

var onlyWarning = regexp.MustCompile(`^weft: warning: .*; running on the CPU\n$`)

func testNoGPU(t *testing.T, program cprog.Program, want cprog.Result) {
	if run := program.Expect(t, want); !onlyWarning.MatchString(run.Stderr) || !strings.Contains(run.Stderr, "no usable GPU") {
		t.Errorf("want one warning, got %q", run.Stderr)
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
