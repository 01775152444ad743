package tasks_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/directive"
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

func matchRemarks(t *testing.T, source string, remarks []cprog.Remark) {
	for _, want := range directive.Read(t, source, "(?:FIRES|DECLINES|NEVER) [-a-z]+") {
		verb, pass, _ := strings.Cut(want.Name, " ")
		here := cprog.RemarksAt(want, remarks)
		said := slices.ContainsFunc(here, func(r cprog.Remark) bool {
			return r.Pass == "weft-"+pass && r.Missed == (verb == "DECLINES") && want.Pattern.MatchString(r.Message)
		})
		if said == (verb == "NEVER") {
			t.Errorf("%v: the remarks are %v", want, here)
		}
	}
}
