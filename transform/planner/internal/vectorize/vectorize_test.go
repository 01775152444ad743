package vectorize_test

// That the vector code is right is seen by running it, in tests/programs and tests/cilk.

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/directive"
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
	for _, want := range directive.Read(t, source, "remark|missed") {
		got := cprog.RemarksAt(want, cprog.ParseRemarks(remarks))
		if len(got) != 1 || got[0].Missed != (want.Name == "missed") || !want.Pattern.MatchString(got[0].Message) {
			t.Errorf("%v: want just that remark, got %+v", want, got)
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
