package ssa

// An Instr is an instruction, and the value that it computes. Its operands and targets change only
// through methods. A pass that changes another field of a placed instruction in a way that an
// analysis could notice calls Func.Changed.
type Instr struct {
	local
	Op       Op
	Flags    Flags
	Pred     Predicate // comparisons
	Align    int64     // of an alloca or an access; 0 if not given
	ElemType *Type     // what an alloca holds, or a getelementptr steps over
	Atomic   *Atomic   // fence, cmpxchg, atomicrmw, an atomic load or store; nil for all others
	Indices  []int64   // extractvalue, insertvalue
	Call     *CallSite // call, invoke, callbr; nil for all others
	Template Template  // the whole text, for an opcode of FormTemplate, which no pass makes or edits
	Loc      *Node     // a DILocation, or nil
	Meta     Attachments

	id, order  int32
	block      *Block
	prev, next *Instr
	args       []Value
	slots      []int32 // args[i]'s use list has this operand at slots[i]
	blockList          // the targets of a terminator; the predecessors of a phi, one for each operand
	debug      []*Record
}

// A CallSite holds what a call has besides its operands.
type CallSite struct {
	Sig      *Type
	Tail     TailKind
	Conv     string // the calling convention, if it is not C's
	RetAttrs Attrs
	ArgAttrs []Attrs // may be shorter than the arguments
	Attrs    Attrs
	Bundles  []Bundle
}

// A TailKind says whether a call is a tail call. It is empty if nothing is said.
type TailKind string

// The kinds of tail calls.
const (
	MayTail  TailKind = "tail"
	MustTail TailKind = "musttail"
	NoTail   TailKind = "notail"
)

// A Bundle is an operand bundle, which owns Len of the operands that follow the arguments.
type Bundle struct {
	Tag string // with its quotes
	Len int
}

// A Template is text in which each ValueHole stands for the next operand, without its type, and each
// BlockHole for the next target.
type Template string

// The holes of a Template.
const (
	ValueHole = "\x00"
	BlockHole = "\x01"
)

// NewInstr returns an instruction of f that is in no block yet.
func (f *Func) NewInstr(op Op, typ *Type, args ...Value) *Instr {
	in := &Instr{Op: op, id: f.numInstrs}
	in.typ = typ
	f.numInstrs++
	in.args, in.slots = make([]Value, len(args)), make([]int32, len(args))
	for i, v := range args {
		in.link(i, v)
	}
	return in
}

// ID is unique in the function, and less than its NumInstrIDs.
func (in *Instr) ID() int { return int(in.id) }

// Block returns the block that holds the instruction, or nil once it is erased.
func (in *Instr) Block() *Block { return in.block }

// Next returns the following instruction of the block, or nil.
func (in *Instr) Next() *Instr { return in.next }

// Prev returns the preceding instruction of the block, or nil.
func (in *Instr) Prev() *Instr { return in.prev }

// Args returns the operands. The slice is read-only.
func (in *Instr) Args() []Value { return in.args }

// Arg returns operand i.
func (in *Instr) Arg(i int) Value { return in.args[i] }

// SetArg replaces operand i.
func (in *Instr) SetArg(i int, v Value) {
	in.unlink(i)
	in.link(i, v)
	in.changed()
}

// SetType changes the type of the result. It is for readers, which may learn it late.
func (in *Instr) SetType(t *Type) { in.typ = t }

func (in *Instr) appendArg(v Value) {
	in.args, in.slots = append(in.args, nil), append(in.slots, 0)
	in.link(len(in.args)-1, v)
	in.changed()
}

// removeArg moves the last operand into the place of operand i.
func (in *Instr) removeArg(i int) {
	last := len(in.args) - 1
	in.SetArg(i, in.args[last])
	in.unlink(last)
	in.args, in.slots = in.args[:last], in.slots[:last]
}

func (in *Instr) link(i int, v Value) {
	in.args[i] = v
	if l := localOf(v); l != nil {
		in.slots[i] = int32(len(l.uses))
		l.uses = append(l.uses, Use{in, i})
	}
}

func (in *Instr) unlink(i int) {
	if l := localOf(in.args[i]); l != nil {
		last := l.uses[len(l.uses)-1]
		l.uses[in.slots[i]] = last
		last.User.slots[last.Index] = in.slots[i]
		l.uses = l.uses[:len(l.uses)-1]
	}
	in.args[i] = nil
}

func (in *Instr) changed() {
	if in.block != nil {
		in.block.fn.Changed()
	}
}

// Erase removes the instruction for good. Any uses that remain become poison. Erasing a terminator
// leaves the phis of its targets to the caller.
func (in *Instr) Erase() {
	if len(in.uses)+len(in.records) > 0 {
		in.ReplaceUses(Poison(in.typ))
	}
	for i := range in.args {
		in.unlink(i)
	}
	if in.block != nil {
		in.block.remove(in)
	}
	in.args, in.slots, in.blockList = nil, nil, blockList{}
}

// ReplaceWith gives all uses of the instruction to v, and erases it.
func (in *Instr) ReplaceWith(v Value) {
	in.ReplaceUses(v)
	in.Erase()
}

// MoveBefore places the instruction, new or not, just before pos. Its records stay behind.
func (in *Instr) MoveBefore(pos *Instr) {
	if in == pos {
		return
	}
	if in.block != nil {
		in.block.remove(in)
	}
	pos.block.insert(in, pos)
}

// Precedes reports whether the instruction comes before other, which is in the same block.
func (in *Instr) Precedes(other *Instr) bool {
	if b := in.block; !b.ordered {
		var n int32
		for at := b.first; at != nil; at = at.next {
			at.order = n
			n++
		}
		b.ordered = true
	}
	return in.order < other.order
}

// Address returns the pointer that a load or store accesses, and nil for other instructions.
func (in *Instr) Address() Value {
	if in.Op == OpLoad || in.Op == OpStore {
		return in.args[len(in.args)-1]
	}
	return nil
}

// AccessType returns the type of the value that a load or store moves.
func (in *Instr) AccessType() *Type {
	if in.Op == OpStore {
		return in.args[0].Type()
	}
	return in.typ
}

// IsPlainAccess reports whether the instruction is a load or store, neither volatile nor atomic.
func (in *Instr) IsPlainAccess() bool {
	return (in.Op == OpLoad || in.Op == OpStore) && !in.Flags.Has(Volatile) && in.Atomic == nil
}

// Callee returns what a call calls.
func (in *Instr) Callee() Value { return in.args[len(in.args)-1] }

// CalledFunc returns the function that the instruction calls directly and with its own signature,
// or nil if it is any other instruction.
func (in *Instr) CalledFunc() *Func {
	if in.Call == nil {
		return nil
	}
	if f, ok := in.Callee().(*Func); ok && f.Sig == in.Call.Sig {
		return f
	}
	return nil
}

// IsMustTail reports whether the instruction is a call that must stay just before its return.
func (in *Instr) IsMustTail() bool { return in.Call != nil && in.Call.Tail == MustTail }

// CallArgs returns the arguments of a call. The slice is read-only.
func (in *Instr) CallArgs() []Value {
	n := len(in.args) - 1
	for _, b := range in.Call.Bundles {
		n -= b.Len
	}
	return in.args[:n]
}

// Operands returns the arguments of a call, or the operands of any other instruction.
func (in *Instr) Operands() []Value {
	if in.Call != nil {
		return in.CallArgs()
	}
	return in.args
}

// HasCallAttr reports whether a call, or the function that it calls, has a function attribute.
func (in *Instr) HasCallAttr(name string) bool {
	f := in.CalledFunc()
	return in.Call.Attrs.Has(name) || f != nil && f.Attrs.Has(name)
}

// ArgAttr returns an attribute of argument i, from the call or from the function that it calls.
func (in *Instr) ArgAttr(i int, name string) (Attr, bool) {
	if i < len(in.Call.ArgAttrs) {
		if a, ok := in.Call.ArgAttrs[i].Get(name); ok {
			return a, true
		}
	}
	if f := in.CalledFunc(); f != nil && i < len(f.Params) {
		return f.Params[i].Attrs.Get(name)
	}
	return Attr{}, false
}

// AddClause adds to a landing pad a type that it catches or, if v is an array, a filter.
func (in *Instr) AddClause(v Value) { in.appendArg(v) }

// Incoming returns the predecessor for each operand of a phi. The slice is read-only. A block that
// has several edges to the phi's appears once for each, with the same value.
func (in *Instr) Incoming() []*Block { return in.blocks }

// ValueFrom returns the operand of a phi for a predecessor, or nil.
func (in *Instr) ValueFrom(pred *Block) Value {
	if i := in.find(pred); i >= 0 {
		return in.args[i]
	}
	return nil
}

// AddIncoming adds an operand to a phi.
func (in *Instr) AddIncoming(v Value, pred *Block) {
	in.push(pred)
	in.appendArg(v)
}

// RemoveIncoming removes operand i of a phi; the last one takes its place.
func (in *Instr) RemoveIncoming(i int) {
	in.drop(i)
	in.removeArg(i)
}

// Targets returns the successors of a terminator. The slice is read-only.
func (in *Instr) Targets() []*Block { return in.blocks }

// AddTarget adds a successor to a terminator. Phis are left to the caller.
func (in *Instr) AddTarget(b *Block) {
	in.push(b)
	if in.block != nil {
		b.addPred(in.block)
	}
}

// SetTarget replaces successor i of a terminator. Phis are left to the caller.
func (in *Instr) SetTarget(i int, b *Block) {
	if in.block != nil {
		in.blocks[i].removePred(in.block)
		b.addPred(in.block)
	}
	in.put(i, b)
}

// VisitSymbols calls visit for each global or function that the operands name.
func (in *Instr) VisitSymbols(visit func(Value)) {
	for _, v := range in.args {
		VisitSymbols(v, visit)
	}
}

// CallsAssembly reports whether the instruction is a call whose callee is spelled in place, as inline assembly is.
func (in *Instr) CallsAssembly() bool {
	if in.Call == nil {
		return false
	}
	_, spelled := in.Callee().(Literal)
	return spelled
}
