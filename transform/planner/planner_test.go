package planner

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

func TestAnAddedCandidateCompetes(t *testing.T) {
	passtest.RunOnLoops(t, "testdata/*.c", passesOf(append([]row{{name: "unroll", candidate: unroll}}, table...))...)
}

func TestTheDocsShowTheExamples(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for path, start := range map[string]string{"example_test.go": "var unroll", "../../analysis/depend/heap.go": "// libraryHeap"} {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, code, found := strings.Cut(string(source), start); !found || !strings.Contains(string(page), start+code) {
			t.Errorf("architecture.md does not show %s as it is", path)
		}
	}
}

func TestADeclinedLoopHasAllItsReasons(t *testing.T) {
	const path = "testdata/obstacles/three.c"
	for _, all := range []bool{false, true} {
		manager := &transform.Manager{AllReasons: all}
		m := passtest.Read(t, path, passtest.Lower(t, path))
		passtest.Apply(t, manager, m, promote.Pass, scalar.Constants, scalar.Simplify, scalar.CFG, scalar.Loops, Pass("parallelize"))
		last := manager.Remarks[len(manager.Remarks)-1].Finding
		want := []string{"left early"}
		if all {
			want = []string{"from the one before", "left early", "the call of 'report'"}
		}
		got := append([]*finding.Finding{&last}, last.Others...)
		if !slices.EqualFunc(got, want, func(reason *finding.Finding, words string) bool { return strings.Contains(reason.Error(), words) }) {
			t.Errorf("the reasons are %q, want %q", got, want)
		}
	}
}
