package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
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
	if !restore.Calls("llvm.stackrestore") || !l.Defines(restore) || !together || !dom.PostOf(l.Header.Func()).Dominates(restore.Block(), save.Block()) {
		return nil
	}
	return restore
}
