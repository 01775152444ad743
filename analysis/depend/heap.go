package depend

import "slices"

// libraryHeap is the check that malloc is the C library's, which threads may call in any order.
type libraryHeap struct{}

func (libraryHeap) Condition() string { return "the program has not replaced malloc" }

func (libraryHeap) Require(g Guard) { g.Ask("weft_rt_library_heap", nil) }

func askForHeap(p *Prover, _ allocation) bool {
	if !slices.Contains(p.Checks.Others, Check(libraryHeap{})) {
		p.Checks.Others = append(p.Checks.Others, libraryHeap{})
	}
	return true
}
