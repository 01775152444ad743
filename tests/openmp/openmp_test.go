// Package openmp holds programs with OpenMP's pragmas against clang's builds of them, on as many threads. Their
// comments say which regions must be raised, and why the others must not: see cprog.Demands.
package openmp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/directive"
)

func TestPrograms(t *testing.T) {
	for _, source := range cprog.Files(t, "testdata") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			demands := cprog.DemandsOf(t, source)
			for _, v := range []struct{ shared, own string }{
				{"-O2", "-fweft-no-cost-model -Rpass=weft -Rpass-missed=weft"},
				{"-O3 -march=native", ""},
				{"-O2 -g", "-fweft-target=openmp"},
			} {
				flags := append(strings.Fields("-fopenmp "+v.shared), demands.Flags...)
				reference := cprog.Clang(t, flags...).Build(t, source)
				program := cprog.Weft(t, flags...).With(strings.Fields(v.own)...).Verifying().Build(t, source)
				var last cprog.Result
				for _, threads := range []int{1, 2, 7} {
					last = program.Threads(threads).Expect(t, reference.Threads(threads).Run(t))
				}
				if len(program.Remarks) > 0 {
					for _, complaint := range demands.Unmet("weft-openmp-finish", program.Remarks, last) {
						t.Error(complaint)
					}
				}
			}
		})
	}
}

func TestLoopsBecomeKernels(t *testing.T) {
	t.Parallel()
	const source = "testdata/gpu/plate.c"
	want := cprog.Reference(t, source, "-O2", "-fopenmp")
	got := cprog.Weft(t, "-O2", "-fopenmp", "-fweft-target=cuda", "-fweft-no-cost-model").Build(t, source).OnSimulator(t).Expect(t, want, "small")
	if kernels := got.Stat("kernels"); kernels < 9 {
		t.Errorf("%d kernels ran, want one for each of 8 sweeps and for the reduction", kernels)
	}
}

// TestThreadCounts checks that a raised region has the threads that OpenMP gives it, whatever weft's own number is.
func TestThreadCounts(t *testing.T) {
	t.Parallel()
	program := cprog.Weft(t, "-O2", "-fopenmp").Build(t, "testdata/counts/spin.c").Env("WEFT_STATS=1", "WEFT_NUM_THREADS=4")
	for _, c := range []struct {
		env, call string
		shares    bool
	}{{"1", "0", false}, {"4", "1", false}, {"1", "4", true}, {"4", "0", true}} {
		got := program.Env("OMP_NUM_THREADS="+c.env).Run(t, c.call)
		if want := fmt.Sprintln("shared:", c.shares); got.Stdout != want || c.shares && got.Stat("parallel_loops") == 0 {
			t.Errorf("OMP_NUM_THREADS=%s and omp_set_num_threads(%s): got %q and %q, want %q", c.env, c.call, got.Stdout, got.Stderr, want)
		}
	}
}

func TestDetectorChecksRaisedRegions(t *testing.T) {
	t.Parallel()
	for _, level := range []string{"-O0", "-O2"} {
		program := cprog.Weft(t, level, "-fopenmp", "-fsanitize=cilk").Build(t, "testdata/races/mixed.c")
		if got := program.Run(t); !got.Succeeded() || got.Stderr != "" {
			t.Errorf("%s: the regions with no race end with %s:\n%s", level, got.Status, got.Stderr)
		}
		for _, race := range directive.Read(t, "testdata/races/mixed.c", "race") {
			if got := program.Run(t, race.Text); got.Succeeded() || !strings.Contains(got.Stderr, fmt.Sprint("mixed.c:", race.Line)) {
				t.Errorf("%s: %v is not reported:\n%s", level, race, got.Stderr)
			}
		}
	}
}

func TestThreadsGetTheStackThatIsAskedFor(t *testing.T) {
	t.Parallel()
	program := cprog.Weft(t, "-O2", "-fopenmp").Build(t, "testdata/counts/stack.c")
	if got := program.Threads(2).Env("OMP_STACKSIZE=64M").Run(t); !got.Succeeded() || got.Stat("parallel_loops") > 0 {
		t.Errorf("it should have run on libomp: %s\n%s", got.Status, got.Stderr)
	}
	if got := program.Threads(2).Run(t); got.Stat("parallel_loops") == 0 {
		t.Errorf("without the variable it should have been raised: %s", got.Stderr)
	}
}
