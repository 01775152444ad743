// Package cache keeps files that weft makes once and uses in many commands.
package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Folder returns the path of the folder called name in the first cache folder that has it or can take
// it. fill writes its content, into an empty folder that then appears in one step.
func Folder(name string, fill func(dir string) error) (string, error) {
	var refusals []error
	for _, locate := range []func() (string, error){userCache, temporaryCache} {
		dir, err := locate()
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		path := filepath.Join(dir, name)
		if entries, _ := os.ReadDir(path); len(entries) > 0 {
			return path, nil
		}
		draft, err := os.MkdirTemp(dir, "build-")
		if err == nil {
			return path, publish(path, draft, fill)
		}
		refusals = append(refusals, err)
	}
	return "", fmt.Errorf("no cache folder is writable; set WEFT_CACHE to one that is: %w", errors.Join(refusals...))
}

func publish(path, draft string, fill func(dir string) error) error {
	defer os.RemoveAll(draft)
	if err := errors.Join(fill(draft), os.Chmod(draft, 0o755)); err != nil {
		return err
	}
	if err := syscall.Rename(draft, path); !errors.Is(err, os.ErrExist) { // else a racing command made the same
		return err
	}
	return nil
}

func userCache() (string, error) {
	dir := os.Getenv("WEFT_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(base, "weft")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// temporaryCache has a name that others can guess, and what it holds gets linked into programs, so
// it is used only if it is a real folder that belongs to this user alone.
func temporaryCache() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("weft-cache-%d", os.Geteuid()))
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("%s is not a private folder", dir)
	}
	return filepath.Abs(dir)
}

// Name returns a name for a folder that changes with the files that it is made from, and with settings.
func Name(kind string, files fs.FS, settings ...string) (string, error) {
	text := fmt.Appendf(nil, "%q", settings)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		text = fmt.Appendf(text, " %q %d %s", name, len(data), data)
		return err
	})
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%s-%x", kind, sum[:12]), err
}
