package driver

// This file writes a command's outputs, keeps them off its inputs, and removes those of a failure.

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/internal/base/lazy"
)

var writeFailure = lazy.Regexp(`IO failure on output stream|No space left on device|Disk quota exceeded|File too large`)

// clearUp follows a job that has failed. If it was cut short, any of its files may be incomplete. An error
// in the source harms none.
func (u *unit) clearUp(ctx context.Context, job clangjob.Job) {
	if interrupted(ctx, u.err) || endingSignal(u.err) != 0 || writeFailure().Match(u.stderr.Bytes()) {
		for _, file := range append(job.SideFiles(), job.Output()) {
			removeFile(file)
			removeDrafts(file)
		}
	}
}

// safeguard keeps a second link to a file. The function that it returns puts the file back if it has gone.
func safeguard(path string) (release func()) {
	spare := spareName(path)
	if os.Link(path, spare) != nil {
		return func() {}
	}
	return func() {
		_ = os.Link(spare, path) // this fails if it is still there
		os.Remove(spare)
	}
}

func spareName(beside string) string {
	return filepath.Join(filepath.Dir(beside), ".weft-"+rand.Text())
}

// removeOutput removes what a failed job wrote.
func removeOutput(job clangjob.Job) { removeFile(job.Output()) }

// removeFile leaves alone a device such as /dev/null, and a file that the user has made read-only.
func removeFile(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o222 != 0 && path != "-" {
		os.Remove(path)
	}
}

var draftName = lazy.Regexp(`^-[0-9a-f]{8}(\.[^.]*)?\.tmp$`)

// removeDrafts removes the files such as a-1f2e3d4c.o.tmp that clang meant to rename to a.o. It leaves
// them when the disk is full, and when it is killed.
func removeDrafts(path string) {
	if path == "" || path == "-" {
		return
	}
	extension := filepath.Ext(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry.Name(), strings.TrimSuffix(filepath.Base(path), extension))
		if match := draftName().FindStringSubmatch(rest); ok && match != nil && match[1] == extension {
			removeFile(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// checkOverwrite fails if one of the outputs is the input file, by whatever name. "-" is a standard stream.
func checkOverwrite(input string, outputs ...string) error {
	read, err := os.Stat(input)
	if input == "-" {
		read, err = os.Stdin.Stat()
	}
	if err != nil || !read.Mode().IsRegular() {
		return nil //nolint:nilerr // whoever reads the input says what is wrong with it
	}
	for _, output := range outputs {
		if written, err := os.Stat(output); output != "-" && err == nil && os.SameFile(read, written) {
			return fmt.Errorf("writing %s would overwrite the source %s; name another output", output, displayName(input))
		}
	}
	return nil
}

// cause strips the operation and path from an error of package os.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

// writeOutput replaces a file in one step. A device, pipe or symbolic link is written through.
func writeOutput(path string, data []byte) error {
	if path == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	temp := spareName(path)
	defer os.Remove(temp)
	if err := os.WriteFile(temp, data, 0o666); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

func save(path string, data []byte) error {
	if err := writeOutput(path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	return nil
}
