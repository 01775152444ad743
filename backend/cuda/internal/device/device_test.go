package device_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/system/gpusim"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

const simulatorTestdata = "../../../../internal/system/gpusim/testdata"

var clangs = []string{"clang-16", "clang-19", "clang-22"}

func output(t *testing.T, input []byte, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", program, err)
	}
	return out
}

func parse(t *testing.T, ir []byte) *ssa.Module {
	t.Helper()
	m, err := llvm.Read("test.ll", ir)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func testdata(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// translate returns the IR of C code, with its variables in registers and little else done to it.
func translate(t *testing.T, clang string, source []byte, flags ...string) *ssa.Module {
	t.Helper()
	args := []string{"-w", "-O2", "-Xclang", "-disable-llvm-passes", "-Itestdata", "-DKERNELS", "-S", "-emit-llvm", "-o-", "-xc", "-"}
	ir := output(t, source, testenv.Tool(t, clang), append(args, flags...)...)
	return parse(t, output(t, ir, testenv.Tool(t, strings.Replace(clang, "clang", "opt", 1)), "-S", "-passes=mem2reg"))
}

func kernelsOf(m *ssa.Module) []*ssa.Func {
	return slices.DeleteFunc(m.Funcs(), func(f *ssa.Func) bool { return !strings.HasPrefix(f.Name, "kernel_") })
}

func firstObstacle(c *device.Compiler, f *ssa.Func) error {
	for in := range f.Instrs() {
		if err := c.Obstacle(in); err != nil {
			return err
		}
	}
	return nil
}

// compile returns the PTX of kernels, which must be free of obstacles and must stay as they are.
func compile(t *testing.T, clang string, kernels ...*ssa.Func) []byte {
	t.Helper()
	m := kernels[0].Module()
	before, c := m.Print(), device.New(testenv.Tool(t, clang), llvm.Read, m)
	for _, k := range kernels {
		if err := firstObstacle(c, k); err != nil {
			t.Fatalf("%s: %v", k.Name, err)
		}
	}
	ptx, err := c.PTX(kernels)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(before, m.Print()) {
		t.Error("the host's module has changed")
	}
	return ptx
}

// link builds a program that runs on the simulator.
func link(t *testing.T, clang string, args ...string) string {
	t.Helper()
	builder, err := toolchain.Identify(t.Context(), testenv.Clang(t))
	if err != nil {
		t.Fatal(err)
	}
	simulator, err := gpusim.Library(t.Context(), builder)
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "host")
	common := []string{"-w", "-I" + simulatorTestdata, "-o", program, simulator, "-Wl,-rpath," + filepath.Dir(simulator), "-lm"}
	output(t, nil, testenv.Tool(t, clang), append(args, common...)...)
	return program
}

// A deviation is the worst that the device did in one case.
type deviation struct {
	name, where string
	ulps        float64
}

// compare runs the cases of a file on the simulator and on the host, and returns their PTX too.
func compare(t *testing.T, clang, file string, inputs int, flags ...string) ([]deviation, []byte) {
	t.Helper()
	kernels := kernelsOf(translate(t, clang, testdata(t, file), flags...))
	ptx := compile(t, clang, kernels...)
	program := link(t, clang, append([]string{"-O1", "testdata/compare.c", "testdata/" + file}, flags...)...)
	var found []deviation
	for line := range strings.Lines(string(output(t, ptx, program, strconv.Itoa(inputs)))) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		ulps, err := strconv.ParseFloat(fields[1], 64)
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, deviation{name: fields[0], where: fields[2], ulps: ulps})
	}
	if len(found) != len(kernels) {
		t.Fatalf("%d of %d cases ran", len(found), len(kernels))
	}
	return found, ptx
}

func withoutLibm(t *testing.T) { t.Setenv("WEFT_DEVICE_LIBM", "/nonexistent") }

func TestSameBits(t *testing.T) {
	withoutLibm(t)
	// Without errno, clang turns many of the calls into intrinsics.
	for _, build := range []string{"clang-16 -g", "clang-19 -fno-math-errno", "clang-22 -fno-builtin", "clang-22 -g -fno-math-errno -march=native"} {
		t.Run(build, func(t *testing.T) {
			words := strings.Fields(build)
			deviations, ptx := compare(t, words[0], "exact.c", 1000, words[1:]...)
			for _, d := range deviations {
				if d.ulps != 0 {
					t.Errorf("%s differs %s", d.name, d.where)
				}
			}
			// The simulator would not show what ptxas and the hardware make of these.
			for _, loose := range []string{".approx", ".full", ".ftz", "\tmul.f", "\tadd.f", "\tsub.f", ".file", ".loc\t"} {
				if bytes.Contains(ptx, []byte(loose)) {
					t.Errorf("the PTX has %q", loose)
				}
			}
			testenv.Assemble(t, ptx)
		})
	}
}

func TestThreadsCooperate(t *testing.T) {
	launch := link(t, "clang-22", simulatorTestdata+"/launch.c")
	t.Setenv("WEFT_GPUSIM_SEED", "1")
	for _, clang := range clangs {
		t.Run(clang, func(t *testing.T) {
			kernel := parse(t, testdata(t, "cooperate.ll")).Lookup("test").(*ssa.Func)
			ptx := compile(t, clang, kernel)
			got := strings.Fields(string(output(t, ptx, launch, "5", "1", "64", "512")))
			if want := []string{"14d60", "40", "1", "1", "401c000000000000"}; !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			if !bytes.Contains(ptx, []byte(".maxntid 64")) || !bytes.Contains(ptx, []byte("membar")) || bytes.Contains(ptx, []byte("add.f32")) {
				t.Errorf("want a limit of 64 threads, fences, and no atomic addition that flushes to zero:\n%s", ptx)
			}
			if !bytes.Equal(ptx, compile(t, clang, kernel)) {
				t.Error("a second compilation gives other PTX")
			}
			testenv.Assemble(t, ptx)
		})
	}
}

func TestUnfitKernelIsAnError(t *testing.T) {
	m := translate(t, "clang-22", []byte(`int n, rand(void); void kernel_global(void) { n++; } void kernel_call(void) { rand(); }`))
	for i, want := range []string{"the global n", "calls rand"} {
		if _, err := device.New("", llvm.Read, m).PTX(kernelsOf(m)[i : i+1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
