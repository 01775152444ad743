package random

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

var onlyKernel = flag.String("kernel", "", "keep only the kernel of this name, such as kernel7, in each program of nests")

const noCostModel = "-fweft-no-cost-model"

// A level is a set of flags that weft and its reference share. LLVM's rounding depends on them.
type level struct {
	name  string
	flags []string
}

var levels = []level{{"O2", []string{"-w", "-O2"}}, {"O3-native", []string{"-w", "-O3", "-march=native"}}}

func TestNests(t *testing.T) { testNests(t, plainC, 2, 2) }

func TestDialects(t *testing.T) {
	for i, d := range dialects {
		t.Run(d.name, func(t *testing.T) { testNests(t, d, 1+uint64(i)/2, 1) }) // C++ gets each library once
	}
}

// testNests builds each program at every level. One seed in eight keeps the cost model, which leaves
// most of such small nests alone, so its reach is logged apart and not held to a share. Nor is that of
// the other dialects, whose checks and helpers are often meant to stop weft.
func testNests(t *testing.T, d dialect, first, count uint64) {
	harness := compileHarness(t, cprog.Clang(t, "-O2"))
	var nests atomic.Int64
	forced, costed := newReach(), newReach()
	t.Cleanup(func() {
		t.Logf("%d nests; below, each counts once for each level that it was built at", nests.Load())
		t.Logf("in the builds without the cost model, %v", forced)
		t.Logf("in the builds with it, %v", costed)
		if d != plainC {
			return
		}
		for _, complaint := range forced.shortfalls() {
			t.Error(complaint)
		}
	})
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		generated := generateProgram(t, d, seed)
		nests.Add(int64(len(generated.nests)))
		trial := nestTrial{nestProgram: generated, seed: seed, path: writeNests(t, generated), harness: harness, reach: costed}
		if seed%8 != 0 {
			trial.weftFlags, trial.reach = []string{noCostModel}, forced
		}
		if seed%3 == 0 { // the arrays are too small to fill many tiles of the usual size
			trial.weftFlags = append(trial.weftFlags, fmt.Sprintf("-fweft-tile=%d,%d,%d", 2+seed%7, 3+seed%5, 4+seed%13))
		}
		for _, l := range levels {
			t.Run(l.name, func(t *testing.T) { trial.run(t, slices.Concat(l.flags, d.flags(seed))) })
		}
	})
}

// A nestTrial holds weft against clang on one program, in its results and in errno. The floating-point
// exception flags are left out: LLVM speculates operations, and so raises flags by the shape of the code.
type nestTrial struct {
	nestProgram
	seed          uint64
	path, harness string
	weftFlags     []string
	reach         *reach
}

func (tr nestTrial) run(t *testing.T, flags []string) {
	byClang := func(more ...string) cprog.Program {
		return cprog.Clang(t, flags...).With(more...).Compile(t, tr.path).Link(t, tr.harness)
	}
	reference := byClang()
	// LLVM 22's vectoriser breaks about one of these programs in 300.
	if !reference.Run(t).Succeeded() && byClang("-fno-vectorize").Run(t).Succeeded() {
		t.Skip("clang's own build fails, and only with its vectoriser, so there is nothing to compare with")
	}
	want := tr.linesByKernel(t, reference)
	objects := cprog.Weft(t, flags...).With(tr.weftFlags...).With("-Rpass=weft").Verifying().Compile(t, tr.path)
	program := objects.Link(t, tr.harness)
	tr.reach.addNests(tr.nests, program.Remarks)
	ways := append([]cprog.Program{program.Threads(1), program.Threads(3)}, objects.Reordered(t, tr.seed, tr.harness)...)

	// Each kernel has a process of its own, so that a crash or a parallel loop is put down to the right one.
	for _, k := range tr.kernels {
		for i, way := range ways {
			got := way.Run(t, k.name)
			if i == 0 {
				tr.reach.addRun(got)
			}
			if !got.Succeeded() || got.Stdout != want[k.name] {
				t.Errorf("%s differs; to keep only it, pass -first %d -programs 1 -kernel %[1]s\n%[3]s\n%s\nwant %sgot  %s%s",
					k.name, tr.seed, way, got.Status, want[k.name], got.Stdout, got.Stderr)
				break
			}
		}
	}
}

func TestNestsOnGPU(t *testing.T) { testNestsOnGPU(t, plainC, 1, 1) }

// testNestsOnGPU also has the simulator for an oracle: it stops a kernel that leaves what was copied.
func testNestsOnGPU(t *testing.T, d dialect, first, count uint64) {
	harness := compileHarness(t, cprog.Clang(t, "-O2"))
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		source := writeNests(t, generateProgram(t, d, seed))
		flags := append([]string{"-w", "-O3"}, d.flags(seed)...)
		if seed%2 == 1 {
			flags = append(flags, "-g", "-march=native")
		}
		want := runGenerated(t, cprog.Clang(t, flags...).Compile(t, source).Link(t, harness))
		program := cprog.Weft(t, flags...).With("-fweft-target=cuda", noCostModel).Verifying().Compile(t, source).Link(t, harness)
		run := program.OnSimulator(t).Threads(2).Env(fmt.Sprint("WEFT_GPUSIM_SEED=", seed)).Expect(t, want)
		if run.Stat("kernels") == 0 && *onlyKernel == "" && d == plainC {
			t.Error("no kernel was launched")
		}
	})
}

func TestGeneratorIsSound(t *testing.T) { testGenerator(t, plainC, 1, 1) }

func TestGeneratorIsSoundInDialects(t *testing.T) { testGenerator(t, mixed, 1, 1) }

// testGenerator checks that the programs are free of undefined behaviour, and that only the output of
// foldable kernels depends on the optimiser. An uninitialised variable is NaN in the checked build.
func testGenerator(t *testing.T, d dialect, first, count uint64) {
	sanitized := cprog.Clang(t, "-w", "-O0", "-ftrivial-auto-var-init=pattern", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
	if _, err := sanitized.TryBuild(t, writeSource(t, "int main(void) {}")); err != nil {
		t.Log(err)
		testenv.Missing(t, "clang's sanitizer runtime")
	}
	checkedHarness, harness := compileHarness(t, sanitized.With("-O1")), compileHarness(t, cprog.Clang(t, "-O2"))
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		generated := generateProgram(t, d, seed)
		if generated.source != generateProgram(t, d, seed).source {
			t.Fatal("one seed gave two programs")
		}
		source := writeNests(t, generated)
		target := slices.Concat([][]string{nil, {"-march=native"}}[seed%2], d.flags(seed))
		checked := sanitized.With(target...).Compile(t, source).Link(t, checkedHarness)
		if d != plainC { // a helper that fails, or a check that throws, may come between malloc and free
			checked = checked.Env("ASAN_OPTIONS=detect_leaks=0")
		}
		want := generated.linesByKernel(t, checked)
		got := generated.linesByKernel(t, cprog.Clang(t, "-w", "-O3").With(target...).Compile(t, source).Link(t, harness))
		for _, k := range generated.kernels {
			if !k.foldable && got[k.name] != want[k.name] {
				t.Errorf("the optimiser changes the output\nfrom %sto   %s", want[k.name], got[k.name])
			}
		}
	})
}

// generateProgram honours the flag -kernel.
func generateProgram(t *testing.T, d dialect, seed uint64) nestProgram {
	kernels := slices.DeleteFunc(generateKernels(d, seed), func(k *kernel) bool { return *onlyKernel != "" && k.name != *onlyKernel })
	if len(kernels) == 0 {
		t.Fatalf("no kernel is named %s", *onlyKernel)
	}
	return programOf(kernels)
}

// writeNests returns the folder of the program. The harness is below it, so that a failure can be built from there alone.
func writeNests(t *testing.T, p nestProgram) string {
	dir := keptOnFailure(t)
	writeFile(t, dir, mainFile+p.extension(), p.source)
	if p.twoFiles {
		writeFile(t, dir, "helpers"+p.extension(), p.helpers)
	}
	if err := os.CopyFS(filepath.Join(dir, "harness"), os.DirFS("testdata/nests")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// compileHarness returns an object that all programs share. weft never sees its loops.
func compileHarness(t *testing.T, clang cprog.Compiler) string {
	return clang.Compile(t, "testdata/nests/harness.c").Paths[0]
}

func runGenerated(t *testing.T, reference cprog.Program) cprog.Result {
	r := reference.Run(t)
	if !r.Succeeded() {
		t.Fatalf("the generator is at fault: %s\n%s%s", r.Status, r.Stdout, r.Stderr)
	}
	return r
}

// linesByKernel runs clang's build of p, and returns what each kernel prints.
func (p nestProgram) linesByKernel(t *testing.T, reference cprog.Program) map[string]string {
	printed := map[string]string{}
	for line := range strings.Lines(runGenerated(t, reference).Stdout) {
		name, _, _ := strings.Cut(line, " ")
		printed[name] = line
	}
	if len(printed) != len(p.kernels) {
		t.Fatalf("%d of %d kernels printed a line", len(printed), len(p.kernels))
	}
	return printed
}
