//go:build soak

package slowdown

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

var (
	first   = flag.Uint64("first", 1, "the first seed")
	count   = flag.Uint64("kernels", 500, "how many kernels to try")
	only    = flag.String("seeds", "", "try these seeds instead, separated by commas")
	threads = flag.Int("threads", 2, "the threads of weft's builds")
	keep    = flag.String("keep", "", "a folder in which to leave the programs' sources")
)

const (
	perProgram   = 10
	mostElements = 4 << 20
	// A kernel is timed briefly, and measured again at length if it seems to be below doubtful.
	brief, long = 8 * time.Millisecond, 60 * time.Millisecond
	doubtful    = 0.93
	listed      = 25
)

type ratio struct {
	title   string
	speedUp float64
}

// TestSlowdowns fails only for a wrong result. It lists the kernels that weft does worst on.
func TestSlowdowns(t *testing.T) {
	var ratios []ratio
	for seeds := range slices.Chunk(seedsToTry(t), perProgram) {
		source := write(t, cmp.Or(*keep, t.TempDir()), seeds, mostElements)
		for _, level := range []string{"-O2", "-O3 -march=native"} {
			flags := append(strings.Fields(level), "-lm")
			clang := cprog.Clang(t, flags...).Build(t, source)
			weft := cprog.Weft(t, flags...).Build(t, source).Env(fmt.Sprint("WEFT_NUM_THREADS=", *threads))
			for _, seed := range seeds {
				r := ratio{generate(seed, mostElements).title + ", " + level, compare(t, clang, weft, seed, brief, 1)}
				if r.speedUp < doubtful {
					r.speedUp = compare(t, clang, weft, seed, long, 3)
				}
				if r.speedUp < doubtful {
					r.title += fmt.Sprintf(" (%.2f as first placed)", r.speedUp)
					r.speedUp = overPlacements(t, seed, flags)
				}
				ratios = append(ratios, r)
			}
		}
	}
	slices.SortFunc(ratios, func(a, b ratio) int { return cmp.Compare(a.speedUp, b.speedUp) })
	var logs float64
	for i, r := range ratios {
		if logs += math.Log(r.speedUp); i < listed {
			t.Logf("%.2f  %s", r.speedUp, r.title)
		}
	}
	t.Logf("%d builds; geometric mean %.2f times clang", len(ratios), math.Exp(logs/float64(len(ratios))))
}

// overPlacements returns the median ratio of builds whose code is shifted by different amounts. Where a short
// loop happens to lie in its cache line changes its time by as much as 40%, in either compiler's build.
func overPlacements(t *testing.T, seed uint64, flags []string) float64 {
	source := write(t, t.TempDir(), []uint64{seed}, mostElements)
	var ratios []float64
	for _, shift := range []int{0, 16, 32, 48} {
		placed := append(slices.Clip(flags), "-falign-functions=64", fmt.Sprintf("-fpatchable-function-entry=%d,%[1]d", shift))
		weft := cprog.Weft(t, placed...).Build(t, source).Env(fmt.Sprint("WEFT_NUM_THREADS=", *threads))
		ratios = append(ratios, compare(t, cprog.Clang(t, placed...).Build(t, source), weft, seed, long/2, 3))
	}
	slices.Sort(ratios)
	return (ratios[1] + ratios[2]) / 2
}

func seedsToTry(t *testing.T) (seeds []uint64) {
	for word := range strings.FieldsFuncSeq(*only, func(r rune) bool { return r == ',' }) {
		seed, err := strconv.ParseUint(word, 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		seeds = append(seeds, seed)
	}
	for seed := *first; *only == "" && seed < *first+*count; seed++ {
		seeds = append(seeds, seed)
	}
	return seeds
}

// compare returns the ratio of the best of some interleaved runs, each about so long in clang's build.
func compare(t *testing.T, clang, weft cprog.Program, seed uint64, length time.Duration, runs int) float64 {
	rounds := int64(1)
	run := func(p cprog.Program) (cprog.Result, time.Duration) {
		result := p.Run(t, fmt.Sprint(seed), fmt.Sprint(rounds))
		took, err := time.ParseDuration(strings.TrimSpace(result.Stderr) + "ns")
		if err != nil {
			t.Fatalf("seed %d: %s printed %q", seed, p, result.Stderr)
		}
		return result, took
	}
	want, bestClang := run(clang)
	for bestClang < length/2 {
		rounds *= min(int64(length/max(bestClang, 1)), 1000)
		want, bestClang = run(clang)
	}
	bestWeft := time.Duration(math.MaxInt64)
	for i := range runs {
		got, took := run(weft)
		if diff := cprog.Diff(want, got); diff != "" {
			t.Fatalf("%s: %s", generate(seed, mostElements).title, diff)
		}
		if bestWeft = min(bestWeft, took); i > 0 {
			_, took = run(clang)
			bestClang = min(bestClang, took)
		}
	}
	return float64(bestClang) / float64(bestWeft)
}
