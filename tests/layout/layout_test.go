// Package layout holds heap SRA against clang: on the programs in testdata and in bench/layout, and on
// generated ones, of which a seed fixes each. Many more seeds run under the build tag soak:
//
//	go test -tags soak ./tests/layout -v -run Soak/random -first 1 -programs 2000
package layout

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

const (
	pass        = "weft-heap-sra"
	noCostModel = "-fweft-no-cost-model"
)

// In each program of testdata some array can be split.
func TestPrograms(t *testing.T) {
	for _, source := range cprog.Sources(t, "testdata") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			want := reference(t, cprog.Clang(t, "-O2").Build(t, source))
			expect(t, want, source)
			if !wasSplit(expect(t, want, source, noCostModel)) {
				t.Error("no array was split")
			}
			expect(t, want, preOptimize(t, source), noCostModel)
		})
	}
}

// The cost model must split these by itself, as only then are functions restored or left out of clean-up.
func TestProfit(t *testing.T) {
	for source, wanted := range map[string]bool{
		"testdata/helpers.c":                       true,
		"../../bench/layout/particles.c":           true,
		"../../bench/layout/ring_walk.c":           true,
		"../../bench/layout/nogain_random_whole.c": false,
	} {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			want := reference(t, cprog.Clang(t, "-O2").Build(t, source))
			for _, input := range []string{source, preOptimize(t, source)} {
				if got := wasSplit(expect(t, want, input)); got != wanted {
					t.Errorf("%s: split is %v, want %v", input, got, wanted)
				}
			}
		})
	}
}

func TestSplitLoopsAreVectorisedAndParallel(t *testing.T) {
	const source, driftLine = "../../bench/layout/particles.c", 41
	weft := cprog.Weft(t, "-O2", "-Rpass=weft|loop-vectorize")
	r, err := weft.Invoke(t, "-c", source, "-o", filepath.Join(t.TempDir(), "out.o"))
	if err != nil {
		t.Fatal(err)
	}
	for _, remark := range []string{"loop runs in parallel", "vectorized loop"} {
		if !regexp.MustCompile(fmt.Sprintf(`particles.c:%d:\d+: (remark: )?%s`, driftLine, remark)).MatchString(r.Stderr) {
			t.Errorf("line %d has no remark %q:\n%s", driftLine, remark, r.Stderr)
		}
	}
}

func TestWholeProgramSplitsExternalGlobals(t *testing.T) {
	text, err := os.ReadFile("../../bench/layout/particles.c")
	if err != nil {
		t.Fatal(err)
	}
	source := writeSource(t, strings.ReplaceAll(string(text), "static ", ""))
	want := reference(t, cprog.Clang(t, "-O2").Build(t, source))
	if wasSplit(expect(t, want, source)) {
		t.Error("an array that other files can see was split")
	}
	if !wasSplit(expect(t, want, source, "-fweft-whole-program")) {
		t.Error("the array was not split")
	}
}

// expect builds a program with weft, and holds it to want.
func expect(t *testing.T, want cprog.Result, source string, flags ...string) cprog.Program {
	p := cprog.Weft(t, "-w", "-O2", "-Rpass=weft").With(flags...).Verifying().Build(t, source)
	p.Threads(2).Expect(t, want, "small")
	return p
}

func reference(t *testing.T, p cprog.Program) cprog.Result {
	r := p.Run(t, "small")
	if !r.Succeeded() || r.Stdout == "" {
		t.Fatalf("clang's own build must print something and succeed: %s\n%s%s", r.Status, r.Stdout, r.Stderr)
	}
	return r
}

// preOptimize returns a file of IR that clang has optimised.
func preOptimize(t *testing.T, source string) string {
	path := filepath.Join(t.TempDir(), "optimized.ll")
	if _, err := cprog.Clang(t, "-w", "-O2", "-fno-vectorize", "-gline-tables-only").Invoke(t, "-S", "-emit-llvm", source, "-o", path); err != nil {
		t.Fatal(err)
	}
	return path
}

func wasSplit(p cprog.Program) bool {
	return slices.ContainsFunc(p.Remarks, func(r cprog.Remark) bool { return r.Pass == pass && !r.Missed })
}
