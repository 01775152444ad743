// Package cprog builds C programs, runs them and compares what they print, for tests and benchmarks
// that hold weft against clang. The source of a program is one file, or a folder whose files are
// compiled one by one and then linked.
package cprog

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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
	testenv.Check(t, err)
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

// Objects is a program that is compiled, and can be linked in several ways. It lasts as long as the test.
type Objects struct {
	Paths []string

	compiler Compiler
	source   string
	remarks  []Remark
}

// Compile makes an object of each file of source.
func (c Compiler) Compile(t testing.TB, source string) Objects {
	t.Helper()
	objects, err := c.tryCompile(t, source)
	testenv.Check(t, err)
	return objects
}

func (c Compiler) tryCompile(t testing.TB, source string) (Objects, error) {
	t.Helper()
	o, dir := Objects{compiler: c, source: source}, t.TempDir()
	for _, file := range filesOf(t, source) {
		path := filepath.Join(dir, filepath.Base(file)+".o")
		r, err := c.Invoke(t, "-c", file, "-o", path)
		if err != nil {
			return o, err
		}
		o.Paths = append(o.Paths, path)
		o.remarks = append(o.remarks, ParseRemarks(r.Stderr)...)
	}
	return o, nil
}

// Link makes a program of o and of any more inputs.
func (o Objects) Link(t testing.TB, inputs ...string) Program {
	t.Helper()
	p, err := o.tryLink(t, inputs...)
	testenv.Check(t, err)
	return p
}

func (o Objects) tryLink(t testing.TB, inputs ...string) (Program, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), Name(o.source))
	r, err := o.compiler.With(o.Paths...).With(inputs...).Invoke(t, "-lm", "-lpthread", "-o", path)
	remarks := slices.Concat(o.remarks, ParseRemarks(r.Stderr))
	return Program{Remarks: remarks, path: path, builtBy: o.compiler.With(o.source), limit: runLimit}, err
}

// Reordered links o, which must be for the cilk target, with a scheduler that runs the iterations of
// each parallel loop on one thread and out of order. A race between iterations then shows in every run.
// It returns the program set to run them in reverse, and set to shuffle them by seed.
func (o Objects) Reordered(t testing.TB, seed uint64, inputs ...string) []Program {
	t.Helper()
	p := o.Link(t, append([]string{reorderingScheduler(t)}, inputs...)...)
	return []Program{p.Env("WEFT_TEST_ORDER=reverse"), p.Env(fmt.Sprint("WEFT_TEST_ORDER=", seed))}
}

// reorderingScheduler compiles the scheduler once per test binary, into the folder of the weft command.
func reorderingScheduler(t testing.TB) string {
	t.Helper()
	clang, source := Clang(t, "-O2", "-D_GNU_SOURCE"), testenv.Source(t, "runtime/testdata/reorder.c")
	object := filepath.Join(filepath.Dir(testenv.Weft(t)), "reorder.o")
	scheduler.Do(func() { _, scheduler.err = clang.Invoke(t, "-c", source, "-o", object) })
	testenv.Check(t, scheduler.err)
	return object
}

var scheduler struct {
	sync.Once
	err error
}
