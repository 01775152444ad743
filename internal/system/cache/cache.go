// Package cache keeps files that weft makes once and uses in many commands.
package cache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// places give the cache folders, in the order in which they are tried, and make them if asked to.
var places = []func(create bool) (string, error){userCache, temporaryCache}

// Folder returns the path of the folder called name in the first cache folder that has it or can
// take it. fill writes its content, into an empty folder that then appears in one step.
func Folder(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	var refusals []string
	for _, place := range places {
		dir, err := place(true)
		path := filepath.Join(dir, name)
		var d *draft
		if err == nil {
			d, err = startDraft(ctx, path)
		}
		if err == nil && d != nil {
			if err = d.publish(path, fill); !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
				return path, err
			}
		}
		if err == nil || ctx.Err() != nil {
			return path, err
		}
		refusals = append(refusals, err.Error())
	}
	return "", fmt.Errorf("no cache folder is writable; set WEFT_CACHE to one that is (%s)", strings.Join(refusals, "; "))
}

func isFilled(path string) bool {
	entries, _ := os.ReadDir(path)
	return len(entries) > 0
}

func userCache(create bool) (string, error) {
	dir := os.Getenv("WEFT_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		if home := os.Getenv("HOME"); home != "" && strings.HasPrefix(base, filepath.Clean(home)+"/") {
			if _, err := os.Stat(home); err != nil { // a home folder is not weft's to make
				return "", err
			}
		}
		dir = filepath.Join(base, "weft")
	}
	if create {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return "", err
		}
	}
	return filepath.Abs(dir)
}

// temporaryCache has a name that others can guess, and what it holds gets linked into programs, so
// it is used only if it is a real folder that belongs to this user alone.
func temporaryCache(create bool) (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("weft-cache-%d", os.Geteuid()))
	if create {
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
			return "", err
		}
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
