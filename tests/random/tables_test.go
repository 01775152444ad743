package random

import (
	"strings"
	"sync"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestTables(t *testing.T) { testTables(t, 1, 1) }

// testTables fails if any kind of recurrence is never taken.
func testTables(t *testing.T, first, count uint64) {
	const kernels = 12
	var lock sync.Mutex
	taken := map[string]int{"over intervals": 0, "prefix scan": 0, "far enough": 0, "rows at once": 0}
	t.Cleanup(func() {
		t.Logf("of %d kernels, %v", kernels*count, taken)
		for kind, times := range taken {
			if times == 0 {
				t.Errorf("no remark says %q", kind)
			}
		}
	})
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		source, flags := writeSource(t, generateTables(seed, kernels)), levels[seed%2].flags
		want := runGenerated(t, cprog.Clang(t, flags...).With("-O1").Build(t, source))
		program := cprog.Weft(t, flags...).With(noCostModel, "-Rpass=weft", "-fweft-disable=polyhedral,parallelize,vectorize-outer,vectorize-inner").
			Verifying().Build(t, source)
		program.Threads(3).Expect(t, want)
		program.Threads(1).Env("WEFT_VECTORS=avx2").Expect(t, want)
		lock.Lock()
		defer lock.Unlock()
		for _, remark := range program.Remarks {
			for kind := range taken {
				if strings.Contains(remark.Message, kind) {
					taken[kind]++
				}
			}
		}
	})
}
