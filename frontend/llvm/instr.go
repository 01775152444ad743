package llvm

import (
	"math"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// instruction reads all from the opcode up to the attachments. It returns nil for a debug call.
func (p *parser) instruction(named bool) *ssa.Instr {
	if p.tok.kind != keyword {
		p.expected("an instruction")
	}
	if tail := ssa.TailKind(p.oneOf("tail", "musttail", "notail")); tail != "" {
		p.expect("call")
		return p.call(ssa.OpCall, tail, named)
	}
	op := ssa.OpNamed(p.tok.text)
	if op.Form() == ssa.FormTemplate {
		return p.templateInstr(op, named)
	}
	p.advance()
	if op == ssa.OpCall || op == ssa.OpInvoke || op == ssa.OpCallBr {
		return p.call(op, "", named)
	}
	if op.IsTerminator() {
		return p.terminator(op)
	}
	atomic := (op == ssa.OpLoad || op == ssa.OpStore) && p.accept("atomic")
	flags := p.flags()
	var update ssa.Update
	if op == ssa.OpAtomicRMW {
		update = ssa.Update(p.takeKind(keyword, "an atomic operation").text)
	}
	in := p.operation(op)
	in.Flags |= flags
	if atomic || op == ssa.OpFence || op == ssa.OpCmpXchg || op == ssa.OpAtomicRMW {
		in.Atomic = &ssa.Atomic{Update: update, Scope: p.syncScope(), Ordering: p.ordering()}
	}
	if op == ssa.OpCmpXchg {
		in.Atomic.Failure = p.ordering()
	}
	if in.Address() != nil || op == ssa.OpAlloca || op == ssa.OpCmpXchg || op == ssa.OpAtomicRMW {
		p.memoryOptions(in)
	}
	return in
}

func (p *parser) flags() (flags ssa.Flags) {
	for p.tok.kind == keyword && !p.atTypeKeyword() && ssa.FlagNamed(p.tok.text) != 0 {
		flags |= ssa.FlagNamed(p.take().text)
	}
	return flags
}

func (p *parser) newInstr(op ssa.Op, t *ssa.Type, args ...ssa.Value) *ssa.Instr {
	return p.body.fn.NewInstr(op, t, args...)
}

// moreOperands consumes a comma, unless it is the one before the attachments.
func (p *parser) moreOperands() bool {
	return p.is(",") && p.peek().kind != metaName && p.accept(",")
}

func (p *parser) nextOperand() ssa.Value {
	p.expect(",")
	return p.typedValue()
}

func (p *parser) operation(op ssa.Op) *ssa.Instr {
	switch op.Form() {
	case ssa.FormBinary:
		return p.binary(op)
	case ssa.FormCast:
		v := p.typedValue()
		p.expect("to")
		return p.newInstr(op, p.valueType(), v)
	case ssa.FormOperands:
		return p.plainOperation(op)
	}
	switch op {
	case ssa.OpLoad:
		return p.newInstr(op, p.valueType(), p.nextOperand())
	case ssa.OpStore:
		return p.newInstr(op, ssa.Void, p.typedValue(), p.nextOperand())
	case ssa.OpFence:
		return p.newInstr(op, ssa.Void)
	case ssa.OpCmpXchg:
		address, expected := p.typedValue(), p.nextOperand()
		return p.newInstr(op, ssa.StructType(false, expected.Type(), ssa.I1), address, expected, p.nextOperand())
	case ssa.OpAtomicRMW:
		address, v := p.typedValue(), p.nextOperand()
		return p.newInstr(op, v.Type(), address, v)
	case ssa.OpLandingPad:
		return p.landingPad()
	case ssa.OpAlloca:
		return p.alloca()
	case ssa.OpGEP:
		return p.gep()
	}
	return p.phi()
}

func (p *parser) binary(op ssa.Op) *ssa.Instr {
	var pred ssa.Predicate
	if op == ssa.OpICmp || op == ssa.OpFCmp {
		pred = ssa.Predicate(p.takeKind(keyword, "a predicate").text)
	}
	x := p.typedValue()
	p.expect(",")
	t := x.Type()
	y := p.value(t)
	if pred != "" {
		t = t.WithScalar(ssa.I1)
	}
	in := p.newInstr(op, t, x, y)
	in.Pred = pred
	return in
}

// plainOperation reads an instruction that is a list of typed operands.
func (p *parser) plainOperation(op ssa.Op) *ssa.Instr {
	pos, x := p.pos(), p.typedValue()
	t := x.Type()
	switch op {
	case ssa.OpSelect:
		y := p.nextOperand()
		return p.newInstr(op, y.Type(), x, y, p.nextOperand())
	case ssa.OpExtractElement:
		return p.newInstr(op, t.Scalar(), x, p.nextOperand())
	case ssa.OpInsertElement:
		return p.newInstr(op, t, x, p.nextOperand(), p.nextOperand())
	case ssa.OpShuffleVector:
		y, mask := p.nextOperand(), p.nextOperand()
		return p.newInstr(op, mask.Type().WithScalar(t.Scalar()), x, y, mask)
	case ssa.OpInsertValue:
		in := p.newInstr(op, t, x, p.nextOperand())
		in.Indices = p.indices()
		return in
	case ssa.OpExtractValue:
		indices := p.indices()
		if t = t.MemberAt(indices); t == nil {
			failAt(pos, "the indices select no member of %s", x.Type())
		}
		in := p.newInstr(op, t, x)
		in.Indices = indices
		return in
	}
	return p.newInstr(op, t, x)
}

func (p *parser) indices() (indices []int64) {
	for p.moreOperands() {
		indices = append(indices, p.natural(math.MaxUint32))
	}
	return indices
}

func (p *parser) alloca() *ssa.Instr {
	elem := p.valueType()
	var count []ssa.Value
	if next := p.peek(); p.is(",") && next.kind == keyword && isIntType(next.text) {
		count = append(count, p.nextOperand())
	}
	in := p.newInstr(ssa.OpAlloca, ssa.Ptr, count...)
	in.ElemType = elem
	return in
}

func (p *parser) memoryOptions(in *ssa.Instr) {
	for p.moreOperands() {
		if in.Op == ssa.OpAlloca && p.is("addrspace") {
			in.SetType(ssa.PtrType(p.addrSpace()))
		} else {
			p.expect("align")
			in.Align = p.alignment()
		}
	}
}

func (p *parser) syncScope() (scope string) {
	if p.accept("syncscope") {
		p.expect("(")
		scope = p.takeKind(quoted, "the name of a scope").text
		p.expect(")")
	}
	return scope
}

func (p *parser) ordering() ssa.Ordering {
	if !ssa.Ordering(p.tok.text).IsValid() {
		p.expected("a memory ordering")
	}
	return ssa.Ordering(p.take().text)
}

func (p *parser) landingPad() *ssa.Instr {
	in := p.newInstr(ssa.OpLandingPad, p.valueType())
	if p.accept("cleanup") {
		in.Flags = ssa.Cleanup
	}
	for p.is("catch") || p.is("filter") {
		kind, clause := p.take(), p.typedValue()
		if (kind.text == "filter") != (clause.Type().Kind == ssa.ArrayKind) {
			failAt(kind.pos, "a filter, and no other clause, takes an array")
		}
		in.AddClause(clause)
	}
	return in
}

func (p *parser) gep() *ssa.Instr {
	elem := p.valueType()
	args := append(make([]ssa.Value, 0, 4), p.nextOperand())
	for p.moreOperands() {
		args = append(args, p.typedValue())
	}
	in := p.newInstr(ssa.OpGEP, ssa.GEPType(args), args...)
	in.ElemType = elem
	return in
}

func (p *parser) phi() *ssa.Instr {
	in := p.newInstr(ssa.OpPhi, p.valueType())
	for more := p.is("["); more; more = p.moreOperands() {
		p.expect("[")
		v := p.value(in.Type())
		p.expect(",")
		in.AddIncoming(v, p.blockRef())
		p.expect("]")
	}
	return in
}

func (p *parser) terminator(op ssa.Op) *ssa.Instr {
	var args []ssa.Value
	var targets []*ssa.Block
	target := func() {
		p.expect(",")
		targets = append(targets, p.labelRef())
	}
	switch {
	case op == ssa.OpUnreachable, op == ssa.OpRet && p.accept("void"):
	case op == ssa.OpRet, op == ssa.OpResume:
		args = append(args, p.typedValue())
	case op == ssa.OpBr && p.is("label"):
		targets = append(targets, p.labelRef())
	case op == ssa.OpBr:
		op, args = ssa.OpCondBr, append(args, p.typedValue())
		target()
		target()
	case op == ssa.OpSwitch:
		args = append(args, p.typedValue())
		target()
		for p.expect("["); !p.accept("]"); target() {
			args = append(args, p.typedValue())
		}
	default:
		p.expect("within")
		args = append(args, p.value(ssa.Token))
		if target(); op == ssa.OpDetach {
			if target(); p.accept("unwind") {
				targets = append(targets, p.labelRef())
			}
		}
	}
	return withTargets(p.newInstr(op, ssa.Void, args...), targets)
}

func withTargets(in *ssa.Instr, targets []*ssa.Block) *ssa.Instr {
	for _, b := range targets {
		in.AddTarget(b)
	}
	return in
}

// call reads what follows the opcode of a call, an invoke or a callbr. It returns nil for a call
// that spells a debug record.
func (p *parser) call(op ssa.Op, tail ssa.TailKind, named bool) *ssa.Instr {
	flags := p.flags()
	site := &ssa.CallSite{Tail: tail, Conv: p.convention(), RetAttrs: p.attributes()}
	calleeType := ssa.Ptr
	if p.is("addrspace") {
		calleeType = ssa.PtrType(p.addrSpace())
	}
	t := p.typ()
	if kind, ok := strings.CutPrefix(p.tok.text, "@llvm.dbg."); ok && recordKinds[kind] && op == ssa.OpCall && !named {
		p.debugCall(kind, tail)
		return nil
	}
	if strings.HasPrefix(p.tok.text, "@llvm.hyper.") || strings.HasPrefix(p.tok.text, "@llvm.reducer.") {
		p.failf("weft does not take OpenCilk's reducers as IR; compile the Cilk source with weft cc")
	}
	callee := p.value(calleeType)
	args := p.arguments(site, indirectOperands(callee))
	if site.Sig = t; t.Kind != ssa.FuncKind {
		params := make([]*ssa.Type, len(args))
		for i, arg := range args {
			params[i] = arg.Type()
		}
		site.Sig = ssa.FuncType(t, false, params...)
	}
	site.Attrs = p.funcAttributes()
	args = append(p.bundles(site, args), callee)
	in := p.newInstr(op, site.Sig.Elem, args...)
	in.Call, in.Flags = site, flags
	if op != ssa.OpCall {
		p.callTargets(in)
	}
	return in
}

// arguments reads those of a call. indirect says which are memory operands of inline assembly.
func (p *parser) arguments(site *ssa.CallSite, indirect []bool) []ssa.Value {
	args := make([]ssa.Value, 0, 4)
	p.parameters(func() { // a musttail call may pass its own "..." on, which the printer knows
		t := p.valueType()
		typeEnd := p.prevEnd
		attrs := p.attributes()
		if len(args) < len(indirect) && indirect[len(args)] && !attrs.Has("elementtype") && p.pointees[typeEnd] != nil {
			attrs = attrs.With(ssa.Attr{Name: "elementtype", Type: p.pointees[typeEnd]})
		}
		if attrs != nil {
			site.ArgAttrs = append(site.ArgAttrs, make([]ssa.Attrs, len(args)+1-len(site.ArgAttrs))...)
			site.ArgAttrs[len(args)] = attrs
		}
		args = append(args, p.value(t))
	})
	return args
}

// bundles appends the operands of the call's bundles to args.
func (p *parser) bundles(site *ssa.CallSite, args []ssa.Value) []ssa.Value {
	if p.accept("[") {
		p.list("]", func() {
			tag, before := p.takeKind(quoted, "the tag of an operand bundle").text, len(args)
			p.expect("(")
			p.list(")", func() { args = append(args, p.typedValue()) })
			site.Bundles = append(site.Bundles, ssa.Bundle{Tag: tag, Len: len(args) - before})
		})
	}
	return args
}

func (p *parser) callTargets(in *ssa.Instr) {
	p.expect("to")
	in.AddTarget(p.labelRef())
	if in.Op == ssa.OpInvoke {
		p.expect("unwind")
		in.AddTarget(p.labelRef())
	} else {
		p.expect("[")
		p.list("]", func() { in.AddTarget(p.labelRef()) })
	}
}
