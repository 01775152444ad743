package cprog

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/weft-compiler/weft/internal/system/gpusim"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

// runLimit only turns a hang into a failure.
const runLimit = 2 * time.Minute

// A Program is an executable that a Compiler has built.
type Program struct {
	// Remarks holds those of weft's that the compiler's flags asked for.
	Remarks []Remark

	path    string
	builtBy Compiler
	env     []string
	limit   time.Duration
}

// ProgramAt returns the program for an executable that was built in some other way.
func ProgramAt(path string) Program { return Program{path: path, limit: runLimit} }

func (p Program) String() string {
	return fmt.Sprintf("built by: %s\nrun with: %s", p.builtBy, strings.Join(p.env, " "))
}

// Within returns p with another time limit.
func (p Program) Within(limit time.Duration) Program {
	p.limit = limit
	return p
}

// Threads returns p set to run on n threads, whatever its target, and to print statistics.
func (p Program) Threads(n int) Program {
	return p.Env(fmt.Sprint("WEFT_NUM_THREADS=", n), fmt.Sprint("OMP_NUM_THREADS=", n), "WEFT_STATS=1")
}

// Env returns p with more variables set. Of two settings of one, the later counts.
func (p Program) Env(settings ...string) Program {
	p.env = slices.Concat(p.env, settings)
	return p
}

// OnSimulator returns p set to need a GPU, to take the simulator for one, and to print statistics.
func (p Program) OnSimulator(t testing.TB) Program {
	t.Helper()
	clang := testenv.Clang(t)
	simulator.Do(func() { simulator.path, simulator.err = gpusim.Library(t.Context(), toolchain.Clang{Path: clang}) })
	testenv.Check(t, simulator.err)
	return p.Env("WEFT_CUDA_DRIVER="+simulator.path, "WEFT_GPU=require", "WEFT_STATS=1")
}

var simulator struct {
	sync.Once
	path string
	err  error
}

// Run runs p to its end, or to its time limit.
func (p Program) Run(t testing.TB, args ...string) Result {
	t.Helper()
	return execute(t, append([]string{p.path}, args...), p.env, p.limit)
}

// Expect runs p, and ends the test unless it prints and exits as want did.
func (p Program) Expect(t testing.TB, want Result, args ...string) Result {
	t.Helper()
	got := p.Run(t, args...)
	if diff := Diff(want, got); diff != "" {
		t.Fatalf("%s\n%s", p, diff)
	}
	return got
}

// A Result is what came of running a process.
type Result struct {
	Stdout, Stderr string
	// Status says in words how the process ended.
	Status string
	// Code is the exit status, or -1 after a signal or the time limit.
	Code    int
	Elapsed time.Duration
}

// Succeeded reports whether the process exited with status 0.
func (r Result) Succeeded() bool { return r.Code == 0 }

// Diff describes how got differs from want in status and standard output. It is empty if in neither.
func Diff(want, got Result) string {
	var diff string
	if got.Status != want.Status {
		diff = fmt.Sprintf("%s, want %s; standard error:\n%s\n", got.Status, want.Status, got.Stderr)
	}
	if got.Stdout != want.Stdout {
		diff += "output differs (-want +got):\n" + cmp.Diff(strings.Split(want.Stdout, "\n"), strings.Split(got.Stdout, "\n"))
	}
	return diff
}

func execute(t testing.TB, argv, env []string, limit time.Duration) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = 10 * time.Second // a child of the process may hold the pipes open

	start := time.Now()
	err := cmd.Run()
	r := Result{Stdout: stdout.String(), Stderr: stderr.String(), Elapsed: time.Since(start)}
	switch {
	case err != nil && ctx.Err() != nil:
		r.Status, r.Code = fmt.Sprintf("no end within %v", limit), -1
	case cmd.ProcessState == nil:
		t.Fatal(err)
	default:
		r.Status, r.Code = cmd.ProcessState.String(), cmd.ProcessState.ExitCode()
	}
	return r
}
