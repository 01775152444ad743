package llvm

import (
	"math"
	"slices"
	"strconv"

	"github.com/weft-compiler/weft/ssa"
)

// A numberedNode is handed out when it is first mentioned, and filled in when it is defined.
type numberedNode struct {
	ssa.Node
	mention            int // the offset of the first
	mentioned, defined bool
}

// A nodePage holds nodes with consecutive numbers, which clang also mentions close together.
type nodePage [nodesPerPage]numberedNode

const nodesPerPage = 32

func (p *parser) numberedNode() *numberedNode {
	id, err := strconv.Atoi(p.tok.text[1:])
	if err != nil {
		p.expected("the number of a metadata node")
	}
	page := p.nodes[id/nodesPerPage]
	if page == nil {
		page = new(nodePage)
		p.nodes[id/nodesPerPage] = page
	}
	n := &page[id%nodesPerPage]
	if !n.mentioned {
		n.mention, n.mentioned = p.pos(), true
	}
	p.advance()
	return n
}

func (p *parser) requireNodes() {
	first := math.MaxInt
	for _, page := range p.nodes {
		for i := range page {
			if n := &page[i]; n.mentioned && !n.defined {
				first = min(first, n.mention)
			}
		}
	}
	if first != math.MaxInt {
		p.seek(first)
		p.failf("%s is not defined", p.tok.text)
	}
}

func (p *parser) nodeDefinition() {
	t := p.tok
	n := p.numberedNode()
	if n.defined {
		failAt(t.pos, "%s is defined twice", t.text)
	}
	p.expect("=")
	n.defined, n.Distinct = true, p.accept("distinct")
	p.nodeBody(&n.Node)
}

func (p *parser) namedMetadata() {
	named := ssa.NamedMetadata{Name: p.take().text[1:]}
	p.expect("=")
	p.expect("!")
	p.expect("{")
	p.list("}", func() { named.Nodes = append(named.Nodes, p.node()) })
	p.module.NamedMeta = append(p.module.NamedMeta, named)
}

func (p *parser) attachment() ssa.Attachment {
	return ssa.Attachment{Kind: p.takeKind(metaName, "an attachment such as !dbg").text[1:], Node: p.node()}
}

// node reads a reference to a node, or a node that is spelled in place.
func (p *parser) node() *ssa.Node {
	if p.tok.kind == metaNumber {
		return &p.numberedNode().Node
	}
	start, n := p.pos(), &ssa.Node{}
	if p.nodeBody(n); n.Kind != "DIExpression" {
		return n
	}
	spelling := p.since(start)
	if p.expressions[spelling] == nil {
		p.expressions[spelling] = n
	}
	return p.expressions[spelling]
}

func (p *parser) nodeBody(n *ssa.Node) {
	p.descend()
	base := len(p.fields)
	if p.tok.kind == metaName {
		n.Kind = p.take().text[1:]
		p.expect("(")
		p.list(")", func() { p.push(p.field(n.Kind)) })
	} else {
		if !p.accept("!") {
			p.expected("a metadata node")
		}
		p.expect("{")
		p.list("}", func() { p.push(ssa.Field{Value: p.metadata()}) })
	}
	n.Fields, p.fields = slices.Clone(p.fields[base:]), p.fields[:base]
	if p.legacy {
		upgradeNode(n)
	}
	p.ascend()
}

func (p *parser) push(f ssa.Field) { p.fields = append(p.fields, f) }

// metadata reads an element of a tuple, or the argument of an intrinsic.
func (p *parser) metadata() ssa.Metadata {
	switch {
	case p.tok.kind == metaNumber, p.tok.kind == metaName, p.is("!"):
		return p.node()
	case p.tok.kind == metaString:
		return ssa.MDString(unquote(p.take().text[1:]))
	case p.accept("null"):
		return nil
	case p.is("metadata"):
		p.expected("metadata without its type")
	}
	pos, c := p.pos(), p.constant()
	if p.legacy {
		requireCurrent(c, pos)
	}
	return ssa.MDValue{Value: c}
}

func (p *parser) field(kind string) ssa.Field {
	if kind == "DIExpression" {
		return ssa.Field{Value: p.word()}
	}
	f := ssa.Field{Name: p.takeKind(label, "the name of a field").text}
	switch t := p.tok; {
	case t.kind == quoted:
		f.Value = ssa.MDString(p.text())
	case t.kind == metaString: // as spelled, because the printer would drop the "!" here
		f.Value = ssa.MDWord(p.take().text)
	case t.kind == number, t.kind == keyword && t.text != "null" && !p.atTypeKeyword():
		f.Value = p.word()
	default:
		f.Value = p.metadata()
	}
	return f
}

// word reads a number, a keyword, or several joined by "|".
func (p *parser) word() ssa.MDWord {
	start := p.pos()
	for more := true; more; more = p.accept("|") {
		if p.tok.kind != number && p.tok.kind != keyword {
			p.expected("a number or a keyword")
		}
		p.advance()
	}
	return ssa.MDWord(p.since(start))
}
