package runtime_test

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

var everyFlavour = []flavour{cilk, sanitized, libgomp, libomp}

func TestSpawns(t *testing.T) {
	for _, f := range everyFlavour {
		t.Run(f.name, func(t *testing.T) {
			program := f.build(t, "spawns.c")
			for _, n := range []int{1, 2, 7} {
				run(t, threads(n), program)
			}
		})
	}
}

func TestRandomTrees(t *testing.T) {
	for _, f := range everyFlavour {
		t.Run(f.name, func(t *testing.T) { f.runRandomTrees(t, 8) })
	}
}

// runRandomTrees runs that many processes, with 1 to 64 workers; half have no more than 4.
func (f flavour) runRandomTrees(t *testing.T, runs int) {
	program := f.build(t, "random.c")
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range runs {
		most := []int{4, 64}[random.IntN(2)]
		run(t, threads(1+random.IntN(most)), program, strconv.Itoa(seed))
	}
}
