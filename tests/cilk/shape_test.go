package cilk

// Running a program cannot tell a spawn from a call. These tests look at the fork-join IR itself.

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/frontend/cilk/rewrite"
	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

func raise(t *testing.T, name string, text []byte) *ssa.Module {
	clang := func(stdin []byte, args ...string) []byte {
		cmd := exec.Command(testenv.Clang(t), append(args, "-w", "-", "-o", "-")...)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	language := "-xc"
	if isCXX(name) {
		language = "-xc++"
	}
	source, err := rewrite.Source(name, clang(text, language, "-E", "-dD", "-Itestdata/programs", "-isystem", "../../frontend/cilk/"+cilk.IncludeDir))
	if err != nil {
		t.Fatal(err)
	}
	m, err := llvm.Read(name, clang(source, language, "-O1", "-g", "-S", "-emit-llvm", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"))
	if err != nil {
		t.Fatal(err)
	}
	if err := cilk.Raise(m); err != nil {
		t.Fatal(err)
	}
	if err := m.Verify(); err != nil {
		t.Fatal(err)
	}
	return m
}

func tasksByLine(m *ssa.Module) map[int][]*task.Task {
	byLine := map[int][]*task.Task{}
	for _, f := range m.Funcs() {
		for in := range f.Instrs() {
			if in.Op == ssa.OpDetach {
				_, line, _ := ssa.Position(in.Loc)
				byLine[line] = append(byLine[line], task.Of(f).Innermost(in.Targets()[0]))
			}
		}
	}
	return byLine
}

var (
	spawnsHere = regexp.MustCompile(`^[^/#"]*cilk_(spawn|for)`)
	namedCall  = regexp.MustCompile(`cilk_spawn (\w+)\(`)
)

func TestEveryKeywordDetaches(t *testing.T) {
	for _, source := range programs(t) {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(source)
			if err != nil {
				t.Fatal(err)
			}
			tasks := tasksByLine(raise(t, source, text))
			for i, line := range strings.Split(string(text), "\n") {
				keyword := spawnsHere.FindStringSubmatch(line)
				if keyword != nil && !slices.ContainsFunc(tasks[i+1], func(t *task.Task) bool { return fits(t, keyword[1], line) }) {
					t.Errorf("line %d has no task of its kind: %s", i+1, line)
				}
			}
		})
	}
}

func fits(t *task.Task, keyword, line string) bool {
	if keyword == "for" {
		return t.Loop() != nil
	}
	call := namedCall.FindStringSubmatch(line)
	for in := range t.Entry.Instrs() {
		if f := in.CalledFunc(); call != nil && f != nil && !f.IsIntrinsic() {
			return strings.Contains(f.Name, call[1])
		}
	}
	return true
}

func TestSyncsAreOnlyWhereNeeded(t *testing.T) {
	const callees = "int scanf(const char *, ...); void fill(int *p) { *p = f(*p); }\n"
	for body, want := range map[string]int{
		"if (x < 2) return; x = cilk_spawn f(1); cilk_sync; cilk_sync; return;":  1,
		"cilk_scope { f(1); } cilk_sync;":                                        0,
		"while (f(0)) { int v = f(1); cilk_spawn f(v); }":                        1,
		"while (f(0)) { int v; fill(&v); cilk_spawn f(v); }":                     1,
		`while (f(0)) { int v; scanf("%d", &v); cilk_spawn f(v); }`:              1,
		"cilk_spawn f(0); while (f(0)) { int v; zero(&v); }":                     1,
		"L: f(0); int v[9]; for (int i = 0; i < 9; i++) cilk_spawn zero(v + i);": 1,
		"int v[9], i = 0; L: cilk_spawn zero(v + i); if (++i < 9) goto L;":       1,
		"while (f(0)) { L: f(1); int v = f(1); cilk_spawn f(v); }":               1,
		"cilk_spawn f(0); while (f(0)) { int v[x]; zero(v); }":                   1,
	} {
		f := raise(t, "g.c", []byte(prelude+callees+"void g(void) {"+body+"}")).Lookup("g").(*ssa.Func)
		var syncs []*ssa.Block
		for in := range f.Instrs() {
			if in.Op == ssa.OpSync {
				syncs = append(syncs, in.Block())
			}
		}
		if len(syncs) != want || slices.ContainsFunc(syncs, inCycle) {
			t.Errorf("%s: want %d syncs, none of them in a loop; got %d", body, want, len(syncs))
		}
	}
}

func TestSpawnsIntoReferencesRunTogether(t *testing.T) {
	const text = `extern "C" void g(int (&all)[9]) noexcept { for (int &one : all) one = cilk_spawn f(one); }`
	for in := range raise(t, "g.cpp", []byte(prelude+text)).Lookup("g").(*ssa.Func).Instrs() {
		if in.Op == ssa.OpSync && inCycle(in.Block()) {
			t.Error("the loop waits for each task")
		}
	}
}

func TestCopiesOfOwnersRunTogether(t *testing.T) {
	const text = `#include <iostream>
		#include <string>
		#include <vector>
		void take(std::string), take(std::vector<int>), take(int *);
		extern "C" void g(int *all) noexcept {
			for (int i = 0; i < 9; i++) {
				std::string word = "a" + std::to_string(i);
				std::cin >> word >> i;
				std::vector<int> numbers(i);
				std::vector<int *> places{all + i};
				cilk_spawn take(word);
				cilk_spawn take(numbers);
				cilk_spawn take(places[0]);
			}
		}`
	for in := range raise(t, "g.cpp", []byte(prelude+text)).Lookup("g").(*ssa.Func).Instrs() {
		if in.Op == ssa.OpSync && inCycle(in.Block()) && !followsRefusal(in.Block()) {
			_, line, _ := ssa.Position(in.Loc)
			t.Errorf("the loop waits for each task on line %d", line)
		}
	}
}

// followsRefusal reports whether a block runs only if an allocation has failed.
func followsRefusal(b *ssa.Block) bool {
	branch := b.Preds()[0].Terminator()
	if branch.Op != ssa.OpCondBr {
		return false
	}
	test, ok := branch.Arg(0).(*ssa.Instr)
	return ok && test.Op == ssa.OpICmp && test.Arg(1) == ssa.Zero(ssa.Ptr)
}

func inCycle(b *ssa.Block) bool {
	reached := slices.Clone(b.Succs())
	for i := 0; i < len(reached); i++ {
		for _, next := range reached[i].Succs() {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return slices.Contains(reached, b)
}

func TestGrainSize(t *testing.T) {
	const text = "#define G(n) (n * 3)\nvoid g(void) {\n#pragma cilk grainsize G(4)\ncilk_for (int i = 0; i < x; i++) f(i); }"
	if grain := tasksByLine(raise(t, "g.c", []byte(prelude+text)))[6][0].Loop().Grain; grain != 12 {
		t.Errorf("the grain is %d, want 12", grain)
	}
}
