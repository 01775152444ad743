package bench

import (
	"testing"

	"github.com/weft-compiler/weft/bench/internal/report"
	"github.com/weft-compiler/weft/internal/test/cprog"
)

func BenchmarkKernels(b *testing.B) { benchmarkFolder(b, "kernels", kernelClock) }

func BenchmarkEveryday(b *testing.B) { benchmarkFolder(b, "everyday", processTime) }

func BenchmarkUnseen(b *testing.B) { benchmarkFolder(b, "unseen", processTime) }

func BenchmarkUntuned(b *testing.B) { benchmarkFolder(b, "untuned", processTime) }

func sizeArguments() []string {
	if testing.Short() {
		return []string{"small"}
	}
	return nil
}

// benchmarkFolder measures each program, then reports the geometric means as "all".
func benchmarkFolder(b *testing.B, dir string, clock clock) {
	field := lineUp(b, *compilers)
	var suite report.Suite
	for _, source := range cprog.Files(b, dir) {
		b.Run(cprog.Name(source), func(b *testing.B) {
			tr := newTrials(b, []string{source}, field, clock, linkFlags[dir]...)[0]
			for b.Loop() {
				tr.round(b, sizeArguments()...)
			}
			reportMetrics(b, field, tr.Program)
			suite.Programs = append(suite.Programs, tr.Program)
		})
	}
	b.Run("all", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for i := 1; i < len(field); i++ {
			mean, ok := suite.Mean(i)
			if !ok {
				b.Skip("no program was measured")
			}
			b.ReportMetric(mean, field[i].name+"-speedup")
		}
	})
}

func reportMetrics(b *testing.B, field []contender, p report.Program) {
	b.ReportMetric(0, "ns/op") // the sum over the compilers says nothing
	for i, sample := range p.Samples {
		if sample.Failed() {
			continue
		}
		b.ReportMetric(sample.Median(), field[i].name+"-sec/op")
		if i > 0 {
			b.ReportMetric(p.Speedup(i), field[i].name+"-speedup")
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

// expectSmallSame holds each build of source to clang's at the small size, and returns clang's run.
func expectSmallSame(t *testing.T, source string, builds ...cprog.Compiler) cprog.Result {
	want := reference(t, cprog.Clang(t, optimized...).Build(t, source), "small")
	for _, compiler := range builds {
		program := compiler.Verifying().Build(t, source)
		for _, threads := range []int{1, 3} {
			program.Threads(threads).Expect(t, want, "small")
		}
	}
	return want
}

func TestKernelsPrintWhatClangPrints(t *testing.T) {
	for _, source := range cprog.Sources(t, "kernels") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			weft := cprog.Weft(t, optimized...)
			if want := expectSmallSame(t, source, weft, weft.With("-fweft-no-cost-model")); kernelTime(t, want) <= 0 {
				t.Errorf("the kernel reports no time: %q", want.Stderr)
			}
		})
	}
}

func TestUnseenProgramsPrintWhatClangPrints(t *testing.T) {
	for _, source := range cprog.Sources(t, "unseen") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			expectSmallSame(t, source, cprog.Weft(t, optimized...).With("-fweft-no-cost-model"))
		})
	}
}
