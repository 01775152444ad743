//go:build soak

package runtime_test

import (
	"flag"
	"testing"
)

var soakRuns = flag.Int("runs", 10000, "random trees on weft's scheduler; the other flavours run a tenth as many")

func TestSoakRandomTrees(t *testing.T) {
	for _, f := range everyFlavour {
		runs := *soakRuns
		if f.name != cilk.name {
			runs /= 10
		}
		t.Run(f.name, func(t *testing.T) { f.runRandomTrees(t, runs) })
	}
}
