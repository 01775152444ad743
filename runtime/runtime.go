// Package runtime builds the C library that compiled programs link against.
//
// The sources are embedded, and compiled by the user's own clang on first use. Each is one member
// of a static archive, so a program takes only what it calls: the cilk target needs no OpenMP
// library. Programs link with -pthread.
package runtime

import (
	"bytes"
	"cmp"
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

	"github.com/weft-compiler/weft/internal/system/ar"
	"github.com/weft-compiler/weft/internal/system/cache"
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
	core, err := CPUArchive(ctx, tc)
	if err != nil {
		return "", err
	}
	return tc.cached(ctx, "runtime-gpu", func(scratch string) ([]ar.Member, error) {
		data, unreadable := os.ReadFile(core)
		members, err := ar.Read(data)
		if err = cmp.Or(unreadable, err); err != nil {
			return nil, fmt.Errorf("%s: %w; remove its folder", core, err)
		}
		more, err := tc.build(ctx, scratch, isForGPU)
		return append(members, more...), err
	})
}

// CPUArchive is Archive without the part that only the cuda target calls, which is more than half of
// the work. See CallsGPU.
func CPUArchive(ctx context.Context, tc Toolchain) (path string, err error) {
	return tc.cached(ctx, "runtime", func(scratch string) ([]ar.Member, error) {
		return tc.build(ctx, scratch, func(name string) bool { return !isForGPU(name) && !isForRaces(name) })
	})
}

func isForGPU(source string) bool { return strings.HasPrefix(source, "src/gpu/") }

// Interposition says how the race detector comes to see what libraries allocate.
type Interposition int

// The ways, each for one kind of link.
const (
	NoInterposition Interposition = iota // a shared library, or a program without the C library
	BySymbols                            // an executable that is linked dynamically
	ByWrapping                           // a static one, which needs WrapFlag too
)

// WrapFlag is the argument for clang that goes with ByWrapping.
const WrapFlag = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=memalign,--wrap=posix_memalign"

// RaceArchive returns the path of the race detector, which a program links whole, before CPUArchive.
func RaceArchive(ctx context.Context, tc Toolchain, how Interposition) (path string, err error) {
	if how == ByWrapping {
		tc.Flags = append(slices.Clip(tc.Flags), "-DWEFT_RACE_WRAP")
	}
	wanted := func(name string) bool {
		return isForRaces(name) && (how != NoInterposition || name != "src/race/interpose.c")
	}
	return tc.cached(ctx, fmt.Sprint("runtime-race", how), func(scratch string) ([]ar.Member, error) { return tc.build(ctx, scratch, wanted) })
}

func isForRaces(source string) bool { return strings.HasPrefix(source, "src/race/") }

// CallsGPU reports whether an object, or an archive of them, may need more than CPUArchive has.
func CallsGPU(object []byte) bool {
	return bytes.Contains(object, []byte("weft_rt_gpu_")) || bytes.Contains(object, []byte("weft_rt_managed_"))
}

// cached returns the path of an archive. gather makes its members, and may use the new folder scratch.
func (tc Toolchain) cached(ctx context.Context, kind string, gather func(scratch string) ([]ar.Member, error)) (string, error) {
	folder, err := cache.Name(kind, sources, slices.Concat([]string{tc.Clang, tc.Version}, compileFlags, tc.Flags)...)
	if err != nil {
		return "", err
	}
	const name = "libweft.a"
	dir, err := cache.Folder(ctx, folder, func(dir string) error {
		scratch := filepath.Join(dir, "scratch")
		members, err := gather(scratch)
		if err != nil {
			return err
		}
		archive, err := ar.Write(members)
		if err != nil {
			return err
		}
		return errors.Join(os.RemoveAll(scratch), os.WriteFile(filepath.Join(dir, name), archive, 0o644))
	})
	if err != nil {
		return "", fmt.Errorf("cannot build weft's runtime: %w", err)
	}
	return filepath.Join(dir, name), nil
}

// build compiles the wanted sources in the new folder scratch.
func (tc Toolchain) build(ctx context.Context, scratch string, wanted func(source string) bool) ([]ar.Member, error) {
	if err := os.CopyFS(scratch, sources); err != nil {
		return nil, err
	}
	names, err := fs.Glob(sources, "src/*/*.c")
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !wanted(name) })
	members := make([]ar.Member, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		group.Go(func() (err error) {
			members[i], err = tc.compile(ctx, filepath.Join(scratch, name))
			return err
		})
	}
	return members, group.Wait()
}

// compile has clang write no file, so that a full disk is an error that the cache can recognise.
func (tc Toolchain) compile(ctx context.Context, source string) (ar.Member, error) {
	scratch := filepath.Dir(filepath.Dir(source))
	// The prefix map keeps the scratch folder's name out of the object.
	files := []string{"-ffile-prefix-map=" + scratch + "=weft", "-c", source, "-o", "-"}
	cmd := exec.CommandContext(ctx, tc.Clang, slices.Concat(compileFlags, tc.Flags, files)...)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	object, err := cmd.Output()
	if err != nil {
		return ar.Member{}, fmt.Errorf("%s on %s: %w\n%s", tc.Clang, filepath.Base(source), err, &complaints)
	}
	return ar.Member{Name: strings.TrimSuffix(filepath.Base(source), ".c") + ".o", Object: object}, nil
}
