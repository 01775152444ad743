// Package cprog builds C programs, runs them and compares what they print, for tests and benchmarks
// that hold weft against clang. The source of a program is one file, or a folder whose files are
// compiled one by one and then linked.
package cprog

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft-compiler/weft/internal/test/testenv"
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

// TryBuild compiles and links source, in one command if it is one file. The program lasts as long as the test.
func (c Compiler) TryBuild(t testing.TB, source string) (Program, error) {
	t.Helper()
	if files := filesOf(t, source); len(files) == 1 {
		return Objects{compiler: c, source: source}.tryLink(t, files...)
	}
	objects, err := c.tryCompile(t, source)
	if err != nil {
		return Program{}, err
	}
	return objects.tryLink(t)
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
	r := Clang(t, flags...).Build(t, source).Env(DemandsOf(t, source).Environment(t)...).Run(t, "small")
	if r.Code < 0 || r.Stdout == "" {
		t.Fatalf("clang's own build must print something and exit: %s\n%s", r.Status, r.Stderr)
	}
	return r
}
