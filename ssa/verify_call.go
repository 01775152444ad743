package ssa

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
