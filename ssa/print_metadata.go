package ssa

import (
	"maps"
	"slices"
	"strings"
)

func (p *printer) attachments(sep string, list Attachments) {
	for _, a := range list {
		if p.bare && strings.HasPrefix(a.Node.Kind, "DI") {
			continue
		}
		p.put(sep, "!", a.Kind, " ")
		p.nodeRef(a.Node)
	}
}

func (p *printer) nodeRef(n *Node) {
	if n.Kind == "DIExpression" { // LLVM never numbers these
		p.nodeBody(n)
		return
	}
	id, ok := p.nodeIDs[n]
	if !ok {
		id = len(p.nodes)
		p.nodeIDs[n], p.nodes = id, append(p.nodes, n)
	}
	p.put("!")
	p.number(int64(id))
}

// metadata writes md. A string is marked "!" everywhere but in a specialised node.
func (p *printer) metadata(md Metadata, stringMark string) {
	switch md := md.(type) {
	case *Node:
		p.nodeRef(md)
	case MDString:
		p.put(stringMark, quote(string(md)))
	case MDWord:
		p.put(string(md))
	case MDValue:
		p.typed(md.Value)
	default:
		p.put("null")
	}
}

func (p *printer) nodeBody(n *Node) {
	open, end, stringMark := "(", ")", ""
	if n.Kind == "" {
		open, end, stringMark = "{", "}", "!"
	}
	p.put("!", n.Kind, open)
	fields := n.Fields
	if p.bare { // the ID of a loop has its locations
		fields = slices.DeleteFunc(slices.Clone(fields), func(f Field) bool {
			child, ok := f.Value.(*Node)
			return ok && child.Kind == "DILocation"
		})
	}
	p.list(len(fields), func(i int) {
		field := fields[i]
		if field.Name != "" {
			p.put(field.Name, ": ")
		}
		p.metadata(field.Value, stringMark)
	})
	p.put(end)
}

func (p *printer) metadataSection() {
	for _, named := range p.module.NamedMeta {
		p.put("!", named.Name, " = !{")
		p.list(len(named.Nodes), func(i int) { p.nodeRef(named.Nodes[i]) })
		p.put("}\n")
	}
	p.mentionedNodes()
}

func (p *printer) mentionedNodes() {
	for id := 0; id < len(p.nodes); id++ { // a body may mention further nodes
		p.put("!")
		p.number(int64(id))
		p.put(" = ")
		if p.nodes[id].Distinct {
			p.put("distinct ")
		}
		p.nodeBody(p.nodes[id])
		p.put("\n")
	}
}

func (p *printer) record(r *Record) {
	if !p.module.DebugCalls {
		p.put("    #dbg_", string(r.Kind), "(")
		p.recordOperands(r, "")
		p.put(", ")
		p.nodeRef(r.Loc)
		p.put(")\n")
		return
	}
	p.debugCalls[string(r.Kind)] = true
	p.put("  ")
	p.words(string(r.Tail))
	p.put("call void @llvm.dbg.", string(r.Kind), "(")
	p.recordOperands(r, "metadata ")
	p.put(")")
	p.group(r.Attrs)
	p.attachments(", ", append(Attachments{{"dbg", r.Loc}}, r.Meta...))
	p.put("\n")
}

func (p *printer) recordOperands(r *Record, mark string) {
	node := func(n *Node) {
		p.put(", ", mark)
		p.nodeRef(n)
	}
	p.put(mark)
	if r.Kind == LabelRecord {
		p.nodeRef(r.Variable)
		return
	}
	values := r.values
	if r.Kind == AssignRecord {
		values = values[:len(values)-1]
	}
	if r.ArgList {
		p.put("!DIArgList(")
		p.typedList(values)
		p.put(")")
	} else {
		p.recordValue(values[0])
	}
	node(r.Variable)
	node(r.Expr)
	if r.Kind == AssignRecord {
		node(r.AssignID)
		p.put(", ", mark)
		p.recordValue(r.values[len(values)])
		node(r.AddressExpr)
	}
}

func (p *printer) recordValue(v Value) {
	if _, empty := v.(MetadataArg); empty {
		p.value(v)
	} else {
		p.typed(v)
	}
}

// declareDebugCalls declares the llvm.dbg functions that records added by passes need.
func (p *printer) declareDebugCalls() {
	operands := map[string]int{"label": 1, "value": 3, "declare": 3, "assign": 6}
	for _, kind := range slices.Sorted(maps.Keys(p.debugCalls)) {
		if name := "llvm.dbg." + kind; p.module.Lookup(name) == nil {
			p.put("\ndeclare void @", name, "(metadata", strings.Repeat(", metadata", operands[kind]-1), ")\n")
		}
	}
}
