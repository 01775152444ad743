package llvm

import (
	"encoding/binary"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

var (
	literalKeywords = set("true false null undef poison zeroinitializer none asm blockaddress dso_local_equivalent no_cfi")
	// exprKeywords start the constant expressions that are a list of operands.
	exprKeywords = set(`splat ptrauth add sub mul shl lshr ashr and or xor icmp fcmp select
		extractelement insertelement shufflevector udiv sdiv urem srem fadd fsub fmul fdiv frem fneg`)
)

func (p *parser) atValueKeyword() bool {
	word := p.tok.text
	if p.tok.kind != keyword {
		return false
	}
	op := ssa.OpNamed(word)
	return literalKeywords[word] || exprKeywords[word] || op == ssa.OpGEP || op.Form() == ssa.FormCast || isNumberKeyword(word)
}

func (p *parser) typedValue() ssa.Value { return p.value(p.valueType()) }

// value reads an operand of type t.
func (p *parser) value(t *ssa.Type) ssa.Value {
	pos := p.pos()
	v := p.untypedValue(t)
	if v.Type() != t {
		failAt(pos, "%.60s has type %s, not %s", p.since(pos), v.Type(), t)
	}
	return v
}

// untypedValue reads an operand, and takes t for its type unless it has one of its own.
func (p *parser) untypedValue(t *ssa.Type) ssa.Value {
	switch kind := p.tok.kind; {
	case t == ssa.MetadataType:
		return ssa.MetadataArg{Metadata: p.metadata()}
	case kind == localName:
		return p.local(p.take(), t)
	case kind == globalName:
		return p.address(t)
	case kind == number, kind == keyword && isNumberKeyword(p.tok.text):
		return p.number(t)
	case kind == charArray:
		text := p.take().text
		return ssa.Literal{Typ: ssa.ArrayType(int64(len(unquote(text[1:]))), ssa.I8), Text: text}
	case kind == table && t.Kind == ssa.ArrayKind:
		return ssa.Literal{Typ: t, Text: p.take().text}
	case kind == keyword:
		return p.keywordValue(t)
	}
	return p.aggregate(t)
}

func (p *parser) address(t *ssa.Type) ssa.Value {
	pos, s := p.pos(), p.symbol()
	s.settle(t.AddrSpace, pos)
	return s.value
}

// constant reads a typed operand that belongs to no function.
func (p *parser) constant() ssa.Value {
	t, body := p.valueType(), p.body
	p.descend()
	p.body = nil
	v := p.value(t)
	p.body = body
	p.ascend()
	return v
}

func (p *parser) keywordValue(t *ssa.Type) ssa.Value {
	start := p.pos()
	switch word := p.tok.text; {
	case p.accept("true"):
		return ssa.True
	case p.accept("false"):
		return ssa.False
	case p.accept("undef"), p.accept("poison"):
		return ssa.Literal{Typ: t, Text: word}
	case p.accept("zeroinitializer"), t.IsPtr() && p.accept("null"):
		return ssa.Zero(t)
	case t.Kind == ssa.OtherKind && p.accept("none"):
		return ssa.Literal{Typ: t, Text: word}
	case t.IsPtr() && p.accept("asm"):
		for p.tok.kind == keyword {
			p.advance()
		}
		p.text()
		p.expect(",")
		p.text()
		return ssa.Literal{Typ: t, Text: p.since(start)}
	case t.IsPtr() && p.accept("blockaddress"):
		return p.blockAddress(t)
	case p.accept("dso_local_equivalent"), p.accept("no_cfi"):
		target := p.address(t)
		return p.constants.expr(ssa.ConstExpr{Typ: target.Type(), Template: ssa.Template(word + " " + ssa.ValueHole), Args: []ssa.Value{target}})
	case exprKeywords[word]:
		return p.listExpr(t)
	}
	op := ssa.OpNamed(p.tok.text)
	if op != ssa.OpGEP && op.Form() != ssa.FormCast {
		p.expected("a value of type " + t.String())
	}
	return p.structuredExpr(op)
}

// structuredExpr reads a constant getelementptr or cast.
func (p *parser) structuredExpr(op ssa.Op) ssa.Value {
	start := p.take().pos
	c := ssa.ConstExpr{Op: op, Flags: p.flags()}
	if op != ssa.OpGEP {
		p.expect("(")
		c.Args = []ssa.Value{p.constant()}
		p.expect("to")
		c.Typ = p.valueType()
		p.expect(")")
		if op == ssa.OpBitCast && p.legacy && c.Args[0].Type() == c.Typ {
			return c.Args[0]
		}
		return p.constants.expr(c)
	}
	// Only a template has room for the range of a vtable pointer.
	text := templateText{from: start}
	ranged := p.accept("inrange")
	if ranged {
		p.skipParens()
	}
	p.expect("(")
	c.ElemType = p.valueType()
	for p.expect(","); len(c.Args) == 0 || p.accept(","); {
		ranged = p.accept("inrange") && !p.legacy || ranged // LLVM 19 no longer reads this form of the hint
		pos, arg := p.pos(), p.constant()
		text.hole(p, pos, arg.Type().String()+" "+ssa.ValueHole)
		c.Args = append(c.Args, arg)
	}
	p.expect(")")
	if c.Typ = ssa.GEPType(c.Args); ranged {
		c = ssa.ConstExpr{Typ: c.Typ, Args: c.Args, Template: text.finish(p)}
	}
	return p.constants.expr(c)
}

func (p *parser) listExpr(t *ssa.Type) ssa.Value {
	text := templateText{from: p.pos()}
	c := ssa.ConstExpr{Typ: t, Op: ssa.OpNamed(p.take().text)}
	if c.Op == ssa.OpICmp || c.Op == ssa.OpFCmp {
		c.Pred = ssa.Predicate(p.takeKind(keyword, "a predicate").text)
	}
	c.Flags = p.flags()
	p.expect("(")
	p.list(")", func() {
		pos, arg := p.pos(), p.constant()
		text.hole(p, pos, arg.Type().String()+" "+ssa.ValueHole)
		c.Args = append(c.Args, arg)
	})
	if c.Op == ssa.OpUnknown {
		c.Template = text.finish(p)
	}
	return p.constants.expr(c)
}

func (p *parser) aggregate(t *ssa.Type) ssa.Value {
	open, closing, size := "[", "]", t.Len
	switch t.Kind {
	case ssa.ArrayKind:
	case ssa.VectorKind:
		open, closing = "<", ">"
	case ssa.StructKind:
		open, closing, size = "{", "}", int64(len(t.Fields))
	default:
		p.expected("a value of type " + t.String())
	}
	start := p.pos()
	if t.Packed {
		p.expect("<")
	}
	p.expect(open)
	var elems []ssa.Value
	p.list(closing, func() {
		pos, elem := p.pos(), p.constant()
		if want := t.Member(int64(len(elems))); want != nil && elem.Type() != want {
			failAt(pos, "the element has type %s, not %s", elem.Type(), want)
		}
		elems = append(elems, elem)
	})
	if t.Packed {
		p.expect(">")
	}
	if int64(len(elems)) != size {
		failAt(start, "%s has %d elements, not %d", t, size, len(elems))
	}
	return p.constants.aggregate(t, elems)
}

func (p *parser) blockAddress(t *ssa.Type) ssa.Value {
	p.expect("(")
	pos := p.pos()
	f, ok := p.symbol().value.(*ssa.Func)
	if !ok {
		failAt(pos, "a blockaddress must name a function")
	}
	p.expect(",")
	b := p.blockOf(f)
	p.expect(")")
	if b.address == nil {
		b.Pinned, b.address = true, &ssa.BlockAddress{Typ: t, Func: f, Block: b.Block}
	}
	return b.address
}

// A constantPool makes equal compound constants the same value.
type constantPool struct {
	ids      map[ssa.Value]int
	interned map[constantKey]ssa.Value
}

type constantKey struct {
	typ, elem *ssa.Type
	op        ssa.Op
	flags     ssa.Flags
	pred      ssa.Predicate
	template  ssa.Template
	parts     string
}

func newConstantPool() constantPool {
	return constantPool{map[ssa.Value]int{}, map[constantKey]ssa.Value{}}
}

func (c constantPool) intern(key constantKey, parts []ssa.Value, fresh ssa.Value) ssa.Value {
	ids := make([]byte, 0, 2*len(parts))
	for _, part := range parts {
		id, ok := c.ids[part]
		if !ok {
			id = len(c.ids)
			c.ids[part] = id
		}
		ids = binary.AppendUvarint(ids, uint64(id))
	}
	key.parts = string(ids)
	if known, ok := c.interned[key]; ok {
		return known
	}
	c.interned[key] = fresh
	return fresh
}

func (c constantPool) expr(e ssa.ConstExpr) ssa.Value {
	return c.intern(constantKey{typ: e.Typ, elem: e.ElemType, op: e.Op, flags: e.Flags, pred: e.Pred, template: e.Template}, e.Args, &e)
}

func (c constantPool) aggregate(t *ssa.Type, elems []ssa.Value) ssa.Value {
	return c.intern(constantKey{typ: t}, elems, &ssa.Aggregate{Typ: t, Elems: elems})
}

// templateText copies source text, with holes in place of the operands.
type templateText struct {
	strings.Builder
	from int
}

// hole puts with in place of the source from pos to the last token that was consumed.
func (t *templateText) hole(p *parser, pos int, with string) {
	t.WriteString(p.src[t.from:pos])
	t.WriteString(with)
	t.from = p.prevEnd
}

func (t *templateText) finish(p *parser) ssa.Template {
	return ssa.Template(strings.ReplaceAll(t.String()+p.since(t.from), "\r\n", "\n"))
}
