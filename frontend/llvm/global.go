package llvm

import (
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

func (p *parser) topLevel() {
	m, start := p.module, p.pos()
	switch {
	case p.tok.kind == metaNumber:
		p.nodeDefinition()
	case p.parsed[start] != 0:
		p.seek(p.parsed[start])
	case p.tok.kind == metaName:
		p.namedMetadata()
	case p.tok.kind == globalName:
		p.global()
	case p.is("define"), p.is("declare"):
		p.function()
	case p.tok.kind == comdatName:
		p.advance()
		p.expect("=")
		p.expect("comdat")
		p.takeKind(keyword, "the kind of comdat")
		m.Verbatim = append(m.Verbatim, p.since(start))
	case p.accept("module"):
		p.expect("asm")
		p.text()
		m.Verbatim = append(m.Verbatim, p.since(start))
	case p.accept("source_filename"):
		p.expect("=")
		m.SourceFile = p.text()
	case p.accept("target"):
		p.target()
	case p.is("^"), p.is("uselistorder"), p.is("uselistorder_bb"):
		p.skipLine() // link-time summaries and the order of uses, which LLVM works out again
	default:
		p.expected("a function, a global, a type, attributes or metadata")
	}
}

func (p *parser) target() {
	what := p.oneOf("triple", "datalayout")
	if what == "" {
		p.expected("'triple' or 'datalayout'")
	}
	p.expect("=")
	pos, text := p.pos(), p.text()
	if what == "triple" {
		p.module.Triple = text
		return
	}
	layout, err := ssa.ParseLayout(text)
	if err != nil {
		failAt(pos, "%w", err)
	}
	p.module.Layout = layout
}

func (p *parser) linkage() (linkage, visibility string) {
	linkage = p.oneOf("private", "internal", "available_externally", "linkonce", "weak", "common", "appending",
		"extern_weak", "linkonce_odr", "weak_odr", "external")
	words := []string{p.oneOf("dso_local", "dso_preemptable"), p.oneOf("default", "hidden", "protected"), p.oneOf("dllimport", "dllexport")}
	return linkage, strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (p *parser) unnamedAddr() string { return p.oneOf("unnamed_addr", "local_unnamed_addr") }

// placement reads one property such as section "s", comdat($c), align 8 or no_sanitize_address.
func (p *parser) placement(s *ssa.Symbol) {
	start := p.pos()
	if p.accept("align") {
		s.Placement = append(s.Placement, "align "+strconv.FormatInt(p.alignment(), 10))
		return
	}
	p.takeKind(keyword, "a property such as 'section' or 'align'")
	if p.skipParens(); p.tok.kind == quoted {
		p.advance()
	}
	s.Placement = append(s.Placement, p.since(start))
}

func (p *parser) alignment() int64 {
	pos, n := p.pos(), p.natural(maxAlign)
	if n == 0 || n&(n-1) != 0 {
		failAt(pos, "an alignment must be a power of two")
	}
	return n
}

func (p *parser) global() {
	s := p.definedSymbol()
	p.expect("=")
	g, ok := s.value.(*ssa.Global)
	if !ok {
		failAt(s.pos, "expected a function here")
	}
	g.Linkage, g.Visibility = p.linkage()
	if start := p.pos(); p.accept("thread_local") {
		p.skipParens()
		g.ThreadLocal = p.since(start)
	}
	g.UnnamedAddr = p.unnamedAddr()
	addrSpace := p.addrSpace()
	g.ExternallyInitialized = p.accept("externally_initialized")
	switch g.Kind = ssa.GlobalKind(p.oneOf("global", "constant", "alias", "ifunc")); g.Kind {
	case ssa.Variable, ssa.Constant:
		if g.ValueType = p.valueType(); g.Linkage != "external" && g.Linkage != "extern_weak" {
			g.Init = p.value(g.ValueType)
		}
	case ssa.Alias, ssa.IFunc:
		g.ValueType = p.typ()
		p.expect(",")
		g.Init = p.aliasee()
		addrSpace = g.Init.Type().AddrSpace
	default:
		p.expected("'global', 'constant', 'alias' or 'ifunc'")
	}
	s.settle(addrSpace, s.pos)
	for p.accept(",") {
		if p.tok.kind == metaName {
			g.Meta = append(g.Meta, p.attachment())
		} else {
			p.placement(&g.Symbol)
		}
	}
	g.Attrs = p.funcAttributes()
}

// aliasee reads the target of an alias, where an expression needs no type before it.
func (p *parser) aliasee() ssa.Value {
	if op := ssa.OpNamed(p.tok.text); op == ssa.OpGEP || op.Form() == ssa.FormCast {
		return p.structuredExpr(op)
	}
	return p.typedValue()
}

func (p *parser) function() {
	defined := p.take().text == "define"
	meta := p.functionAttachments()
	linkage, visibility := p.linkage()
	conv, retAttrs := p.convention(), p.attributes()
	result := p.resultType()
	s := p.definedSymbol()
	f, ok := s.value.(*ssa.Func)
	if !ok {
		failAt(s.pos, "expected the name of a function")
	}
	if defined && f.IsIntrinsic() {
		failAt(s.pos, "an intrinsic cannot have a body")
	}
	if linkage != "external" {
		f.Linkage = linkage
	}
	f.Visibility, f.Conv, f.RetAttrs, f.Meta = visibility, conv, retAttrs, meta
	names := p.functionParams(f, result)
	f.UnnamedAddr = p.unnamedAddr()
	s.settle(p.addrSpace(), s.pos)
	f.Attrs = p.funcAttributes()
	p.functionProperties(f)
	if defined {
		f.Meta = append(f.Meta, p.functionAttachments()...)
		p.functionBody(f, names)
	}
}

func (p *parser) resultType() *ssa.Type {
	pos, t := p.pos(), p.typ()
	if t == ssa.Label || t == ssa.MetadataType || t.Kind == ssa.FuncKind {
		failAt(pos, "a function cannot return %s", t)
	}
	return t
}

func (p *parser) functionAttachments() (meta ssa.Attachments) {
	for p.tok.kind == metaName {
		meta = append(meta, p.attachment())
	}
	return meta
}

// functionParams gives f its signature, and returns the tokens that name its parameters.
func (p *parser) functionParams(f *ssa.Func, result *ssa.Type) (names []token) {
	var types []*ssa.Type
	var attrs []ssa.Attrs
	variadic := p.parameters(func() {
		types, attrs = append(types, p.valueType()), append(attrs, p.attributes())
		name := token{pos: p.pos()}
		if p.tok.kind == localName {
			name = p.take()
		}
		names = append(names, name)
	})
	f.SetSignature(ssa.FuncType(result, variadic, types...))
	for i, param := range f.Params {
		param.Attrs = attrs[i]
	}
	return names
}

func (p *parser) functionProperties(f *ssa.Func) {
	for {
		switch {
		case p.is("section"), p.is("partition"), p.is("comdat"), p.is("align"), p.is("gc"):
			p.placement(&f.Symbol)
		case p.accept("prefix"):
			f.PrefixData = p.typedValue()
		case p.accept("prologue"):
			f.Prologue = p.typedValue()
		case p.accept("personality"):
			f.Personality = p.typedValue()
		default:
			return
		}
	}
}
