package tasks

// In "spawn f(a); f(b); sync; return" the second call is no tail call, because of the sync. But the
// sync can as well wait at the end of the last call of the chain, for the tasks of them all. So the
// call becomes a jump to the top, and each return gets a sync. All calls of the chain then have one
// frame, which neither the tasks nor the next call may point into.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

func loopTailCalls(c *transform.Context, f *ssa.Func) {
	calls, region := tailCalls(f)
	if len(calls) == 0 {
		return
	}
	obstacle := tailObstacle(f, calls, region, c.Calls)
	for _, call := range calls {
		if obstacle != "" {
			c.Missed(f, call.Loc, "recursion stays: %s", obstacle)
		} else {
			c.Applied(f, call.Loc, "recursion becomes a loop, with one sync after it")
		}
	}
	if obstacle == "" {
		makeLoop(f, calls, region)
	}
}

// tailCalls finds the calls of f by itself after which it only syncs one region and returns nothing.
func tailCalls(f *ssa.Func) (calls []*ssa.Instr, region *ssa.Instr) {
	for in := range f.Instrs() {
		if in.Op != ssa.OpCall || in.CalledFunc() != f || in.Type() != ssa.Void {
			continue
		}
		sync := flow.NextAction(in.Next())
		if sync != nil && sync.Op == ssa.OpSync && isLast(sync) && (region == nil || isSyncOf(sync, region)) {
			calls, region = append(calls, in), sync.Arg(0).(*ssa.Instr)
		}
	}
	return calls, region
}

func isLast(sync *ssa.Instr) bool {
	next := actionAfter(sync)
	return next != nil && next.Op == ssa.OpRet
}

// tailObstacle says why the calls must stay, or "".
func tailObstacle(f *ssa.Func, tails []*ssa.Instr, region *ssa.Instr, calls *callgraph.Graph) string {
	switch {
	case f.Module().Interposable(&f.Symbol):
		return "the linker may replace the function"
	case f.Sig.Variadic, f.Attrs.Value(`"disable-tail-calls"`) == "true", slices.ContainsFunc(f.Params, isInFrame),
		slices.ContainsFunc(tails, mustStay):
		return "each call needs a frame of its own"
	case f.Personality != nil:
		return "the function handles exceptions"
	case slices.ContainsFunc(region.Uses(), func(u ssa.Use) bool { return u.User.Op == ssa.OpSync && !isLast(u.User) }):
		return "an earlier sync would have to wait for the tasks of the calls before"
	}
	root := task.Of(f).Root
	for _, t := range root.Children {
		if t.Region() == ssa.Value(region) && isLoopBody(t) || t.Shadow().Open {
			return "not all of its tasks end at that sync"
		}
	}
	for in := range f.Instrs() {
		if in.Op == ssa.OpAlloca && task.At(in.Block()) == root && (!isFixedAlloca(in, root) || !staysInCall(in, tails, calls)) {
			return "a task or the next call may use the frame"
		}
	}
	return ""
}

func isInFrame(p *ssa.Param) bool {
	return slices.ContainsFunc([]string{"byval", "inalloca", "preallocated", "swifterror"}, p.Attrs.Has)
}

func mustStay(call *ssa.Instr) bool {
	return call.Call.Tail == ssa.NoTail || len(call.Call.Bundles) > 0
}

// staysInCall reports whether an address is of use only to the root task, and not to the tail calls.
func staysInCall(address *ssa.Instr, tails []*ssa.Instr, calls *callgraph.Graph) bool {
	return !slices.ContainsFunc(address.Uses(), func(u ssa.Use) bool {
		switch in := u.User; {
		case task.At(in.Block()).Parent != nil, slices.Contains(tails, in):
			return true
		case in.Op == ssa.OpGEP:
			return !staysInCall(in, tails, calls)
		case in.Call != nil:
			return u.Index >= len(in.CallArgs()) || calls.Captures(in, u.Index)
		default:
			return in.Op != ssa.OpLoad && (in.Op != ssa.OpStore || u.Index == 0)
		}
	})
}

func makeLoop(f *ssa.Func, tails []*ssa.Instr, region *ssa.Instr) {
	entry := f.Entry()
	top := ssa.SplitBefore(entry.First())
	top.Name = "again"
	for in := range top.Instrs() {
		if in.Op == ssa.OpAlloca {
			in.MoveBefore(entry.Terminator())
		}
	}
	region.MoveBefore(entry.Terminator())

	phis, b := make([]*ssa.Instr, len(f.Params)), ssa.Before(top.First())
	for i, p := range f.Params {
		phis[i] = b.Phi(p.Type())
		phis[i].Name = p.Name
		p.ReplaceUses(phis[i])
		phis[i].AddIncoming(p, entry)
	}
	for _, call := range tails {
		from := call.Block()
		ssa.SplitBefore(call)
		from.Terminator().SetTarget(0, top)
		for i, phi := range phis {
			phi.AddIncoming(call.Arg(i), from)
		}
	}
	syncAtReturns(f, region)
}

// syncAtReturns puts one sync before each return, in place of those that were on the way there.
func syncAtReturns(f *ssa.Func, region *ssa.Instr) {
	for _, b := range flow.Prune(f) {
		switch term := b.Terminator(); {
		case isSyncOf(term, region):
			b.FoldTerminator(term.Targets()[0])
		case term.Op == ssa.OpRet:
			before, rest := code.CutBefore(term)
			before.Sync(region, rest)
		}
	}
}
