package cache

// A folder is filled under another name, as a draft, and then renamed. The draft's name is fixed and
// its maker holds a lock on it, so racing commands wait for one of them to do the work, and the draft
// of a command that was killed is told by its free lock.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	draftSuffix = ".draft"
	// patience is how long to wait for a command that may have been suspended.
	patience     = 2 * time.Minute
	pollInterval = 20 * time.Millisecond
)

// A draft is an empty folder that no other command uses.
type draft struct {
	path string
	lock *os.File // nil for a private one
}

var errBusy = errors.New("another command has the draft")

// startDraft returns nil if the folder at path has appeared meanwhile.
func startDraft(ctx context.Context, path string) (*draft, error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if isFilled(path) {
			return nil, nil
		}
		if err := os.Mkdir(path+draftSuffix, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
			return nil, err
		}
		d, err := claim(path + draftSuffix)
		if err == nil && isFilled(path) {
			d.discard()
			return nil, nil
		}
		if err == nil {
			return d, nil
		}
		if !errors.Is(err, errBusy) && !errors.Is(err, os.ErrNotExist) {
			break // the file system has no locks, or the draft is another user's
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
	private, err := os.MkdirTemp(filepath.Dir(path), "private-")
	return &draft{path: private}, err
}

// claim locks a draft, and clears out what an earlier maker left in it.
func claim(path string) (*draft, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := lock(dir); err != nil {
		dir.Close()
		return nil, err
	}
	return &draft{path, dir}, nil
}

func lock(dir *os.File) error {
	switch err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return errBusy
	case err != nil:
		return err
	}
	locked, _ := dir.Stat()
	if named, err := os.Stat(dir.Name()); err != nil || !os.SameFile(locked, named) {
		return errBusy // its maker has renamed or removed it
	}
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir.Name(), name)))
	}
	return err
}

// publish fills the draft and gives it the name path, or else discards it.
func (d *draft) publish(path string, fill func(dir string) error) error {
	err := fill(d.path)
	if err == nil {
		err = os.Chmod(d.path, 0o755)
	}
	if err == nil {
		err = syscall.Rename(d.path, path)
	}
	if err == nil {
		d.lock.Close()
		return nil
	}
	if d.discard(); isFilled(path) { // a racing command made the same
		return nil
	}
	return err
}

func (d *draft) discard() {
	os.RemoveAll(d.path)
	d.lock.Close()
}

// Sweep removes the drafts of commands that were killed.
func Sweep() {
	for _, path := range entries() {
		if strings.HasSuffix(path, draftSuffix) {
			if d, err := claim(path); err == nil {
				d.discard()
			}
		}
	}
}
