package bench

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

var spawnPrograms = []string{"fib", "nqueens", "unbalanced"}

func spawnSource(name string) string { return filepath.Join("testdata", "spawn", name+".c") }

// taskCompiler returns what builds the programs of testdata/spawn for a system.
func taskCompiler(t testing.TB, system string) cprog.Compiler {
	switch system {
	case "weft":
		return cprog.Weft(t, optimized...).With("-DWEFT")
	case "libomp":
		return cprog.Clang(t, optimized...).With("-fopenmp")
	}
	testenv.File(t, "/usr/include/tbb/task_group.h")
	return cprog.Clang(t, optimized...).With("-DTBB", "-ltbb", "-lstdc++", "-x", "c++")
}

// BenchmarkSpawns reports each system's speed-up over the serial elision, with which it takes turns.
func BenchmarkSpawns(b *testing.B) {
	for _, name := range spawnPrograms {
		for _, system := range []string{"weft", "libomp", "tbb"} {
			for _, threads := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
				b.Run(fmt.Sprintf("%s/system=%s/threads=%d", name, system, threads), func(b *testing.B) {
					benchmarkSpawns(b, spawnSource(name), taskCompiler(b, system), threads)
				})
			}
		}
	}
}

func benchmarkSpawns(b *testing.B, source string, compiler cprog.Compiler, threads int) {
	serial := cprog.Clang(b, optimized...).Build(b, source)
	program := compiler.Build(b, source).Threads(threads)
	args := sizeArguments()
	var serialTime, ownTime time.Duration
	for b.Loop() {
		want := reference(b, serial, args...)
		serialTime += want.Elapsed
		ownTime += program.Expect(b, want, args...).Elapsed
	}
	b.ReportMetric(float64(ownTime.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(serialTime.Seconds()/ownTime.Seconds(), "speedup")
}

// BenchmarkEmptyLoop times a parallel loop of 64 calls that do nothing.
func BenchmarkEmptyLoop(b *testing.B) {
	for _, system := range []string{"weft", "libomp"} {
		program := taskCompiler(b, system).Build(b, spawnSource("empty_loop")).Threads(runtime.GOMAXPROCS(0))
		b.Run("system="+system, func(b *testing.B) {
			elapsed := kernelTime(b, program.Run(b, strconv.Itoa(b.N)))
			b.ReportMetric(float64(elapsed.Nanoseconds())/float64(b.N), "ns/op")
		})
	}
}

func TestSpawnProgramsPrintWhatTheirElisionsPrint(t *testing.T) {
	for _, name := range spawnPrograms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := reference(t, cprog.Clang(t, optimized...).Build(t, spawnSource(name)), "small")
			taskCompiler(t, "weft").Build(t, spawnSource(name)).Threads(3).Expect(t, want, "small")
		})
	}
}
