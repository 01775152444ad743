package toolchain

// A clang that leads back to weft, through a link, a wrapper script or a compiler cache, would start
// processes without end. So weft marks the environment of a clang, and refuses to run under that mark.
// The programs that weft builds and runs get no mark, and may use weft themselves.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

const markVariable = "WEFT_STARTED_AS_CLANG"

// errReentered is the error of a weft that another has taken for clang.
var errReentered = errors.New("leads back to weft; set WEFT_CLANG to a real clang")

// Mark prepares a command that runs clang's driver.
func Mark(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Environ(), markVariable+"="+cmd.Path)
	return cmd
}

// CheckEntry fails if this process descends from a command that has the Mark.
func CheckEntry() error {
	if path := os.Getenv(markVariable); path != "" {
		return reentered(path)
	}
	return nil
}

func reentered(path string) error { return fmt.Errorf("%s %w", path, errReentered) }

// refusedEntry reports whether a child failed because of CheckEntry.
func refusedEntry(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && strings.Contains(string(exit.Stderr), errReentered.Error())
}
