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
)

type uniformity struct {
	varying map[ssa.Value]bool
	parted  map[*ssa.Block]bool       // some instances may run it and others not
	meets   map[*ssa.Block]*ssa.Block // where they are together again after a varying branch; nil at the end
}

func findUniformity(f *ssa.Func, inputs []dataflow.Link) *uniformity {
	u := &uniformity{varying: map[ssa.Value]bool{}, parted: map[*ssa.Block]bool{}, meets: map[*ssa.Block]*ssa.Block{}}
	for port, link := range inputs {
		if perInstance(link) {
			u.vary(f.Params[port])
		}
	}
	for in := range f.Instrs() {
		ownIndex := hpvmir.Intrinsic(in) == hpvmir.InstanceID && hpvmir.Intrinsic(in.Arg(0)) == hpvmir.GetNode
		if ownIndex || !hpvmir.Arithmetic(in) && !slices.Contains([]ssa.Op{ssa.OpPhi, ssa.OpBr, ssa.OpCondBr, ssa.OpSwitch}, in.Op) {
			u.vary(in)
		}
	}
	return u
}

func (u *uniformity) vary(v ssa.Value) {
	if u.varying[v] {
		return
	}
	u.varying[v] = true
	for _, use := range ssa.UsesOf(v) {
		u.vary(use.User)
	}
	if in, ok := v.(*ssa.Instr); ok && len(in.Targets()) > 1 {
		u.part(in.Block())
	}
}

func (u *uniformity) part(branch *ssa.Block) {
	meet := dom.PostOf(branch.Func()).Idom(branch)
	u.meets[branch] = meet
	beforeMeeting := func(b *ssa.Block) []*ssa.Block {
		if b == meet {
			return nil
		}
		return b.Succs()
	}
	for _, b := range flood.From(beforeMeeting, branch.Succs()...) {
		u.parted[b] = u.parted[b] || b != meet
		for in := range b.Instrs() {
			if in.Op == ssa.OpPhi || b != meet && in.Op != ssa.OpBr {
				u.vary(in)
			}
		}
	}
}
