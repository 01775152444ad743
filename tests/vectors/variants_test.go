//go:build amd64

// Package vectors tests the variants that new code gets for wider vectors than its build names.
package vectors

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

const source = "testdata/variants.c"

func weft(t *testing.T, flags ...string) cprog.Compiler {
	return cprog.Weft(t, "-O2", "-fweft-no-cost-model").With(flags...).Verifying()
}

// output returns the path of what a compiler makes of a source.
func output(t *testing.T, compiler cprog.Compiler, args ...string) string {
	path := filepath.Join(t.TempDir(), "out")
	_, err := compiler.With(args...).Invoke(t, "-o", path)
	testenv.Check(t, err)
	return path
}

func assembly(t *testing.T, compiler cprog.Compiler, source string) string {
	text, err := os.ReadFile(output(t, compiler, "-S", source))
	testenv.Check(t, err)
	return string(text)
}

func TestEachProcessorGetsTheSameBits(t *testing.T) {
	t.Parallel()
	want, path := cprog.Reference(t, source, "-O2"), output(t, weft(t, "-g"), source, "-lm")
	for _, level := range []string{"", "sse2", "avx2", "avx512"} {
		for _, threads := range []int{1, 3} {
			if got := cprog.ProgramAt(path).Threads(threads).Env("WEFT_VECTORS="+level).Expect(t, want); got.Stat("parallel_loops") == 0 {
				t.Errorf("no loop ran in parallel with %q", level)
			}
		}
	}
	if got := cprog.ProgramAt(path).Env("WEFT_VECTORS=mmx").Expect(t, want); !strings.Contains(got.Stderr, "WEFT_VECTORS") {
		t.Errorf("no warning of a bad setting, but %q", got.Stderr)
	}
	// The last has AVX2, but its kernel would not save the registers.
	for cpu, usesAVX2 := range map[string]bool{"qemu64": false, "Nehalem": false, "SandyBridge": false, "Haswell": true, "Haswell,-xsave": false} {
		t.Run(cpu, func(t *testing.T) {
			qemu, trace := cprog.ProgramAt(testenv.Tool(t, "qemu-x86_64")), filepath.Join(t.TempDir(), "trace")
			got := qemu.Threads(3).Env("WEFT_VECTORS=avx512").Expect(t, want, "-cpu", cpu, "-d", "in_asm", "-D", trace, path)
			ran, err := os.ReadFile(trace)
			testenv.Check(t, err)
			if has := strings.Contains(string(ran), "product.avx2"); has != usesAVX2 || got.Stat("parallel_loops") == 0 {
				t.Errorf("AVX2 ran: %v, want %v; %s", has, usesAVX2, got.Stderr)
			}
		})
	}
}

func TestIdleLanesRaiseNothing(t *testing.T) {
	t.Parallel()
	const source = "testdata/guarded.c"
	if len(variantsIn(assembly(t, weft(t), source))) == 0 {
		t.Fatal("the loop has no variant")
	}
	for _, flag := range []string{"-DREAD_FLAGS", "-DTRAP"} {
		weft(t, flag).Build(t, source).Threads(2).Expect(t, cprog.Reference(t, source, "-O2", flag))
	}
}

var (
	variantLabel = regexp.MustCompile(`(?m)^(\w+)(?:\.[\w.]+)?\.(avx2|avx512)(?:\.\d+)?:`)
	fused        = regexp.MustCompile(`\svfn?m(add|sub)\w+`)
)

// variantsIn lists each function that has a variant, with its level.
func variantsIn(assembly string) (found []string) {
	for _, match := range variantLabel.FindAllStringSubmatch(assembly, -1) {
		found = append(found, match[1]+" "+match[2])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestWhatGetsVariants(t *testing.T) {
	t.Parallel()
	text := assembly(t, weft(t), source)
	want := []string{
		"contracted avx2", "directed avx2", "directed avx512", // only of the lanes beside the loop that has the pragma
		"lanes avx2", "lanes avx512", "product avx2", "product avx512", "smooth avx2", "smooth avx512", "unsign avx2",
	}
	if diff := cmp.Diff(want, variantsIn(text)); diff != "" {
		t.Errorf("variants (-want +got):\n%s", diff)
	}
	if instruction := fused.FindString(text); instruction != "" || !strings.Contains(text, "%zmm") {
		t.Errorf("want vectors of 512 bits and nothing fused, got %q", instruction)
	}
}

func TestFlagsAreRespected(t *testing.T) {
	both, narrow := []string{"scale avx2", "scale avx512"}, []string{"scale avx2"}
	for flag, want := range map[string][]string{
		"-mtune=skylake": both, "-fweft-target=serial": both,
		"-mno-avx512f": narrow, "-mno-fma": narrow, "-mprefer-vector-width=256": narrow, "-ffp-contract=fast": narrow, "-ffast-math": narrow,
		"-mno-avx": nil, "-mno-avx2": nil, "-mprefer-vector-width=128": nil, "-march=x86-64": nil, "-march=nehalem": nil, "-mavx": nil,
	} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			text := assembly(t, weft(t, flag), "testdata/scale.c")
			if diff := cmp.Diff(want, variantsIn(text)); diff != "" || fused.MatchString(text) {
				t.Errorf("fused: %q; variants (-want +got):\n%s", fused.FindString(text), diff)
			}
		})
	}
}
