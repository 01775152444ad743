package llvm

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// LLVM adds attributes in every release, so any keyword that means nothing else is taken for one.

func set(words string) map[string]bool {
	members := map[string]bool{}
	for _, word := range strings.Fields(words) {
		members[word] = true
	}
	return members
}

var (
	typeAttrs = set("byval byref sret inalloca preallocated elementtype")
	// afterFuncAttrs are the keywords that may follow the attributes of a function or a call.
	afterFuncAttrs = set("to section partition comdat align gc prefix prologue personality define declare attributes tail musttail notail")
)

func (p *parser) attribute() ssa.Attr {
	if p.tok.kind != quoted && p.tok.kind != keyword {
		p.expected("an attribute")
	}
	a := ssa.Attr{Name: p.take().text}
	switch start := p.pos(); {
	case p.accept("="):
		if p.tok.kind != quoted && p.tok.kind != number {
			p.expected("a string or a number")
		}
		a.Arg = "=" + p.take().text
	case a.Name == "align" && p.tok.kind == number:
		p.natural(maxAlign)
		a.Arg = " " + p.since(start)
	case p.is("(") && typeAttrs[a.Name]:
		p.advance()
		a.Type = p.typ()
		p.expect(")")
	case p.is("("):
		p.skipParens()
		a.Arg = p.since(start)
	}
	return a
}

func lacksType(a ssa.Attr) bool { return a.Type == nil && typeAttrs[a.Name] }

// attributes reads those of a parameter, an argument or a result. Equal lists are shared.
func (p *parser) attributes() ssa.Attrs {
	var scratch [8]ssa.Attr
	attrs, start, typeEnd := scratch[:0], p.pos(), p.prevEnd
	for p.tok.kind == quoted || p.tok.kind == keyword && !p.atTypeKeyword() && !p.atValueKeyword() && !p.is("addrspace") {
		attrs = append(attrs, p.attribute())
	}
	if len(attrs) == 0 {
		return nil
	}
	if i := slices.IndexFunc(attrs, lacksType); i >= 0 {
		if attrs[i].Type = p.pointees[typeEnd]; attrs[i].Type == nil {
			failAt(start, "%s needs a type, as in %[1]s(i32)", attrs[i].Name)
		}
		return slices.Clip(slices.Concat(attrs))
	}
	spelling := p.since(start)
	shared, ok := p.attrLists[spelling]
	if !ok {
		shared = slices.Clip(slices.Concat(attrs))
		p.attrLists[spelling] = shared
	}
	return shared
}

// funcAttributes reads those of a function, a call or a global, whether in groups or spelled out.
func (p *parser) funcAttributes() ssa.Attrs {
	var attrs ssa.Attrs
	for {
		switch t := p.tok; {
		case t.kind == hashName && isDigit(t.text[1]):
			group, ok := p.groups[t.text]
			if !ok && !p.legacy { // LLVM takes it for empty, and old files that were cut by hand rely on that
				p.failf("attribute group %s is not defined", t.text)
			}
			if p.advance(); attrs == nil {
				attrs = group
			} else {
				attrs = append(attrs, group...)
			}
		case t.startsLine:
			return attrs
		case t.kind == quoted, t.kind == keyword && !afterFuncAttrs[t.text] && ssa.OpNamed(t.text) == ssa.OpUnknown:
			a := p.attribute()
			if a.Name == "alignstack" { // a group, in which it will be printed, spells it differently
				a.Arg = "=" + strings.Trim(a.Arg, "=()")
			}
			attrs = append(attrs, a)
		default:
			return attrs
		}
	}
}

func (p *parser) attributeGroup() {
	p.expect("attributes")
	id := p.take().text
	p.expect("=")
	p.expect("{")
	attrs := p.groups[id]
	for !p.accept("}") {
		attrs = append(attrs, p.attribute())
	}
	p.groups[id] = slices.Clip(attrs)
}

// convention reads an optional calling convention.
func (p *parser) convention() string {
	word, start := p.tok.text, p.pos()
	family, _, _ := strings.Cut(word, "_")
	switch {
	case p.tok.kind != keyword, p.accept("ccc"):
		return ""
	case p.accept("cc"):
		p.takeKind(number, "the number of a calling convention")
	case strings.HasSuffix(word, "cc"), strings.HasPrefix(word, "cc"), conventionFamilies[family]:
		p.advance()
		p.skipParens()
	default:
		return ""
	}
	return p.since(start)
}

var conventionFamilies = set("aarch64 amdgpu ptx spir")
