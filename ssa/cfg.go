package ssa

import "slices"

// This file holds the edits of the control-flow graph that also keep phis right.

// DropIncoming removes from each phi the operand for one edge from pred.
func (b *Block) DropIncoming(pred *Block) {
	for phi := range b.Phis() {
		if i := phi.find(pred); i >= 0 {
			phi.RemoveIncoming(i)
		}
	}
}

// RenameIncoming makes the phis expect from to what they expected from from.
func (b *Block) RenameIncoming(from, to *Block) {
	for phi := range b.Phis() {
		for _, i := range phi.findAll(from) {
			phi.put(i, to)
		}
	}
	b.fn.Changed()
}

// SetTerminator puts the new instruction term in place of the block's terminator, whose records it
// takes over. Phis are left to the caller.
func (b *Block) SetTerminator(term *Instr) {
	if old := b.Terminator(); old != nil {
		old.passRecordsTo(term)
		old.Erase()
	}
	b.Append(term)
}

// FoldTerminator turns the terminator into a branch to one of its targets.
func (b *Block) FoldTerminator(target *Block) {
	old := b.Terminator()
	kept := slices.Index(old.blocks, target)
	for i, succ := range old.blocks {
		if i != kept {
			succ.DropIncoming(b)
		}
	}
	br := b.fn.NewInstr(OpBr, Void)
	br.Loc, br.Meta = old.Loc, old.Meta.Only("llvm.loop")
	br.AddTarget(target)
	b.SetTerminator(br)
}

// SplitBefore moves the instruction and all that follow it to a new block, to which its old block
// then branches.
func SplitBefore(at *Instr) *Block {
	head := at.block
	tail := head.fn.NewBlockAfter(head, "")
	head.moveTail(at, tail)
	b := AtEnd(head)
	b.Loc = at.Loc
	b.Br(tail)
	return tail
}

// moveTail appends the instructions from at onwards to dst, with their records.
func (b *Block) moveTail(at *Instr, dst *Block) {
	for _, succ := range b.Succs() {
		succ.RenameIncoming(b, dst)
	}
	for at != nil {
		next, records := at.next, at.debug
		at.debug = nil
		dst.Append(at)
		at.debug = records
		at = next
	}
}

// MergeIntoPred appends the block to its only predecessor, which ends in a plain branch to it.
func (b *Block) MergeIntoPred() {
	pred := b.Preds()[0]
	for phi := range b.Phis() {
		phi.ReplaceWith(phi.args[0])
	}
	br := pred.Terminator()
	br.passRecordsTo(b.first)
	br.Erase()
	b.moveTail(b.first, pred)
	b.fn.unlinkBlock(b)
}

// SplitEdge puts a new block on edge i out of from.
func SplitEdge(from *Block, i int) *Block {
	term := from.Terminator()
	to := term.blocks[i]
	mid := from.fn.NewBlockAfter(from, "")
	b := AtEnd(mid)
	b.Loc = term.Loc
	b.Br(to)
	term.SetTarget(i, mid)
	for phi := range to.Phis() {
		phi.put(phi.find(from), mid)
	}
	return mid
}

// SplitPreds makes all edges from preds, which are distinct, go through one new block.
func (b *Block) SplitPreds(preds []*Block) *Block {
	mid := b.fn.NewBlockAfter(b.prev, "")
	build := AtEnd(mid)
	for phi := range b.Phis() {
		merged := build.Phi(phi.typ)
		for _, i := range slices.Backward(phi.findAll(preds...)) {
			merged.AddIncoming(phi.args[i], phi.blocks[i])
			phi.RemoveIncoming(i)
		}
		phi.AddIncoming(merged, mid)
		if !slices.ContainsFunc(merged.args, func(v Value) bool { return v != merged.args[0] }) {
			merged.ReplaceWith(merged.args[0])
		}
	}
	for _, pred := range preds {
		term := pred.Terminator()
		build.Loc = term.Loc
		for _, i := range term.findAll(b) {
			term.SetTarget(i, mid)
		}
	}
	build.Br(b)
	return mid
}

// EraseBlocks removes blocks that no other block branches to.
func (f *Func) EraseBlocks(blocks ...*Block) {
	for _, b := range blocks {
		for _, succ := range b.Succs() {
			succ.DropIncoming(b)
		}
	}
	for _, b := range blocks {
		for b.last != nil {
			b.last.Erase()
		}
	}
	for _, b := range blocks {
		f.unlinkBlock(b)
	}
}

// ReversePostorder lists the blocks that the entry reaches, each before its successors, back edges
// aside. Where there is a choice, the first target of a branch comes first.
func (f *Func) ReversePostorder() []*Block { return slices.Clone(reversePostorder.Of(f)) }

var reversePostorder = NewAnalysis(ControlFlow, (*Func).findReversePostorder)

func (f *Func) findReversePostorder() []*Block {
	type frame struct {
		block *Block
		left  int
	}
	seen := make([]bool, f.numBlocks)
	seen[f.first.id] = true
	stack := []frame{{f.first, len(f.first.Succs())}}
	var order []*Block
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order, stack = append(order, top.block), stack[:len(stack)-1]
			continue
		}
		top.left--
		if succ := top.block.Succs()[top.left]; !seen[succ.id] {
			seen[succ.id] = true
			stack = append(stack, frame{succ, len(succ.Succs())})
		}
	}
	slices.Reverse(order)
	return order
}
