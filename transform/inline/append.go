package inline

// A call that adds to a container stays a call, for a loop that runs ahead to replay. That takes a callee whose body
// shows all that it writes: see callgraph.Append.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// growsOutside reports whether an instruction may add to a container that outlives the iteration.
func (i *inliner) growsOutside(in *ssa.Instr) bool {
	if in.Call == nil {
		return false
	}
	e := i.Calls.Of(in)
	for n, access := range e.Args {
		if e.Allocates && e.MayThrow && e.Other&callgraph.Mod != 0 && access == callgraph.Ref|callgraph.Mod && !isInLoop(variableOf(in.Arg(n))) {
			return true
		}
	}
	return false
}

// outweighs guesses whether a loop has work enough to run ahead of such a call.
func (i *inliner) outweighs(l *loops.Loop, call *ssa.Instr) bool {
	const least = 60
	var others int64
	for in := range l.Instrs() {
		if in != call && !i.growsOutside(in) {
			others += work.Of(in, i.Calls)
		}
	}
	return call.CalledFunc() != nil && i.Calls.Size(call.CalledFunc()) <= wholeSize && (others >= least || l.Parent != nil || len(l.Children) > 0)
}

// flattenAppends inlines all that such calls lead to into their callees, whose bodies then show what they write.
func (i *inliner) flattenAppends(sites []site) {
	for _, s := range sites {
		if callee := s.callee(); s.inLoop && i.growsOutside(s.call) && !i.flat[callee] && i.Wants(callee) && !i.Calls.Recursive(callee) {
			i.flat[callee] = true
			i.inlineInto(callee)
		}
	}
	for _, s := range sites {
		if s.inLoop && i.flat[s.callee()] && !s.callee().Module().Interposable(&s.callee().Symbol) {
			i.passCopies(s)
		}
	}
}

// passCopies gives such a call copies of the scalar variables that it only reads. A counter whose address is
// passed, as in v.push_back(i), would else stay in memory.
func (i *inliner) passCopies(s site) {
	onlyLoads := func(p *ssa.Param, t *ssa.Type) bool {
		return !slices.ContainsFunc(p.Uses(), func(u ssa.Use) bool {
			return u.User.Op != ssa.OpLoad || !u.User.IsPlainAccess() || u.User.Type() != t
		})
	}
	for n, param := range s.callee().Params {
		variable := ssa.Match(s.call.Arg(n), ssa.OpAlloca)
		if variable == nil || len(variable.Args()) > 0 || !variable.ElemType.IsInt() || !onlyLoads(param, variable.ElemType) {
			continue
		}
		escapes := func(u ssa.Use) bool {
			in, callee := u.User, u.User.CalledFunc()
			if callee != nil && i.flat[callee] && u.Index >= 0 && u.Index < len(callee.Params) {
				return !onlyLoads(callee.Params[u.Index], variable.ElemType)
			}
			return in.LifetimeObject() == nil && (!in.IsPlainAccess() || u.Index != len(in.Args())-1)
		}
		if slices.ContainsFunc(variable.Uses(), escapes) || s.call.IsFoldable() {
			continue
		}
		copied := ssa.Before(s.frame.InsertionPoint()).Alloca(variable.ElemType)
		copied.Align = variable.Align
		mark(lifetimeStart, copied, s.call)
		b := ssa.Before(s.call)
		b.Store(b.Load(variable.ElemType, variable), copied)
		s.call.SetArg(n, copied)
	}
}
