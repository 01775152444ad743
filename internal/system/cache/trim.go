package cache

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Touch notes that a folder has been used, which keeps it from Trim.
func Touch(path string) {
	now := time.Now()
	_ = os.Chtimes(path, now, now) // the cache may be read-only
}

// Trim removes the folders of a kind that have not been made or touched for some time.
func Trim(kind string, unused time.Duration) {
	for _, path := range entries() {
		if !strings.HasPrefix(filepath.Base(path), kind+"-") {
			continue
		}
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > unused {
			os.RemoveAll(path)
		}
	}
}

// entries lists all that the cache folders hold.
func entries() (paths []string) {
	for _, place := range places {
		if dir, err := place(false); err == nil {
			list, _ := os.ReadDir(dir)
			for _, entry := range list {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}
