package runtime

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// cached returns the path of the file called name in the first cache folder that has it or can
// take it. build makes its content, and may use the empty folder that it is given.
func cached(name string, build func(scratch string) ([]byte, error)) (string, error) {
	var refusals []error
	for _, locate := range []func() (string, error){userCache, temporaryCache} {
		dir, err := locate()
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			return path, nil
		}
		scratch, err := os.MkdirTemp(dir, "build-")
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		return path, publish(path, scratch, build)
	}
	return "", fmt.Errorf("no cache folder is writable; set WEFT_CACHE to one that is: %w", errors.Join(refusals...))
}

// publish builds in scratch and renames the result to path, so that racing builds, which all make
// the same bytes, never see part of a file.
func publish(path, scratch string, build func(scratch string) ([]byte, error)) (err error) {
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	data, err := build(scratch)
	if err != nil {
		return err
	}
	draft := filepath.Join(scratch, filepath.Base(path))
	if err := os.WriteFile(draft, data, 0o644); err != nil {
		return err
	}
	return os.Rename(draft, path)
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
