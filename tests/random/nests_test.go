package random

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/cprog"
	"github.com/weft-compiler/weft/internal/testenv"
)

const kernelsPerProgram = 16

func TestNests(t *testing.T) { testNests(t, 1, 3) }

// testNests takes -O0 for its reference, which is the cheapest, and by testGenerator as good as any.
func testNests(t *testing.T, first, count uint64, weftFlags ...string) {
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		generated := generateProgram(seed)
		source := writeSource(t, generated.source)
		flags := []string{"-w"}
		if seed%2 == 1 {
			flags = append(flags, "-march=native")
		}
		want := runGenerated(t, cprog.Clang(t, flags...).With("-O0").Build(t, source))
		flags = append(flags, []string{"-O3", "-O2"}[seed/2%2], "-Rpass=weft")
		if seed%3 == 0 { // the arrays are too small to fill many tiles of the usual size
			flags = append(flags, fmt.Sprintf("-fweft-tile=%d,%d,%d", 2+seed%7, 3+seed%5, 4+seed%13))
		}
		program := buildWithAll(t, source, append(flags, weftFlags...)...)
		expectOnThreads(t, program, want)
		logReach(t, generated, program.Remarks)
	})
}

func TestNestsOnGPU(t *testing.T) { testNestsOnGPU(t, 1, 2) }

// testNestsOnGPU also has the simulator for an oracle: it stops a kernel that leaves what was copied.
func testNestsOnGPU(t *testing.T, first, count uint64) {
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		source := writeSource(t, generateProgram(seed).source)
		flags := []string{"-w", "-O3"}
		if seed%2 == 1 {
			flags = append(flags, "-g", "-march=native")
		}
		want := runGenerated(t, cprog.Clang(t, flags...).Build(t, source))
		program := cprog.Weft(t, flags...).With("-fweft-target=cuda", "-fweft-no-cost-model").Verifying().Build(t, source)
		run := program.OnSimulator(t).Threads(2).Env(fmt.Sprint("WEFT_GPUSIM_SEED=", seed)).Expect(t, want)
		if run.Stat("kernels") == 0 {
			t.Error("no kernel was launched")
		}
	})
}

func runGenerated(t *testing.T, p cprog.Program) cprog.Result {
	r := p.Run(t)
	if !r.Succeeded() || strings.Count(r.Stdout, "\n") != kernelsPerProgram {
		t.Fatalf("the generator is at fault: %s\n%s%s", r.Status, r.Stdout, r.Stderr)
	}
	return r
}

// logReach says how many kernels weft transformed, since agreeing on the others shows little.
func logReach(t *testing.T, generated nestProgram, remarks []cprog.Remark) {
	transformed, seen, byPass := map[string]bool{}, map[[2]string]bool{}, map[string]int{}
	for _, r := range remarks {
		kernel, ok := generated.kernelAt[r.Line]
		if key := [2]string{kernel, r.Pass}; ok && !r.Missed && !seen[key] {
			transformed[kernel], seen[key] = true, true
			byPass[r.Pass]++
		}
	}
	t.Logf("weft transformed %d of %d kernels; by pass: %v", len(transformed), kernelsPerProgram, byPass)
}

func TestGeneratorIsSound(t *testing.T) { testGenerator(t, 1, 2) }

// testGenerator checks that the programs are free of undefined behaviour, and that their output
// does not depend on the optimiser. An uninitialised variable is NaN in the checked build.
func testGenerator(t *testing.T, first, count uint64) {
	sanitized := cprog.Clang(t, "-w", "-O0", "-ftrivial-auto-var-init=pattern", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
	if _, err := sanitized.TryBuild(t, writeSource(t, "int main(void) {}")); err != nil {
		t.Log(err)
		testenv.Missing(t, "clang's sanitizer runtime")
	}
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		text := generateProgram(seed).source
		if text != generateProgram(seed).source {
			t.Fatal("one seed gave two programs")
		}
		source := writeSource(t, text)
		target := [][]string{nil, {"-march=native"}}[seed%2]
		want := runGenerated(t, sanitized.With(target...).Build(t, source))
		cprog.Clang(t, "-w", "-O3").With(target...).Build(t, source).Expect(t, want)
	})
}
