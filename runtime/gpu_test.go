package runtime_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/system/gpusim"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

var simulator string // its path, once built

// onSimulator returns the settings that make the simulator the driver, and then some more.
func onSimulator(t *testing.T, more ...string) []string {
	t.Helper()
	if simulator == "" {
		var err error
		if simulator, err = gpusim.Library(t.Context(), toolchain.Clang{Path: testenv.Clang(t)}); err != nil {
			t.Fatal(err)
		}
	}
	return append([]string{"WEFT_CUDA_DRIVER=" + simulator, "WEFT_NUM_THREADS=1"}, more...)
}

// outcome runs a program that may fail, and returns its status and messages.
func outcome(t *testing.T, env []string, program string, args ...string) (status int, stderr string) {
	t.Helper()
	_, stderr, err := execute(t.Context(), env, program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		_, stderr, _ = strings.Cut(err.Error(), "\n")
		return exit.ExitCode(), strings.TrimSpace(stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return 0, stderr
}

const watchdog = "WEFT_GPUSIM_ATTRIBUTES=17=1"

func TestGPU(t *testing.T) {
	type special struct{ test, setting string }
	for source, specials := range map[string][]special{
		"gpu_steps.c":   nil,
		"gpu_mirrors.c": {{"+small-card", "WEFT_GPUSIM_MEMORY=128K"}, {"+large-copies", "WEFT_NUM_THREADS=3"}},
		"gpu_choices.c": {{"+start-up", "WEFT_GPU=auto"}, {"+consumer-card", "WEFT_GPUSIM_ATTRIBUTES=87=64"}, {"+watchdog", watchdog}},
		"gpu_managed.c": {{"+small-card", "WEFT_GPUSIM_MEMORY=4M"}, {"+before-main", "ALLOCATE_EARLY=1"}, {"like-libc", "WEFT_GPU=off"}},
	} {
		t.Run(source, func(t *testing.T) {
			program := cilk.build(t, source)
			listed, _ := run(t, nil, program)
			for test := range strings.FieldsSeq(listed) {
				specials = append(specials, special{test, "WEFT_GPU=require"})
			}
			for _, s := range specials {
				if status, stderr := outcome(t, onSimulator(t, "WEFT_GPU=require", s.setting), program, s.test); status != 0 || stderr != "" {
					t.Errorf("%s with %s: status %d\n%s", s.test, s.setting, status, stderr)
				}
			}
		})
	}
}

func TestGPUThreadsDoNotRace(t *testing.T) {
	for _, source := range []string{"gpu_mirrors.c", "gpu_managed.c"} {
		run(t, onSimulator(t, "WEFT_GPU=require"), sanitized.build(t, source), "threads")
	}
}

func TestGPUSettings(t *testing.T) {
	program := cilk.build(t, "gpu_mirrors.c")
	const (
		missing  = "WEFT_CUDA_DRIVER=/no/driver.so "
		noDevice = "WEFT_GPUSIM_INJECT=cuInit:1:100 "
	)
	for _, c := range []struct {
		env, test string
		status    int
		message   string
	}{
		{missing, "+every-call", 0, `weft: warning: no usable GPU: /no/driver.so.*; running on the CPU`},
		{missing + "WEFT_GPU=require", "+nothing", 1, `weft: error: no usable GPU: /no/driver.so.*; WEFT_GPU=require forbids running on the CPU`},
		{missing + "WEFT_GPU=off", "+every-call", 0, ``},
		{"WEFT_CUDA_DRIVER=libm.so.6", "+every-call", 0, `weft: warning: no usable GPU: .*cuGetErrorName.*`},
		{noDevice, "+every-call", 0, `weft: warning: no usable GPU: cuInit failed with CUDA_ERROR_NO_DEVICE; running on the CPU`},
		{noDevice + "WEFT_GPU=require", "+nothing", 1, `weft: error: no usable GPU: cuInit .*`},
		{"WEFT_GPUSIM_TRACE=1", "+nothing", 0, ``},
		{"WEFT_GPU=yes", "+nothing", 1, `weft: error: WEFT_GPU=yes is not known; use auto, require or off`},
		{"WEFT_STATS=1", "touches", 0, `weft: workers=1 parallel_loops=0 steals=0 kernels=3 h2d_bytes=1001 d2h_bytes=1103`},
	} {
		status, stderr := outcome(t, onSimulator(t, strings.Fields(c.env)...), program, c.test)
		if status != c.status || !regexp.MustCompile("^"+c.message+"$").MatchString(stderr) {
			t.Errorf("%s: got status %d and %q, want %d and %q", c.env, status, stderr, c.status, c.message)
		}
	}
}

// driverCalls lists the calls of the driver that a test makes, in order.
func driverCalls(t *testing.T, program, test string, settings ...string) []string {
	t.Helper()
	_, trace := run(t, onSimulator(t, append(settings, "WEFT_GPUSIM_TRACE=1")...), program, test)
	return strings.Fields(strings.NewReplacer("weft gpusim:", "", "_v2", "").Replace(trace))
}

func TestGPUSlicesLaunchesUnderAWatchdog(t *testing.T) {
	program := cilk.build(t, "gpu_mirrors.c")
	launches := func(settings ...string) int {
		return strings.Count(strings.Join(driverCalls(t, program, "+slices", settings...), " "), "cuLaunchKernel")
	}
	if whole, sliced := launches(), launches(watchdog); whole != 2 || sliced <= whole {
		t.Errorf("two kernels take %d launches, and %d under a watchdog", whole, sliced)
	}
}

func TestGPUGrowthCopiesLittle(t *testing.T) {
	counts := map[string]int{}
	for _, call := range driverCalls(t, cilk.build(t, "gpu_mirrors.c"), "creeping") {
		counts[call]++
	}
	moves, fetches := counts["cuMemcpyDtoD"], counts["cuMemcpyDtoH"]
	if moves == 0 || moves > 2*counts["cuLaunchKernel"]+40 || counts["cuMemAlloc"] > 40 || fetches > 80 {
		t.Errorf("a mirror that grows, with its twin, takes the calls %v", counts)
	}
}

// The programs check their results, so an error must give the right ones or a message.
func TestGPUErrors(t *testing.T) {
	const outOfMemory, illegalAddress, unknown = "CUDA_ERROR_OUT_OF_MEMORY", "CUDA_ERROR_ILLEGAL_ADDRESS", "CUDA_ERROR_UNKNOWN"
	made := map[string]bool{"cuGetErrorName": true}
	for _, source := range []string{"gpu_mirrors.c", "gpu_managed.c"} {
		program := cilk.build(t, source)
		calls := driverCalls(t, program, "+every-call")
		for i, call := range calls {
			made[call] = true
			starting := i <= slices.Index(calls, "cuDevicePrimaryCtxRetain")
			sending := slices.Contains(calls[max(i-1, 0):min(i+3, len(calls))], "cuMemcpyHtoDAsync")
			losing := strings.HasPrefix(call, "cuMemcpyDtoH") || call == "cuCtxSynchronize" && !sending
			for _, c := range []struct{ mode, result string }{
				{"auto", unknown}, {"auto", outOfMemory}, {"auto", illegalAddress}, {"require", unknown}, {"require", outOfMemory},
			} {
				env := onSimulator(t, "WEFT_GPU="+c.mode, fmt.Sprintf("WEFT_GPUSIM_INJECT=*:%d:%s", i+1, c.result))
				status, stderr := outcome(t, env, program, "+every-call")
				failure := call + " failed with " + c.result
				if !starting {
					failure += ".*(the loop at a.c:12|managed memory)"
				}
				wantStatus, want := 0, "weft: warning: .*"+failure+"; running on the CPU"
				switch {
				case strings.HasSuffix(call, "Current"): // it stands before or after calls of either kind
					wantStatus, want = min(status, 1), "(?s)(weft: (warning|error): "+call+" failed with "+c.result+".*)?"
					if status != 0 {
						want = "(?s)(weft: warning: .*)?weft: error: .*"
					}
				case c.result == outOfMemory && !starting && !losing:
					want = ""
				case c.mode == "require" || losing:
					wantStatus, want = 1, "weft: error: .*"+failure+".*"
				case c.result == illegalAddress && status != 0: // it takes the device's memory with it
					wantStatus, want = 1, want+"\nweft: error: .* the results of the loop at a.c:12 are lost.*"
				}
				if status != wantStatus || !regexp.MustCompile("^"+want+"$").MatchString(stderr) {
					t.Errorf("%s, %v in call %d: got status %d and %q, want %d and %q", source, c, i+1, status, stderr, wantStatus, want)
				}
			}
		}
	}
	sources, err := filepath.Glob("src/gpu/*.c")
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range regexp.MustCompile(`\b(cu[A-Z]\w+)[,(]`).FindAllStringSubmatch(string(text), -1) {
			if !made[call[1]] {
				t.Errorf("no error was injected into %s, which %s calls", call[1], source)
			}
		}
	}
}

func TestGPUDeclarations(t *testing.T) {
	for _, versions := range []string{"-U__CUDA_API_VERSION_INTERNAL", "-D__CUDA_API_VERSION_INTERNAL"} {
		run(t, nil, testenv.Clang(t), versions, "-fsyntax-only", "-isystem", testenv.CUDAInclude(t), "testdata/gpu_cuda.c")
	}
}

func TestGPULinking(t *testing.T) {
	for source, absent := range map[string]string{"ranges.c": "libcuda", "gpu_mirrors.c": "managed memory"} {
		image, err := os.ReadFile(cilk.build(t, source))
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(image), absent) {
			t.Errorf("%s links the part of the runtime that mentions %q", source, absent)
		}
	}
	static := flavour{name: "static", linkFlags: []string{"-static"}}
	_, got := run(t, onSimulator(t), static.build(t, "gpu_mirrors.c"), "+every-call")
	if want := "weft: warning: no usable GPU: a statically linked program cannot load the driver; running on the CPU"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
