package backend_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weft-compiler/weft/backend"
	"github.com/weft-compiler/weft/backend/cilk"
	"github.com/weft-compiler/weft/backend/openmp"
	"github.com/weft-compiler/weft/backend/serial"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/runtime"
	"github.com/weft-compiler/weft/ssa"
)

var forkJoin = regexp.MustCompile(`(detach|reattach|sync) within|syncregion|tapir\.|@weft\.`)

func lower(t *testing.T, target backend.Target, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m := passtest.Read(t, path, text)
	m.DebugCalls = true // the spelling that every clang reads
	return lowerModule(t, target, m)
}

func lowerModule(t *testing.T, target backend.Target, m *ssa.Module) []byte {
	t.Helper()
	if err := target.Lower(m); err != nil {
		t.Fatal(err)
	}
	ir := m.Print()
	if err := m.Verify(); err != nil {
		t.Fatalf("%v\n%s", err, ir)
	}
	if left := forkJoin.Find(ir); left != nil {
		t.Fatalf("%s is left in\n%s", left, ir)
	}
	return ir
}

// execute returns all that a program prints.
func execute(t *testing.T, stdin []byte, env []string, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Env = bytes.NewReader(stdin), append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v %s: %v\n%s\n%s", env, cmd, err, out, stdin)
	}
	return string(out)
}

// compile gives IR to clang, with LLVM's verifier on. Bad debug information is only a warning.
func compile(t *testing.T, ir []byte, args ...string) string {
	t.Helper()
	const verify = "-fverify-intermediate-code" // clang 16 lacks it
	if exec.Command(testenv.Clang(t), verify, "-###").Run() == nil {
		args = append(args, verify)
	}
	args = append([]string{"-Wno-override-module"}, append(args, "-x", "ir", "-")...)
	out := execute(t, ir, nil, testenv.Clang(t), args...)
	if strings.Contains(out, "warning") {
		t.Fatalf("%s\n%s", out, ir)
	}
	return out
}

// Each module in testdata/run has a C file beside it that calls it and asserts.
func TestPrograms(t *testing.T) {
	clang := testenv.Clang(t)
	t.Setenv("WEFT_CACHE", t.TempDir())
	archive, err := runtime.Archive(t.Context(), runtime.Toolchain{Clang: clang})
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob("testdata/run/*.ll")
	for _, c := range []struct {
		target  backend.Target
		library string
	}{{serial.Target, ""}, {cilk.Target, ""}, {openmp.Target, "libgomp.so.1"}, {openmp.Target, "libomp.so.5"}} {
		for _, path := range paths {
			t.Run(filepath.Join(c.target.Name(), c.library, filepath.Base(path)), func(t *testing.T) {
				t.Parallel()
				program := filepath.Join(t.TempDir(), "program")
				object := program + ".o"
				args := []string{strings.TrimSuffix(path, ".ll") + ".c", object, "-o", program, "-lm"}
				parallel := c.target.Name() != "serial"
				if parallel {
					args = append(args, archive, "-pthread")
				}
				if c.library != "" {
					args = append(args, testenv.File(t, strings.TrimSpace(execute(t, nil, nil, clang, "-print-file-name="+c.library))))
				}
				ir := lower(t, c.target, path)
				for _, level := range []string{"-O0", "-O2"} {
					compile(t, ir, level, "-c", "-o", object)
					execute(t, nil, nil, clang, args...)
					runWithThreads(t, program, parallel)
				}
			})
		}
	}
}

func runWithThreads(t *testing.T, program string, parallel bool) {
	t.Helper()
	if !parallel {
		execute(t, nil, []string{"WEFT_NUM_THREADS=2", "EXPECTED_WORKERS=1"}, program)
		return
	}
	for _, n := range []int{1, 2, 7} {
		env := []string{fmt.Sprint("WEFT_NUM_THREADS=", n), fmt.Sprint("EXPECTED_WORKERS=", n), "WEFT_STATS=1"}
		stats := execute(t, nil, env, program)
		if ok, _ := regexp.MatchString(fmt.Sprintf("^weft: workers=%d parallel_loops=[1-9]", n), stats); !ok {
			t.Errorf("with %d threads, the program printed %q", n, stats)
		}
	}
}

func TestBodyVectorisesWithoutChecks(t *testing.T) {
	out := compile(t, lower(t, cilk.Target, "testdata/axpy.ll"), "--target=x86_64-linux-gnu", "-O2", "-fno-discard-value-names", "-S",
		"-emit-llvm", "-o", "-")
	if !strings.Contains(out, "fmul <4 x float>") || strings.Contains(out, "memcheck") || strings.Contains(out, "@axpy.loop.code") {
		t.Errorf("want one function with a vector loop and no overlap check, got\n%s", out)
	}
}

func TestVariablesFollowTheBody(t *testing.T) {
	m := passtest.Read(t, "lowered", lower(t, cilk.Target, "testdata/run/debug.ll"))
	var names []string
	for in := range m.Lookup("grid.loop.loop.code").(*ssa.Func).Instrs() {
		for _, record := range in.Debug() {
			names = append(names, record.Variable.Text("name"))
		}
	}
	if got, want := strings.Join(names, " "), "out slot addend"; got != want {
		t.Errorf("the inner body describes %q, want %q", got, want)
	}
}

func TestOpenMPReservesWhatTheRuntimeNeeds(t *testing.T) {
	header, err := os.ReadFile("../runtime/src/abi.h")
	if err != nil {
		t.Fatal(err)
	}
	need := regexp.MustCompile(`LOOP_SIZE = (\d+), WEFT_OMP_LOOP_ALIGN = (\d+)`).FindSubmatch(header)
	want := fmt.Appendf(nil, "alloca [%s x i8], align %s", need[1], need[2])
	if ir := lower(t, openmp.Target, "testdata/axpy.ll"); !bytes.Contains(ir, want) {
		t.Errorf("want %s in\n%s", want, ir)
	}
}
