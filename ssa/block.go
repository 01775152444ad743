package ssa

import "iter"

// A Block is a list of instructions: phis first, a terminator last.
type Block struct {
	Name   string // optional; the printer makes it unique
	Pinned bool   // its address is taken, so it may not be merged, cloned or erased

	id          int32
	ordered     bool // the order fields of the instructions ascend
	fn          *Func
	prev, next  *Block
	first, last *Instr
	preds       blockList
}

// ID is unique in the function, and less than its NumBlockIDs.
func (b *Block) ID() int { return int(b.id) }

// Func returns the function that holds the block, or nil once it is erased.
func (b *Block) Func() *Func { return b.fn }

// First returns the first instruction, or nil.
func (b *Block) First() *Instr { return b.first }

// Terminator returns the last instruction, or nil if the block is not yet complete.
func (b *Block) Terminator() *Instr {
	if b.last != nil && b.last.Op.IsTerminator() {
		return b.last
	}
	return nil
}

// InsertionPoint returns the first instruction that follows the phis and the exception pad.
func (b *Block) InsertionPoint() *Instr {
	in := b.first
	for in != nil && (in.Op == OpPhi || in.Op.IsPad()) {
		in = in.next
	}
	return in
}

// IsPad reports whether the block is one that exceptions lead to.
func (b *Block) IsPad() bool {
	in := b.first
	for in != nil && in.Op == OpPhi {
		in = in.next
	}
	return in != nil && in.Op.IsPad()
}

// Instrs yields the instructions in order. The loop's body may erase or move the current one, or
// insert before it, and must leave the next one in place.
func (b *Block) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for in := b.first; in != nil; {
			next := in.next
			if !yield(in) {
				return
			}
			in = next
		}
	}
}

// Phis yields the phis, as Instrs does.
func (b *Block) Phis() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for in := range b.Instrs() {
			if in.Op != OpPhi || !yield(in) {
				return
			}
		}
	}
}

// Preds returns the source of each edge into the block, in no fixed order. The slice is read-only.
func (b *Block) Preds() []*Block { return b.preds.blocks }

// Succs returns the targets of the terminator. The slice is read-only.
func (b *Block) Succs() []*Block {
	if t := b.Terminator(); t != nil {
		return t.blocks
	}
	return nil
}

// Append places an instruction, new or not, at the end of the block.
func (b *Block) Append(in *Instr) {
	if in.block != nil {
		in.block.remove(in)
	}
	b.insert(in, nil)
}

func (b *Block) insert(in, before *Instr) {
	in.block, in.next, in.prev = b, before, b.last
	if before != nil {
		in.prev, before.prev = before.prev, in
	} else {
		b.last = in
	}
	if in.prev != nil {
		in.prev.next = in
	} else {
		b.first = in
	}
	b.ordered = false
	b.fn.Changed()
	if in.Op.IsTerminator() {
		b.fn.changedCFG()
		for _, succ := range in.blocks {
			succ.addPred(b)
		}
	}
}

func (b *Block) remove(in *Instr) {
	in.passRecordsTo(in.next)
	if in.prev != nil {
		in.prev.next = in.next
	} else {
		b.first = in.next
	}
	if in.next != nil {
		in.next.prev = in.prev
	} else {
		b.last = in.prev
	}
	in.block, in.prev, in.next = nil, nil, nil
	b.fn.Changed()
	if in.Op.IsTerminator() {
		b.fn.changedCFG()
		for _, succ := range in.blocks {
			succ.removePred(b)
		}
	}
}

func (b *Block) addPred(pred *Block) {
	b.preds.push(pred)
	pred.fn.changedCFG()
}

func (b *Block) removePred(pred *Block) {
	b.preds.dropOne(pred)
	pred.fn.changedCFG()
}
