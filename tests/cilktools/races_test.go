package cilktools

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/directive"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

func glob(t *testing.T, pattern string) []string {
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return files
}

var ownFlags = regexp.MustCompile(`(?m)^// flags: (.*)`)

func flagsFor(t *testing.T, source string) []string {
	text, err := os.ReadFile(source)
	testenv.Check(t, err)
	flags := []string{"-w"}
	if filepath.Ext(source) == ".cpp" {
		flags = append(flags, "--driver-mode=g++")
	}
	if own := ownFlags.FindSubmatch(text); own != nil {
		flags = append(flags, strings.Fields(string(own[1]))...)
	}
	return flags
}

func markedLines(t *testing.T, source string) (marked []place) {
	text, err := os.ReadFile(source)
	testenv.Check(t, err)
	for i, line := range strings.Split(string(text), "\n") {
		if strings.HasSuffix(line, "// race") {
			marked = append(marked, place{filepath.Base(source), i + 1})
		}
	}
	return marked
}

func expectMarkedRaces(t *testing.T, source string, flags ...string) {
	got := cprog.Weft(t, "-fsanitize=cilk").With(flags...).With(flagsFor(t, source)...).Verifying().Build(t, source).Run(t)
	marked, named := markedLines(t, source), map[place]bool{}
	for _, r := range reportedRaces(t, got) {
		if named[r[0]], named[r[1]] = true, true; !slices.Contains(marked, r[0]) || !slices.Contains(marked, r[1]) {
			t.Errorf("a false alarm: %v", r)
		}
	}
	for _, at := range marked {
		if !named[at] {
			t.Errorf("no report names %v", at)
		}
	}
	for _, want := range directive.Read(t, source, "report") {
		if !want.Pattern.MatchString(got.Stderr) {
			t.Errorf("%v: no report says so", want)
		}
	}
	if t.Failed() {
		t.Log(got.Stderr)
	}
}

func TestMarkedRaces(t *testing.T) {
	for _, source := range glob(t, "testdata/races/*") {
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(filepath.Base(source)+level, func(t *testing.T) {
				t.Parallel()
				expectMarkedRaces(t, source, level)
			})
		}
	}
}

func TestStaticLinkSeesTheLibrarysBlocks(t *testing.T) {
	t.Parallel()
	expectMarkedRaces(t, "testdata/races/heap.c", "-O1", "-static")
}

// expectSameOutput holds a program that has no race against its serial elision.
func expectSameOutput(t *testing.T, source string, flags ...string) {
	language := flagsFor(t, source)
	want := cprog.Weft(t, "-O0", "-fweft-target=serial").With(language...).Build(t, source).Run(t, "small")
	cprog.Weft(t, flags...).With(language...).Verifying().Build(t, source).Env("CILKSCALE_OUT="+os.DevNull).Expect(t, want, "small")
}

func TestToolsKeepResults(t *testing.T) {
	for _, name := range []string{"spawn_forms.c", "for_edges.c", "reducer_forms.c", "exceptions.cpp"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectSameOutput(t, "../cilk/testdata/programs/"+name, "-O2", "-fsanitize=cilk")
			expectSameOutput(t, "../cilk/testdata/programs/"+name, "-O0", "-fcilktool=cilkscale")
		})
	}
}

func TestScripts(t *testing.T) {
	clang, path, cache := testenv.Clang(t), testenv.PathWithWeft(t), t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, path, "WEFT_CLANG="+clang, "WEFT_CACHE="+cache)
			return nil
		},
	})
}
