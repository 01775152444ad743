// Package programs holds whole C and C++ programs against clang's builds of them. To add a test, put a
// program in testdata; it is run with the argument "small". Its comments can demand more:
//
//	// check: parallel        some loop runs in parallel
//	// flags: -ffast-math     both compilers get these flags
//	code  // remark: TEXT     a remark of success at this line contains TEXT
//	code  // missed: TEXT     so does a remark of a miss, and no loop here is parallelised
//
// TEXT may also name the pass, as in "weft-parallelize". A line can carry several demands.
package programs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/cprog"
)

// A variant is one way for weft to build a program.
type variant struct {
	name  string
	flags []string
	// native adds -g -march=native, for the reference too.
	native bool
	// inspected holds the build to the program's demands.
	inspected bool
}

const noCostModel = "-fweft-no-cost-model"

var variants = []variant{
	{name: "default"},
	{name: "cilk", flags: []string{noCostModel, "-Rpass=weft", "-Rpass-missed=weft"}, inspected: true},
	{name: "openmp-native", flags: []string{noCostModel, "-fweft-target=openmp"}, native: true},
	{name: "serial", flags: []string{noCostModel, "-fweft-target=serial"}},
}

func TestPrograms(t *testing.T) {
	cxx, err := filepath.Glob("testdata/*.cpp")
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range append(cprog.Sources(t, "testdata", "../../bench/everyday"), cxx...) {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			testProgram(t, source)
		})
	}
}

func testProgram(t *testing.T, source string) {
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	demands := parseDemands(string(text))
	references := map[bool]cprog.Result{}
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			flags := append([]string{"-O3"}, demands.flags...)
			if filepath.Ext(source) == ".cpp" {
				flags = append(flags, "--driver-mode=g++")
			}
			if v.native {
				flags = append(flags, "-g", "-march=native")
			}
			if _, ok := references[v.native]; !ok {
				references[v.native] = reference(t, source, flags)
			}
			program := cprog.Weft(t, flags...).With(v.flags...).Verifying().Build(t, source)
			var last cprog.Result
			for _, threads := range []int{1, 2, 7} {
				last = program.Threads(threads).Expect(t, references[v.native], "small")
			}
			if v.inspected {
				for _, complaint := range demands.unmet(source, program.Remarks, last) {
					t.Error(complaint)
				}
			}
		})
	}
}

func reference(t *testing.T, source string, flags []string) cprog.Result {
	clang := cprog.Clang(t)
	for _, flag := range flags {
		if !strings.HasPrefix(flag, "-fweft") {
			clang = clang.With(flag)
		}
	}
	r := clang.Build(t, source).Run(t, "small")
	if r.Code < 0 || r.Stdout == "" {
		t.Fatalf("clang's own build must print something and exit: %s\n%s", r.Status, r.Stderr)
	}
	return r
}
