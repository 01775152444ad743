package scalar

// Dead code is found by marking what effects depend on, so that cycles of phis go too. A write to
// an alloca is no effect until something that is live reads the alloca or passes its address on.

import (
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

func removeDeadCode(c *transform.Context, f *ssa.Func) {
	work, writers := findEffects(c, f)
	live := make([]bool, f.NumInstrIDs())
	for len(work) > 0 {
		in := seq.Pop(&work)
		if live[in.ID()] {
			continue
		}
		live[in.ID()], work = true, append(work, writers[in]...)
		for _, v := range in.Args() {
			if operand, ok := v.(*ssa.Instr); ok {
				work = append(work, operand)
			}
		}
	}
	for in := range f.Instrs() {
		if !live[in.ID()] {
			in.Erase()
		}
	}
}

// findEffects lists the instructions that must stay, and for each alloca those that only write it.
func findEffects(c *transform.Context, f *ssa.Func) (effects []*ssa.Instr, writers map[*ssa.Instr][]*ssa.Instr) {
	writers = map[*ssa.Instr][]*ssa.Instr{}
	object := map[ssa.Value]*ssa.Instr{} // the alloca that an address is in
	for in := range ssa.InstrsOf(flow.Prune(f)) {
		switch alloca := object[destination(in)]; {
		case in.Op == ssa.OpAlloca:
			object[in] = in
		case in.Op == ssa.OpGEP:
			object[in] = object[in.Arg(0)]
		case isRemovable(c, in):
		case alloca != nil:
			writers[alloca] = append(writers[alloca], in)
		default:
			effects = append(effects, in)
		}
	}
	return effects, writers
}

// destination returns the address at which in writes, if that is its only effect, and else nil.
func destination(in *ssa.Instr) ssa.Value {
	switch {
	case in.Op == ssa.OpStore && in.IsPlainAccess():
		return in.Address()
	case in.Op != ssa.OpCall:
		return nil
	case in.Calls("llvm.memset"), in.Calls("llvm.memcpy"), in.Calls("llvm.memmove"):
		return when(in.Arg(3) == ssa.Value(ssa.False), in.Arg(0)) // not volatile
	}
	return in.LifetimeObject()
}

func isRemovable(c *transform.Context, in *ssa.Instr) bool {
	switch in.Op {
	case ssa.OpPhi:
		return true
	case ssa.OpLoad:
		return in.IsPlainAccess()
	case ssa.OpStore:
		return in.IsPlainAccess() && ssa.IsUndef(in.Arg(0))
	case ssa.OpCall:
		return isPure(in) || c.Calls.Of(in).Removable()
	}
	return in.Op.IsPure()
}
