package ssa

import (
	"iter"
	"slices"
)

// A Func is a function: a definition if it has blocks, else a declaration.
type Func struct {
	Symbol
	Sig      *Type
	Params   []*Param
	Conv     string // the calling convention, if it is not C's
	RetAttrs Attrs

	// These three are spelled "prefix", "prologue" and "personality". Each may be nil.
	PrefixData, Prologue, Personality Value

	module               *Module
	first, last          *Block
	numBlocks, numInstrs int32
	cache                cache
}

// NewFunc returns a declaration that is not yet among the module's functions.
func (m *Module) NewFunc(name string, sig *Type) *Func {
	f := &Func{Symbol: Symbol{Name: name}, module: m}
	f.SetSignature(sig)
	return f
}

// SetSignature gives a function that has no body new parameters.
func (f *Func) SetSignature(sig *Type) {
	f.Sig, f.Params = sig, make([]*Param, len(sig.Fields))
	for i, t := range sig.Fields {
		f.Params[i] = &Param{local: local{typ: t}, fn: f, index: i}
	}
}

// AddParam gives the function one more parameter. Its calls are left to the caller.
func (f *Func) AddParam(t *Type) {
	f.Sig = FuncType(f.Sig.Elem, f.Sig.Variadic, append(slices.Clone(f.Sig.Fields), t)...)
	f.Params = append(f.Params, &Param{local: local{typ: t}, fn: f, index: len(f.Params)})
	f.Changed()
}

// Module returns the module that the function belongs to.
func (f *Func) Module() *Module { return f.module }

// Entry returns the first block, or nil for a declaration.
func (f *Func) Entry() *Block { return f.first }

// IsDeclaration reports whether the function has no body.
func (f *Func) IsDeclaration() bool { return f.first == nil }

// NumBlockIDs is the length of a table indexed by Block.ID.
func (f *Func) NumBlockIDs() int { return int(f.numBlocks) }

// NumInstrIDs is the length of a table indexed by Instr.ID.
func (f *Func) NumInstrIDs() int { return int(f.numInstrs) }

// Blocks yields the blocks in the order of printing. The loop's body may erase the current block,
// and must leave the next one in place.
func (f *Func) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for b := f.first; b != nil; {
			next := b.next
			if !yield(b) {
				return
			}
			b = next
		}
	}
}

// Instrs yields the instructions of all blocks, as Block.Instrs does.
func (f *Func) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for b := range f.Blocks() {
			for in := range b.Instrs() {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// InstrsOf yields the instructions of some blocks, as Block.Instrs does.
func InstrsOf(blocks []*Block) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, b := range blocks {
			for in := range b.Instrs() {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// NewBlock adds an empty block at the end.
func (f *Func) NewBlock(name string) *Block { return f.NewBlockAfter(f.last, name) }

// NewBlockAfter adds an empty block after prev, or as the entry if prev is nil.
func (f *Func) NewBlockAfter(prev *Block, name string) *Block {
	b := &Block{Name: name, id: f.numBlocks}
	f.numBlocks++
	f.linkBlock(b, prev)
	return b
}

// MoveToEnd makes b the last block in the order of printing.
func (f *Func) MoveToEnd(b *Block) {
	f.unlinkBlock(b)
	f.linkBlock(b, f.last)
}

func (f *Func) linkBlock(b, prev *Block) {
	b.fn, b.prev, b.next = f, prev, f.first
	if prev != nil {
		b.next, prev.next = prev.next, b
	} else {
		f.first = b
	}
	if b.next != nil {
		b.next.prev = b
	} else {
		f.last = b
	}
	f.changedCFG()
}

func (f *Func) unlinkBlock(b *Block) {
	if b.prev != nil {
		b.prev.next = b.next
	} else {
		f.first = b.next
	}
	if b.next != nil {
		b.next.prev = b.prev
	} else {
		f.last = b.prev
	}
	b.fn, b.prev, b.next = nil, nil, nil
	f.changedCFG()
}
