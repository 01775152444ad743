package cache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"
)

func isolate(t *testing.T) (cache string) {
	cache = t.TempDir()
	t.Setenv("WEFT_CACHE", cache)
	t.Setenv("TMPDIR", t.TempDir())
	return cache
}

func fillWith(name string) func(string) error {
	return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), nil, 0o600) }
}

func expectFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func TestRacersFillOnce(t *testing.T) {
	cache := isolate(t)
	var fills atomic.Int32
	var group errgroup.Group
	for range 16 {
		group.Go(func() error {
			dir, err := Folder(t.Context(), "x", func(dir string) error {
				if fills.Add(1) == 1 {
					return errors.Join(fillWith("half")(dir), context.Canceled) // the next one takes over
				}
				return fillWith("whole")(dir)
			})
			if errors.Is(err, context.Canceled) {
				return nil
			}
			expectFiles(t, dir, "whole")
			return err
		})
	}
	if err := group.Wait(); err != nil || fills.Load() != 2 {
		t.Errorf("%v after %d fills, want one that fails and one more", err, fills.Load())
	}
	expectFiles(t, cache, "x")
}

func TestDraftsOfKilledCommandsGo(t *testing.T) {
	cache := isolate(t)
	for _, name := range []string{"x", "y"} {
		if err := os.MkdirAll(filepath.Join(cache, name+draftSuffix, "stale"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	dir, err := Folder(t.Context(), "x", func(dir string) error {
		Sweep()
		return fillWith("fresh")(dir)
	})
	if err != nil {
		t.Fatal(err)
	}
	expectFiles(t, dir, "fresh")
	expectFiles(t, cache, "x")
	expectFiles(t, os.TempDir())
}

func TestWaitingCanBeInterrupted(t *testing.T) {
	isolate(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Folder(t.Context(), "x", func(string) error {
		_, err := Folder(ctx, "x", fillWith("second"))
		return err
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFullCacheGivesWayToTheTemporaryOne(t *testing.T) {
	cache := isolate(t)
	dir, err := Folder(t.Context(), "x", func(dir string) error {
		if filepath.Dir(dir) == cache {
			return fmt.Errorf("write: %w", syscall.ENOSPC)
		}
		return fillWith("whole")(dir)
	})
	if err != nil {
		t.Fatal(err)
	}
	expectFiles(t, dir, "whole")
	expectFiles(t, cache)
}
