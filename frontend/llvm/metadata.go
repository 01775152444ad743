package llvm

import (
	"slices"
	"strconv"
	"strings"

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

var recordKinds = set("value declare declare_value assign label")

// debugRecord reads "#dbg_kind(...)".
func (p *parser) debugRecord() {
	kind, _ := strings.CutPrefix(p.tok.text, "#dbg_")
	if !recordKinds[kind] {
		p.expected("a debug record")
	}
	p.advance()
	r := p.recordOperands(kind, func() {})
	p.expect(",")
	r.Loc = p.node()
	p.expect(")")
}

// debugCall reads a call of llvm.dbg.kind, from the name of the callee onwards.
func (p *parser) debugCall(kind string, tail ssa.TailKind) {
	p.advance()
	r := p.recordOperands(kind, func() { p.expect("metadata") })
	p.expect(")")
	r.Tail, r.Attrs = tail, p.funcAttributes()
	r.Loc, r.Meta = p.instrAttachments()
	p.module.DebugCalls = true
}

// recordOperands reads what the two spellings share, and keeps the record for the next instruction.
// prefix reads what comes before each operand.
func (p *parser) recordOperands(kind string, prefix func()) *ssa.Record {
	r := &ssa.Record{Kind: ssa.RecordKind(kind)}
	p.body.records = append(p.body.records, r)
	next := func() {
		p.expect(",")
		prefix()
	}
	node := func() *ssa.Node {
		next()
		return p.node()
	}
	p.expect("(")
	if prefix(); kind == "label" {
		r.Variable = p.node()
		return r
	}
	var values []ssa.Value
	if r.ArgList = p.accept("!DIArgList"); r.ArgList {
		p.expect("(")
		p.list(")", func() { values = append(values, p.typedValue()) })
	} else {
		values = append(values, p.recordValue())
	}
	if p.is(",") && p.peek().text == "i64" { // LLVM 5 had an offset here
		p.advance()
		p.advance()
		p.expect("0")
	}
	r.Variable, r.Expr = node(), node()
	if kind == "assign" {
		r.AssignID = node()
		next()
		values = append(values, p.recordValue())
		r.AddressExpr = node()
	}
	r.SetValues(values...)
	return r
}

func (p *parser) recordValue() ssa.Value {
	if p.tok.kind == metaNumber || p.is("!") {
		return ssa.MetadataArg{Metadata: p.node()}
	}
	return p.typedValue()
}
