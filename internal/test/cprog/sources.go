package cprog

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

// Sources lists the C files in dir.
func Sources(t testing.TB, dir string) []string {
	t.Helper()
	return list(t, dir, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".c" })
}

// Files lists the C and C++ files in dir.
func Files(t testing.TB, dir string) []string {
	t.Helper()
	return list(t, dir, func(e os.DirEntry) bool { return isSource(e.Name()) })
}

// FilesAndFolders lists the programs in dir, where each folder is a program of several files.
func FilesAndFolders(t testing.TB, dir string) []string {
	t.Helper()
	return list(t, dir, func(e os.DirEntry) bool { return e.IsDir() || isSource(e.Name()) })
}

// Name returns the name of the program in source.
func Name(source string) string {
	return strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
}

// OneOf picks a choice by the program's name, so that adding a program changes the choice of no other.
func OneOf[T any](source string, choices ...T) T {
	return choices[crc32.ChecksumIEEE([]byte(Name(source)))%uint32(len(choices))]
}

// filesOf lists the files that make up a program.
func filesOf(t testing.TB, source string) []string {
	t.Helper()
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		return Files(t, source)
	}
	return []string{source}
}

func isSource(name string) bool { return filepath.Ext(name) == ".c" || filepath.Ext(name) == ".cpp" }

func list(t testing.TB, dir string, wanted func(os.DirEntry) bool) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	testenv.Check(t, err)
	paths := seq.Map(seq.Keep(entries, wanted), func(entry os.DirEntry) string { return filepath.Join(dir, entry.Name()) })
	if len(paths) == 0 {
		t.Fatalf("found no programs in %s", dir)
	}
	return paths
}
