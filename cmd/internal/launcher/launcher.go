// Package launcher lets go install make weft-clang and its kin, as it cannot make links.
package launcher

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Become replaces the process by a command of the weft that is beside it.
func Become(command string) {
	self, err := os.Executable()
	if err == nil {
		weft := filepath.Join(filepath.Dir(self), "weft")
		err = fmt.Errorf("cannot run %s: %w", weft, syscall.Exec(weft, slices.Concat([]string{weft, command}, os.Args[1:]), os.Environ()))
	}
	fmt.Fprintf(os.Stderr, "%s: error: %v; install both with go install ./cmd/...\n", filepath.Base(os.Args[0]), err)
	os.Exit(1)
}
