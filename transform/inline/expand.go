package inline

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// expand replaces a call by a copy of its callee, and returns the map from the callee to the copy.
func expand(s site) *ssa.Cloner {
	caller, callee, call := s.caller(), s.callee(), s.call
	if call.Op == ssa.OpInvoke {
		call = dropUnwinding(call)
	}
	head, tail := call.Block(), ssa.SplitBefore(call.Next())
	c := ssa.NewCloner()
	debug := newRelocator(call, callee)
	c.Node = debug.node
	frame := passArguments(call, c)
	blocks := c.CloneBlocks(slices.Collect(callee.Blocks()), caller, head)
	head.Terminator().SetTarget(0, blocks[0])
	for _, b := range blocks {
		for in := range b.Instrs() {
			debug.finish(in)
			if in.Op == ssa.OpAlloca && b == blocks[0] { // the others stay in their tasks
				frame = append(frame, in)
			}
			loosen(in)
		}
	}
	result := joinReturns(blocks, tail, call.Type())
	for _, alloca := range slices.Backward(frame) {
		alloca.MoveBefore(s.frame.InsertionPoint())
	}
	for _, alloca := range frame {
		markLifetime(alloca, call, tail)
	}
	copyByValue(call, c)
	call.ReplaceWith(result)
	inherit(caller, callee)
	return c
}

// dropUnwinding turns an invoke, whose callee does not throw, into a call.
func dropUnwinding(invoke *ssa.Instr) *ssa.Instr {
	call := ssa.Before(invoke).Call(invoke.CalledFunc(), invoke.CallArgs()...)
	invoke.ReplaceUses(call)
	invoke.Block().FoldTerminator(invoke.Targets()[0])
	return call
}

// passArguments maps the parameters, and returns the allocas for those that are passed by value.
func passArguments(call *ssa.Instr, c *ssa.Cloner) (copies []*ssa.Instr) {
	for i, param := range call.CalledFunc().Params {
		c.Values[param] = call.Arg(i)
		if byval, ok := param.Attrs.Get("byval"); ok {
			alloca := ssa.Before(call).Alloca(byval.Type)
			alloca.Name, alloca.Loc, alloca.Align = param.Name, nil, max(alloca.Align, param.Attrs.Int("align"))
			c.Values[param], copies = alloca, append(copies, alloca)
		}
	}
	return copies
}

func copyByValue(call *ssa.Instr, c *ssa.Cloner) {
	for i, param := range call.CalledFunc().Params {
		if byval, ok := param.Attrs.Get("byval"); ok {
			bytes := ssa.ConstInt(ssa.I64, param.Func().Module().Layout.Size(byval.Type))
			ssa.Before(call).CallNamed("llvm.memcpy.p0.p0.i64", ssa.Void, ssa.NewAttrs("nounwind"), c.Value(param), call.Arg(i), bytes, ssa.False)
		}
	}
}

// loosen drops what held only for one call of the callee, in its own frame.
func loosen(in *ssa.Instr) {
	if in.Calls("llvm.experimental.noalias.scope.decl") {
		in.Erase()
		return
	}
	if len(in.Meta) > 0 {
		in.Meta = in.Meta.Without("alias.scope", "noalias")
	}
	if in.Call != nil && in.Call.Tail == "tail" {
		in.Call.Tail = ""
	}
}

// joinReturns turns the returns into branches to tail, and gives their value.
func joinReturns(blocks []*ssa.Block, tail *ssa.Block, t *ssa.Type) ssa.Value {
	var returns []*ssa.Instr
	for _, b := range blocks {
		if b.Terminator().Op == ssa.OpRet {
			returns = append(returns, b.Terminator())
		}
	}
	result := ssa.Poison(t)
	switch {
	case t == ssa.Void:
	case len(returns) == 1:
		result = returns[0].Arg(0)
	case len(returns) > 1:
		phi := ssa.Before(tail.First()).Phi(t)
		for _, ret := range returns {
			phi.AddIncoming(ret.Arg(0), ret.Block())
		}
		result = phi
	}
	for _, ret := range returns {
		br := tail.Func().NewInstr(ssa.OpBr, ssa.Void)
		br.Loc = ret.Loc
		br.AddTarget(tail)
		ret.Block().SetTerminator(br)
	}
	return result
}

// markLifetime confines an alloca to the call, unless the callee has done better. The markers are
// what makes it private to an iteration of a loop around the call.
func markLifetime(alloca, call *ssa.Instr, tail *ssa.Block) {
	if alloca.Type() != ssa.Ptr || slices.ContainsFunc(alloca.Uses(), func(u ssa.Use) bool { return u.User.LifetimeObject() != nil }) {
		return
	}
	args := []ssa.Value{ssa.ConstInt(ssa.I64, -1), alloca} // newer LLVMs still read the form with a size
	for _, name := range []string{lifetimeStart, lifetimeEnd} {
		if f, ok := tail.Func().Module().Lookup(name).(*ssa.Func); ok && len(f.Params) == 1 {
			args = []ssa.Value{alloca}
		}
	}
	ssa.Before(call).CallNamed(lifetimeStart, ssa.Void, ssa.NewAttrs("nounwind"), args...)
	ssa.Before(tail.InsertionPoint()).CallNamed(lifetimeEnd, ssa.Void, ssa.NewAttrs("nounwind"), args...)
}

const (
	lifetimeStart = "llvm.lifetime.start.p0"
	lifetimeEnd   = "llvm.lifetime.end.p0"
)

// inherit gives the caller what the copied code needs of its function.
func inherit(caller, callee *ssa.Func) {
	if callee.Personality != nil {
		caller.Personality = callee.Personality
	}
	if !callee.Attrs.Has("mustprogress") {
		caller.Attrs = caller.Attrs.Without("mustprogress")
	}
	width, limited := callee.Attrs.Get(vectorWidth)
	if !limited {
		caller.Attrs = caller.Attrs.Without(vectorWidth)
	} else if caller.Attrs.Has(vectorWidth) && callee.Attrs.Int(vectorWidth) > caller.Attrs.Int(vectorWidth) {
		caller.Attrs = caller.Attrs.With(width)
	}
}
