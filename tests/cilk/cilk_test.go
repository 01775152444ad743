// Package cilk holds Cilk programs against clang's builds of their serial elisions. To add a test,
// put a program in testdata/programs, or a misuse in testdata/errors.
package cilk

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/directive"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

func programs(t *testing.T) []string {
	sources, err := filepath.Glob("testdata/programs/*.c*")
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	return sources
}

func isCXX(source string) bool { return filepath.Ext(source) == ".cpp" }

func languageFlags(source string) []string {
	if isCXX(source) {
		return []string{"--driver-mode=g++", "-w"}
	}
	return []string{"-w", "-lm"}
}

// elision returns what clang's build of the serial elision does.
func elision(t *testing.T, source string) cprog.Result {
	want := cprog.Clang(t, "-O1", "-Itestdata/serial").With(languageFlags(source)...).Build(t, source).Run(t, "small")
	if !want.Succeeded() || want.Stdout == "" {
		t.Fatalf("the serial elision must print something and succeed: %s\n%s", want.Status, want.Stderr)
	}
	return want
}

// matchElision builds the program with each list of flags.
func matchElision(t *testing.T, source string, variants ...[]string) {
	language, want := languageFlags(source), elision(t, source)
	for _, flags := range variants {
		t.Run(strings.Join(flags, ""), func(t *testing.T) {
			program := cprog.Weft(t, flags...).With(language...).Verifying().Build(t, source)
			for _, threads := range []int{1, 2, 7} {
				program.Threads(threads).Expect(t, want, "small")
			}
		})
	}
}

func TestPrograms(t *testing.T) {
	// Each program meets both levels, and one of the other targets. The soak test tries all.
	others := [][]string{
		{"-O3", "-fweft-target=openmp"}, {"-O0", "-g", "-fweft-target=serial"},
		{"-O0", "-g", "-fweft-target=openmp"}, {"-O3", "-fweft-target=serial"},
	}
	for _, source := range programs(t) {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			matchElision(t, source, []string{"-O3"}, []string{"-O0", "-g"}, cprog.OneOf(source, others...))
		})
	}
}

func TestNestsAreRescheduled(t *testing.T) {
	if isl.Available() != nil {
		testenv.Missing(t, "isl")
	}
	const source = "testdata/programs/nests.c"
	remarks := cprog.Weft(t, "-O3", "-Rpass=weft-polyhedral").Build(t, source).Remarks
	for _, want := range directive.Read(t, source, "remark") {
		here := cprog.RemarksAt(want, remarks)
		if !slices.ContainsFunc(here, func(r cprog.Remark) bool {
			return want.Pattern.MatchString(r.Message) && strings.Contains(r.Message, "in parallel")
		}) {
			t.Errorf("%v: want that, and run in parallel; got %v", want, here)
		}
	}
}

func TestOtherClangs(t *testing.T) {
	for _, clang := range []string{"clang-16", "clang-19"} {
		t.Run(clang, func(t *testing.T) {
			t.Setenv("WEFT_CLANG", testenv.Tool(t, clang))
			for i, name := range []string{"spawn_forms.c", "for_edges.c", "jumps_and_lifetimes.c", "reducer_forms.c", "exceptions.cpp"} {
				matchElision(t, "testdata/programs/"+name, []string{fmt.Sprint("-O", i%2*2), "-g"})
			}
		})
	}
}

const prelude = "#include <cilk/cilk.h>\nint x, f(int); void zero(void *), plus(void *, void *);\n"

func TestMisuses(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/errors/misuses.txtar")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, file := range archive.Files {
		texts[file.Name] = prelude + string(file.Data)
	}
	for _, source := range cprog.Sources(t, "testdata/errors") {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(source)] = string(text)
	}
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectRefusal(t, name, text)
		})
	}
}

var blame = regexp.MustCompile(`(?m)// error:? ?(.*)$`)

func expectRefusal(t *testing.T, name, text string) {
	source, object := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), "out.o")
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	at := blame.FindStringSubmatchIndex(text)
	line, words := 1+strings.Count(text[:at[0]], "\n"), text[at[2]:at[3]]
	result, _ := cprog.Weft(t).Invoke(t, "-c", source, "-o", object)
	want := regexp.MustCompile(fmt.Sprintf(`%s:%d:\d+: error: .*%s`, regexp.QuoteMeta(name), line, regexp.QuoteMeta(words)))
	if result.Code != 1 || !want.MatchString(result.Stderr) {
		t.Errorf("want status 1 and %s, got %s:\n%s", want, result.Status, result.Stderr)
	}
	if _, err := os.Stat(object); err == nil {
		t.Error("an object was left")
	}
}

func TestScripts(t *testing.T) {
	clang, weft, cache := testenv.Clang(t), testenv.Weft(t), t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(weft)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("CLANG", clang)
			env.Setenv("WEFT_CLANG", clang)
			env.Setenv("WEFT_CACHE", cache)
			return nil
		},
	})
}
