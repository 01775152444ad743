// Package diverge finds the values on which copies of some code may disagree, when they run side by side
// as the lanes of a vector or the instances of a dataflow node. Everything starts as uniform. Variation
// spreads from its sources to their users, and through the branches that it decides, until nothing changes.
package diverge

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// Varying is the set of values that are not uniform. It includes stores and branches with such an operand.
type Varying map[ssa.Value]bool

// Spread completes the set from the sources that it holds. What a varying branch does depends on how the
// copies are run, so control adds the values that vary through the control flow at a block. It reports
// whether it has learnt anything besides those.
func (s Varying) Spread(blocks []*ssa.Block, control func(*ssa.Block) bool) {
	varies := func(v ssa.Value) bool { return s[v] }
	for again := true; again; {
		known, learnt := len(s), false
		for _, b := range blocks {
			for in := range b.Instrs() {
				if !s[in] && slices.ContainsFunc(in.Args(), varies) {
					s[in] = true
				}
			}
			learnt = control(b) || learnt
		}
		again = learnt || len(s) > known
	}
}
