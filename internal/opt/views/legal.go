package views

// A view may be in a local copy if nothing in the loop can see the difference: no other name leads to
// it, its address is only used to reach it, and the loop ends only by a branch.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// maxBytes is the largest view that is copied. A larger one would not fit in registers.
const maxBytes = 512

// canCopy leaves out the question of whether another of the chunk's reducers is the same.
func (c *chunk) canCopy(r *reducer) bool {
	if r.size() <= 0 || r.size() > maxBytes || seq.Any(c.Instrs(), c.mayLeave) {
		return false
	}
	for _, exit := range c.Exits() {
		if exit.From.Terminator().Op != ssa.OpCondBr {
			return false
		}
	}
	for _, call := range c.others {
		if !call.Calls(ssa.ReducerView) || c.mayBeSame(call, r.lookups[0]) {
			return false
		}
	}
	onlyAccessed, readsPointer := c.usesOf(r)
	// A view may point into itself, as an empty list or a short string does.
	return onlyAccessed && (!readsPointer || !seq.Any(c.Instrs(), c.followsPointer))
}

func (c *chunk) isAlone(r *reducer) bool {
	return c.distinct || !slices.ContainsFunc(c.reducers, func(other *reducer) bool {
		return other != r && c.mayBeSame(other.lookups[0], r.lookups[0])
	})
}

// mayBeSame reports whether two lookups may be of one reducer. Its size and functions are part of its type.
func (c *chunk) mayBeSame(x, y *ssa.Instr) bool {
	for i := 1; i < len(x.CallArgs()); i++ {
		if ssa.IsConst(x.Arg(i)) && ssa.IsConst(y.Arg(i)) && x.Arg(i) != y.Arg(i) {
			return false
		}
	}
	base, offset := c.aliases.Split(x.Arg(0))
	if otherBase, otherOffset := c.aliases.Split(y.Arg(0)); base == otherBase {
		return offset == otherOffset
	}
	return !c.aliases.Disjoint(alias.Anywhere(x.Arg(0)), alias.Anywhere(y.Arg(0)))
}

// usesOf reports whether the address of a view is only accessed, and in the loop, and whether an
// access may read a pointer.
func (c *chunk) usesOf(r *reducer) (onlyAccessed, readsPointer bool) {
	onlyAccessed = true
	flood.From(func(p *ssa.Instr) (derived []*ssa.Instr) {
		for _, use := range p.Uses() {
			switch in := use.User; {
			case !c.Contains(in.Block()):
				onlyAccessed = false
			case slices.Contains(pointer.Bases(in), ssa.Value(p)):
				derived = append(derived, in)
			case in.IsPlainAccess() && in.Op == ssa.OpLoad:
				readsPointer = readsPointer || in.Type().HoldsPointer() || c.mayBecomePointer(in, r)
			case in.IsPlainAccess():
				onlyAccessed = onlyAccessed && use.Index == 1
			case isBlockAccess(in):
				readsPointer = readsPointer || use.Index == 1
			default:
				onlyAccessed = false
			}
		}
		return derived
	}, r.lookups...)
	return onlyAccessed && !seq.Any(c.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpIntToPtr }), readsPointer
}

// mayBecomePointer reports whether a number that was read from a view gets where it could be made an address
// unseen: to a callee, or to memory outside the view.
func (c *chunk) mayBecomePointer(load *ssa.Instr, r *reducer) (escapes bool) {
	flood.From(func(number *ssa.Instr) (derived []*ssa.Instr) {
		for _, use := range number.Uses() {
			switch in := use.User; {
			case in.Op == ssa.OpStore:
				escapes = escapes || use.Index == 0 && !c.isInView(in.Arg(1), r)
			case in.Op != ssa.OpLoad && c.touchesMemory(in), in.Call != nil && in.Type().HoldsPointer():
				escapes = true
			default:
				derived = append(derived, in)
			}
		}
		return derived
	}, load)
	return escapes
}

func (c *chunk) isInView(address ssa.Value, r *reducer) bool {
	return !slices.ContainsFunc(c.aliases.Objects(address), func(object ssa.Value) bool {
		def, _ := object.(*ssa.Instr)
		return !slices.Contains(r.lookups, def)
	})
}

func (c *chunk) touchesMemory(in *ssa.Instr) bool {
	if in.Call == nil {
		address, _ := callgraph.Accessed(in)
		return address != nil
	}
	effects := c.aliases.Effects(in)
	return effects.Other != 0 || len(effects.Globals) > 0 ||
		slices.ContainsFunc(effects.Args, func(a callgraph.ModRef) bool { return a != 0 })
}

func isBlockAccess(in *ssa.Instr) bool {
	return (in.Calls("llvm.memcpy") || in.Calls("llvm.memmove") || in.Calls("llvm.memset")) && in.Arg(3) == ssa.Value(ssa.False)
}

// followsPointer reports whether an instruction may access memory through a pointer that the loop has read.
func (c *chunk) followsPointer(in *ssa.Instr) bool {
	var addresses []ssa.Value
	if address, _ := callgraph.Accessed(in); address != nil {
		addresses = append(addresses, address)
	} else if in.Call != nil {
		effects := c.aliases.Effects(in)
		if effects.Other != 0 {
			return true
		}
		for i, access := range effects.Args {
			if access != 0 && in.Arg(i).Type().HoldsPointer() {
				addresses = append(addresses, in.Arg(i))
			}
		}
	}
	return slices.ContainsFunc(seq.Flat(addresses, c.aliases.Objects), func(object ssa.Value) bool {
		def, ok := object.(*ssa.Instr)
		return ok && c.Defines(def) && !def.Calls(ssa.ReducerView)
	})
}
