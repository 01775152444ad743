//go:build soak

package cli

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestSlowScripts(t *testing.T) { runScripts(t, "testdata/soak") }

// A search is sound only if a correct program stays correct whatever is left out.
func TestAnyPassCanBeLeftOut(t *testing.T) {
	passes := weft.Passes()
	for i, source := range cprog.Sources(t, "../programs/testdata") {
		t.Run(cprog.Name(source), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(i), 0))
			flags := append([]string{"-O2"}, cprog.DemandsOf(t, source).Flags...)
			want := cprog.Reference(t, source, flags...)
			for _, target := range []string{"cilk", "cuda"} {
				skip := make([]string, 4)
				for j := range skip {
					skip[j] = fmt.Sprint(passes[random.IntN(len(passes))].Name, []string{"", "", ".1", ".2"}[j])
				}
				for _, sites := range []string{"-fweft-skip=" + strings.Join(skip, ","), "-fweft-stop-at=" + passes[random.IntN(len(passes))].Name} {
					program := cprog.Weft(t, flags...).With("-fweft-no-cost-model", "-fweft-target="+target, sites).Verifying().Build(t, source)
					if target == "cuda" {
						program = program.OnSimulator(t)
					}
					program.Threads(2).Expect(t, want, "small")
				}
			}
		})
	}
}
