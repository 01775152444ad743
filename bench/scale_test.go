package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/transform"
)

// A shape is a C program that grows by repeating one piece, in which # is the piece's number, @ that
// of the one before, and $ half of it.
type shape struct {
	name              string
	head, piece, tail string
	units             int // the functions or the blocks that clang makes of a piece
}

// Passes skip a function that is far from any loop, so each of these has one.
const (
	oneFunction = "int g(int); int f(int *a, int *b, int n) { int x = 0; while (g(n)) n--;\n"
	itsEnd      = "return x; }\n"
)

var shapes = []shape{
	{"functions", "int f0(int *a, int n);\n", `
		static int next#(int x) { return x * # + 1; }
		int f#(int *a, int n) { while (a[n]) n = next#(n); return f@(a, n) + 1; }`, "", 2},
	{"diamonds", oneFunction, "if (a[#] > x) x += b[#]; else b[n] = x;", itsEnd, 3},
	{"selects", oneFunction, "if (x > #) x -= n; else x ^= #;", itsEnd, 3},
	{"switch", oneFunction + "for (int i = 0; i < n; i++) switch (a[i]) {", "case #: x += b[x + #]; break;", "}" + itsEnd, 1},
	{"table", oneFunction + "switch (n) {", "case #: x = 3 * #; break;", "}" + itsEnd, 1},
	{"returns", oneFunction, "if (g(#)) return a[#];", itsEnd, 2},
	{"variables", oneFunction, "{ int y = a[#]; if (y > n) y = g(y); x += y; }", itsEnd, 2},
	{"long-lived", oneFunction + "int y0 = 0;", "int y# = a[#]; if (g(y$)) y# = g(y#);", itsEnd, 2},
	{"calls", "static int larger(int x, int y) { return x > y ? x : y; }" + oneFunction, "x = larger(x, a[#]);", itsEnd, 1},
	{"loops", oneFunction, "for (int i = 1; i < n; i++) a[i] = a[i - 1] + b[i] * #;", itsEnd, 5},
	{"parallel-loops", oneFunction, "for (int i = 0; i < n; i++) a[i] += b[i] * #;", itsEnd, 5},
	{"inner-loops", oneFunction + "while (g(x)) {", "for (int i = 0; i < 8; i++) x += a[b[i] + #];", "}" + itsEnd, 5},
}

// file returns the path of the shape's IR, with about that many units.
func (s shape) file(t testing.TB, units int) string {
	var text strings.Builder
	text.WriteString(s.head)
	for i := 1; i <= units/s.units; i++ {
		fmt.Fprintln(&text, strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i-1), "$", fmt.Sprint(i/2)).Replace(s.piece))
	}
	text.WriteString(s.tail)
	source := filepath.Join(t.TempDir(), "shape.c")
	if err := os.WriteFile(source, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	invoke(t, cprog.Clang(t, "-O2", "-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"), source, "-o", source+".ll")
	return source + ".ll"
}

func (s shape) module(t testing.TB, units int) []byte {
	ir, err := os.ReadFile(s.file(t, units))
	if err != nil {
		t.Fatal(err)
	}
	return ir
}

// BenchmarkScale runs the standard pipeline in a process of its own. Where growth is linear, the CPU
// time and the peak memory for each function or block are the same at both sizes. A child's peak is at
// least that of this process, so the benchmark is best run alone.
func BenchmarkScale(b *testing.B) {
	for _, s := range shapes {
		for _, units := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(s.name, "/", units), func(b *testing.B) {
				compiler, input := testenv.Weft(b), s.file(b, units)
				var micros, peak int64
				for b.Loop() {
					cmd := exec.CommandContext(b.Context(), compiler, "opt", "--passes", "default", "--target", "cilk", input, "-o", os.DevNull)
					if out, err := cmd.CombinedOutput(); err != nil {
						b.Fatalf("%v\n%s", err, out)
					}
					micros += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Microseconds()
					peak = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
				}
				b.ReportMetric(float64(micros)/float64(b.N*units), "cpu-µs/unit")
				b.ReportMetric(float64(peak)/float64(units), "peak-KiB/unit")
			})
		}
	}
}

// budgeted names the shapes on which a pass takes quadratic time until it has spent its budget.
var budgeted = []string{"long-lived", "parallel-loops"}

func TestBudgetsEndWithARemark(t *testing.T) {
	for _, s := range shapes {
		if !slices.Contains(budgeted, s.name) {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			result, err := weft.Compile("shape.ll", s.module(t, 4000), weft.Options{Optimize: true})
			if err != nil {
				t.Fatal(err)
			}
			stopped := func(r transform.Remark) bool {
				return strings.Contains(r.Message, "split it up") || strings.Contains(r.Message, "budget for new code")
			}
			if !slices.ContainsFunc(result.Remarks, stopped) {
				t.Error("no remark says that a budget is spent")
			}
		})
	}
}

// An analysis that is made anew for each loop or each edge shows in the bytes allocated, which unlike
// time are the same in every run.
func TestAllocationGrowsLinearly(t *testing.T) {
	const small, factor = 200, 4
	for _, s := range shapes {
		if slices.Contains(budgeted, s.name) {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			less, more := allocatedFor(t, s.module(t, small)), allocatedFor(t, s.module(t, factor*small))
			if growth := more / less; growth > 1.5*factor {
				t.Errorf("%d times the input allocates %.1f times the bytes", factor, growth)
			}
		})
	}
}

func allocatedFor(t *testing.T, ir []byte) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if _, err := weft.Compile("shape.ll", ir, weft.Options{Optimize: true, Target: "cilk"}); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}
