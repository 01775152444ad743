// Package testenv finds the programs and files that tests need. A test skips when one is missing,
// unless WEFT_TEST_REQUIRE_TOOLS=1, as under make test, makes that a failure.
package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Missing  ends the test because what it names is not installed.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("WEFT_TEST_REQUIRE_TOOLS") == "1" {
		t.Fatalf("%s is not installed; make setup installs it", what)
	}
	t.Skipf("%s is not installed; make setup installs it", what)
}

// Tool returns the path of a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// File returns path, which a system package provides.
func File(t testing.TB, path string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, path)
	}
	return path
}

// Clang returns the path of the clang that weft would pick.
func Clang(t testing.TB) string {
	t.Helper()
	clang, err := toolchain.Find(t.Context())
	if err != nil {
		t.Log(err)
		Missing(t, "a supported clang")
	}
	return clang.Path
}

// Weft returns the path of the weft command, built from this source tree once per test binary.
func Weft(t testing.TB) string {
	t.Helper()
	path, err := buildWeft()
	Check(t, err)
	return path
}

// PathWithWeft returns a setting of PATH in which weft and its links come first.
func PathWithWeft(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"weft", "weft-clang", "weft-clang++"} {
		Check(t, os.Symlink(Weft(t), filepath.Join(dir, name)))
	}
	return "PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH")
}

// Source returns the full path of a file in this source tree, given its path from the root.
func Source(t testing.TB, path string) string {
	t.Helper()
	root, err := sourceRoot()
	Check(t, err)
	return filepath.Join(root, path)
}

var sourceRoot = sync.OnceValues(func() (string, error) {
	gomod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("go env: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(gomod))), nil
})

var buildWeft = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	root, err := sourceRoot()
	if err != nil {
		return "", err
	}
	// Beside the test binary, go test removes it for us.
	path := filepath.Join(filepath.Dir(self), "tools.test", "weft")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/weft")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building weft: %w\n%s", err, out)
	}
	return path, dependOnTree(root)
})

// dependOnTree reads every folder under root. The test cache sees only what a test itself opens, and
// would otherwise replay a result after the compiler has changed.
func dependOnTree(root string) error {
	return filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && path != root && strings.HasPrefix(d.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}
