package dataflow

// A value is uniform if all instances of a leaf compute it together and get the same. Variation starts at
// the indices, at one-to-one inputs and at memory, and spreads to users. A branch on a varying value
// parts the instances until its post-dominator: all that is computed on the way varies, and so do the
// phis where they meet.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/diverge"
)

type uniformity struct {
	varying diverge.Varying
	parted  map[*ssa.Block]bool       // some instances may run it and others not
	meets   map[*ssa.Block]*ssa.Block // where they are together again after a varying branch; nil at the end
}

func findUniformity(f *ssa.Func, inputs []dataflow.Link) *uniformity {
	u := &uniformity{varying: diverge.Varying{}, parted: map[*ssa.Block]bool{}, meets: map[*ssa.Block]*ssa.Block{}}
	for port, link := range inputs {
		if perInstance(link) {
			u.varying[f.Params[port]] = true
		}
	}
	for in := range f.Instrs() {
		ownIndex := hpvmir.Intrinsic(in) == hpvmir.InstanceID && hpvmir.Intrinsic(in.Arg(0)) == hpvmir.GetNode
		if ownIndex || !hpvmir.Arithmetic(in) && !slices.Contains([]ssa.Op{ssa.OpPhi, ssa.OpBr, ssa.OpCondBr, ssa.OpSwitch}, in.Op) {
			u.varying[in] = true
		}
	}
	u.varying.Spread(f.ReversePostorder(), u.part)
	return u
}

// part follows a block's branch, the first time that it is seen to vary.
func (u *uniformity) part(branch *ssa.Block) bool {
	if _, seen := u.meets[branch]; seen || len(branch.Succs()) < 2 || !u.varying[branch.Terminator()] {
		return false
	}
	meet := dom.PostOf(branch.Func()).Idom(branch)
	u.meets[branch] = meet
	for _, b := range flood.Until((*ssa.Block).Succs, func(b *ssa.Block) bool { return b == meet }, branch.Succs()...) {
		u.parted[b] = u.parted[b] || b != meet
		for in := range b.Instrs() {
			if in.Op == ssa.OpPhi || b != meet && in.Op != ssa.OpBr {
				u.varying[in] = true
			}
		}
	}
	return true
}
