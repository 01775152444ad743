// Package runtime builds the C library that compiled programs link against.
//
// The sources are embedded, and compiled by the user's own clang on first use. Each is one member
// of a static archive, so a program takes only what it calls: the cilk target needs no OpenMP
// library. Programs link with -pthread.
package runtime

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft/internal/cache"
)

// StatsSymbol names the member that prints the WEFT_STATS line. Linking with -u StatsSymbol gives
// that line to a program with no parallel loop too.
const StatsSymbol = "weft_rt_stats"

//go:embed src
var sources embed.FS

var compileFlags = []string{"-std=c11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-fvisibility=hidden", "-Qunused-arguments"}

// Toolchain is the compiler that builds the runtime.
type Toolchain struct {
	// Clang is the program to run.
	Clang string
	// Version tells apart the compilers that have had that name.
	Version string
	// Flags are those that the runtime must share with the program: --target, --sysroot,
	// -fsanitize=thread and the like.
	Flags []string
}

// Archive returns the path of the runtime as a position-independent static archive, building it
// unless it is cached. Any number of processes may call it at once.
func Archive(ctx context.Context, tc Toolchain) (path string, err error) {
	folder, err := cache.Name("runtime", sources, slices.Concat([]string{tc.Clang, tc.Version}, compileFlags, tc.Flags)...)
	if err != nil {
		return "", err
	}
	const name = "libweft.a"
	dir, err := cache.Folder(folder, func(dir string) error {
		scratch := filepath.Join(dir, "scratch")
		archive, err := tc.build(ctx, scratch)
		if err != nil {
			return err
		}
		return errors.Join(os.WriteFile(filepath.Join(dir, name), archive, 0o644), os.RemoveAll(scratch))
	})
	if err != nil {
		return "", fmt.Errorf("cannot build weft's runtime: %w", err)
	}
	return filepath.Join(dir, name), nil
}

// build compiles the sources in the new folder scratch and returns the archive.
func (tc Toolchain) build(ctx context.Context, scratch string) ([]byte, error) {
	if err := os.CopyFS(scratch, sources); err != nil {
		return nil, err
	}
	names, err := fs.Glob(sources, "src/*.c")
	if err != nil {
		return nil, err
	}
	members := make([]member, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		group.Go(func() (err error) {
			members[i], err = tc.compile(ctx, filepath.Join(scratch, name))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return writeArchive(members)
}

func (tc Toolchain) compile(ctx context.Context, source string) (member, error) {
	object := strings.TrimSuffix(source, ".c") + ".o"
	// The prefix map keeps the scratch folder's random name out of the object.
	files := []string{"-ffile-prefix-map=" + filepath.Dir(source) + "=weft", "-c", source, "-o", object}
	cmd := exec.CommandContext(ctx, tc.Clang, slices.Concat(compileFlags, tc.Flags, files)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return member{}, fmt.Errorf("%s on %s: %w\n%s", tc.Clang, filepath.Base(source), err, out)
	}
	data, err := os.ReadFile(object)
	return member{name: filepath.Base(object), object: data}, err
}
