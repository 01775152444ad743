//go:build soak

package runtime_test

import (
	"flag"
	"testing"
)

var soakRuns = flag.Int("runs", 10000, "random trees on weft's scheduler; the other flavours run fewer")

func TestSoakRandomTrees(t *testing.T) {
	for _, f := range everyFlavour {
		runs := *soakRuns
		switch {
		case f.name == sanitized.name:
			runs /= 100
		case f.library != "" || f.name == onLoan.name:
			runs /= 20
		}
		t.Run(f.name, func(t *testing.T) {
			stealing := f.runRandomTrees(t, runs)
			t.Logf("work was stolen in %d of %d runs", stealing, runs)
			if stealing < int64(runs/2) {
				t.Error("that is too few to test the scheduler")
			}
		})
	}
}
