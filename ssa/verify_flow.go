package ssa

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/domtree"
)

// flow is what the verifier knows of the control-flow graph.
type flow struct {
	tree     *domtree.Tree
	position []int32 // by instruction id, ascending within a block

	// Scratch space for one phi, by block id.
	edgesLeft []int32
	incoming  []Value

	onlyEntry map[*Instr]bool // the invokes whose normal edge dominates its target
}

// structure checks the blocks and the edges between them, on which all further checks rely.
func (v *verifier) structure() {
	f := v.f
	v.position = make([]int32, f.numInstrs)
	v.edgesLeft, v.incoming = make([]int32, f.numBlocks), make([]Value, f.numBlocks)
	succs, numPreds := make([][]int, f.numBlocks), make([]int, f.numBlocks)
	for b := f.first; b != nil; b = b.next {
		v.block(b)
		for _, succ := range b.last.blocks {
			v.require(succ != nil && succ.fn == f, "a target is not a block of this function")
			v.require(succ != f.first, "the entry block cannot be a target")
			succs[b.id] = append(succs[b.id], succ.ID())
			numPreds[succ.id]++
		}
	}
	for b := f.first; b != nil; b = b.next {
		v.at = b.first
		v.require(len(b.Preds()) == numPreds[b.id], "the block's predecessors do not match the branches to it")
	}
	v.tree = domtree.New(succs, f.first.ID())
}

func (v *verifier) block(b *Block) {
	var n int32
	for in := b.first; in != nil; in = in.next {
		v.at = in
		v.require(in.id < v.f.numInstrs && v.position[in.id] == 0, "the instruction was made for another function")
		n++
		v.position[in.id] = n
		leads := in.prev == nil || in.prev.Op == OpPhi
		v.require(leads || in.Op != OpPhi, "a phi must be at the start of its block")
		v.require(leads || !in.Op.IsPad(), "an exception pad must be the first instruction after the phis")
		v.require(in.next == nil || !in.Op.IsTerminator(), "a terminator must be at the end of its block")
	}
	if v.at = b.last; b.Terminator() == nil {
		v.failf("block %s does not end in a terminator", b)
	}
}

func (v *verifier) holds(in *Instr) bool { return in.block != nil && in.block.fn == v.f }

// owns reports whether a value may be mentioned in the function.
func (v *verifier) owns(value Value) bool {
	switch value := value.(type) {
	case *Instr:
		return v.holds(value)
	case *Param:
		return value.index < len(v.f.Params) && v.f.Params[value.index] == value
	}
	v.constant(value)
	return true
}

func (v *verifier) uses(value Value, l *local) {
	for _, u := range l.uses {
		v.require(v.holds(u.User), "a value is used by an instruction that is not in this function")
		v.require(u.Index < len(u.User.args) && u.User.args[u.Index] == value, "a use list is out of date")
	}
}

func (v *verifier) operands(in *Instr) {
	v.uses(in, &in.local)
	if in.Op == OpPhi {
		v.phi(in)
	}
	for i, arg := range in.args {
		if !v.owns(arg) {
			v.failf("operand %d is erased, or belongs to another function", i)
		}
		if l := localOf(arg); l != nil {
			v.require(int(in.slots[i]) < len(l.uses) && l.uses[in.slots[i]] == Use{in, i}, "a use list is out of date")
		}
		if def, ok := arg.(*Instr); ok && !v.dominates(def, Use{in, i}) {
			v.failf("%s does not dominate this use", v.f.Spell(def))
		}
	}
}

func (v *verifier) phi(in *Instr) {
	preds := in.block.Preds()
	if len(in.args) != len(preds) || len(in.blocks) != len(preds) {
		v.failf("the phi has %d operands, but %d edges lead to its block", len(in.args), len(preds))
	}
	for _, pred := range preds {
		v.edgesLeft[pred.id]++
		v.incoming[pred.id] = nil
	}
	for i, pred := range in.blocks {
		if pred.fn != v.f || v.edgesLeft[pred.id] == 0 {
			v.failf("the phi has an operand for %s that matches no edge", pred)
		}
		if known := v.incoming[pred.id]; known != nil && known != in.args[i] {
			v.failf("the phi has two different values for %s", pred)
		}
		v.edgesLeft[pred.id]--
		v.incoming[pred.id] = in.args[i]
	}
}

func (v *verifier) reachable(b *Block) bool { return v.tree.Reachable(b.ID()) }

func (v *verifier) dominates(def *Instr, u Use) bool {
	at := u.Block()
	switch {
	case !v.reachable(at):
		return true
	case def.Op == OpInvoke:
		normal := def.blocks[0]
		if u.User.Op == OpPhi && at == def.block && u.User.block == normal {
			return true
		}
		return v.tree.Dominates(normal.ID(), at.ID()) && v.entersAlone(def)
	case def.block == at:
		return u.User.Op == OpPhi || v.position[def.id] < v.position[u.User.id]
	}
	return v.tree.Dominates(def.block.ID(), at.ID())
}

// entersAlone reports whether the normal target of an invoke is first reached from the invoke.
func (v *verifier) entersAlone(invoke *Instr) bool {
	alone, known := v.onlyEntry[invoke]
	if !known {
		normal := invoke.blocks[0]
		alone = !slices.ContainsFunc(normal.Preds(), func(pred *Block) bool {
			return pred != invoke.block && v.reachable(pred) && !v.tree.Dominates(normal.ID(), pred.ID())
		})
		v.onlyEntry[invoke] = alone
	}
	return alone
}

// edges checks that the edges that unwind, and no others, lead to exception pads.
func (v *verifier) edges(in *Instr) {
	if in.Op.IsPad() || in.Op == OpResume {
		v.require(v.f.Personality != nil, "exception handling needs a function with a personality")
	}
	if !in.Op.IsTerminator() {
		v.require(in.Op == OpPhi || len(in.blocks) == 0, "only a terminator can have targets")
		return
	}
	for i, target := range in.blocks {
		unwinds := in.Op == OpInvoke && i == 1 || in.Op == OpDetach && i == 2 || in.Op == OpCatchSwitch || in.Op == OpCleanupRet
		switch pad := target.IsPad(); {
		case unwinds && !pad:
			v.failf("%s is reached by unwinding, so it must start with an exception pad", target)
		case pad && !unwinds:
			v.failf("%s starts with an exception pad, so only unwinding may reach it", target)
		}
	}
}
