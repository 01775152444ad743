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
	if in.Call.Tail == "musttail" {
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
	if len(callee.Params) == 1 && in.Calls("llvm.lifetime") { // the form that came with this rule
		object, ok := in.args[0].(*Instr)
		v.require(ok && object.Op == OpAlloca || in.args[0] == Poison(in.args[0].Type()), "a lifetime marker must name an alloca")
	}
}
