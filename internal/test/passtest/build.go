package passtest

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Lower returns clang's unoptimised -O2 IR for a source file.
func Lower(t testing.TB, path string, flags ...string) []byte {
	t.Helper()
	args := []string{"-O2", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names", "-w", "-S", "-emit-llvm", "-o", "-", path}
	return []byte(clang(t, append(args, flags...)...))
}

// Read parses and verifies a module.
func Read(t testing.TB, name string, ir []byte) *ssa.Module {
	t.Helper()
	m, err := llvm.Read(name, ir)
	if err == nil {
		err = m.Verify()
	}
	testenv.Check(t, err)
	return m
}

// Apply runs passes, and ends the test if one crashes.
func Apply(t testing.TB, manager *transform.Manager, m *ssa.Module, passes ...transform.Pass) {
	t.Helper()
	var crash *transform.Crash
	if err := manager.Run(m, passes...); errors.As(err, &crash) {
		t.Fatalf("%v\n%s", crash, crash.Stack)
	} else if err != nil {
		t.Fatal(err)
	}
}

// Output builds a program, without LLVM's optimiser, and returns what it prints.
// It takes the fork-join instructions out of m.
func Output(t testing.TB, m *ssa.Module, flags ...string) string {
	t.Helper()
	elideTasks(m)
	program := filepath.Join(t.TempDir(), "program")
	testenv.Check(t, os.WriteFile(program+".ll", m.Print(), 0o644))
	args := []string{"-Xclang", "-disable-llvm-passes", "-Wno-override-module", "-Qunused-arguments", "-o", program, program + ".ll", "-lm"}
	if slices.ContainsFunc(m.Funcs(), func(f *ssa.Func) bool { return strings.HasPrefix(f.Name, "__gxx_") }) {
		args = append(args, "-lstdc++")
	}
	clang(t, append(args, flags...)...)
	r := cprog.ProgramAt(program).Run(t)
	if !r.Succeeded() {
		t.Fatalf("the program failed: %s\n%s", r.Status, r.Stderr)
	}
	return r.Stdout
}

// elideTasks runs each task where it is spawned, which needs no runtime.
func elideTasks(m *ssa.Module) {
	for in := range m.Instrs() {
		switch {
		case in.Op.Form() == ssa.FormForkJoin:
			in.Block().FoldTerminator(in.Targets()[0])
		case in.Calls(ssa.SyncRegionStart):
			in.Erase()
		case in.Calls(ssa.Workers):
			in.ReplaceWith(ssa.ConstInt(ssa.I64, 3))
		}
	}
}

func clang(t testing.TB, args ...string) string {
	t.Helper()
	r, err := cprog.Clang(t).Invoke(t, args...)
	if err != nil || strings.Contains(r.Stderr, "invalid debug info") {
		t.Fatalf("%v\n%s", err, r.Stderr)
	}
	return r.Stdout
}
