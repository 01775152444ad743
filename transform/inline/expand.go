package inline

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/graft"
)

// expand replaces a call by a copy of its callee, and returns the calls in the copy for the callee's own.
func (i *inliner) expand(s site, inner []site) []site {
	caller, callee, call := s.caller(), s.callee(), s.call
	var handler *graft.Handler
	if call.Op == ssa.OpInvoke {
		handler = graft.HandlerOf(call)
		call = code.DropUnwinding(call)
	}
	head, tail := call.Block(), ssa.SplitBefore(call.Next())
	args, frame := graft.Arguments(call)
	c := graft.NewCopier(caller, call.Loc, callee, args)
	blocks := c.CopyBlocks(slices.Collect(callee.Blocks()), head)
	head.Terminator().SetTarget(0, blocks[0])
	for in := range ssa.InstrsOf(blocks) {
		if in.IsFoldable() { // for the sake of other calls
			in.ClearFoldable()
		}
	}
	for in := range blocks[0].Instrs() { // the allocas of other blocks stay in their tasks
		if in.Op == ssa.OpAlloca {
			frame = append(frame, in)
		}
	}
	result := graft.JoinReturns(blocks, tail, call.Type())
	for _, alloca := range slices.Backward(frame) {
		alloca.MoveBefore(s.frame.InsertionPoint())
	}
	for _, alloca := range frame {
		markLifetime(alloca, call, tail)
	}
	graft.CopyByValue(call, args)
	call.ReplaceWith(result)
	sites := seq.Map(inner, func(own site) site {
		frame := s.frame
		if own.frame != callee.Entry() {
			frame = c.Block(own.frame)
		}
		return site{c.Value(own.call).(*ssa.Instr), s.inLoop || own.inLoop, s.whole, frame}
	})
	if handler != nil {
		invokes := handler.Catch(blocks, func(in *ssa.Instr) bool { return i.Calls.Of(in).MayThrow })
		for n, copied := range sites {
			sites[n].call = cmp.Or(invokes[copied.call], copied.call)
		}
	}
	return sites
}

// markLifetime confines an alloca to the call, unless the callee has done better. The markers are
// what makes it private to an iteration of a loop around the call.
func markLifetime(alloca, call *ssa.Instr, tail *ssa.Block) {
	if alloca.Type() != ssa.Ptr || slices.ContainsFunc(alloca.Uses(), func(u ssa.Use) bool { return u.User.LifetimeObject() != nil }) {
		return
	}
	mark(lifetimeStart, alloca, call)
	mark(lifetimeEnd, alloca, tail.InsertionPoint())
}

func mark(name string, alloca, before *ssa.Instr) {
	args := []ssa.Value{ssa.ConstInt(ssa.I64, -1), alloca} // newer LLVMs still read the form with a size
	for _, known := range []string{lifetimeStart, lifetimeEnd} {
		if f, ok := before.Block().Func().Module().Lookup(known).(*ssa.Func); ok && len(f.Params) == 1 {
			args = []ssa.Value{alloca}
		}
	}
	ssa.Before(before).CallNamed(name, ssa.Void, ssa.NewAttrs("nounwind"), args...)
}

const (
	lifetimeStart = "llvm.lifetime.start.p0"
	lifetimeEnd   = "llvm.lifetime.end.p0"
)
