//go:build soak

package cilktools

import (
	"path/filepath"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

func TestSoakOracle(t *testing.T) { holdAgainstOracle(t, 1000, 20, 100) }

func TestSoakToolsKeepResults(t *testing.T) {
	for _, source := range glob(t, "../cilk/testdata/programs/*.c*") {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			for _, tool := range []string{"-fsanitize=cilk", "-fcilktool=cilkscale", "-fcilktool=cilkscale-instructions"} {
				expectSameOutput(t, source, "-O0", tool)
				expectSameOutput(t, source, "-O3", "-g", tool)
			}
		})
	}
}

func TestSoakOtherClangs(t *testing.T) {
	for _, clang := range []string{"clang-16", "clang-19"} {
		for _, source := range glob(t, "testdata/races/*") {
			t.Run(clang+"/"+filepath.Base(source), func(t *testing.T) {
				t.Setenv("WEFT_CLANG", testenv.Tool(t, clang))
				expectMarkedRaces(t, source, "-O2")
			})
		}
	}
}
