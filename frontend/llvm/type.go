package llvm

import (
	"math"
	"strconv"

	"github.com/weft-compiler/weft/ssa"
)

// LLVM's limits.
const (
	maxIntBits   = 1 << 23
	maxAddrSpace = 1<<24 - 1
	maxAlign     = 1 << 32
)

var keywordTypes = func() map[string]*ssa.Type {
	byName := map[string]*ssa.Type{}
	for _, t := range []*ssa.Type{
		ssa.Void, ssa.Half, ssa.BFloat, ssa.F32, ssa.F64, ssa.X86F80, ssa.F128, ssa.PPCF128, ssa.Ptr,
		ssa.Label, ssa.Token, ssa.MetadataType, ssa.OtherType("x86_mmx"), ssa.OtherType("x86_amx"),
	} {
		byName[t.String()] = t
	}
	return byName
}()

func isIntType(word string) bool { return word[0] == 'i' && isNumeral(word[1:]) }

func (p *parser) atTypeKeyword() bool {
	word := p.tok.text
	return p.tok.kind == keyword && (isIntType(word) || p.simpleTypes[word] != nil || word == "target")
}

func (p *parser) typ() *ssa.Type {
	p.descend()
	t := p.baseType()
	for {
		switch {
		case p.is("(") && t.Kind != ssa.FuncKind:
			t = p.signature(t)
		case p.is("*"), p.is("addrspace") && t != ssa.Void:
			t = p.typedPointer(t)
		default:
			p.ascend()
			return t
		}
	}
}

// typedPointer reads what follows the pointee, which only a few attributes still need.
func (p *parser) typedPointer(pointee *ssa.Type) *ssa.Type {
	if pointee == ssa.Void || pointee == ssa.Label {
		p.failf("nothing can point to %s; write ptr", pointee)
	}
	t := ssa.PtrType(p.addrSpace())
	p.expect("*")
	p.pointees[p.prevEnd] = pointee
	return t
}

// valueType reads the type of something that can be an operand.
func (p *parser) valueType() *ssa.Type {
	pos := p.pos()
	t := p.typ()
	if t == ssa.Void || t == ssa.Label || t.Kind == ssa.FuncKind {
		failAt(pos, "no value can have type %s", t)
	}
	return t
}

func (p *parser) baseType() *ssa.Type {
	switch {
	case p.tok.kind == keyword:
		return p.keywordType()
	case p.tok.kind == localName:
		return p.namedType()
	case p.atStructBody():
		packed, fields := p.structBody()
		return ssa.StructType(packed, fields...)
	case p.accept("["):
		n := p.natural(math.MaxInt64)
		p.expect("x")
		elem := p.valueType()
		p.expect("]")
		return ssa.ArrayType(n, elem)
	case !p.accept("<"):
		p.expected("a type")
	}
	return p.vectorType()
}

func (p *parser) isTypeName(n name) bool { return p.structs[n] != nil || p.aliases[n] != 0 }

func (p *parser) namedType() *ssa.Type {
	n := p.tok.name()
	if !p.isTypeName(n) {
		p.failf("type %s is not defined", p.tok.text)
	}
	if p.structs[n] == nil {
		here := p.lexer
		p.seek(p.aliases[n])
		p.structs[n] = p.typ()
		p.gauge.measure(p.structs[n], 0, p.aliases[n])
		p.lexer = here
	}
	p.advance()
	return p.structs[n]
}

func (p *parser) keywordType() *ssa.Type {
	word, start := p.tok.text, p.pos()
	t := p.simpleTypes[word]
	switch {
	case t != nil:
	case p.accept("target"):
		p.skipParens()
		return ssa.OtherType(p.since(start))
	case isIntType(word):
		bits, err := strconv.Atoi(word[1:])
		if err != nil || bits < 1 || bits > maxIntBits {
			p.failf("an integer type has from 1 to %d bits", maxIntBits)
		}
		t = ssa.IntType(bits)
		p.simpleTypes[word] = t
	default:
		p.expected("a type")
	}
	if p.advance(); t == ssa.Ptr && p.is("addrspace") {
		return ssa.PtrType(p.addrSpace())
	}
	return t
}

// addrSpace reads an optional "addrspace(n)".
func (p *parser) addrSpace() int {
	if !p.accept("addrspace") {
		return 0
	}
	p.expect("(")
	n := p.natural(maxAddrSpace)
	p.expect(")")
	return int(n)
}

func (p *parser) vectorType() *ssa.Type {
	pos, scalable := p.pos(), p.accept("vscale")
	if scalable {
		p.expect("x")
	}
	n := p.natural(math.MaxUint32)
	p.expect("x")
	elem := p.valueType()
	if n == 0 || !elem.IsInt() && !elem.IsFloat() && !elem.IsPtr() {
		failAt(pos, "a vector holds one or more numbers or pointers")
	}
	p.expect(">")
	return ssa.VectorType(n, elem, scalable)
}

func (p *parser) atStructBody() bool { return p.is("{") || p.is("<") && p.peek().text == "{" }

func (p *parser) structBody() (packed bool, fields []*ssa.Type) {
	packed = p.accept("<")
	p.expect("{")
	p.list("}", func() { fields = append(fields, p.valueType()) })
	if packed {
		p.expect(">")
	}
	return packed, fields
}

func (p *parser) signature(result *ssa.Type) *ssa.Type {
	var params []*ssa.Type
	variadic := p.parameters(func() { params = append(params, p.valueType()) })
	return ssa.FuncType(result, variadic, params...)
}

// parameters reads a parenthesised list, and reports whether it ends in "...".
func (p *parser) parameters(item func()) (variadic bool) {
	p.expect("(")
	p.list(")", func() {
		if variadic = p.accept("..."); !variadic {
			item()
		} else if !p.is(")") {
			p.expected("')'")
		}
	})
	return variadic
}

// declareType reads the "= type" that follows t, and reports whether a struct comes next.
func (p *parser) declareType(t token) (isStruct bool) {
	if p.isTypeName(t.name()) {
		failAt(t.pos, "type %s is defined twice", t.text)
	}
	p.expect("=")
	p.expect("type")
	if !p.atStructBody() && !p.is("opaque") {
		p.aliases[t.name()] = p.pos()
		return false
	}
	s := ssa.NamedStruct(t.text)
	p.structs[t.name()], p.module.Types = s, append(p.module.Types, s)
	return true
}

func (p *parser) aliasDefinition() {
	start := p.aliases[p.tok.name()]
	p.seek(start)
	p.gauge.measure(p.typ(), 0, start)
}

func (p *parser) structDefinition() {
	t := p.structs[p.take().name()]
	p.expect("=")
	p.expect("type")
	if !p.accept("opaque") {
		packed, fields := p.structBody()
		t.SetBody(packed, fields...)
	}
}
