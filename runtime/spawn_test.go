package runtime_test

import (
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
)

var everyFlavour = []flavour{cilk, sanitized, libgomp, libomp, onLoan}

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
		t.Run(f.name, func(t *testing.T) { f.runRandomTrees(t, 4) })
	}
}

// runRandomTrees runs that many processes, with 1 to 64 workers; half have no more than 4. It returns
// the number in which work was stolen.
func (f flavour) runRandomTrees(t *testing.T, runs int) int64 {
	const atOnce = 2
	program := f.build(t, "random.c")
	var stealing atomic.Int64
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(atOnce)
	random := rand.New(rand.NewPCG(1, 2))
	for seed := 0; seed < runs && ctx.Err() == nil; seed++ {
		env := threads(1 + random.IntN([]int{4, 64}[random.IntN(2)]))
		group.Go(func() error {
			stolen, _, err := execute(ctx, env, program, strconv.Itoa(seed))
			if stolen != "0" {
				stealing.Add(1)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	return stealing.Load()
}
