package bench

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/weft-compiler/weft/internal/cprog"
)

var (
	optimized  = []string{"-O3", "-march=native"}
	pollyFlags = strings.Fields("-mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine -lgomp")
)

func BenchmarkKernels(b *testing.B) { benchmarkFolder(b, "kernels", kernelTime) }

func BenchmarkEveryday(b *testing.B) { benchmarkFolder(b, "everyday", processTime) }

// A clock says how long a run took.
type clock func(testing.TB, cprog.Result) time.Duration

func processTime(_ testing.TB, r cprog.Result) time.Duration { return r.Elapsed }

func kernelTime(t testing.TB, r cprog.Result) time.Duration {
	var elapsed time.Duration
	if _, err := fmt.Sscanf(r.Stderr, "kernel: %d ns", &elapsed); err != nil {
		t.Fatalf("no kernel time in %q: %v", r.Stderr, err)
	}
	return elapsed
}

// speedups maps a compiler to its speed-ups over clang.
type speedups map[string][]float64

// benchmarkFolder measures each program, then reports the geometric means as "all".
func benchmarkFolder(b *testing.B, dir string, timeOf clock) {
	all := speedups{}
	for _, source := range cprog.Sources(b, dir) {
		name, into := cprog.Name(source), all
		if strings.HasPrefix(name, "nogain_") {
			into = speedups{} // these show what weft costs where it cannot help, and stay out of the mean
		}
		b.Run(name, func(b *testing.B) { benchmarkProgram(b, source, timeOf, into) })
	}
	b.Run("all", func(b *testing.B) {
		if len(all) == 0 {
			b.Skip("no program was measured")
		}
		b.ReportMetric(0, "ns/op")
		for compiler, each := range all {
			b.ReportMetric(stat.GeometricMean(each, nil), compiler+"-speedup")
		}
	})
}

// benchmarkProgram runs the builds in turn, so that a change in the machine's load falls on all.
func benchmarkProgram(b *testing.B, source string, timeOf clock, into speedups) {
	threads := runtime.GOMAXPROCS(0)
	clang := cprog.Clang(b, optimized...).Build(b, source)
	weft := cprog.Weft(b, optimized...).Build(b, source).Threads(threads)
	polly, err := cprog.Clang(b, optimized...).With(pollyFlags...).TryBuild(b, source)
	havePolly := err == nil
	if !havePolly {
		b.Logf("Polly is left out: %v", err)
	}
	var args []string
	if testing.Short() {
		args = []string{"small"}
	}

	total := map[string]time.Duration{}
	for b.Loop() {
		want := reference(b, clang, args...)
		total["clang"] += timeOf(b, want)
		total["weft"] += timeOf(b, weft.Expect(b, want, args...))
		if !havePolly {
			continue
		}
		got := polly.Threads(threads).Run(b, args...)
		if diff := cprog.Diff(want, got); diff != "" {
			b.Logf("Polly's build differs from clang's: %s", diff)
		}
		if got.Succeeded() {
			total["polly"] += timeOf(b, got)
		} else {
			havePolly = false
			delete(total, "polly")
		}
	}
	report(b, total, into)
}

func report(b *testing.B, total map[string]time.Duration, into speedups) {
	b.ReportMetric(0, "ns/op") // the sum over the compilers says nothing
	for compiler, elapsed := range total {
		b.ReportMetric(elapsed.Seconds()/float64(b.N), compiler+"-sec/op")
		if compiler != "clang" {
			speedup := total["clang"].Seconds() / elapsed.Seconds()
			b.ReportMetric(speedup, compiler+"-speedup")
			into[compiler] = append(into[compiler], speedup)
		}
	}
}

func reference(t testing.TB, clang cprog.Program, args ...string) cprog.Result {
	r := clang.Run(t, args...)
	if !r.Succeeded() || r.Stdout == "" {
		t.Fatalf("clang's own build must print something and succeed: %s\n%s", r.Status, r.Stderr)
	}
	return r
}

func TestKernelsPrintWhatClangPrints(t *testing.T) {
	for _, source := range cprog.Sources(t, "kernels") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			want := reference(t, cprog.Clang(t, optimized...).Build(t, source), "small")
			if kernelTime(t, want) <= 0 {
				t.Errorf("the kernel reports no time: %q", want.Stderr)
			}
			weft := cprog.Weft(t, optimized...).Verifying()
			for _, compiler := range []cprog.Compiler{weft, weft.With("-fweft-no-cost-model")} {
				program := compiler.Build(t, source)
				for _, threads := range []int{1, 3} {
					program.Threads(threads).Expect(t, want, "small")
				}
			}
		})
	}
}
