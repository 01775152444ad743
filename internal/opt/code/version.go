package code

import (
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/ssa"
)

// The attachments by which a target tells the optimisers' code from the user's.
const (
	// Fork is on a branch whose first target starts a new version of a nest, and whose second leads to
	// the original. The condition is true.
	Fork = "weft.fork"
	// SizeTest is on the branch, early in a new version, whose first target is for nests that are large enough.
	SizeTest = "weft.size.test"
)

// A Version is the new code for a nest: all that the first target of its fork dominates.
type Version struct {
	Fork   *ssa.Instr
	Blocks []*ssa.Block // in reverse postorder
}

// Versions lists those of f that lie in no other.
func Versions(f *ssa.Func) []*Version {
	var all []*Version
	tree, owner := dom.Of(f), make([]*Version, f.NumBlockIDs())
	for _, b := range f.ReversePostorder()[1:] {
		v := owner[tree.Idom(b).ID()]
		if v == nil && startsVersion(b) {
			v = &Version{Fork: b.Preds()[0].Terminator()}
			all = append(all, v)
		}
		if owner[b.ID()] = v; v != nil {
			v.Blocks = append(v.Blocks, b)
		}
	}
	return all
}

// InVersion reports whether b is new code.
func InVersion(b *ssa.Block) bool {
	for tree := dom.Of(b.Func()); b != nil; b = tree.Idom(b) {
		if startsVersion(b) {
			return true
		}
	}
	return false
}

func startsVersion(b *ssa.Block) bool {
	if len(b.Preds()) != 1 {
		return false
	}
	fork := b.Preds()[0].Terminator()
	return fork.Op == ssa.OpCondBr && fork.Targets()[0] == b && fork.Meta.Get(Fork) != nil
}

// Site starts the name of a global in which the runtime keeps its record of one version.
const Site = "weft.site"

// IsSite reports whether v is such a global.
func IsSite(v ssa.Value) bool {
	g, ok := v.(*ssa.Global)
	return ok && strings.HasPrefix(g.Name, Site)
}

// Checkpoint is called as setjmp is, and the targets make it that once they have outlined its task. Until then
// it does not keep weft from moving code.
const Checkpoint = "weft_rt_checkpoint"

// SizeBias gives the runtime's weft_rt_size_bias, which the targets load in its place.
const SizeBias = "weft_rt_bias"
