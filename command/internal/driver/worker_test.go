package driver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestMain makes the test binary a worker that crashes.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, WorkerCommand) {
		panic("out of luck")
	}
	m.Run()
}

func TestCrashIsLoggedNotShown(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	_, failed := request{Name: "a.c", IR: []byte("; the input")}.compile(t.Context())
	if failed == nil {
		t.Fatal("the crash went unnoticed")
	}
	var shown strings.Builder
	failed.report(&shown, "warning", "carrying on")
	if text := shown.String(); !strings.HasPrefix(text, "a.c: warning: weft failed: the compiler crashed") || strings.Contains(text, "goroutine") {
		t.Errorf("the user saw:\n%s", text)
	}
	for name, want := range map[string]string{"input.ll": "; the input", "log.txt": "goroutine"} {
		kept, _ := filepath.Glob(filepath.Join(temp, "*", name))
		if len(kept) != 1 {
			t.Fatalf("kept %v, want one %s", kept, name)
		}
		if text, err := os.ReadFile(kept[0]); !strings.Contains(string(text), want) {
			t.Errorf("%s holds %q (%v), want %q in it", name, text, err, want)
		}
	}
}
