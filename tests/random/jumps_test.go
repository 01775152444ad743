package random

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestJumps(t *testing.T) { testJumps(t, 1, 2) }

// testJumps builds functions that are nothing but gotos, so most of their cycles have several entries.
// Half of them are run. The others may have cycles that are empty or endless, and need only compile.
func testJumps(t *testing.T, first, count uint64) {
	const pairs = 50
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text, calls strings.Builder
		text.WriteString("#include <stdio.h>\nunsigned seen, table[8];\n")
		for i := range pairs {
			fmt.Fprintf(&text, "unsigned endless%d%s\nunsigned ending%[1]d%[3]s\n", i, jumpingFunction(random, false), jumpingFunction(random, true))
			fmt.Fprintf(&calls, "  for (int x = 0; x < 6; x++) printf(\"%%u \", ending%d(x)), printf(\"%%u\\n\", seen);\n", i)
		}
		source := writeSource(t, fmt.Sprintf("%sint main(void) {\n%s}\n", &text, &calls))
		expectOnThreads(t, buildWithAll(t, source, "-O2", "-w"), cprog.Clang(t, "-O0", "-w").Build(t, source).Run(t))
	})
}

var (
	jumpSteps = []string{"", "", "", "", "y = 0;", "y = 1;", "y = 2;", "x++;", "y += x;", "seen = seen * 31 + y;", "table[x % 8] += y;",
		"y ^= table[y % 8];", "for (int i = 0; i < 8; i++) table[i] += y;"}
	jumpTests = []string{"y", "y == 1", "x & 1", "x < 4", "seen & 4"}
)

// jumpingFunction returns the parameters and the body of one. If it ends, each jump back costs it fuel.
func jumpingFunction(random *rand.Rand, ends bool) string {
	labels := 2 + random.IntN(9)
	var body strings.Builder
	for at := range labels {
		jump := func() string {
			to := random.IntN(labels + 1)
			if ends && to <= at {
				return fmt.Sprintf("{ if (!fuel--) return y; goto l%d; }", to)
			}
			return fmt.Sprintf("goto l%d;", to)
		}
		fmt.Fprintf(&body, "l%d: %s ", at, jumpSteps[random.IntN(len(jumpSteps))])
		switch random.IntN(5) {
		case 0, 1:
			fmt.Fprintf(&body, "if (%s) %s\n", jumpTests[random.IntN(len(jumpTests))], jump())
		case 2:
			fmt.Fprintf(&body, "switch (%c %% 3) { case 0: %s case 1: %s }\n", "xy"[random.IntN(2)], jump(), jump())
		default:
			fmt.Fprintln(&body, jump())
		}
	}
	// A function with no loop would be left to clang, and one that gains nothing restored.
	return fmt.Sprintf("(unsigned x) {\nunsigned y = 0, fuel = 30;\nfor (int i = 0; i < 8; i++) table[i] += x;\n%sl%d: return x + y;\n}",
		&body, labels)
}
