package llvm

import (
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// call reads what follows the opcode of a call, an invoke or a callbr. It returns nil for a call
// that spells a debug record.
func (p *parser) call(op ssa.Op, tail ssa.TailKind, named bool) *ssa.Instr {
	flags := p.flags()
	site := &ssa.CallSite{Tail: tail, Conv: p.convention(), RetAttrs: p.attributes()}
	calleeType := ssa.Ptr
	if p.is("addrspace") {
		calleeType = ssa.PtrType(p.addrSpace())
	}
	t := p.typ()
	if kind, ok := strings.CutPrefix(p.tok.text, "@llvm.dbg."); ok && recordKinds[kind] && op == ssa.OpCall && !named {
		p.debugCall(kind, tail)
		return nil
	}
	if strings.HasPrefix(p.tok.text, "@llvm.hyper.") || strings.HasPrefix(p.tok.text, "@llvm.reducer.") {
		p.failf("weft does not take OpenCilk's reducers as IR; compile the Cilk source with weft cc")
	}
	callee := p.value(calleeType)
	args := p.arguments(site, indirectOperands(callee))
	if site.Sig = t; t.Kind != ssa.FuncKind {
		params := make([]*ssa.Type, len(args))
		for i, arg := range args {
			params[i] = arg.Type()
		}
		site.Sig = ssa.FuncType(t, false, params...)
	}
	site.Attrs = p.funcAttributes()
	args = append(p.bundles(site, args), callee)
	in := p.newInstr(op, site.Sig.Elem, args...)
	in.Call, in.Flags = site, flags
	if op != ssa.OpCall {
		p.callTargets(in)
	}
	return in
}

// arguments reads those of a call. indirect says which are memory operands of inline assembly.
func (p *parser) arguments(site *ssa.CallSite, indirect []bool) []ssa.Value {
	args := make([]ssa.Value, 0, 4)
	p.parameters(func() { // a musttail call may pass its own "..." on, which the printer knows
		t := p.valueType()
		typeEnd := p.prevEnd
		attrs := p.attributes()
		if len(args) < len(indirect) && indirect[len(args)] && !attrs.Has("elementtype") && p.pointees[typeEnd] != nil {
			attrs = attrs.With(ssa.Attr{Name: "elementtype", Type: p.pointees[typeEnd]})
		}
		if attrs != nil {
			site.ArgAttrs = append(site.ArgAttrs, make([]ssa.Attrs, len(args)+1-len(site.ArgAttrs))...)
			site.ArgAttrs[len(args)] = attrs
		}
		args = append(args, p.value(t))
	})
	return args
}

// bundles appends the operands of the call's bundles to args.
func (p *parser) bundles(site *ssa.CallSite, args []ssa.Value) []ssa.Value {
	if p.accept("[") {
		p.list("]", func() {
			tag, before := p.takeKind(quoted, "the tag of an operand bundle").text, len(args)
			p.expect("(")
			p.list(")", func() { args = append(args, p.typedValue()) })
			site.Bundles = append(site.Bundles, ssa.Bundle{Tag: tag, Len: len(args) - before})
		})
	}
	return args
}

func (p *parser) callTargets(in *ssa.Instr) {
	p.expect("to")
	in.AddTarget(p.labelRef())
	if in.Op == ssa.OpInvoke {
		p.expect("unwind")
		in.AddTarget(p.labelRef())
	} else {
		p.expect("[")
		p.list("]", func() { in.AddTarget(p.labelRef()) })
	}
}
