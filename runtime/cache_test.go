package runtime_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/runtime"
)

func TestRacingBuildsLeaveOneArchive(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("WEFT_CACHE", dir)
	tc := runtime.Toolchain{Clang: testenv.Clang(t)}
	var group errgroup.Group
	for range 16 {
		group.Go(func() error {
			_, err := runtime.CPUArchive(t.Context(), tc)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %v", files)
	}
	before, _ := os.Stat(files[0])
	path, err := runtime.CPUArchive(t.Context(), tc)
	if after, _ := os.Stat(path); err != nil || !os.SameFile(before, after) {
		t.Errorf("the cached archive was not used: %s, %v", path, err)
	}
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("WEFT_CACHE", dir)
	_, err := runtime.Archive(t.Context(), runtime.Toolchain{Clang: testenv.Clang(t), Flags: []string{"--no-such-flag"}})
	if err == nil || !strings.Contains(err.Error(), "--no-such-flag") {
		t.Errorf("got %v, want clang's complaint", err)
	}
	if files, _ := filepath.Glob(filepath.Join(dir, "*")); len(files) != 0 {
		t.Errorf("the cache holds %v", files)
	}
}

func TestTemporaryCacheMustBePrivate(t *testing.T) {
	tmp := t.TempDir()
	writeFile(t, filepath.Join(tmp, "file"), "")
	t.Setenv("WEFT_CACHE", filepath.Join(tmp, "file", "cache"))
	t.Setenv("TMPDIR", tmp)
	tc := runtime.Toolchain{Clang: testenv.Clang(t)}
	path, err := runtime.CPUArchive(t.Context(), tc)
	dir := filepath.Join(tmp, fmt.Sprint("weft-cache-", os.Geteuid()))
	if err != nil || filepath.Dir(filepath.Dir(path)) != dir {
		t.Fatalf("got %s, %v, want a file in %s", path, err, dir)
	}
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := runtime.Archive(t.Context(), tc); err == nil || !strings.Contains(err.Error(), "not a private folder") {
		t.Errorf("got %v from a folder that anyone can write", err)
	}
}

func TestStatsAloneNeedNoScheduler(t *testing.T) {
	clang, dir := testenv.Clang(t), t.TempDir()
	archive, err := runtime.Archive(t.Context(), runtime.Toolchain{Clang: clang, Flags: warnings})
	if err != nil {
		t.Fatal(err)
	}
	source, program := filepath.Join(dir, "empty.c"), filepath.Join(dir, "empty")
	writeFile(t, source, "int main(void) {}")
	run(t, nil, clang, source, "-u", runtime.StatsSymbol, archive, "-o", program)
	if _, got := run(t, append(threads(3), "WEFT_STATS=1"), program); !strings.HasPrefix(got, "weft: workers=3 parallel_loops=0 ") {
		t.Errorf("got %q", got)
	}
	if binary, _ := os.ReadFile(program); strings.Contains(string(binary), "pthread_create") {
		t.Error("the program can start threads")
	}
}

func TestAArch64RegistersAssemble(t *testing.T) {
	source := filepath.Join(t.TempDir(), "fpenv.c")
	writeFile(t, source, `#include "system/fpenv.h"
		void adopt(struct weft_fpenv *next) { struct weft_fpenv now = weft_fpenv_get(); weft_fpenv_switch(&now, next); }`)
	run(t, nil, testenv.Clang(t), "--target=aarch64-linux-gnu", "-ffreestanding", "-Werror", "-Isrc", "-c", source, "-o", source+".o")
}
