// Package gpusim builds a stand-in for the CUDA driver, which interprets PTX and checks what it does.
//
// The simulator is written in C, so that it loads into the very executable that would run on a GPU.
// Its sources are embedded, and compiled by the user's own clang on first use.
package gpusim

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/cache"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// The driver's own name, so that LD_LIBRARY_PATH can also select the simulator.
const libraryName = "libcuda.so.1"

//go:embed src
var sources embed.FS

var flags = []string{
	"-std=c11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-fvisibility=hidden",
	"-ffp-contract=off", "-frounding-math", "-fno-math-errno", // each operation rounds as its instruction says
	"-shared", "-Wl,-soname," + libraryName, "-pthread", "-lm",
}

// Library returns the path of the simulator's shared library, building it unless it is cached. Any
// number of processes may call it at once.
func Library(ctx context.Context, clang toolchain.Clang) (string, error) {
	units, err := fs.Glob(sources, "src/*.c")
	if err != nil {
		return "", err
	}
	folder, err := cache.Name("gpusim", sources, append([]string{clang.Path, clang.Version}, flags...)...)
	if err != nil {
		return "", err
	}
	dir, err := cache.Folder(ctx, folder, func(dir string) error {
		return build(ctx, clang.Path, dir, units)
	})
	if err != nil {
		return "", fmt.Errorf("cannot build the GPU simulator: %w", err)
	}
	return filepath.Join(dir, libraryName), nil
}

func build(ctx context.Context, clang, dir string, units []string) error {
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	args := []string{"-ffile-prefix-map=" + dir + "=weft", "-o", filepath.Join(dir, libraryName)}
	args = append(args, seq.Map(units, func(unit string) string { return filepath.Join(dir, unit) })...)
	if out, err := exec.CommandContext(ctx, clang, append(args, flags...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", clang, err, out)
	}
	return os.RemoveAll(filepath.Join(dir, "src"))
}
