// Package cli tests the weft command as a user meets it, with one script in testdata per topic.
package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func TestLibomp(t *testing.T) {
	probe := exec.Command(testenv.Clang(t), "-fopenmp", "-shared", "-xc", os.DevNull, "-o", os.DevNull)
	if probe.Run() != nil {
		testenv.Missing(t, "libomp")
	}
	runScripts(t, "testdata/libomp")
}

// runScripts gives each script weft on PATH, $CLANG, and an empty $TMPDIR. The command
// "status N PROGRAM ARGS..." is exec for a program that must exit with status N.
func runScripts(t *testing.T, dir string) {
	clang, weft, cache := testenv.Clang(t), testenv.Weft(t), t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(weft)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("CLANG", clang)
			env.Setenv("WEFT_CLANG", clang)
			env.Setenv("WEFT_VERIFY_EACH", "1")
			env.Setenv("XDG_CACHE_HOME", cache)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "no-litter": noLitter},
	})
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// noLitter demands that $TMPDIR is empty.
func noLitter(ts *testscript.TestScript, _ bool, _ []string) {
	entries, err := os.ReadDir(ts.Getenv("TMPDIR"))
	ts.Check(err)
	if len(entries) > 0 {
		ts.Fatalf("temporary files were left: %v", entries)
	}
}
