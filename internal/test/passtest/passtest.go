// Package passtest runs tests of passes that are small text files: LLVM IR, or C and C++, which go
// through clang's unoptimised -O2 output with values named. Directives are in comments:
//
//	PASSES: a,b          the passes to run, in order; the module is verified after each
//	FLAGS: -ffast-math   more arguments for clang
//	OPTIONS: no-cost-model
//
//	CHECK: text          a later line of the printed IR has this text; {{...}} is a regular expression
//	CHECK-NEXT: text     the very next line has it
//	CHECK-NOT: text      no line between the matches before and after has it, declarations aside
//	CHECK-LABEL: text    as CHECK, and the checks before it look no further than its line
//
//	REMARK: text         a pass says what it did at this line of the source, and has this text
//	MISSED: text         a pass says why it left this line alone
//
// Sources are also transformed with -g, which must not change the code. A file that defines main is
// built and run before and after the passes, with its tasks one after another, and must succeed and
// print the same both times.
package passtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/gvn"
	"github.com/weft-compiler/weft/transform/licm"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

// Run runs each file that glob matches as a subtest. The files name their passes among available.
func Run(t *testing.T, glob string, available ...transform.Pass) {
	t.Helper()
	run(t, glob, available)
}

// RunOnLoops is Run for the loop optimisers, which the files name alone. The clean-up that they need comes first.
func RunOnLoops(t *testing.T, glob string, available ...transform.Pass) {
	t.Helper()
	run(t, glob, available,
		promote.Pass, scalar.Constants, scalar.Simplify, scalar.CFG, gvn.Pass, scalar.Simplify, scalar.CFG,
		scalar.Loops, licm.Pass, gvn.Pass, scalar.DeadCode)
}

func run(t *testing.T, glob string, available []transform.Pass, first ...transform.Pass) {
	t.Helper()
	paths, err := filepath.Glob(glob)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s (%v)", glob, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			runFile(t, path, available, first)
		})
	}
}

func runFile(t *testing.T, path string, available, first []transform.Pass) {
	source, err := os.ReadFile(path)
	testenv.Check(t, err)
	s, err := parseScript(path, string(source))
	testenv.Check(t, err)
	s.first = first
	ir, isIR := source, filepath.Ext(path) == ".ll"
	if !isIR {
		ir = Lower(t, path, s.flags...)
	}
	m, remarks := s.apply(t, ir, available)
	if !isIR {
		var debug *ssa.Module
		debug, remarks = s.apply(t, Lower(t, path, append(s.flags, "-g")...), available)
		SameCode(t, m, debug)
	}
	printed := string(m.Print())
	if errs := append(s.matchIR(printed), s.matchRemarks(remarks)...); len(errs) > 0 {
		for _, err := range errs {
			t.Error(err)
		}
		t.Logf("the remarks: %+v\nthe IR:\n%s", remarks, printed)
	}
	if main, ok := m.Lookup("main").(*ssa.Func); ok && !main.IsDeclaration() {
		if diff := cmp.Diff(Output(t, Read(t, path, ir), s.flags...), Output(t, m, s.flags...)); diff != "" {
			t.Errorf("the passes changed the output (-before +after):\n%s", diff)
		}
	} else if len(s.checks)+len(s.remarks) == 0 {
		t.Errorf("%s expects nothing and has no main", path)
	}
}

func (s *script) apply(t *testing.T, ir []byte, available []transform.Pass) (*ssa.Module, []transform.Remark) {
	passes := slices.Clone(s.first)
	for _, name := range s.passes {
		i := slices.IndexFunc(available, func(p transform.Pass) bool { return p.Name == name })
		if i < 0 {
			t.Fatalf("%s names pass %q, which the test does not offer", s.path, name)
		}
		passes = append(passes, available[i])
	}
	m, manager := Read(t, s.path, ir), &transform.Manager{VerifyEach: true, NoCostModel: s.noCostModel}
	Apply(t, manager, m, passes...)
	return m, manager.Remarks
}

// SameCode fails the test unless the modules have the same instructions, debug information aside.
func SameCode(t testing.TB, plain, debug *ssa.Module) {
	t.Helper()
	if a, b := outline(plain), outline(debug); !slices.Equal(a, b) {
		t.Errorf("-g changes the code (-without +with):\n%s", cmp.Diff(a, b))
	}
}

// outline lists the opcode, flags and type of each instruction.
func outline(m *ssa.Module) (lines []string) {
	for in := range m.Instrs() {
		lines = append(lines, fmt.Sprintln(in.Block().Func().Name, in.Op, in.Flags, in.Pred, in.Type()))
	}
	return lines
}
