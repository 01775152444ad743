//go:build soak

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

// TestInstalling installs the last commit, not the working tree.
func TestInstalling(t *testing.T) {
	clang := testenv.Clang(t)
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		t.Skip("there is no repository to clone")
	}
	// A script has a home of its own, and would otherwise fetch and compile everything again.
	shared := []string{"GOCACHE", "GOMODCACHE", "GOPROXY"}
	values, err := exec.Command("go", append([]string{"env"}, shared...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/install",
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(string(values), "\n")[:len(shared)] {
				env.Setenv(shared[i], value)
			}
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("REPOSITORY", "file://"+root)
			env.Setenv("WEFT_CLANG", clang)
			return nil
		},
	})
}
