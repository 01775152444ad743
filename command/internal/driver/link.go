package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/backend/cuda"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/internal/system/ar"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/runtime"
)

// linkArgs are the arguments for clang that add weft's runtime to a link. Any object might need it,
// whatever this command's flags, so it is always offered, and costs nothing where it is not used.
func (b *build) linkArgs(ctx context.Context, plan clangjob.Plan) ([]string, error) {
	link := plan.Link
	if link.Has("-r", "--relocatable") {
		return nil, nil
	}
	build := runtime.CPUArchive
	if b.mayCallGPU(plan) {
		build = runtime.Archive
	}
	archive, err := build(ctx, toolchainOf(b.clang, abiFlags(b.clangArgs)))
	if err != nil {
		return nil, err
	}
	args, err := b.detectorArgs(ctx, link)
	if err != nil {
		return nil, err
	}
	args = append(args, "-Xlinker", archive)
	if !link.Has("-lc") { // -nostdlib and its kin: the user lists the libraries
		return args, nil
	}
	if link.Has("-shared") {
		args = append(args, "-Wl,-z,nodelete") // workers outlive a dlclose
	} else {
		args = append(args, "-Wl,-u,"+runtime.StatsSymbol)
	}
	libraries := "-lm,-lpthread,-ldl"
	// Under -fopenmp clang adds a library of its own choice, and each has the GOMP entry points.
	if !link.Has("-lomp", "-liomp5", "-lgomp") && (b.options.Target == "openmp" || findsLibgomp(link)) {
		libraries = "-lgomp," + libraries
	}
	return append(args, "-Wl,--push-state,--as-needed,"+libraries+",--pop-state"), nil
}

// printLinkFlags prints linkArgs, for another compiler to make the link that the other flags describe.
func (b *build) printLinkFlags(ctx context.Context) error {
	b.clangArgs = appendOptions(b.clangArgs, []string{"-Wl,--as-needed"}) // any input for the linker will do
	plan, ok := b.plan(ctx)
	if !ok || plan.Link == nil {
		fmt.Fprint(os.Stderr, plan.Diagnostics)
		return errors.New("--print-link-flags goes only with the flags of a link for Linux")
	}
	args, err := b.linkArgs(ctx, plan)
	if err == nil {
		_, err = fmt.Println(clangjob.Quote(args))
	}
	return err
}

func toolchainOf(clang toolchain.Clang, flags []string) runtime.Toolchain {
	return runtime.Toolchain{Clang: clang.Path, Version: clang.Version, Flags: flags}
}

func findsLibgomp(link clangjob.Job) bool {
	name := "libgomp.so"
	if link.Has("-static") {
		name = "libgomp.a"
	}
	return slices.ContainsFunc(link.Joined("-L"), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// abiFlags picks out the flags that the runtime must be compiled with, to link and run with the rest.
func abiFlags(args []string) []string {
	var picked []string
	for i, arg := range args {
		switch name, value, joined := strings.Cut(arg, "="); name {
		case "-m32", "-m64", "-mx32", "-mabi", "-mfloat-abi", "--gcc-toolchain", "--gcc-install-dir":
			picked = append(picked, arg)
		case "-target", "--target", "--sysroot", "-isysroot":
			if joined {
				picked = append(picked, arg)
			} else {
				picked = append(picked, args[i:min(i+2, len(args))]...)
			}
		case "-fsanitize", "-fno-sanitize":
			for sanitizer := range strings.SplitSeq(value, ",") {
				// Only these two report false errors beside code that is not instrumented.
				if sanitizer == "thread" || sanitizer == "memory" || sanitizer == "all" {
					picked = append(picked, name+"="+sanitizer)
				}
			}
		}
	}
	return picked
}

// withoutRuntime finishes a command whose runtime could not be built.
func (b *build) withoutRuntime(ctx context.Context, link clangjob.Job, cause error) error {
	if interrupted(ctx, cause) || b.strict || b.options.Tool != "" {
		return cause
	}
	warn(firstLine(cause.Error()) + "; building with clang alone; see weft doctor")
	b.clangArgs = appendOptions(b.clangArgs, b.elisionOptions())
	return b.clangAlone(ctx, link)
}

func (b *build) linker(ctx context.Context, job clangjob.Job) *exec.Cmd {
	cmd := command(ctx, b.fitted(job)...)
	b.confine(cmd)
	return cmd
}

func (b *build) link(ctx context.Context, job clangjob.Job) error {
	b.trace(os.Stderr, job)
	err := attend(ctx, b.linker(ctx, job))
	if err == nil {
		return nil
	}
	removeOutput(job)
	if status, ok := errors.AsType[ExitStatus](err); ok {
		return fmt.Errorf("linker command failed with exit code %d (use -v to see invocation)", int(status))
	}
	return fmt.Errorf("cannot run the linker: %w", err)
}

// systemLibraries are those that clang adds to a link, and their usual company.
var systemLibraries = strings.Fields("c m mvec dl rt pthread resolv atomic gcc gcc_s gcc_eh stdc++ c++ c++abi unwind omp gomp")

// mayCallGPU reports whether a link may need the runtime's part for the GPU, which is otherwise not worth
// building. It says yes whenever it cannot tell at a glance.
func (b *build) mayCallGPU(plan clangjob.Plan) bool {
	jobs := slices.Concat(plan.Units...)
	if b.printLink || b.options.Target == cuda.Name || slices.ContainsFunc(jobs, func(job clangjob.Job) bool { return !job.ReadsSource() }) ||
		plan.Link.HasPrefix("@", "-T", "--script", "--library") ||
		slices.ContainsFunc(plan.Link.Joined("-l"), func(name string) bool { return !slices.Contains(systemLibraries, name) }) {
		return true
	}
	budget := int64(16 << 20) // of bytes to read
	return slices.ContainsFunc(plan.Link[1:], func(word string) bool {
		info, err := os.Stat(word)
		if err != nil || !info.Mode().IsRegular() || word == plan.Link.Output() {
			return false
		}
		if budget -= info.Size(); budget < 0 {
			return true
		}
		data, _ := os.ReadFile(word)
		known := len(data) == 0 || bytes.HasPrefix(data, []byte("\x7fELF")) || bytes.HasPrefix(data, []byte(ar.Magic))
		return !known || runtime.CallsGPU(data)
	})
}
