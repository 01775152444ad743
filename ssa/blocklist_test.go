package ssa

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The list grows past the length at which it is indexed and shrinks again, and holds blocks many times.
func TestBlockListAgreesWithSearching(t *testing.T) {
	random, pool := rand.New(rand.NewPCG(1, 2)), make([]*Block, 40)
	for i := range pool {
		pool[i] = &Block{}
	}
	var list blockList
	const steps = 3000
	for step := range steps {
		b, n := pool[random.IntN(len(pool))], len(list.blocks)
		switch choice := random.IntN(6); {
		case n == 0, choice < 2, choice == 2 && step < steps/2:
			list.push(b)
		case choice == 3:
			list.put(random.IntN(n), b)
		case choice == 4:
			list.dropOne(list.blocks[random.IntN(n)])
		default:
			list.drop(random.IntN(n))
		}
		var want []int
		for i, held := range list.blocks {
			if held == b {
				want = append(want, i)
			}
		}
		if got := list.findAll(b); !slices.Equal(got, want) {
			t.Fatalf("step %d: the block is at %v, not %v", step, want, got)
		}
		if got := list.find(b); !slices.Contains(want, got) && (got != -1 || len(want) > 0) {
			t.Fatalf("step %d: the block is at %v, not %d", step, want, got)
		}
	}
	if list.index == nil {
		t.Error("the list never grew long enough for an index")
	}
}
