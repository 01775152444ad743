//go:build soak

package toolchains

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

type toolchain struct {
	name, clang string
	flags       []string
	emulator    []string
	unfit       []string // programs that are not valid C there
}

var toolchains = []toolchain{
	{name: "clang-16", clang: "clang-16"},
	{name: "clang-19", clang: "clang-19"},
	{name: "clang-22", clang: "clang-22"},
	{name: "clang-23", clang: "../../.tools/clang-23/bin/clang"},
	{name: "aarch64", clang: "clang-22", flags: []string{"--target=aarch64-linux-gnu"},
		emulator: []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}},
	// The x87 rounds wherever a value happens to be spilled, so no two builds need agree on it.
	{name: "i386", clang: "clang-22", flags: []string{"-m32", "-msse2", "-mfpmath=sse"}, unfit: []string{"for_edges.c"}},
}

func TestToolchains(t *testing.T) {
	for _, tc := range toolchains {
		t.Run(tc.name, func(t *testing.T) {
			t.Setenv("WEFT_CLANG", testenv.Tool(t, tc.clang))
			if tc.emulator != nil {
				testenv.Tool(t, tc.emulator[0])
			}
			tc.matchClang(t, "../programs/testdata/*.c*")
			tc.matchClang(t, "../programs/testdata/faults/folded_*.c")
			tc.matchClang(t, "../cilk/testdata/programs/*.c*", "-I../cilk/testdata/serial")
		})
	}
}

// matchClang builds each program with weft and with clang alone. They take turns at the targets.
func (tc toolchain) matchClang(t *testing.T, pattern string, referenceFlags ...string) {
	sources, err := filepath.Glob(pattern)
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs match %s: %v", pattern, err)
	}
	variants := [][]string{{"-fweft-target=cilk"}, {"-fweft-target=cilk", "-g"}, {"-fweft-target=openmp"}}
	for _, source := range sources {
		if slices.Contains(tc.unfit, filepath.Base(source)) {
			continue
		}
		t.Run(filepath.Base(source), func(t *testing.T) {
			flags := slices.Concat(tc.flags, []string{"-O3", "-w"}, cprog.DemandsOf(t, source).Flags)
			if tc.emulator != nil {
				flags = slices.DeleteFunc(flags, func(flag string) bool { return flag == "-march=native" })
			}
			if filepath.Ext(source) == ".cpp" {
				flags = append(flags, "--driver-mode=g++")
			}
			clangFlags := slices.DeleteFunc(slices.Concat(flags, referenceFlags), func(flag string) bool { return strings.HasPrefix(flag, "-fweft") })
			want := tc.run(t, build(t, cprog.Clang(t, clangFlags...), source), 1)
			weft := cprog.Weft(t, flags...).With("-fweft-no-cost-model").With(cprog.OneOf(source, variants...)...).Verifying()
			program := build(t, weft, source)
			for _, threads := range []int{1, 3} {
				if diff := cmp.Diff(want, tc.run(t, program, threads)); diff != "" {
					t.Fatalf("%s, on %d threads (-clang +weft):\n%s", weft, threads, diff)
				}
			}
		})
	}
}

func build(t *testing.T, compiler cprog.Compiler, source string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if _, err := compiler.Invoke(t, source, "-lm", "-lpthread", "-o", program); err != nil {
		t.Fatal(err)
	}
	return program
}

// run returns the lines that a program prints. It must print some, and succeed.
func (tc toolchain) run(t *testing.T, program string, threads int) []string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // only turns a hang into a failure
	defer cancel()
	argv := slices.Concat(tc.emulator, []string{program, "small"})
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprint("WEFT_NUM_THREADS=", threads)), t.Output()
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("%v on %d threads: %v\n%s", argv, threads, err, out)
	}
	return strings.Split(string(out), "\n")
}
