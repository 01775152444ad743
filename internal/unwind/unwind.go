// Package unwind adds ways for exceptions to a function.
package unwind

import (
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// MayThrow reports whether an exception can leave a call.
func MayThrow(call *ssa.Instr) bool {
	_, isAssembly := call.Callee().(ssa.Literal)
	callee := call.CalledFunc()
	return !isAssembly && !call.HasCallAttr("nounwind") && (callee == nil || !callee.IsIntrinsic())
}

// Invoke turns a call into an invoke that unwinds to pad. The phis of pad are left to the caller.
func Invoke(call *ssa.Instr, pad *ssa.Block) {
	block, rest := call.Block(), ssa.SplitBefore(call.Next())
	invoke := block.Func().NewInstr(ssa.OpInvoke, call.Type(), call.Args()...)
	site := *call.Call
	site.Tail = ""
	invoke.Name, invoke.Call, invoke.Loc, invoke.Meta = call.Name, &site, call.Loc, call.Meta.Without("prof")
	invoke.AddTarget(rest)
	invoke.AddTarget(pad)
	block.SetTerminator(invoke)
	call.ReplaceWith(invoke)
}

// EnterAlways keeps the unwinder from skipping a pad none of whose clauses match. Its code resumes then.
func EnterAlways(pad *ssa.Instr) {
	head := "landingpad " + pad.Type().String()
	if clauses := strings.TrimPrefix(string(pad.Template), head); !strings.HasPrefix(strings.TrimSpace(clauses), "cleanup") {
		pad.Template = ssa.Template(head + " cleanup" + clauses)
	}
}

// Through leads the exceptions of some calls of f through a new pad, and returns the resume that ends it.
func Through(f *ssa.Func, calls []*ssa.Instr) *ssa.Instr {
	caught := ssa.StructType(false, ssa.Ptr, ssa.I32)
	for in := range f.Instrs() {
		if in.Op == ssa.OpLandingPad { // all of a function's have one type
			caught = in.Type()
		}
	}
	if f.Personality == nil {
		f.Personality = personality(f.Module())
	}
	b := ssa.AtEnd(f.NewBlock("unwinding"))
	b.Loc = calls[0].Loc
	pad := b.Emit(ssa.OpLandingPad, caught)
	pad.Template = ssa.Template("landingpad " + caught.String() + " cleanup")
	resume := b.Emit(ssa.OpResume, ssa.Void, pad)
	for _, call := range calls {
		Invoke(call, b.Block())
	}
	return resume
}

// personality is the module's, or else that of C, which runs clean-ups for any language.
func personality(m *ssa.Module) ssa.Value {
	for _, f := range m.Funcs() {
		if f.Personality != nil {
			return f.Personality
		}
	}
	return m.Declare("__gcc_personality_v0", ssa.FuncType(ssa.I32, true), nil)
}
