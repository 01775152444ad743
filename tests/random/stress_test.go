package random

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"testing"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

func TestLLVMStress(t *testing.T) { testStress(t, 1, 12) }

// testStress puts llvm-stress's modules, full of odd types and loops that no C makes, through the
// standard pipeline and then through every pass in a shuffled order. They cannot be run, so all that
// is asked is valid IR: by weft's verifier after each pass, and by LLVM's for every fifth seed.
func testStress(t *testing.T, first, count uint64) {
	stress, opt, clang := testenv.Tool(t, "llvm-stress-22"), testenv.Tool(t, "opt-22"), testenv.Clang(t)
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			size := []int{30, 100, 300}[seed%3]
			module := append([]byte(stressTarget), filter(t, nil, stress, fmt.Sprint("-seed=", seed), fmt.Sprint("-size=", size))...)
			target := weft.Targets()[seed%uint64(len(weft.Targets()))]
			for _, opts := range []weft.Options{{Optimize: true}, {Passes: shuffledPasses(seed)}} {
				opts.Target, opts.Clang, opts.NoCostModel, opts.VerifyEach = target, clang, true, true
				result, err := weft.Compile("stress.ll", module, opts)
				if err != nil {
					t.Fatalf("size %d, target %s, passes %v: %v", size, target, opts.Passes, err)
				}
				if seed%5 == 0 {
					filter(t, result.IR, opt, "-passes=verify", "-disable-output")
				}
			}
		})
	}
}

// stressTarget gives the passes vectors to use; llvm-stress names no machine.
const stressTarget = `target triple = "x86_64-pc-linux-gnu"` + "\n"

func shuffledPasses(seed uint64) []string {
	var names []string
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(weft.Passes())) {
		names = append(names, weft.Passes()[i].Name)
	}
	return names
}

func filter(t *testing.T, input []byte, tool string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}
