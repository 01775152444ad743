package ssa

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// A Value is an *Instr, a *Param, a *Global, a *Func, a constant, or a MetadataArg. Two values are
// the same if they are ==.
type Value interface {
	Type() *Type
	isValue()
}

// A Use is operand Index of User.
type Use struct {
	User  *Instr
	Index int
}

// local is what instructions and parameters share: a type, a name and a use list.
type local struct {
	Name string // optional; the printer makes it unique

	typ     *Type
	uses    []Use
	records []*Record // a superset of the debug records that mention the value
}

// Type returns the type of the value.
func (l *local) Type() *Type { return l.typ }

// Uses lists the operands that are this value; debug records do not count. The slice is read-only,
// and any change to those operands outdates it.
func (l *local) Uses() []Use { return l.uses }

// Records lists the debug records that mention the value, each once.
func (l *local) Records() []*Record {
	var out []*Record
	seen := map[*Record]bool{}
	for _, r := range l.records {
		if r.owner != nil && !seen[r] && slices.ContainsFunc(r.values, func(v Value) bool { return localOf(v) == l }) {
			out, seen[r] = append(out, r), true
		}
	}
	return out
}

// ReplaceUses makes every operand and debug record that is this value be v.
func (l *local) ReplaceUses(v Value) {
	if localOf(v) == l {
		return
	}
	for len(l.uses) > 0 {
		u := l.uses[len(l.uses)-1]
		u.User.SetArg(u.Index, v)
	}
	for _, r := range l.records {
		for i, old := range r.values {
			if localOf(old) == l {
				r.SetValue(i, v)
			}
		}
	}
	l.records = nil
}

func (*local) isValue() {}

func localOf(v Value) *local {
	switch v := v.(type) {
	case *Instr:
		return &v.local
	case *Param:
		return &v.local
	}
	return nil
}

// UsesOf returns the uses of an instruction or a parameter, and nil for any other value.
func UsesOf(v Value) []Use {
	if l := localOf(v); l != nil {
		return l.uses
	}
	return nil
}

// IsConst reports whether v belongs to no function: a constant or the address of a global.
func IsConst(v Value) bool { return localOf(v) == nil }

// Block returns the block in which the value is needed: for a phi, the predecessor.
func (u Use) Block() *Block {
	if u.User.Op == OpPhi {
		return u.User.blocks[u.Index]
	}
	return u.User.block
}

// A Param is a parameter of a function.
type Param struct {
	local
	Attrs Attrs

	fn    *Func
	index int
}

// Func returns the function that has the parameter.
func (p *Param) Func() *Func { return p.fn }

// Index returns the position of the parameter.
func (p *Param) Index() int { return p.index }

// Match returns v if it is an instruction with one of the opcodes, and else nil.
func Match(v Value, ops ...Op) *Instr {
	if in, ok := v.(*Instr); ok && slices.Contains(ops, in.Op) {
		return in
	}
	return nil
}

// Users lists the user of each of the value's uses.
func (l *local) Users() []*Instr { return seq.Map(l.uses, func(u Use) *Instr { return u.User }) }

// Point returns the instruction before which the value must be ready. For a phi it ends the incoming block.
func (u Use) Point() *Instr {
	if u.User.Op == OpPhi {
		return u.Block().Terminator()
	}
	return u.User
}
