package bench

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/bench/internal/report"
	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

// workloads are what weft's own speed is measured on: one large file, and many loop nests.
var workloads = []struct {
	name    string
	sources func(*testing.B) []string
}{
	{"duktape", func(b *testing.B) []string { return []string{testenv.File(b, "/usr/share/duktape/duktape.c")} }},
	{"kernels", func(b *testing.B) []string { return cprog.Sources(b, "kernels") }},
}

// BenchmarkCompile measures weft alone, from IR text to IR text.
func BenchmarkCompile(b *testing.B) {
	optimize := weft.Options{Optimize: true, Target: "cilk"}
	for _, w := range workloads {
		b.Run(w.name+"/roundtrip", func(b *testing.B) { benchmarkCompile(b, w.sources(b), weft.Options{}) })
		b.Run(w.name+"/roundtrip-g", func(b *testing.B) { benchmarkCompile(b, w.sources(b), weft.Options{}, "-g") })
		b.Run(w.name+"/optimize", func(b *testing.B) { benchmarkCompile(b, w.sources(b), optimize) })
	}
}

func benchmarkCompile(b *testing.B, sources []string, opts weft.Options, flags ...string) {
	frontEnd := cprog.Clang(b, optimized...).With(flags...).With("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
	modules, size := make([][]byte, len(sources)), 0
	for i, source := range sources {
		modules[i] = []byte(invoke(b, frontEnd, source, "-o", "-").Stdout)
		size += len(modules[i])
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for i, ir := range modules {
			if _, err := weft.Compile(sources[i], ir, opts); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkCC measures what a build waits for: weft cc -c, beside clang -c.
func BenchmarkCC(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			sources, object := w.sources(b), filepath.Join(b.TempDir(), "out.o")
			field := lineUp(b, "weft")
			builds := report.Program{Samples: make([]report.Sample, len(field))}
			for b.Loop() {
				for i, c := range field {
					var total time.Duration
					for _, source := range sources {
						total += invoke(b, c.compiler(b, optimized...), "-c", source, "-o", object).Elapsed
					}
					builds.Samples[i].Runs = append(builds.Samples[i].Runs, total.Seconds())
				}
			}
			reportMetrics(b, field, builds)
		})
	}
}

func invoke(t testing.TB, c cprog.Compiler, args ...string) cprog.Result {
	r, err := c.Invoke(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}
