package bench

import (
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// A graphCase is a program of the folder hpvm, and the baseline that it is held against.
type graphCase struct {
	name          string
	baselineFlags []string
	oneWorker     bool // for the baseline
}

var graphCases = []graphCase{
	{name: "leaf", baselineFlags: []string{"-DCILK"}},
	{name: "chain", baselineFlags: []string{"-fweft-disable=graph-fuse"}},
	{name: "stream", oneWorker: true},
}

func (c graphCase) build(t testing.TB, threads int) (baseline, program cprog.Program) {
	source, weft := filepath.Join("hpvm", c.name+".c"), cprog.Weft(t, optimized...)
	program = weft.Build(t, source)
	if c.oneWorker {
		return program.Threads(1), program.Threads(threads)
	}
	return weft.With(c.baselineFlags...).Build(t, source).Threads(threads), program.Threads(threads)
}

// BenchmarkGraphs reports the speed-up of a leaf over a cilk_for, of a fused chain over the same one
// unfused, and of a stream over the same one on one worker. The two take turns.
func BenchmarkGraphs(b *testing.B) {
	for _, c := range graphCases {
		b.Run(c.name, func(b *testing.B) {
			baseline, program := c.build(b, runtime.GOMAXPROCS(0))
			var args []string
			if testing.Short() {
				args = []string{"small"}
			}
			var baselineTime, ownTime time.Duration
			for b.Loop() {
				want := reference(b, baseline, args...)
				baselineTime += kernelTime(b, want)
				ownTime += kernelTime(b, program.Expect(b, want, args...))
			}
			b.ReportMetric(float64(ownTime.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(baselineTime.Seconds()/ownTime.Seconds(), "speedup")
		})
	}
}

func TestGraphsPrintWhatTheirBaselinesPrint(t *testing.T) {
	for _, c := range graphCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			baseline, program := c.build(t, 3)
			program.Expect(t, reference(t, baseline, "small"), "small")
		})
	}
}
