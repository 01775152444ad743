// Package programs holds whole C and C++ programs against clang's builds of them. To add a test, put a
// program in testdata; it is run with the argument "small". Its comments can demand more: see
// cprog.Demands. A program that shows a kind of miscompile goes in testdata/faults, where a folder is a
// program of several files.
package programs

import (
	"slices"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// A variant is one way for weft to build a program.
type variant struct {
	target string
	// costs leaves the cost model on.
	costs bool
	// native adds -g -march=native, for the reference too.
	native bool
}

// serialElision lets clang build a program that uses the keywords of Cilk.
const serialElision = "-I../cilk/testdata/serial"

const noCostModel = "-fweft-no-cost-model"

func TestPrograms(t *testing.T) {
	sources := slices.Concat(cprog.Files(t, "testdata"), cprog.Sources(t, "../../bench/everyday"))
	testPrograms(t, sources, []variant{
		{target: "cilk", costs: true}, {target: "cilk"}, {target: "openmp", native: true}, {target: "serial"},
	})
}

// TestFaults adds no flag that changes the code, since each fault shows only with the flags that it names.
func TestFaults(t *testing.T) {
	var variants []variant
	for _, target := range []string{"cilk", "openmp", "serial"} {
		variants = append(variants, variant{target: target, costs: true}, variant{target: target})
	}
	testPrograms(t, cprog.FilesAndFolders(t, "testdata/faults"), variants)
}

func testPrograms(t *testing.T, sources []string, variants []variant) {
	for _, source := range sources {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			testProgram(t, source, variants)
		})
	}
}

func testProgram(t *testing.T, source string, variants []variant) {
	demands := cprog.DemandsOf(t, source)
	env := demands.Environment(t)
	references := map[bool]cprog.Result{}
	for _, v := range variants {
		t.Run(v.name(), func(t *testing.T) {
			flags := append([]string{"-O3"}, demands.Flags...)
			if v.native {
				flags = append(flags, "-g", "-march=native")
			}
			if _, ok := references[v.native]; !ok {
				references[v.native] = cprog.Reference(t, source, append(flags, serialElision)...)
			}
			objects := cprog.Weft(t, flags...).With(v.flags()...).Verifying().Compile(t, source)
			program := objects.Link(t).Env(env...)
			var last cprog.Result
			for _, threads := range v.threadCounts() {
				last = program.Threads(threads).Expect(t, references[v.native], "small")
			}
			if v.target == "cilk" && !v.costs && last.Stat("parallel_loops") > 0 {
				for _, reordered := range objects.Reordered(t, 1) {
					reordered.Env(env...).Expect(t, references[v.native], "small")
				}
			}
			if v.target == "cilk" && v.costs == demands.Costs {
				for _, complaint := range demands.Unmet("weft-parallelize", program.Remarks, last) {
					t.Error(complaint)
				}
			}
		})
	}
}

func (v variant) name() string {
	name := v.target
	if v.costs {
		name += "-costs"
	}
	if v.native {
		name += "-native"
	}
	return name
}

// flags returns those that only weft gets.
func (v variant) flags() []string {
	flags := []string{"-fweft-target=" + v.target}
	if !v.costs {
		flags = append(flags, noCostModel)
	}
	if v.target == "cilk" {
		flags = append(flags, "-Rpass=weft", "-Rpass-missed=weft")
	}
	return flags
}

func (v variant) threadCounts() []int {
	if v.target == "serial" {
		return []int{1}
	}
	return []int{1, 2, 7}
}
