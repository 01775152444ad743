// Package hpvm tests dataflow graphs from source to program. To add a test, put a program that checks
// itself in testdata/programs, or a fault in testdata/errors.
package hpvm

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

func expectOK(t *testing.T, source string, flags ...string) {
	t.Run(strings.Join(flags, ""), func(t *testing.T) {
		compiler := cprog.Weft(t, flags...).With("-lm").Verifying()
		if filepath.Ext(source) == ".cpp" {
			compiler = compiler.With("--driver-mode=g++")
		}
		program := compiler.Build(t, source)
		for _, threads := range []int{1, 2, 7} {
			if got := program.Threads(threads).Run(t); !got.Succeeded() || got.Stdout != "ok\n" {
				t.Fatalf("on %d threads: %s\n%s%s", threads, got.Status, got.Stdout, got.Stderr)
			}
		}
	})
}

func TestPrograms(t *testing.T) {
	sources, err := filepath.Glob("testdata/programs/*.c*")
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	// Each program meets both levels, and one of the targets.
	optimized := [][]string{
		{"-O2", "-fweft-target=openmp"}, {"-O2", "-g", "-fweft-no-cost-model"}, {"-O3"}, {"-O2", "-g"}, {"-O2", "-fweft-target=serial"},
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			expectOK(t, source, "-O0", "-g")
			expectOK(t, source, cprog.OneOf(source, optimized...)...)
		})
	}
}

func TestOldestClang(t *testing.T) {
	t.Setenv("WEFT_CLANG", testenv.Tool(t, "clang-16"))
	expectOK(t, "testdata/programs/allocation.c", "-O2", "-g")
}

func TestStagesOverlap(t *testing.T) {
	if got := cprog.Weft(t, "-O2").Build(t, "testdata/overlap.c").Threads(2).Run(t); !got.Succeeded() {
		t.Fatalf("the stages did not meet: %s\n%s", got.Status, got.Stderr)
	}
}

const prelude = `#include <hpvm.h>
#define NODE __hpvm__createNodeND
void pass(long x) { __hpvm__return(1, x); }
void one(void) { __hpvm__return(1, 1); }
// root follows.
`

var blame = regexp.MustCompile(`(?m)// error: (.*)$`)

func TestFaults(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/errors/faults.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			text := prelude + string(file.Data) + "void run(void *args) { __hpvm__launch(0, root, args); }\n"
			source, object := filepath.Join(t.TempDir(), file.Name), filepath.Join(t.TempDir(), "out.o")
			if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			at := blame.FindStringSubmatchIndex(text)
			line, words := 1+strings.Count(text[:at[0]], "\n"), text[at[2]:at[3]]
			result, _ := cprog.Weft(t, fmt.Sprint("-O", i%2*2)).Invoke(t, "-c", source, "-o", object)
			want := regexp.MustCompile(fmt.Sprintf(`%s:%d:\d+: error: .*%s`, regexp.QuoteMeta(file.Name), line, regexp.QuoteMeta(words)))
			if result.Code != 1 || !want.MatchString(result.Stderr) {
				t.Errorf("want status 1 and %s, got %s:\n%s", want, result.Status, result.Stderr)
			}
			if _, err := os.Stat(object); err == nil {
				t.Error("an object was left")
			}
		})
	}
}

func TestScripts(t *testing.T) {
	clang, weft := testenv.Clang(t), testenv.Weft(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(weft)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("CLANG", clang)
			env.Setenv("WEFT_CLANG", clang)
			for _, name := range []string{"WEFT_CACHE", "XDG_CACHE_HOME", "HOME"} { // the other tests have built the runtime
				env.Setenv(name, os.Getenv(name))
			}
			return nil
		},
	})
}
