// Package unwind adds ways for exceptions to a function.
package unwind

import "github.com/weft-compiler/weft/ssa"

// MayThrow reports whether in is a plain call, and not an invoke, that an exception can leave.
func MayThrow(in *ssa.Instr) bool {
	callee := in.CalledFunc()
	return in.Op == ssa.OpCall && !in.HasCallAttr("nounwind") && !in.CallsAssembly() && (callee == nil || !callee.IsIntrinsic())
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

// Intercept makes every exception that leaves instrs, and with them f, pass through a resume. It returns
// the one that it adds, or nil. A guaranteed tail call stays as it is.
func Intercept(f *ssa.Func, instrs []*ssa.Instr) *ssa.Instr {
	var calls []*ssa.Instr
	for _, in := range instrs {
		switch {
		case in.Op == ssa.OpLandingPad:
			in.Flags |= ssa.Cleanup // or the unwinder would skip it when no clause matches; its code resumes then
		case MayThrow(in) && !in.IsMustTail():
			calls = append(calls, in)
		}
	}
	if len(calls) == 0 {
		return nil
	}
	return through(f, calls)
}

// through leads the exceptions of some calls of f through a new pad, and returns the resume that ends it.
func through(f *ssa.Func, calls []*ssa.Instr) *ssa.Instr {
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
	resume := b.Emit(ssa.OpResume, ssa.Void, b.LandingPad(caught))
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
