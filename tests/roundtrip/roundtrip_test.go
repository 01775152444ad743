// Package roundtrip checks that reading and writing what clang emits changes nothing.
package roundtrip

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	writer "github.com/weft-compiler/weft/backend/llvm"
	reader "github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

const (
	duktape    = "/usr/share/duktape/duktape.c"
	stb        = "testdata/stb.c"
	exceptions = "testdata/exceptions.cpp -std=c++17"
	features   = "testdata/features.c"
	language   = "testdata/language.cpp -std=c++14"

	// unoptimised is what weft cc asks clang for.
	unoptimised = "-O2 -Xclang -disable-llvm-passes"
	arm         = "--target=aarch64-linux-gnu -march=armv8.2-a+sve -ffreestanding"
	windows     = "--target=x86_64-windows-msvc"
)

var versions = []string{"16", "19", "22"}

func TestLargePrograms(t *testing.T) {
	check(t, "22", duktape, unoptimised, "-g")
	check(t, "16", duktape, "-O0")
	check(t, "19", stb, unoptimised, "-g")
	check(t, "22", stb, "-O0")
}

func TestLanguageFeatures(t *testing.T) {
	for _, version := range versions {
		check(t, version, exceptions, unoptimised, "-g")
		check(t, version, exceptions, "-O2 -g")
		check(t, version, features, "-O0")
		check(t, version, features, "-O2 -g -ffast-math")
		check(t, version, features, "-O1 -g -fsanitize=address,undefined")
		check(t, version, features, "-O2 -g", arm)
		check(t, version, language, "-O2 -g", windows)
		check(t, version, language, unoptimised, "-fsanitize=undefined -fprofile-instr-generate -fcoverage-mapping")
	}
}

// check compiles a source with one version of clang, in a subtest of its own.
func check(t *testing.T, version string, args ...string) {
	t.Helper()
	args = strings.Fields(strings.Join(args, " "))
	t.Run(version+" "+filepath.Base(args[0])+" "+strings.Join(args[1:], " "), func(t *testing.T) {
		t.Parallel()
		original := emit(t, version, args...)
		want, got := canonical(t, version, original), canonical(t, version, rewrite(t, original))
		for i, line := range want {
			if i >= len(got) || got[i] != line {
				t.Fatalf("line %d\nwas: %s\nnow: %s", i+1, line, got[min(i, len(got)-1)])
			}
		}
		if len(got) != len(want) {
			t.Fatalf("%d lines became %d", len(want), len(got))
		}
	})
}

func emit(t testing.TB, version string, args ...string) []byte {
	t.Helper()
	if testenv.File(t, args[0]) == stb {
		testenv.File(t, "/usr/include/stb/stb_image.h")
	}
	return run(t, nil, "clang-"+version, append(args, "-w", "-S", "-emit-llvm", "-o", "-")...)
}

func rewrite(t testing.TB, text []byte) []byte {
	t.Helper()
	m, err := reader.Read("clang.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	out, err := writer.Write(m)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func canonical(t *testing.T, version string, text []byte) []string {
	t.Helper()
	return strings.Split(string(run(t, run(t, text, "llvm-as-"+version), "llvm-dis-"+version)), "\n")
}

// run also fails on a warning, which is all that LLVM gives when it drops debug information.
func run(t testing.TB, stdin []byte, tool string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, tool), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%.2000s", cmd, err, stderr.Bytes())
	}
	return out
}

func BenchmarkDuktape(b *testing.B) {
	text := emit(b, "22", strings.Fields(duktape+" -g "+unoptimised)...)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		m, err := reader.Read("duktape.ll", text)
		if err != nil {
			b.Fatal(err)
		}
		m.Print()
	}
}
