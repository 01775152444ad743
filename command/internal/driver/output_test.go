package driver

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft-compiler/weft/command/internal/clangjob"
)

func TestFailedJobLeavesNothingIncomplete(t *testing.T) {
	others := []string{"a-1f2e3d4c.s.tmp", "a-mine.o.tmp", "b-1f2e3d4c.o.tmp"}
	for complaint, kept := range map[string][]string{
		"a.c:1:1: error: expected identifier":                                {"a-1f2e3d4c.o.tmp", "a.d", "a.o"},
		"error: unable to open output file 'a.o': 'No space left on device'": nil,
	} {
		t.Chdir(t.TempDir())
		for _, name := range append([]string{"a.o", "a.d", "a-1f2e3d4c.o.tmp"}, others...) {
			if err := os.WriteFile(name, nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		u := &unit{err: errReported}
		u.stderr.WriteString(complaint)
		u.clearUp(t.Context(), clangjob.Job{"clang", "-cc1", "-dependency-file", "a.d", "-o", "a.o", "-x", "c", "a.c"})
		if got, _ := filepath.Glob("*"); !slices.Equal(got, slices.Sorted(slices.Values(append(kept, others...)))) {
			t.Errorf("after %q there are %q", complaint, got)
		}
	}
}
