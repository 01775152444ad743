//go:build soak

package cilk

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestSoak(t *testing.T) {
	var variants [][]string
	for _, target := range []string{"cilk", "openmp", "serial"} {
		for _, level := range [][]string{{"-O0", "-g"}, {"-O3"}, {"-O2", "-g", "-fweft-no-cost-model"}} {
			variants = append(variants, slices.Concat(level, []string{"-fweft-target=" + target}))
		}
	}
	for _, source := range programs(t) {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			matchElision(t, source, variants...)
		})
	}
}
