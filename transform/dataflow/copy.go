package dataflow

// This file copies the code of one function into another. Unlike the inliner it may not decline, and
// it may be asked for only some of the blocks.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/ir/unwind"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/graft"
)

// A copier copies code of a function to the end of a builder's block, as if it were inlined there.
type copier struct {
	*graft.Copier
	b *ssa.Builder
}

func newCopier(b *ssa.Builder, from *ssa.Func, args []ssa.Value) *copier {
	adopt(b.Func(), from)
	return &copier{graft.NewCopier(b.Func(), b.Loc, from, args), b}
}

// copyBlocks returns the copies, without what they said of blocks and values that were left behind.
func (c *copier) copyBlocks(blocks []*ssa.Block) []*ssa.Block {
	copies := c.CopyBlocks(blocks, c.b.Block())
	for in := range ssa.InstrsOf(copies) {
		dropForeign(in)
	}
	return copies
}

func dropForeign(in *ssa.Instr) {
	f := in.Block().Func()
	foreign := func(v ssa.Value) bool {
		def, ok := v.(*ssa.Instr)
		return ok && (def.Block() == nil || def.Block().Func() != f)
	}
	for _, record := range slices.Clone(in.Debug()) {
		if slices.ContainsFunc(record.Values(), foreign) {
			record.Erase()
		}
	}
	if in.Op == ssa.OpPhi {
		for i, pred := range slices.Backward(slices.Clone(in.Incoming())) {
			if pred.Func() != f {
				in.RemoveIncoming(i)
			}
		}
	}
}

// stopExceptions ends the program where one would leave the code of a node.
func stopExceptions(blocks []*ssa.Block) {
	for _, b := range blocks {
		if resume := b.Terminator(); resume.Op == ssa.OpResume {
			code.CallRuntime(ssa.Before(resume), "abort", ssa.Void)
			b.SetTerminator(b.Func().NewInstr(ssa.OpUnreachable, ssa.Void))
		}
	}
}

// expression copies the Arithmetic that computes v, down to the values that are mapped.
func (c *copier) expression(v ssa.Value) ssa.Value {
	return code.Recompute(c.b, c.Cloner, v, func(ssa.Value) bool { return true })
}

// inline emits the body of f, with its variables in frame. It returns the result, and the new blocks.
func inline(b *ssa.Builder, frame *ssa.Block, f *ssa.Func, args []ssa.Value) (ssa.Value, []*ssa.Block) {
	c, after := newCopier(b, f, args), b.NewBlock("")
	blocks := c.copyBlocks(f.ReversePostorder())
	b.Br(blocks[0])
	b.MoveToEnd(after)
	for in := range f.Entry().Instrs() {
		if hpvmir.IsVariable(in) {
			c.Value(in).(*ssa.Instr).MoveBefore(frame.First())
		}
	}
	return graft.JoinReturns(blocks, after, f.Sig.Elem), blocks
}

// inlineCall replaces a call or an invoke in a node.
func inlineCall(call *ssa.Instr) {
	f, callee := call.Block().Func(), call.CalledFunc()
	var handler *graft.Handler
	if call.Op == ssa.OpInvoke {
		handler, call = graft.HandlerOf(call), code.DropUnwinding(call)
	}
	args, own := graft.Arguments(call)
	graft.CopyByValue(call, args)
	ssa.SplitBefore(call) // variables need an instruction to go before, even if the call was the first
	b, rest := code.CutBefore(call)
	for _, variable := range own {
		if variable.Block() != f.Entry() {
			variable.MoveBefore(f.Entry().First())
		}
	}
	result, blocks := inline(b, f.Entry(), callee, args)
	b.Br(rest)
	call.ReplaceWith(result)
	if handler != nil {
		handler.Catch(blocks, unwind.MayThrow)
	}
}

// output returns member i of what a node function returned.
func output(b *ssa.Builder, result ssa.Value, i int) ssa.Value {
	if v := hpvmir.Member(result, i); v != nil {
		return v
	}
	returns, ok := result.(*ssa.Instr)
	if !ok || returns.Op != ssa.OpPhi || slices.ContainsFunc(returns.Args(), func(v ssa.Value) bool { return hpvmir.Member(v, i) == nil }) {
		return b.ExtractValue(result, int64(i))
	}
	phi := ssa.Before(returns).Phi(result.Type().Fields[i])
	for j, v := range returns.Args() {
		phi.AddIncoming(hpvmir.Member(v, i), returns.Incoming()[j])
	}
	return unlessAlike(b, phi)
}

// unlessAlike does without a phi whose operands are one value, or each the same operation on the same values.
func unlessAlike(b *ssa.Builder, phi *ssa.Instr) ssa.Value {
	first, _ := phi.Arg(0).(*ssa.Instr)
	other := func(v ssa.Value) bool { return v != phi.Arg(0) }
	unlike := func(v ssa.Value) bool {
		in, ok := v.(*ssa.Instr)
		return !ok || !hpvmir.SameValue(first, in) || in.Flags != first.Flags || !slices.Equal(in.Args(), first.Args())
	}
	switch {
	case !slices.ContainsFunc(phi.Args(), other):
		return phi.Arg(0)
	case first != nil && first.Op.IsPure() && !slices.ContainsFunc(phi.Args(), unlike):
		return b.Insert(ssa.NewCloner().CloneInstr(first, b.Func()))
	}
	return phi
}
