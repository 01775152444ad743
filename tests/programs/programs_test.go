// Package programs holds whole C and C++ programs against clang's builds of them. To add a test, put a
// program in testdata; it is run with the argument "small". Its comments can demand more: see
// cprog.Demands.
package programs

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft-compiler/weft/internal/cprog"
)

// A variant is one way for weft to build a program.
type variant struct {
	name  string
	flags []string
	// native adds -g -march=native, for the reference too.
	native bool
	// inspected holds the build to the program's demands, if they are for its side of the cost model.
	inspected bool
}

const noCostModel = "-fweft-no-cost-model"

var variants = []variant{
	{name: "default", flags: []string{"-Rpass=weft", "-Rpass-missed=weft"}, inspected: true},
	{name: "cilk", flags: []string{noCostModel, "-Rpass=weft", "-Rpass-missed=weft"}, inspected: true},
	{name: "openmp-native", flags: []string{noCostModel, "-fweft-target=openmp"}, native: true},
	{name: "serial", flags: []string{noCostModel, "-fweft-target=serial"}},
}

func TestPrograms(t *testing.T) {
	cxx, err := filepath.Glob("testdata/*.cpp")
	if err != nil {
		t.Fatal(err)
	}
	for i, source := range append(cprog.Sources(t, "testdata", "../../bench/everyday"), cxx...) {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			testProgram(t, source, variantsFor(i))
		})
	}
}

// variantsFor leaves the last variant to every third program, as it only takes the runtime away.
func variantsFor(i int) []variant {
	if i%3 == 0 {
		return variants
	}
	return variants[:len(variants)-1]
}

func testProgram(t *testing.T, source string, variants []variant) {
	demands := cprog.DemandsOf(t, source)
	references := map[bool]cprog.Result{}
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			flags := append([]string{"-O3"}, demands.Flags...)
			if v.native {
				flags = append(flags, "-g", "-march=native")
			}
			if _, ok := references[v.native]; !ok {
				references[v.native] = cprog.Reference(t, source, flags...)
			}
			program := cprog.Weft(t, flags...).With(v.flags...).Verifying().Build(t, source)
			var last cprog.Result
			for _, threads := range []int{1, 2, 7} {
				last = program.Threads(threads).Expect(t, references[v.native], "small")
			}
			if v.inspected && demands.Costs != slices.Contains(v.flags, noCostModel) {
				for _, complaint := range demands.Unmet("weft-parallelize", program.Remarks, last) {
					t.Error(complaint)
				}
			}
		})
	}
}
