package ssa

import (
	"fmt"
	"slices"
	"strings"
)

func (v *verifier) types(in *Instr) {
	switch form := in.Op.Form(); {
	case in.Op == OpCall || in.Op == OpInvoke || in.Op == OpCallBr:
		v.call(in)
	case form == FormTemplate:
		v.template(in)
	case in.Op.IsTerminator():
		v.terminator(in)
	case in.Op == OpICmp || in.Op == OpFCmp:
		v.compare(in)
	case form == FormBinary || in.Op == OpFNeg:
		v.arithmetic(in)
	case form == FormCast:
		v.count(in, 1)
		reason := castFault(in.Op, in.args[0].Type(), in.typ)
		v.require(reason == "", reason)
	case form == FormOperands:
		v.elementwise(in)
	case in.Op == OpLandingPad:
		v.require(in.Flags.Has(Cleanup) || len(in.args) > 0, "a landing pad needs a clause or a cleanup")
	case in.Op == OpFence || in.Op == OpCmpXchg || in.Op == OpAtomicRMW:
		v.atomic(in)
	case in.Op == OpPhi:
		v.require(in.typ != Token && in.typ != Void, "a phi cannot have this type")
		v.allAre(in.args, in.typ)
	default:
		v.memory(in)
	}
	if extra := in.Flags &^ allowedFlags(in); extra != 0 {
		v.failf("%s cannot be marked %s", in.Op, extra)
	}
}

func allowedFlags(in *Instr) Flags {
	switch in.Op {
	case OpAdd, OpSub, OpMul, OpShl, OpTrunc:
		return NUW | NSW
	case OpUDiv, OpSDiv, OpLShr, OpAShr:
		return Exact
	case OpOr:
		return Disjoint
	case OpZExt:
		return NNeg
	case OpUIToFP:
		return NNeg | FastMath
	case OpICmp:
		return SameSign
	case OpGEP:
		return InBounds | NUSW | NUW
	case OpLoad, OpStore, OpAtomicRMW:
		return Volatile
	case OpCmpXchg:
		return Weak | Volatile
	case OpLandingPad:
		return Cleanup
	case OpAlloca:
		return InAlloca | SwiftError
	case OpFAdd, OpFSub, OpFMul, OpFDiv, OpFRem, OpFNeg, OpFCmp, OpFPTrunc, OpFPExt, OpSIToFP:
		return FastMath
	case OpPhi, OpSelect, OpCall:
		if in.typ.Scalar().IsFloat() || in.typ.IsAggregate() {
			return FastMath
		}
	}
	return 0
}

func (v *verifier) count(in *Instr, n int) {
	if len(in.args) != n {
		v.failf("%s takes %d operands, not %d", in.Op, n, len(in.args))
	}
}

func (v *verifier) is(value Value, t *Type) {
	if value.Type() != t {
		v.failf("%s has type %s, where %s is needed", v.f.Spell(value), value.Type(), t)
	}
}

func (v *verifier) allAre(values []Value, t *Type) {
	for _, value := range values {
		v.is(value, t)
	}
}

func (v *verifier) template(in *Instr) {
	text := string(in.Template)
	v.require(text != "" && strings.Count(text, ValueHole) == len(in.args) && strings.Count(text, BlockHole) == len(in.blocks),
		"the operands do not match the text of the instruction")
	if in.Op == OpVAArg || in.Op == OpIndirectBr {
		v.count(in, 1)
		v.require(in.args[0].Type().IsPtr(), "the address must be a pointer")
	}
}

func (v *verifier) atomic(in *Instr) {
	a := in.Atomic
	v.require(a != nil && a.Ordering.IsValid() && a.Failure.IsValid() == (in.Op == OpCmpXchg), "an ordering is missing or out of place")
	v.require((a.Update != "") == (in.Op == OpAtomicRMW), "an atomicrmw, and nothing else, has an operation")
	switch in.Op {
	case OpFence:
		v.count(in, 0)
		return
	case OpCmpXchg:
		v.count(in, 3)
		v.is(in.args[2], in.args[1].Type())
	case OpAtomicRMW:
		v.count(in, 2)
		v.is(in, in.args[1].Type())
	}
	v.require(in.args[0].Type().IsPtr(), "the address must be a pointer")
}

func (v *verifier) terminator(in *Instr) {
	v.is(in, Void)
	targets := 0
	switch in.Op {
	case OpRet:
		result := v.f.Sig.Elem
		if result == Void && len(in.args) != 0 || result != Void && (len(in.args) != 1 || in.args[0].Type() != result) {
			v.failf("the function returns %s", result)
		}
	case OpResume:
		v.count(in, 1)
	case OpBr:
		v.count(in, 0)
		targets = 1
	case OpCondBr:
		v.count(in, 1)
		v.is(in.args[0], I1)
		targets = 2
	case OpSwitch:
		v.cases(in)
		targets = len(in.args)
	case OpDetach, OpReattach, OpSync:
		v.count(in, 1)
		v.is(in.args[0], Token)
		if targets = 1; in.Op == OpDetach {
			targets = min(max(len(in.blocks), 2), 3)
		}
	}
	if len(in.blocks) != targets {
		v.failf("%s needs %d targets, not %d", in.Op, targets, len(in.blocks))
	}
}

func (v *verifier) cases(in *Instr) {
	v.require(len(in.args) > 0 && in.args[0].Type().IsInt(), "a switch must test an integer")
	v.allAre(in.args, in.args[0].Type())
	seen := make(map[Value]bool, len(in.args))
	for _, c := range in.args[1:] {
		_, small := c.(Int)
		_, wide := c.(Literal)
		v.require(small || wide && !IsUndef(c), "a case must be a constant integer")
		v.require(!seen[c], "two cases have the same value")
		seen[c] = true
	}
}

func (v *verifier) arithmetic(in *Instr) {
	if in.Op == OpFNeg {
		v.count(in, 1)
	} else {
		v.count(in, 2)
	}
	v.allAre(in.args, in.typ)
	if in.Op >= OpFAdd {
		v.require(in.typ.Scalar().IsFloat(), "the operands must be floating-point")
	} else {
		v.require(in.typ.Scalar().IsInt(), "the operands must be integers")
	}
}

var (
	intPredicates   = []Predicate{EQ, NE, SLT, ULT, SGT, UGT, SLE, ULE, SGE, UGE}
	floatPredicates = []Predicate{"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true", "false"}
)

func (v *verifier) compare(in *Instr) {
	v.count(in, 2)
	t := in.args[0].Type()
	v.is(in.args[1], t)
	v.is(in, t.WithScalar(I1))
	if elem := t.Scalar(); in.Op == OpICmp {
		v.require(elem.IsInt() || elem.IsPtr(), "icmp compares integers or pointers")
		v.require(slices.Contains(intPredicates, in.Pred), "icmp has no such predicate")
	} else {
		v.require(elem.IsFloat(), "fcmp compares floating-point values")
		v.require(slices.Contains(floatPredicates, in.Pred), "fcmp has no such predicate")
	}
}

func sameShape(a, b *Type) bool { return a.WithScalar(I1) == b.WithScalar(I1) }

func castFault(op Op, from, to *Type) string {
	a, b := from.Scalar(), to.Scalar()
	var ok bool
	switch op {
	case OpTrunc:
		ok = a.IsInt() && b.IsInt() && a.Bits > b.Bits
	case OpZExt, OpSExt:
		ok = a.IsInt() && b.IsInt() && a.Bits < b.Bits
	case OpFPTrunc:
		ok = a.IsFloat() && b.IsFloat() && a.Bits > b.Bits
	case OpFPExt:
		ok = a.IsFloat() && b.IsFloat() && a.Bits < b.Bits
	case OpFPToUI, OpFPToSI:
		ok = a.IsFloat() && b.IsInt()
	case OpUIToFP, OpSIToFP:
		ok = a.IsInt() && b.IsFloat()
	case OpPtrToInt, OpPtrToAddr:
		ok = a.IsPtr() && b.IsInt()
	case OpIntToPtr:
		ok = a.IsInt() && b.IsPtr()
	case OpAddrSpaceCast:
		ok = a.IsPtr() && b.IsPtr() && a != b
	case OpBitCast:
		ok = sameBits(from, to)
	}
	if ok && (op == OpBitCast || sameShape(from, to)) {
		return ""
	}
	return fmt.Sprintf("%s cannot turn %s into %s", op, from, to)
}

func sameBits(a, b *Type) bool {
	bits := func(t *Type) int64 { return max(t.Len, 1) * int64(t.Scalar().Bits) }
	switch {
	case a.IsAggregate() || b.IsAggregate():
		return false
	case a.Scalar().IsPtr() || b.Scalar().IsPtr():
		return a.Scalar() == b.Scalar() && max(a.Len, 1) == max(b.Len, 1)
	case a.Kind == OtherKind || b.Kind == OtherKind: // a register type, whose size only LLVM knows
		return true
	}
	return bits(a) == bits(b) && bits(a) > 0 && a.Scalable == b.Scalable
}

func constExprFault(c *ConstExpr) string {
	switch {
	case c.Op == OpGEP:
		return gepFault(c.Typ, c.ElemType, c.Args)
	case c.Op.Form() == FormCast && len(c.Args) == 1:
		return castFault(c.Op, c.Args[0].Type(), c.Typ)
	case c.Op.Form() == FormBinary && len(c.Args) == 2, c.Op.Form() == FormOperands && c.Op.IsPure():
		return ""
	}
	return "a constant expression must be a pure operation with all its operands, or a template"
}

// GEPType returns the type of a getelementptr with these operands: a vector if any of them is one.
func GEPType(args []Value) *Type {
	for _, arg := range args {
		if t := arg.Type(); t.Kind == VectorKind {
			return t.WithScalar(args[0].Type().Scalar())
		}
	}
	return args[0].Type()
}

func gepFault(result, t *Type, args []Value) string {
	if len(args) == 0 || !args[0].Type().Scalar().IsPtr() || result != GEPType(args) {
		return "getelementptr takes a pointer and gives one"
	}
	for i, index := range args[1:] {
		if it := index.Type(); !it.Scalar().IsInt() || it.Kind == VectorKind && !sameShape(it, result) {
			return "an index must be an integer"
		}
		if i == 0 {
			continue
		}
		var member int64
		if t.Kind == StructKind {
			member = fieldIndex(index)
		}
		if t = t.Member(member); t == nil {
			return fmt.Sprintf("index %d selects no member", i)
		}
	}
	return ""
}

// fieldIndex returns the number in a constant i32 or a splat of one, or -1.
func fieldIndex(index Value) int64 {
	switch c := index.(type) {
	case Int:
		if c.typ == I32 {
			return c.value
		}
	case Literal:
		if c.Typ.Kind == VectorKind && c == Zero(c.Typ) {
			return 0
		}
	case *Aggregate:
		return fieldIndex(c.Elems[0])
	case *ConstExpr:
		if strings.HasPrefix(string(c.Template), "splat") && len(c.Args) == 1 {
			return fieldIndex(c.Args[0])
		}
	}
	return -1
}

func (v *verifier) memory(in *Instr) {
	v.require(in.Align&(in.Align-1) == 0 && in.Align >= 0, "an alignment must be a power of two")
	switch in.Op {
	case OpGEP:
		reason := gepFault(in.typ, in.ElemType, in.args)
		v.require(reason == "", reason)
		v.require(len(in.args) == 1 || v.hasSize(in.ElemType), "getelementptr cannot step over a type without a size")
		return
	case OpAlloca:
		v.require(in.typ.IsPtr() && v.hasSize(in.ElemType), "alloca gives a pointer to a type that has a size")
		v.require(len(in.args) == 0 || len(in.args) == 1 && in.args[0].Type().IsInt(), "the count must be an integer")
		return
	case OpLoad:
		v.count(in, 1)
	case OpStore:
		v.count(in, 2)
		v.is(in, Void)
	}
	v.require(in.Address().Type().IsPtr(), "the address must be a pointer")
	v.require(v.hasSize(in.AccessType()), "a type without a size cannot be loaded or stored")
	v.require(in.Atomic == nil || in.Align != 0, "an atomic access needs an alignment")
	v.require(in.Atomic == nil || in.Atomic.Ordering.IsValid(), "an atomic access needs an ordering")
}

// hasSize is Layout.Sized, but it admits sizes that are known only to LLVM or at run time.
func (v *verifier) hasSize(t *Type) bool {
	switch t.Kind {
	case ArrayKind:
		return v.hasSize(t.Elem)
	case StructKind:
		if !v.sized[t] {
			v.sized[t] = !t.Opaque && !slices.ContainsFunc(t.Fields, func(f *Type) bool { return !v.hasSize(f) })
		}
		return v.sized[t]
	}
	return t.Kind != FuncKind && t != Void && t != Label && t != Token && t != MetadataType
}

func (v *verifier) elementwise(in *Instr) {
	switch in.Op {
	case OpFreeze:
		v.count(in, 1)
		v.is(in.args[0], in.typ)
	case OpSelect:
		v.count(in, 3)
		v.allAre(in.args[1:], in.typ)
		v.require(in.typ != Token, "a select cannot choose a token")
		if cond := in.args[0]; cond.Type() != I1 {
			v.is(cond, in.typ.WithScalar(I1))
		}
	case OpExtractValue:
		v.count(in, 1)
		v.is(in, v.member(in))
	case OpInsertValue:
		v.count(in, 2)
		v.is(in.args[0], in.typ)
		v.is(in.args[1], v.member(in))
	default:
		v.vector(in)
	}
}

// MemberAt returns the type that extractvalue's indices select in t, or nil if there is none.
func (t *Type) MemberAt(indices []int64) *Type {
	for _, i := range indices {
		if t == nil || !t.IsAggregate() || t.Kind == ArrayKind && (i < 0 || i >= t.Len) {
			return nil
		}
		t = t.Member(i)
	}
	return t
}

func (v *verifier) member(in *Instr) *Type {
	t := in.args[0].Type().MemberAt(in.Indices)
	v.require(t != nil && len(in.Indices) > 0, "the indices select no member")
	return t
}

func (v *verifier) vector(in *Instr) {
	if in.Op == OpExtractElement {
		v.count(in, 2)
	} else {
		v.count(in, 3)
	}
	t, last := in.args[0].Type(), in.args[len(in.args)-1]
	v.require(t.Kind == VectorKind, "the first operand must be a vector")
	switch in.Op {
	case OpShuffleVector:
		v.is(in.args[1], t)
		v.require(IsConst(last) && last.Type().Kind == VectorKind && last.Type().Elem == I32, "the mask must be a constant vector of i32")
		v.is(in, last.Type().WithScalar(t.Elem))
		return
	case OpExtractElement:
		v.is(in, t.Elem)
	case OpInsertElement:
		v.is(in, t)
		v.is(in.args[1], t.Elem)
	}
	v.require(last.Type().IsInt(), "an index must be an integer")
}

func (v *verifier) call(in *Instr) {
	v.require(in.Call != nil && len(in.args) > 0 && in.Callee().Type().IsPtr(), "a call needs a signature and a pointer to call")
	sig, args := in.Call.Sig, in.CallArgs()
	if len(args) < len(sig.Fields) || len(args) > len(sig.Fields) && !sig.Variadic {
		v.failf("the call has %d arguments, but its signature is %s", len(args), sig)
	}
	for i, t := range sig.Fields {
		v.is(args[i], t)
	}
	v.is(in, sig.Elem)
	v.require(in.Op != OpInvoke || len(in.blocks) == 2, "an invoke needs 2 targets")
	v.require(in.Op != OpCallBr || len(in.blocks) > 0, "a callbr needs a target")
	if in.IsMustTail() {
		next := in.next
		if next != nil && next.Op == OpBitCast {
			next = next.next
		}
		v.require(next != nil && next.Op == OpRet, "a musttail call must be followed by a return")
	}
	if callee, ok := in.Callee().(*Func); ok && callee.IsIntrinsic() {
		v.intrinsic(in, callee)
	}
}

func (v *verifier) intrinsic(in *Instr, callee *Func) {
	if callee.Sig != in.Call.Sig {
		v.failf("the intrinsic has the signature %s", callee.Sig)
	}
	for i, p := range callee.Params {
		if !IsConst(in.args[i]) && p.Attrs.Has("immarg") {
			v.failf("argument %d of the intrinsic must be a constant", i)
		}
	}
	if in.Calls(DetachedRethrow) || in.Calls("llvm.taskframe.resume") {
		v.require(in.Op == OpInvoke && len(callee.Params) == 2, "the intrinsic must be invoked, with a token and an exception")
		v.require(in.blocks[1].IsPad() && in.blocks[1].InsertionPoint() != nil && in.blocks[1].InsertionPoint().prev.typ == in.args[1].Type(),
			"the intrinsic must unwind to a landing pad of the exception's type")
	}
	if in.Calls("llvm.tapir.loop.grainsize") {
		v.require(in.Op == OpCall && len(callee.Params) == 1 && in.typ.IsInt() &&
			in.args[0].Type().IsInt(), "the intrinsic must be called with an integer, and give one")
	}
	if len(callee.Params) == 1 && in.Calls("llvm.lifetime") { // the form that came with this rule
		object, ok := in.args[0].(*Instr)
		v.require(ok && object.Op == OpAlloca || in.args[0] == Poison(in.args[0].Type()), "a lifetime marker must name an alloca")
	}
}
