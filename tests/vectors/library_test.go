//go:build amd64

package vectors

import (
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

const callsLibm = "testdata/library.c"

var withLibrary = []string{"-fno-math-errno", "-fveclib=libmvec"}

func TestLanesCallTheVectorLibrary(t *testing.T) {
	t.Parallel()
	text := assembly(t, weft(t, withLibrary...), callsLibm)
	for _, name := range []string{"_ZGVbN2v_sin", "_ZGVdN4v_sin", "_ZGVdN8v_logf", "_ZGVdN8vv_powf"} {
		if !strings.Contains(text, name) {
			t.Errorf("nothing calls %s", name)
		}
	}
	want, program := cprog.Reference(t, callsLibm, "-O2"), weft(t, withLibrary...).Build(t, callsLibm)
	for _, level := range []string{"sse2", "avx2", "avx512"} {
		program.Threads(2).Env("WEFT_VECTORS="+level).Expect(t, want)
	}
	first := program.Threads(7).Run(t, "bits")
	program.Threads(7).Expect(t, first, "bits")
}

func TestVectorLibraryNeedsTheUsersLeave(t *testing.T) {
	t.Parallel()
	for _, flag := range withLibrary {
		if name := regexp.MustCompile(`_ZGV\w+_(sin|logf|powf)`).FindString(assembly(t, weft(t, flag), callsLibm)); name != "" {
			t.Errorf("with only %s, it calls %s", flag, name)
		}
	}
}

func TestInexactLoopsHaveAGrain(t *testing.T) {
	t.Parallel()
	for flag, grain := range map[string]string{"-fno-fast-math": "0", "-ffast-math": "256"} {
		text := assembly(t, weft(t, flag, "-emit-llvm"), "testdata/scale.c")
		if !regexp.MustCompile(`call void @weft_rt_parallel_for\(.*, i64 ` + grain + `\)`).MatchString(text) {
			t.Errorf("with %s, no loop has the grain %s", flag, grain)
		}
	}
}
