package driver

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weft-compiler/weft/command/internal/clangjob"
)

var writeFailure = regexp.MustCompile(`IO failure on output stream|No space left on device|Disk quota exceeded|File too large`)

// clearUp follows a job that has failed. If it was cut short, any of its files may be incomplete. An error
// in the source harms none.
func (u *unit) clearUp(ctx context.Context, job clangjob.Job) {
	if interrupted(ctx, u.err) || endingSignal(u.err) != 0 || writeFailure.Match(u.stderr.Bytes()) {
		for _, file := range append(job.SideFiles(), job.Output()) {
			removeFile(file)
			removeDrafts(file)
		}
	}
}

// removeOutput removes what a failed job wrote.
func removeOutput(job clangjob.Job) { removeFile(job.Output()) }

// removeFile leaves alone a device such as /dev/null, and a file that the user has made read-only.
func removeFile(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o222 != 0 && path != "-" {
		os.Remove(path)
	}
}

var draftName = regexp.MustCompile(`^-[0-9a-f]{8}(\.[^.]*)?\.tmp$`)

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
		if match := draftName.FindStringSubmatch(rest); ok && match != nil && match[1] == extension {
			removeFile(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}
