package vectorize_test

// That the vector code is right is seen by running it, in tests/programs and tests/cilk.

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

const source = "testdata/choices.c"

// compile returns the assembly and the remarks.
func compile(t *testing.T, flags ...string) (assembly, remarks string) {
	out := filepath.Join(t.TempDir(), "out.s")
	weft := cprog.Weft(t, "-O3", "-fweft-disable=polyhedral", "-Rpass=weft-vectorize", "-Rpass-missed=weft-vectorize").Verifying()
	result, err := weft.With(flags...).Invoke(t, "-S", source, "-o", out)
	if err != nil {
		t.Fatal(err)
	}
	return read(t, out), result.Stderr
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestChoices(t *testing.T) {
	_, remarks := compile(t, "--target=x86_64-linux-gnu", "-march=x86-64-v3")
	for i, line := range strings.Split(read(t, source), "\n") {
		if _, want, ok := strings.Cut(line, "{ // "); ok {
			got := regexp.MustCompile(`choices\.c:`+strconv.Itoa(i+1)+`:\d+: remark: .*`).FindAllString(remarks, -1)
			if len(got) != 1 || !strings.Contains(got[0], want) {
				t.Errorf("line %d: want one remark with %q, got %q", i+1, want, got)
			}
		}
	}
}

func TestTargets(t *testing.T) {
	for flags, root := range map[string]string{
		"--target=x86_64-linux-gnu -march=x86-64":    `\ssqrtpd\s.*xmm`,
		"--target=x86_64-linux-gnu -march=x86-64-v4": `vsqrtpd\s.*zmm`,
		"--target=aarch64-linux-gnu":                 `fsqrt\s+v\d+\.2d`,
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			if assembly, remarks := compile(t, strings.Fields(flags)...); !regexp.MustCompile(root).MatchString(assembly) {
				t.Errorf("no instruction matches %s; the remarks are\n%s", root, remarks)
			}
		})
	}
}
