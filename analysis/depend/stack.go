package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
)

// managesScope reports whether in makes a variable-length array that ends with its iteration of l, or
// saves or restores the stack pointer around one. A task can do all that on its own stack.
func managesScope(in *ssa.Instr, l *loops.Loop) bool {
	switch {
	case in.Calls("llvm.stacksave"):
		return restoreOf(in, l) != nil
	case in.Calls("llvm.stackrestore"):
		save, _ := in.Arg(0).(*ssa.Instr)
		return save != nil && save.Calls("llvm.stacksave") && restoreOf(save, l) == in
	case in.Op != ssa.OpAlloca:
		return false
	}
	tree := dom.Of(l.Header.Func())
	return slices.ContainsFunc(slices.Collect(l.Instrs()), func(save *ssa.Instr) bool {
		return save.Calls("llvm.stacksave") && restoreOf(save, l) != nil && tree.Available(save, in) && tree.Available(in, restoreOf(save, l))
	})
}

// restoreOf returns the one use of a saved stack pointer, if it is a restore that follows the save in
// every iteration that passes the exit test.
func restoreOf(save *ssa.Instr, l *loops.Loop) *ssa.Instr {
	if !l.Defines(save) || len(save.Uses()) != 1 {
		return nil
	}
	restore, tree := save.Uses()[0].User, dom.Of(l.Header.Func())
	test := l.Exits()[0].From
	together := tree.Dominates(save.Block(), test) == tree.Dominates(restore.Block(), test)
	if !restore.Calls("llvm.stackrestore") || !l.Defines(restore) || !together ||
		!dom.PostOf(l.Header.Func()).Dominates(restore.Block(), save.Block()) {
		return nil
	}
	return restore
}

// temporaries lists, as Locals does, the allocas that outlive an iteration but that only the loop
// uses, as for a compound literal. Each write is to a fixed place, before every read, so no
// iteration sees what another has left.
func (l *Loop) temporaries() []*ssa.Instr {
	single := func(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca && len(in.Args()) == 0 }
	return seq.Flat(seq.Filter(l.Header.Func().Entry().Instrs(), single), l.temporary)
}

func (l *Loop) temporary(alloca *ssa.Instr) []*ssa.Instr {
	addresses := []*ssa.Instr{alloca}
	var reads, writes []*ssa.Instr
	for i := 0; i < len(addresses); i++ {
		for _, use := range addresses[i].Uses() {
			in := use.User
			byValue := false
			if in.Call != nil {
				_, byValue = in.ArgAttr(use.Index, "byval")
			}
			switch {
			case in.Op == ssa.OpGEP && !slices.ContainsFunc(in.Args()[1:], func(v ssa.Value) bool { return !ssa.IsConst(v) }):
				addresses = append(addresses, in)
			case !l.Defines(in) && in.LifetimeObject() != nil: // as the inliner puts around a call
			case !l.Defines(in):
				return nil
			case in.Op == ssa.OpLoad, byValue, in.Calls("llvm.memcpy") && use.Index == 1:
				reads = append(reads, in)
			case in.Op == ssa.OpStore && use.Index == 1, (in.Calls("llvm.memcpy") || in.Calls("llvm.memset")) && ssa.IsConst(in.Arg(2)):
				writes = append(writes, in)
			default:
				return nil
			}
		}
	}
	tree := dom.Of(l.Header.Func())
	if len(writes) == 0 || slices.ContainsFunc(reads, func(read *ssa.Instr) bool {
		return slices.ContainsFunc(writes, func(write *ssa.Instr) bool { return write == read || !tree.Available(write, read) })
	}) {
		return nil
	}
	// No check covers private memory, so no load of it may be presumed invariant. Asking settles that.
	if slices.ContainsFunc(reads, func(read *ssa.Instr) bool { return l.Scope.IsInvariant(read) }) {
		return nil
	}
	return slices.DeleteFunc(addresses, func(in *ssa.Instr) bool { return l.Defines(in) })
}

// StackBytes bounds the Locals that a task has on its stack. The calling thread has the original's there already, and
// may have no room for more.
const StackBytes = 4 << 10

// LocalsFitStack reports whether they are within that.
func (l *Loop) LocalsFitStack() bool {
	var total int64
	for _, local := range l.Locals {
		if local.Op == ssa.OpAlloca {
			bytes, _ := stackvar.Size(local)
			total += bytes
		}
	}
	return total <= StackBytes
}
