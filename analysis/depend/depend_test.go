package depend_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/test/nesttest"
	"github.com/weft-compiler/weft/ssa"
)

// enumerate runs a nest, and reports whether two iterations of its outer loop touch one element and
// one of them writes it. It leaves out pairs of accesses that both go to the same private copy.
func enumerate(nest nesttest.Nest, m *nesttest.Machine, copies map[*ssa.Instr]*depend.Copy) (carried, ended bool) {
	type touch struct {
		iteration int64
		in        *ssa.Instr
	}
	touches := map[int64][]touch{}
	ended = m.Run(func(in *ssa.Instr) {
		if carried || in.Address() == nil || !nest.Loop.Contains(in.Block()) {
			return
		}
		address, now := m.Value(in.Address()), touch{m.Iteration[nest.Loop], in}
		ownValue := false
		for _, earlier := range touches[address] {
			ownValue = ownValue || earlier.iteration == now.iteration && earlier.in.Op == ssa.OpStore
			private := copies[in] != nil && copies[in] == copies[earlier.in]
			carried = carried || earlier.iteration != now.iteration && !private && (in.Op == ssa.OpStore || earlier.in.Op == ssa.OpStore)
		}
		// Scratch space is never read before the same iteration has written it.
		carried = carried || copies[in] != nil && copies[in].Operator == nil && in.Op == ssa.OpLoad && !ownValue
		if !slices.Contains(touches[address], now) {
			touches[address] = append(touches[address], now)
		}
	})
	return carried, ended
}

func TestIndependenceAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	independent, recognised := 0, 0
	for _, nest := range nesttest.Random(t, random, 600) {
		l, err := depend.Independent(nest.Loop, nest.Alias, false)
		copies := map[*ssa.Instr]*depend.Copy{}
		if err == nil {
			for _, c := range l.Copies {
				for _, a := range c.Accesses {
					copies[a.Instr] = c
				}
			}
		}
		for range 12 {
			args := nesttest.Arguments(random)
			m := nest.Start(args)
			claimed := err == nil && m.Passes(l.Checks)
			carried, ended := enumerate(nest, m, copies)
			if claimed && carried {
				t.Fatalf("the checks pass, yet a dependence is carried for %v in\n%s", args, nest.Source)
			}
			const enoughToMatter = 3
			if ended && !carried && m.Iteration[nest.Loop] >= enoughToMatter {
				if independent++; claimed {
					recognised++
				}
			}
		}
	}
	t.Logf("recognised %d of %d independent runs", recognised, independent)
	if recognised == 0 || recognised < independent*2/5 {
		t.Error("that is too few")
	}
}
