package depend

// The ordered slice is replayed block by block, and only the blocks that hold some of it are logged. So nothing
// can be done on an edge: a phi must be one variable with all of its operands, as after coalescing.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// assignVariables reports whether the values that phis join are never alive at once.
func (a *Ahead) assignVariables() bool {
	a.Variables = map[*ssa.Instr]int{}
	isPhi := func(in *ssa.Instr) bool { return in.Op == ssa.OpPhi && a.Ordered[in] }
	foreign := false
	joined := func(in *ssa.Instr) []*ssa.Instr {
		others := seq.Keep(in.Users(), isPhi)
		for i, pred := range in.Incoming() {
			if operand, _ := in.Arg(i).(*ssa.Instr); a.Ordered[operand] {
				others = append(others, operand)
			} else if a.Contains(pred) {
				foreign = true
			}
		}
		return others
	}
	count := 0
	for in := range a.Instrs() {
		elsewhere := func(user *ssa.Instr) bool {
			return a.Defines(user) && (user.Block() != in.Block() || user.Op == ssa.OpPhi)
		}
		if _, assigned := a.Variables[in]; assigned || !a.Ordered[in] || in.Op != ssa.OpPhi && !slices.ContainsFunc(in.Users(), elsewhere) {
			continue
		}
		web := flood.From(joined, in)
		if foreign || slices.ContainsFunc(web, isPhi) && !a.oneAtATime(web) {
			return false
		}
		for _, member := range web {
			a.Variables[member] = count
		}
		count++
	}
	return true
}

// oneAtATime reports whether each use of a value of a web finds that one to be the last that was computed.
func (a *Ahead) oneAtATime(web []*ssa.Instr) bool {
	phis, last := map[*ssa.Block]*ssa.Instr{}, map[*ssa.Block]*ssa.Instr{}
	for in := range a.Instrs() {
		if !slices.Contains(web, in) {
			continue
		}
		if last[in.Block()] = in; in.Op == ssa.OpPhi {
			if phis[in.Block()] != nil {
				return false
			}
			phis[in.Block()] = in
		}
	}
	// holdsAfter reports whether every way back from the end of a block first meets v.
	holdsAfter := func(v *ssa.Instr, blocks ...*ssa.Block) bool {
		earlier := func(b *ssa.Block) []*ssa.Block {
			if last[b] != nil || !a.Contains(b) {
				return nil
			}
			return b.Preds()
		}
		hasOther := func(b *ssa.Block) bool { return !a.Contains(b) || last[b] != nil && last[b] != v }
		return !slices.ContainsFunc(flood.From(earlier, blocks...), hasOther)
	}
	for _, v := range web {
		for _, use := range v.Uses() {
			switch at := use.User.Block(); {
			case !a.Contains(at):
			case use.User.Op == ssa.OpPhi:
				if !holdsAfter(v, use.User.Incoming()[use.Index]) {
					return false
				}
			case at != v.Block() && !holdsAfter(v, at.Preds()...):
				return false
			}
		}
	}
	return true
}
