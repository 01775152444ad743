package tasks_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/transform/gvn"
	"github.com/weft-compiler/weft/transform/inline"
	"github.com/weft-compiler/weft/transform/licm"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/tasks"
)

func TestFiles(t *testing.T) {
	passtest.Run(t, "testdata/*.ll", promote.Pass, gvn.Pass, licm.Pass, inline.Pass,
		tasks.Motion, tasks.Serialize, tasks.Syncs, tasks.TailRecursion, tasks.LoopSpawning)
}

// TestPrograms holds Cilk programs against their serial elisions, and against what their comments
// say that the whole pipeline does on each line.
func TestPrograms(t *testing.T) {
	for _, source := range cprog.Sources(t, "testdata/programs") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			want := cprog.Clang(t, "-O1", "-w", "-I../../tests/cilk/testdata/serial").Build(t, source).Run(t)
			if !want.Succeeded() || want.Stdout == "" {
				t.Fatalf("the serial elision must print something and succeed: %s\n%s", want.Status, want.Stderr)
			}
			weft := cprog.Weft(t, "-O2").Verifying()
			remarked := weft.With("-g", "-Rpass=weft", "-Rpass-missed=weft").Build(t, source)
			matchRemarks(t, source, remarked.Remarks)
			for _, program := range []cprog.Program{remarked, weft.With("-fweft-no-cost-model").Build(t, source)} {
				for _, threads := range []int{1, 2, 7} {
					program.Threads(threads).Expect(t, want)
				}
			}
		})
	}
}

var expectation = regexp.MustCompile(`(FIRES|DECLINES|NEVER) ([-a-z]+)(?:: ([^;]*))?`)

func matchRemarks(t *testing.T, source string, remarks []cprog.Remark) {
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		here := slices.DeleteFunc(slices.Clone(remarks), func(r cprog.Remark) bool { return r.Line != i+1 })
		for _, e := range expectation.FindAllStringSubmatch(line, -1) {
			said := slices.ContainsFunc(here, func(r cprog.Remark) bool {
				return r.Pass == "weft-"+e[2] && r.Missed == (e[1] == "DECLINES") && strings.Contains(r.Message, e[3])
			})
			if said == (e[1] == "NEVER") {
				t.Errorf("%s:%d: %s, but the remarks are %v", source, i+1, e[0], here)
			}
		}
	}
}
