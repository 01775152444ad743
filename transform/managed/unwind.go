package managed

import (
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// catchUnwinding makes every exception that leaves instrs, and with them f, pass through a resume.
// It returns the one that it adds, if any.
func catchUnwinding(f *ssa.Func, instrs []*ssa.Instr) []*ssa.Instr {
	var throwing []*ssa.Instr
	caught := ssa.StructType(false, ssa.Ptr, ssa.I32)
	for _, in := range instrs {
		switch {
		case in.Block() == nil:
		case in.Op == ssa.OpLandingPad:
			caught = in.Type()
			enterAlways(in)
		case in.Op == ssa.OpCall && mayThrow(in):
			throwing = append(throwing, in)
		}
	}
	if len(throwing) == 0 {
		return nil
	}
	if f.Personality == nil {
		f.Personality = personality(f.Module())
	}
	b := ssa.AtEnd(f.NewBlock("unwind"))
	pad := b.Emit(ssa.OpLandingPad, caught)
	pad.Template = ssa.Template("landingpad " + caught.String() + " cleanup")
	for _, call := range throwing {
		makeInvoke(call, b.Block())
	}
	return []*ssa.Instr{b.Emit(ssa.OpResume, ssa.Void, pad)}
}

// enterAlways keeps the unwinder from skipping a pad none of whose clauses match. Its code resumes then.
func enterAlways(pad *ssa.Instr) {
	head := "landingpad " + pad.Type().String()
	if clauses := strings.TrimPrefix(string(pad.Template), head); !strings.HasPrefix(strings.TrimSpace(clauses), "cleanup") {
		pad.Template = ssa.Template(head + " cleanup" + clauses)
	}
}

func mayThrow(call *ssa.Instr) bool {
	_, isAssembly := call.Callee().(ssa.Literal)
	callee := call.CalledFunc()
	return !isAssembly && !call.HasCallAttr("nounwind") && (callee == nil || !callee.IsIntrinsic())
}

// personality is the module's, or else that of C, which runs cleanups for any language.
func personality(m *ssa.Module) ssa.Value {
	for _, f := range m.Funcs() {
		if f.Personality != nil {
			return f.Personality
		}
	}
	return m.Declare("__gcc_personality_v0", ssa.FuncType(ssa.I32, true), nil)
}

func makeInvoke(call *ssa.Instr, pad *ssa.Block) {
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
