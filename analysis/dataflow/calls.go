package dataflow

import (
	"strings"

	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
)

// CheckCalls returns an *Error for the first use of an intrinsic that is unknown or has the wrong
// form. All else in this package relies on there being none.
func CheckCalls(m *ssa.Module) error {
	for _, f := range m.Funcs() {
		for in := range f.Instrs() {
			for i, arg := range in.Args() {
				if callee, ok := arg.(*ssa.Func); ok && strings.HasPrefix(callee.Name, hpvmir.Prefix) {
					if err := checkCall(in, i, callee); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func checkCall(in *ssa.Instr, operand int, callee *ssa.Func) error {
	switch sig := hpvmir.Signature(callee.Name); {
	case strings.HasPrefix(callee.Name, hpvmir.Prefix+"tensor"):
		return Errorf(in, "%s is one of HPVM's tensor operations, which weft does not support; write it as a leaf", callee.Name)
	case sig == nil:
		return Errorf(in, "%s is not an intrinsic that weft knows", callee.Name)
	case in.Op != ssa.OpCall || operand != len(in.Args())-1 || in.Call.Sig != sig || callee.Sig != sig:
		return Errorf(in, "%s can only be called, and as %s", callee.Name, sig)
	}
	return nil
}
