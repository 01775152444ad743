package llvm

import (
	"strconv"

	"github.com/weft-compiler/weft/ssa"
)

// unknownType is the type of an unknown instruction, or of an operand of one, until a use or the
// definition tells.
var unknownType = ssa.OtherType("unknown")

// A body is the function being read.
type body struct {
	fn        *ssa.Func
	values    map[name]ssa.Value
	forward   map[name]forwardRef
	next      int // the number of the next value or block that has no name
	records   []*ssa.Record
	positions []int
}

// A forwardRef stands in for a value until its definition is read.
type forwardRef struct {
	standIn *ssa.Instr
	use     token
}

// A block is made when it is first mentioned, and moved to its place when its label is read.
type block struct {
	*ssa.Block
	mention token
	defined bool
	address *ssa.BlockAddress
}

func (p *parser) functionBody(f *ssa.Func, paramNames []token) {
	p.body = &body{fn: f, values: map[name]ssa.Value{}, forward: map[name]forwardRef{}}
	for i, param := range f.Params {
		param.Name = p.define(paramNames[i], param)
	}
	p.expect("{")
	for p.basicBlock(); !p.accept("}"); {
		if p.is("uselistorder") {
			p.skipLine()
		} else {
			p.basicBlock()
		}
	}
	var undefined []token
	for _, ref := range p.body.forward {
		undefined = append(undefined, ref.use)
	}
	failAtFirst(undefined, "%s is not defined")
	p.positions[f], p.body = p.body.positions, nil
}

// newName returns the name that t defines, or the next number if t is empty.
func (b *body) newName(t token) name {
	if t.text == "" {
		b.next++
		return name{strconv.Itoa(b.next - 1), true}
	}
	n := t.name()
	if n.numbered {
		given, _ := strconv.Atoi(n.text)
		b.next = given + 1
	}
	return n
}

// define binds the name in t to v, and returns the name to keep.
func (p *parser) define(t token, v ssa.Value) string {
	b := p.body
	n := b.newName(t)
	if b.values[n] != nil || p.blocks[b.fn][n] != nil && p.blocks[b.fn][n].defined {
		failAt(t.pos, "%%%s is defined twice", n.text)
	}
	b.values[n] = v
	if ref, ok := b.forward[n]; ok {
		if want := ref.standIn.Type(); learnType(v, want) != want && want != unknownType {
			failAt(ref.use.pos, "%s has type %s, not %s", ref.use.text, v.Type(), want)
		}
		ref.standIn.ReplaceUses(v)
		delete(b.forward, n)
	}
	return n.kept()
}

// learnType gives v the type t if its own is unknown, and returns the one that it then has.
func learnType(v ssa.Value, t *ssa.Type) *ssa.Type {
	if in, ok := v.(*ssa.Instr); ok && in.Type() == unknownType {
		in.SetType(t)
	}
	return v.Type()
}

// local returns the value that use names, and that should have type t.
func (p *parser) local(use token, t *ssa.Type) ssa.Value {
	b, n := p.body, use.name()
	if b == nil {
		failAt(use.pos, "expected a constant, found %s", use.text)
	}
	v := b.values[n]
	if v == nil {
		ref, ok := b.forward[n]
		if !ok {
			ref = forwardRef{b.fn.NewInstr(ssa.OpUnknown, t), use}
			b.forward[n] = ref
		}
		v = ref.standIn
	}
	learnType(v, t)
	return v
}

func (p *parser) blockNamed(f *ssa.Func, n name, mention token) *block {
	blocks := p.blocks[f]
	if blocks == nil {
		blocks = map[name]*block{}
		p.blocks[f] = blocks
	}
	b := blocks[n]
	if b == nil {
		b = &block{Block: f.NewBlock(n.kept()), mention: mention}
		blocks[n] = b
	}
	return b
}

// blockOf reads the name of one of f's blocks.
func (p *parser) blockOf(f *ssa.Func) *block {
	mention := p.takeKind(localName, "the name of a block")
	return p.blockNamed(f, mention.name(), mention)
}

func (p *parser) blockRef() *ssa.Block { return p.blockOf(p.body.fn).Block }

func (p *parser) labelRef() *ssa.Block {
	p.expect("label")
	return p.blockRef()
}

func (p *parser) basicBlock() {
	t := token{pos: p.pos()}
	if p.tok.kind == label {
		t = p.take()
	}
	n := p.body.newName(t)
	b := p.blockNamed(p.body.fn, n, t)
	if b.defined || p.body.values[n] != nil {
		failAt(t.pos, "%%%s is defined twice", n.text)
	}
	b.defined = true
	p.body.fn.MoveToEnd(b.Block)
	for b.Terminator() == nil {
		switch {
		case p.tok.kind == hashName:
			p.debugRecord()
		case p.tok.kind == label, p.is("}"):
			p.failf("the block before this does not end in a terminator, such as ret or br")
		default:
			p.statement(b.Block)
		}
	}
}

// statement reads an instruction with its name and attachments, and appends it to b.
func (p *parser) statement(b *ssa.Block) {
	result := token{pos: p.pos()}
	if p.tok.kind == localName {
		result = p.take()
		p.expect("=")
	}
	in := p.instruction(result.text != "")
	if in == nil { // it was a debug record
		return
	}
	in.Loc, in.Meta = p.instrAttachments()
	if in.Type() != ssa.Void {
		in.Name = p.define(result, in)
	} else if result.text != "" {
		failAt(result.pos, "%s names an instruction that has no result", result.text)
	}
	b.Append(in)
	body := p.body
	for _, r := range body.records {
		in.AddRecord(r)
	}
	body.records = body.records[:0]
	for len(body.positions) <= in.ID() {
		body.positions = append(body.positions, 0)
	}
	body.positions[in.ID()] = result.pos
	p.limitBody(result.pos)
}

func (p *parser) instrAttachments() (loc *ssa.Node, meta ssa.Attachments) {
	for p.accept(",") {
		if a := p.attachment(); a.Kind == "dbg" {
			loc = a.Node
		} else {
			meta = append(meta, a)
		}
	}
	return loc, meta
}
