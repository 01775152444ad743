package emit

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// narrowed returns a type that holds all the bits which some uses of an integer demand, or nil if that is its own.
// The instructions on their way then no longer promise anything of the other bits.
func (e *Emitter) narrowed(uses []ssa.Use) (narrow *ssa.Type) {
	keepsLowBits := func(in *ssa.Instr) bool {
		return ssa.Match(in, ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpAnd, ssa.OpOr, ssa.OpXor, ssa.OpPhi) != nil &&
			in.Type().IsInt() && !e.scope.Defines(in)
	}
	way := flood.From(func(in *ssa.Instr) []*ssa.Instr {
		if keepsLowBits(in) {
			return in.Users()
		}
		return nil
	}, seq.Map(uses, func(use ssa.Use) *ssa.Instr { return use.User })...)
	for _, in := range slices.DeleteFunc(slices.Clone(way), keepsLowBits) {
		if in.Op != ssa.OpTrunc || !in.Type().IsInt() || e.scope.Defines(in) {
			return nil
		}
		if narrow == nil || in.Type().Bits > narrow.Bits {
			narrow = in.Type()
		}
	}
	if narrow != nil {
		for _, in := range way {
			in.Flags = 0
		}
	}
	return narrow
}
