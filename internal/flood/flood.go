// Package flood searches the blocks of a function, breadth first.
package flood

import "github.com/weft-compiler/weft/ssa"

// From lists start and the blocks that next leads to from there, in any number of steps. It calls next
// once for each, in that order.
func From(next func(*ssa.Block) []*ssa.Block, start ...*ssa.Block) []*ssa.Block {
	var blocks []*ssa.Block
	seen := map[*ssa.Block]bool{}
	add := func(more []*ssa.Block) {
		for _, b := range more {
			if !seen[b] {
				blocks, seen[b] = append(blocks, b), true
			}
		}
	}
	add(start)
	for i := 0; i < len(blocks); i++ {
		add(next(blocks[i]))
	}
	return blocks
}
