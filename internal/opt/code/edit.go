package code

import "github.com/weft-compiler/weft/ssa"

// CutBefore moves at and what follows it to a new block, rest. It returns a builder for the end of the
// old block, which is left without a terminator.
func CutBefore(at *ssa.Instr) (b *ssa.Builder, rest *ssa.Block) {
	b = ssa.AtEnd(at.Block())
	b.Loc, rest = at.Loc, ssa.SplitBefore(at)
	b.Block().Terminator().Erase()
	return b, rest
}

// BranchTo makes a block go to target instead. Phis are left to the caller.
func BranchTo(b, target *ssa.Block) {
	branch := b.Func().NewInstr(ssa.OpBr, ssa.Void)
	branch.Loc = b.Terminator().Loc
	branch.AddTarget(target)
	b.SetTerminator(branch)
}

// InsertValue returns a struct or an array with v as its member i.
func InsertValue(b *ssa.Builder, aggregate, v ssa.Value, i int) ssa.Value {
	in := b.Emit(ssa.OpInsertValue, aggregate.Type(), aggregate, v)
	in.Indices = []int64{int64(i)}
	return in
}

// ExpectSecond tells LLVM that a conditional branch hardly ever goes to its first target.
func ExpectSecond(branch *ssa.Instr) {
	weight := func(n int64) ssa.Metadata { return ssa.MDValue{Value: ssa.ConstInt(ssa.I32, n)} }
	branch.Meta = branch.Meta.With("prof", ssa.Tuple(ssa.MDString("branch_weights"), weight(1), weight(2000)))
}
