// Package projects points build systems and compiler wrappers at weft. Each script in testdata starts
// in a copy of the project in testdata/tally.
package projects

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

func TestScripts(t *testing.T) {
	for name, tools := range map[string][]string{
		"make":  {"make", "ccache"},
		"cmake": {"cmake", "make"},
		"meson": {"meson", "ninja"},
		"mpi":   {"mpicc.openmpi", "mpirun.openmpi"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, tool := range tools {
				testenv.Tool(t, tool)
			}
			runScript(t, filepath.Join("testdata", name+".txtar"))
		})
	}
}

// runScript gives a script weft and its links on PATH, $CLANG, $EXAMPLES and $HALF_THE_CPUS.
func runScript(t *testing.T, file string) {
	clang, weft, bin := testenv.Clang(t), testenv.Weft(t), t.TempDir()
	examples, err := filepath.Abs("../../examples")
	for _, name := range []string{"weft", "weft-clang", "weft-clang++", "weft-cc", "weft-c++"} {
		err = errors.Join(err, os.Symlink(weft, filepath.Join(bin, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{file},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("CLANG", clang)
			env.Setenv("WEFT_CLANG", clang)
			env.Setenv("WEFT_CACHE", filepath.Join(filepath.Dir(weft), "cache")) // built once for all scripts
			env.Setenv("EXAMPLES", examples)
			env.Setenv("HALF_THE_CPUS", strconv.Itoa(max(1, runtime.NumCPU()/2)))
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/tally"))
		},
	})
}
