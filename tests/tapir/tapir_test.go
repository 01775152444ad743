// Package tapir tests the IR that weft takes from others: typed pointers, Tapir's and OpenCilk's.
package tapir

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}

func compile(t *testing.T, path string, opts weft.Options) []byte {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	result, err := weft.Compile(path, source, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result.IR
}

// expectation returns what follows "; key: " in a file, or "".
func expectation(t *testing.T, path, key string) string {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(source), "; "+key+": ")
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

// requireEveryLLVMReads also fails on a warning, which is all that bad debug information gets.
func requireEveryLLVMReads(t *testing.T, ir []byte) {
	t.Helper()
	for _, version := range []string{"16", "19", "22"} {
		assemble := exec.Command(testenv.Tool(t, "llvm-as-"+version), "-o", os.DevNull)
		assemble.Stdin = bytes.NewReader(ir)
		if out, err := assemble.CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("LLVM %s: %v\n%s", version, err, out)
		}
	}
}

func TestPrograms(t *testing.T) {
	for _, path := range glob(t, "*.ll") {
		for _, target := range weft.Targets() {
			for _, level := range []string{"-O0", "-O2"} {
				t.Run(filepath.Base(path)+"/"+target+level, func(t *testing.T) {
					t.Parallel()
					requireEveryLLVMReads(t, compile(t, path, weft.Options{Target: target, Optimize: level == "-O2", VerifyEach: true}))
					compiler := cprog.Weft(t, level, "-fweft-target="+target, "-Wno-override-module", "-Wl,--no-as-needed", "-lstdc++")
					got := compiler.Build(t, path).Threads(3).Run(t)
					if want := expectation(t, path, "prints"); !got.Succeeded() || strings.TrimSpace(got.Stdout) != want {
						t.Errorf("%s, and printed\n%s\nwant\n%s\n%s", got.Status, got.Stdout, want, got.Stderr)
					}
					// The optimiser may decide that a small loop is better serial.
					if want, _ := strconv.Atoi(expectation(t, path, "parallel loops")); target == "cilk" && level == "-O0" &&
						got.Stat("parallel_loops") != want {
						t.Errorf("want %d parallel loops, got %s", want, got.Stderr)
					}
				})
			}
		}
	}
}

func TestForkJoinIsPrintedUntilItIsLowered(t *testing.T) {
	intrinsic := regexp.MustCompile(`(?m)^ .*(@llvm\.(taskframe|tapir|detached|sync)[a-z.]*|detach within|sync within)`)
	for _, path := range []string{"testdata/frames.ll", "testdata/loops.ll"} {
		source, _ := os.ReadFile(path)
		want, got := intrinsic.FindAll(source, -1), intrinsic.FindAll(compile(t, path, weft.Options{}), -1)
		if len(want) == 0 || len(got) != len(want) {
			t.Errorf("%s has %d lines of fork-join, and %d are printed", path, len(want), len(got))
		}
	}
}

var typedPointer = regexp.MustCompile(`[\w\])}>]\*[ ,)*\n]|\.p0i8`)

func TestClang14(t *testing.T) {
	old := testenv.Tool(t, "clang-14")
	for _, source := range glob(t, "typed.c*") {
		for _, flags := range [][]string{{"-O0", "-g"}, {"-O2", "-g"}, {"-O2", "-Xclang", "-disable-llvm-passes"}} {
			t.Run(filepath.Base(source)+strings.Join(flags, ""), func(t *testing.T) {
				t.Parallel()
				path := filepath.Join(t.TempDir(), "typed.ll")
				if out, err := exec.Command(old, append(flags, "-fPIC", "-S", "-emit-llvm", "-o", path, source)...).CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				upgraded := compile(t, path, weft.Options{})
				if left := typedPointer.Find(upgraded); left != nil {
					t.Errorf("a typed pointer is left: %s", left)
				}
				requireEveryLLVMReads(t, upgraded)
				link := []string{"-O2", "-Wl,--no-as-needed", "-lstdc++"}
				want := cprog.Clang(t, link...).Build(t, source).Run(t)
				cprog.Weft(t, link...).With("-fweft-no-cost-model").Verifying().Build(t, path).Threads(2).Expect(t, want)
			})
		}
	}
}
