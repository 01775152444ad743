//go:build soak

package layout

import (
	"flag"
	"testing"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed of the soak test, at least 1")
	programs  = flag.Uint64("programs", 2000, "how many programs the soak test tries")
)

func TestSoak(t *testing.T) {
	t.Run("random", func(t *testing.T) { testRandom(t, *firstSeed, *programs) })
	t.Run("generator", func(t *testing.T) { testGenerator(t, *firstSeed, *programs) })
}
