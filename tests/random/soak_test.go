//go:build soak

package random

import (
	"flag"
	"testing"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed of the soak test")
	programs  = flag.Uint64("programs", 200, "how many programs of each kind the soak test tries")
)

func TestSoak(t *testing.T) {
	t.Run("csmith", func(t *testing.T) { testCsmith(t, *firstSeed, *programs) })
	t.Run("nests", func(t *testing.T) { testNests(t, plainC, *firstSeed, *programs) })
	t.Run("jumps", func(t *testing.T) { testJumps(t, *firstSeed, *programs) })
	t.Run("gpu", func(t *testing.T) { testNestsOnGPU(t, plainC, *firstSeed, *programs) })
	t.Run("generator", func(t *testing.T) { testGenerator(t, plainC, *firstSeed, *programs) })
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) { testNests(t, d, *firstSeed, *programs) })
		t.Run("cuda-"+d.name, func(t *testing.T) { testNestsOnGPU(t, d, *firstSeed, *programs) })
	}
	t.Run("dialects", func(t *testing.T) { testGenerator(t, mixed, *firstSeed, *programs) })
}
