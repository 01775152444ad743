package llvm

import (
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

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
