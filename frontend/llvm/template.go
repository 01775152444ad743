package llvm

import "github.com/weft-compiler/weft/ssa"

// A rare or unknown instruction is kept as text. To find its operands no grammar is needed: a value
// follows a type or is a local name, a target follows "label", and the line ends the instruction.

type templateInstr struct {
	op      ssa.Op
	text    templateText
	args    []ssa.Value
	targets []*ssa.Block
	types   []*ssa.Type // those that stand alone
}

func (p *parser) templateInstr(op ssa.Op, named bool) *ssa.Instr {
	t := templateInstr{op: op, text: templateText{from: p.pos()}}
	first := p.take()
	for depth := 0; depth > 0 || !p.atTemplateEnd(); {
		if p.tok.kind == endOfFile {
			p.expected("the end of the instruction")
		}
		if !p.templateOperand(&t) {
			depth += p.take().nesting()
		}
	}
	if op == ssa.OpUnknown && (len(t.targets) > 0 || p.is("}") || p.tok.kind == label) {
		failAt(first.pos, "%.40q is not a terminator that weft knows", first.text)
	}
	result := t.resultType(named)
	if result == nil {
		failAt(first.pos, "%s lacks an operand or a type", op)
	}
	in := p.newInstr(op, result, t.args...)
	in.Template = t.text.finish(p)
	return withTargets(in, t.targets)
}

func (p *parser) atTemplateEnd() bool {
	return p.tok.startsLine || p.is("}") || p.is(",") && p.peek().kind == metaName
}

// templateOperand reads a type, an operand or a target, if the token starts one.
func (p *parser) templateOperand(t *templateInstr) bool {
	operand := func(read func(*ssa.Type) ssa.Value, typ *ssa.Type) {
		pos := p.pos()
		t.args = append(t.args, read(typ))
		t.text.hole(p, pos, ssa.ValueHole)
	}
	switch {
	case p.accept("label"):
		pos := p.pos()
		t.targets = append(t.targets, p.blockRef())
		t.text.hole(p, pos, ssa.BlockHole)
	case p.accept("within"), p.accept("from"):
		operand(p.value, ssa.Token)
	case p.atType(t.op):
		pos, typ := p.pos(), p.typ()
		if p.legacy {
			t.text.hole(p, pos, typ.String())
		}
		if p.atValue() {
			operand(p.value, typ)
		} else {
			t.types = append(t.types, typ)
		}
	case p.tok.kind == localName:
		operand(p.untypedValue, unknownType)
	case p.tok.kind == globalName:
		operand(p.value, ssa.Ptr)
	case p.tok.kind == metaNumber:
		operand(p.value, ssa.MetadataType)
	case p.tok.kind == hashName:
		p.failf("only a call can have an attribute group")
	default:
		return false
	}
	return true
}

func (p *parser) atType(op ssa.Op) bool {
	if p.tok.kind != localName {
		return p.atTypeKeyword() || p.is("{") || p.is("<") || p.is("[") && p.peek().kind == number
	}
	n := p.tok.name()
	if !p.isTypeName(n) || op != ssa.OpUnknown || p.body.values[n] == nil {
		return p.isTypeName(n)
	}
	// A struct and a value have this name, as %0 may. It is the struct if a value follows.
	here := p.lexer
	p.advance()
	followed := p.atValue()
	p.lexer = here
	return followed
}

func (p *parser) atValue() bool {
	switch p.tok.kind {
	case localName, globalName, number, charArray, metaNumber, metaString:
		return !p.tok.startsLine
	}
	return !p.tok.startsLine && (p.atValueKeyword() || p.is("[") || p.is("{") || p.is("<"))
}

// resultType returns nil if the instruction does not say enough.
func (t *templateInstr) resultType(named bool) *ssa.Type {
	switch t.op {
	case ssa.OpVAArg:
		if len(t.types) != 1 {
			return nil
		}
		return t.types[0]
	case ssa.OpCatchSwitch, ssa.OpCatchPad, ssa.OpCleanupPad:
		return ssa.Token
	}
	if t.op == ssa.OpUnknown && named {
		return unknownType
	}
	return ssa.Void
}
