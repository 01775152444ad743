package ssa

// A Builder adds instructions at one place. It does not simplify them.
type Builder struct {
	Loc *Node // the location that new instructions get

	block  *Block
	before *Instr // nil at the end of the block
}

// AtEnd returns a builder that appends to a block.
func AtEnd(b *Block) *Builder { return &Builder{block: b} }

// Before returns a builder that inserts before an instruction, with that one's location.
func Before(in *Instr) *Builder { return &Builder{Loc: in.Loc, block: in.block, before: in} }

// MoveToEnd makes the builder append to a block.
func (b *Builder) MoveToEnd(block *Block) { b.block, b.before = block, nil }

// Block returns the block that the builder adds to.
func (b *Builder) Block() *Block {
	if b.before != nil {
		return b.before.block
	}
	return b.block
}

// Func returns the function that the builder adds to.
func (b *Builder) Func() *Func { return b.Block().fn }

// NewBlock adds an empty block after the builder's, and stays where it is.
func (b *Builder) NewBlock(name string) *Block { return b.Func().NewBlockAfter(b.Block(), name) }

// Insert places a new instruction.
func (b *Builder) Insert(in *Instr) *Instr {
	if in.Loc == nil {
		in.Loc = b.Loc
	}
	b.Block().insert(in, b.before)
	return in
}

// Emit adds an instruction of any opcode.
func (b *Builder) Emit(op Op, t *Type, args ...Value) *Instr {
	return b.Insert(b.Func().NewInstr(op, t, args...))
}

// Binary adds an arithmetic or bitwise operation.
func (b *Builder) Binary(op Op, flags Flags, x, y Value) *Instr {
	in := b.Emit(op, x.Type(), x, y)
	in.Flags = flags
	return in
}

// Compare adds an icmp or an fcmp, as the operands demand.
func (b *Builder) Compare(p Predicate, x, y Value) *Instr {
	op := OpICmp
	if x.Type().Scalar().IsFloat() {
		op = OpFCmp
	}
	in := b.Emit(op, x.Type().WithScalar(I1), x, y)
	in.Pred = p
	return in
}

// Select adds cond ? x : y.
func (b *Builder) Select(cond, x, y Value) *Instr { return b.Emit(OpSelect, x.Type(), cond, x, y) }

// Resize converts an integer to type t, if it has another width.
func (b *Builder) Resize(v Value, t *Type, signed bool) Value {
	switch from := v.Type(); {
	case from == t:
		return v
	case from.Bits > t.Bits:
		return b.Emit(OpTrunc, t, v)
	case signed:
		return b.Emit(OpSExt, t, v)
	}
	return b.Emit(OpZExt, t, v)
}

// Phi adds a phi that has no operands yet.
func (b *Builder) Phi(t *Type) *Instr { return b.Emit(OpPhi, t) }

// Alloca adds room for one t on the stack.
func (b *Builder) Alloca(t *Type) *Instr {
	in := b.Emit(OpAlloca, Ptr)
	in.ElemType, in.Align = t, b.align(t)
	return in
}

// Load adds a load with the type's natural alignment.
func (b *Builder) Load(t *Type, address Value) *Instr {
	in := b.Emit(OpLoad, t, address)
	in.Align = b.align(t)
	return in
}

// Store adds a store with the type's natural alignment.
func (b *Builder) Store(v, address Value) *Instr {
	in := b.Emit(OpStore, Void, v, address)
	in.Align = b.align(v.Type())
	return in
}

func (b *Builder) align(t *Type) int64 { return b.Func().module.Layout.Align(t) }

// GEP adds a getelementptr over elem that gives a scalar pointer.
func (b *Builder) GEP(flags Flags, elem *Type, base Value, indices ...Value) *Instr {
	in := b.Emit(OpGEP, base.Type(), append([]Value{base}, indices...)...)
	in.ElemType, in.Flags = elem, flags
	return in
}

// ExtractValue adds the read of member i of an aggregate.
func (b *Builder) ExtractValue(aggregate Value, i int64) *Instr {
	in := b.Emit(OpExtractValue, aggregate.Type().Member(i), aggregate)
	in.Indices = []int64{i}
	return in
}

// Call adds a direct call.
func (b *Builder) Call(f *Func, args ...Value) *Instr {
	in := b.CallIndirect(f.Sig, f, args...)
	in.Call.Conv = f.Conv
	return in
}

// CallIndirect adds a call through a pointer.
func (b *Builder) CallIndirect(sig *Type, callee Value, args ...Value) *Instr {
	in := b.Emit(OpCall, sig.Elem, append(args[:len(args):len(args)], callee)...)
	in.Call = &CallSite{Sig: sig}
	return in
}

// Compute adds the instruction that does what a constant expression does, on other operands. c must
// have an opcode.
func (b *Builder) Compute(c *ConstExpr, args ...Value) *Instr {
	in := b.Emit(c.Op, c.Typ, args...)
	in.Flags, in.Pred, in.ElemType = c.Flags, c.Pred, c.ElemType
	return in
}

// LandingPad adds a pad that every exception enters.
func (b *Builder) LandingPad(t *Type, clauses ...Value) *Instr {
	in := b.Emit(OpLandingPad, t, clauses...)
	in.Flags = Cleanup
	return in
}

func (b *Builder) terminate(op Op, args []Value, targets ...*Block) *Instr {
	in := b.Func().NewInstr(op, Void, args...)
	in.blocks = targets
	return b.Insert(in)
}

// Ret adds a return, of one value or none.
func (b *Builder) Ret(result ...Value) *Instr { return b.terminate(OpRet, result) }

// Br adds a plain branch.
func (b *Builder) Br(to *Block) *Instr { return b.terminate(OpBr, nil, to) }

// CondBr adds a conditional branch.
func (b *Builder) CondBr(cond Value, then, otherwise *Block) *Instr {
	return b.terminate(OpCondBr, []Value{cond}, then, otherwise)
}

// Detach lets task run in parallel with continuation.
func (b *Builder) Detach(region Value, task, continuation *Block) *Instr {
	return b.terminate(OpDetach, []Value{region}, task, continuation)
}

// Reattach ends a task.
func (b *Builder) Reattach(region Value, continuation *Block) *Instr {
	return b.terminate(OpReattach, []Value{region}, continuation)
}

// Sync waits for the tasks of a region, then goes to next.
func (b *Builder) Sync(region Value, next *Block) *Instr {
	return b.terminate(OpSync, []Value{region}, next)
}
