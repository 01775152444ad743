// Package testenv finds the programs and files that tests need. A test skips when one is missing,
// unless WEFT_TEST_REQUIRE_TOOLS=1, as under make test, makes that a failure.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Missing ends the test because what it names is not installed.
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
