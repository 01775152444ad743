// Package region is the tree of a function's single-entry single-exit regions.
//
// The regions are the canonical ones: each is the smallest that starts at its entry, so a plain
// block, a loop or a conditional, and never a sequence of those. Children are found on demand, as
// most users look only at the regions around loops.
package region

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Region is entered only at the first of its Blocks, and left only for Exit.
type Region struct {
	Blocks []*ssa.Block // in reverse postorder
	Exit   *ssa.Block   // nil for the whole function
	Loop   *loops.Loop  // the loop whose header is the entry, which the region holds whole; or nil

	children []*Region
	expanded bool
}

var analysis = ssa.NewAnalysis(ssa.ControlFlow, func(f *ssa.Func) *Region { return &Region{Blocks: f.ReversePostorder()} })

// Of returns the region that is the whole of a definition.
func Of(f *ssa.Func) *Region { return analysis.Of(f) }

// Entry returns the first block.
func (r *Region) Entry() *ssa.Block { return r.Blocks[0] }

// Children lists the outermost regions inside r, in reverse postorder. They do not overlap, but some
// blocks may be in none. It must be called before the control flow changes.
func (r *Region) Children() []*Region {
	if r.expanded {
		return r.children
	}
	r.expanded = true
	position := make(map[*ssa.Block]int, len(r.Blocks))
	for i, b := range r.Blocks {
		position[b] = i
	}
	covered := map[*ssa.Block]bool{r.Entry(): r.Exit != nil}
	for _, b := range r.Blocks {
		if covered[b] {
			continue
		}
		if child := smallest(b, position); child != nil {
			r.children = append(r.children, child)
			for _, inside := range child.Blocks {
				covered[inside] = true
			}
		}
	}
	return r.children
}

// smallest tries the post-dominators of entry as exits, the nearest first. The region must lie among
// the blocks that have a position.
func smallest(entry *ssa.Block, position map[*ssa.Block]int) *Region {
	f := entry.Func()
	r := &Region{}
	if l := loops.Of(f).Innermost(entry); l != nil && l.Header == entry {
		r.Loop = l
	}
	for r.Exit = dom.PostOf(f).Idom(entry); r.Exit != nil; r.Exit = dom.PostOf(f).Idom(r.Exit) {
		if r.Loop != nil && r.Loop.Contains(r.Exit) {
			continue
		}
		blocks, ok := Between(entry, r.Exit)
		if !ok || slices.ContainsFunc(blocks, func(b *ssa.Block) bool { _, within := position[b]; return !within }) {
			return nil
		}
		if enteredOnlyAtFirst(blocks) {
			slices.SortFunc(blocks, func(a, b *ssa.Block) int { return position[a] - position[b] })
			r.Blocks = blocks
			return r
		}
	}
	return nil
}

// Between lists entry and the blocks that it reaches before exit, if it dominates them all.
func Between(entry, exit *ssa.Block) ([]*ssa.Block, bool) {
	tree := dom.Of(entry.Func())
	blocks, seen := []*ssa.Block{entry}, map[*ssa.Block]bool{entry: true, exit: true}
	for i := 0; i < len(blocks); i++ {
		for _, succ := range blocks[i].Succs() {
			if seen[succ] {
				continue
			}
			if !tree.Dominates(entry, succ) {
				return nil, false
			}
			blocks, seen[succ] = append(blocks, succ), true
		}
	}
	return blocks, true
}

func enteredOnlyAtFirst(blocks []*ssa.Block) bool {
	inside := seq.Set(blocks)
	return !slices.ContainsFunc(blocks[1:], func(b *ssa.Block) bool {
		return slices.ContainsFunc(b.Preds(), func(p *ssa.Block) bool { return !inside[p] })
	})
}
