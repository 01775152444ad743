// Package cprog builds one-file C programs, runs them and compares what they print, for tests and
// benchmarks that hold weft against clang.
package cprog

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft-compiler/weft/internal/testenv"
)

// buildLimit only turns a hang into a failure.
const buildLimit = 10 * time.Minute

// A Compiler is a command with its flags.
type Compiler struct {
	argv, env []string
}

// Clang returns the clang that weft itself uses.
func Clang(t testing.TB, flags ...string) Compiler {
	t.Helper()
	return Compiler{argv: []string{testenv.Clang(t)}}.With(flags...)
}

// Weft returns weft cc, which may not fall back to clang.
func Weft(t testing.TB, flags ...string) Compiler {
	t.Helper()
	env := []string{"WEFT_CLANG=" + testenv.Clang(t)}
	return Compiler{argv: []string{testenv.Weft(t), "cc", "-fweft-strict"}, env: env}.With(flags...)
}

// With returns c with more flags.
func (c Compiler) With(flags ...string) Compiler {
	c.argv = slices.Concat(c.argv, flags)
	return c
}

// Verifying returns c with weft's verifier run after every pass.
func (c Compiler) Verifying() Compiler {
	c.env = slices.Concat(c.env, []string{"WEFT_VERIFY_EACH=1"})
	return c
}

func (c Compiler) String() string { return strings.Join(slices.Concat(c.env, c.argv), " ") }

// Invoke runs the compiler on args, and returns what it printed.
func (c Compiler) Invoke(t testing.TB, args ...string) (Result, error) {
	t.Helper()
	c = c.With(args...)
	r := execute(t, c.argv, c.env, buildLimit)
	if !r.Succeeded() {
		return r, fmt.Errorf("%s: %s\n%s", c, r.Status, r.Stderr)
	}
	return r, nil
}

// TryBuild compiles and links source. The program lasts as long as the test.
func (c Compiler) TryBuild(t testing.TB, source string) (Program, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), Name(source))
	r, err := c.Invoke(t, source, "-lm", "-lpthread", "-o", path)
	return Program{Remarks: parseRemarks(r.Stderr), path: path, builtBy: c.With(source), limit: runLimit}, err
}

// Build is TryBuild for a source that must compile.
func (c Compiler) Build(t testing.TB, source string) Program {
	t.Helper()
	p, err := c.TryBuild(t, source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Reference returns what clang's build of source does with the argument "small". It leaves out weft's flags.
func Reference(t testing.TB, source string, flags ...string) Result {
	t.Helper()
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return strings.HasPrefix(flag, "-fweft") })
	r := Clang(t, flags...).Build(t, source).Run(t, "small")
	if r.Code < 0 || r.Stdout == "" {
		t.Fatalf("clang's own build must print something and exit: %s\n%s", r.Status, r.Stderr)
	}
	return r
}

// Sources lists the C files in dirs, each of which must hold some.
func Sources(t testing.TB, dirs ...string) []string {
	t.Helper()
	var all []string
	for _, dir := range dirs {
		found, err := filepath.Glob(filepath.Join(dir, "*.c"))
		if err != nil || len(found) == 0 {
			t.Fatalf("found no C programs in %s", dir)
		}
		all = append(all, found...)
	}
	return all
}

// Name returns the name of the program in source.
func Name(source string) string {
	return strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
}
