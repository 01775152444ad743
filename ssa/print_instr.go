package ssa

func (p *printer) instr(in *Instr) {
	if in.typ != Void {
		p.value(in)
		p.put(" = ")
	}
	switch form := in.Op.Form(); {
	case form == FormTemplate:
		p.template(in.Template, in.args, in.blocks)
	case in.Call != nil:
		p.call(in)
	case in.Op == OpLandingPad:
		p.landingPad(in)
	default:
		p.put(in.Op.String())
		if in.Atomic != nil && in.Address() != nil {
			p.put(" atomic")
		}
		if in.Flags != 0 {
			p.put(" ", in.Flags.String())
		}
		if in.Op != OpUnreachable && in.Op != OpFence {
			p.put(" ")
		}
		p.operands(in)
	}
	if in.Loc != nil && !p.bare {
		p.put(", !dbg ")
		p.nodeRef(in.Loc)
	}
	p.attachments(", ", in.Meta)
}

func (p *printer) operands(in *Instr) {
	switch in.Op.Form() {
	case FormOperands:
		p.typedList(in.args)
		for _, index := range in.Indices {
			p.put(", ")
			p.number(index)
		}
	case FormBinary:
		p.words(string(in.Pred))
		p.typed(in.args[0])
		p.put(", ")
		p.value(in.args[1])
	case FormCast:
		p.typed(in.args[0])
		p.put(" to ", in.typ.spelling)
	case FormForkJoin:
		p.put("within ")
		p.value(in.args[0])
		for i, b := range in.blocks {
			p.put([]string{", ", ", ", " unwind "}[i])
			p.label(b)
		}
	default:
		p.specialOperands(in)
	}
}

func (p *printer) specialOperands(in *Instr) {
	switch in.Op {
	case OpRet:
		if len(in.args) == 0 {
			p.put("void")
		}
		p.typedList(in.args)
	case OpBr:
		p.label(in.blocks[0])
	case OpCondBr:
		p.typed(in.args[0])
		p.put(", ")
		p.labels(in.blocks)
	case OpSwitch:
		p.cases(in)
	case OpPhi:
		p.put(in.typ.spelling, " ")
		p.list(len(in.args), func(i int) {
			p.template("[ "+ValueHole+", "+BlockHole+" ]", in.args[i:], in.blocks[i:])
		})
	default:
		p.memoryOperands(in)
	}
}

func (p *printer) labels(blocks []*Block) {
	p.list(len(blocks), func(i int) { p.label(blocks[i]) })
}

func (p *printer) cases(in *Instr) {
	for i, v := range in.args {
		p.typed(v)
		p.put(", ")
		p.label(in.blocks[i])
		if i == 0 {
			p.put(" [")
		}
		p.put("\n    ")
	}
	p.put("]")
}

func (p *printer) memoryOperands(in *Instr) {
	switch in.Op {
	case OpLoad:
		p.put(in.typ.spelling, ", ")
	case OpAtomicRMW:
		if in.Atomic != nil { // the verifier prints broken instructions too
			p.words(string(in.Atomic.Update))
		}
	case OpAlloca, OpGEP:
		p.put(in.ElemType.spelling)
		if len(in.args) > 0 {
			p.put(", ")
		}
	}
	p.typedList(in.args)
	if a := in.Atomic; a != nil {
		if a.Scope != "" {
			p.put(" syncscope(", a.Scope, ")")
		}
		p.trailing(" ", string(a.Ordering))
		p.trailing(" ", string(a.Failure))
	}
	if in.Align != 0 {
		p.put(", align ")
		p.number(in.Align)
	}
	if in.Op == OpAlloca {
		p.trailing(", ", addrSpace(in.typ.AddrSpace))
	}
}

func (p *printer) landingPad(in *Instr) {
	const indent = "\n          "
	p.put("landingpad ", in.typ.spelling)
	p.trailing(indent, in.Flags.String())
	for _, clause := range in.args {
		if clause.Type().Kind == ArrayKind {
			p.put(indent, "filter ")
		} else {
			p.put(indent, "catch ")
		}
		p.typed(clause)
	}
}

func (p *printer) call(in *Instr) {
	site, args := in.Call, in.CallArgs()
	p.words(string(site.Tail), in.Op.String(), in.Flags.String(), site.Conv, site.RetAttrs.String(), addrSpace(in.Callee().Type().AddrSpace))
	if site.Sig.Variadic {
		p.words(site.Sig.spelling)
	} else {
		p.words(in.typ.spelling)
	}
	p.value(in.Callee())
	p.put("(")
	p.list(len(args), func(i int) {
		p.words(args[i].Type().spelling)
		if i < len(site.ArgAttrs) {
			p.words(site.ArgAttrs[i].String())
		}
		p.value(args[i])
	})
	if in.IsMustTail() && in.block.fn.Sig.Variadic {
		if len(args) > 0 {
			p.put(", ")
		}
		p.put("...")
	}
	p.put(")")
	p.group(site.Attrs)
	p.bundles(site.Bundles, in.args[len(args):])
	switch in.Op {
	case OpInvoke:
		p.template(" to label "+BlockHole+" unwind label "+BlockHole, nil, in.blocks)
	case OpCallBr:
		p.template(" to label "+BlockHole+" [", nil, in.blocks)
		p.labels(in.blocks[1:])
		p.put("]")
	}
}

func (p *printer) bundles(bundles []Bundle, operands []Value) {
	if len(bundles) == 0 {
		return
	}
	p.put(" [ ")
	p.list(len(bundles), func(i int) {
		p.put(bundles[i].Tag, "(")
		p.typedList(operands[:bundles[i].Len])
		p.put(")")
		operands = operands[bundles[i].Len:]
	})
	p.put(" ]")
}
