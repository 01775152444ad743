//go:build soak

package verdicts

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestSoak(t *testing.T) {
	for _, source := range cprog.Sources(t, "../../../../bench/everyday") {
		t.Run(cprog.Name(source), func(t *testing.T) { compareWithRun(t, source) })
	}
}
