package inline

// Some calls keep a loop serial for as long as any part of them is left: a check that throws three calls down, or
// the constructor of a container, whose pointers stay in memory until no call sees its address. Those are inlined
// whole, with all that they call.

import (
	"maps"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// wholeSize is the largest such callee, in instructions, with those that it calls.
const wholeSize = 2500

// wholeGain says what the loop optimiser gets from inlining a call whole, or "" if nothing.
func (i *inliner) wholeGain(s site, p *profile) string {
	callee, e := s.callee(), i.Calls.Hoped(s.call)
	switch {
	case p.callsUnknown || p.spawns || i.callerSpawns && !s.inLoop:
		return ""
	case slices.ContainsFunc(s.call.CallArgs(), func(arg ssa.Value) bool { return i.opened[variableOf(arg)] }):
		return "it holds a variable in memory"
	case s.whole && (e.MayExit || e.Allocates || e.Access() != 0 || callee.Sig.Elem.IsPtr() || p.size <= loopBodySize):
		return "its caller is inlined whole"
	case !s.inLoop || i.growsOutside(s.call) || i.Calls.Size(callee) > wholeSize || !i.reachesInline(callee) || i.Calls.Recursive(callee):
		return ""
	case e.MayExit:
		return "a test before the loop may rule out its failure"
	case e.Allocates, e.Other != 0, callee.Sig.Elem.IsPtr():
		return "the loop around it needs to know where its pointers lead"
	}
	return ""
}

// reachesInline reports whether a function is built on the layers of inline functions that make this worth the time.
func (i *inliner) reachesInline(f *ssa.Func) bool { return f.IsInline() || i.layered[f] }

// variableOf returns the alloca that an address is a fixed part of, or nil.
func variableOf(address ssa.Value) ssa.Value {
	if in, ok := address.(*ssa.Instr); ok && in.Type() == ssa.Ptr {
		if base, _ := pointer.Split(in.Block().Func().Module().Layout, in); ssa.Match(base, ssa.OpAlloca) != nil {
			return base
		}
	}
	return nil
}

// isInLoop reports whether a variable, which may be nil, is declared in a loop.
func isInLoop(variable ssa.Value) bool {
	return variable != nil && slices.ContainsFunc(ssa.UsesOf(variable), func(u ssa.Use) bool {
		return u.User.Calls("llvm.lifetime.start") && loops.Of(u.User.Block().Func()).Innermost(u.User.Block()) != nil
	})
}

// variablesToOpen finds the variables that own memory, and that a promising loop declares or fills beside a call
// which follows pointers. In the one case each task can then have its own, and in the other the call cannot reach it.
// It also finds those that a loop swaps.
func (i *inliner) variablesToOpen(f *ssa.Func, sites []site) map[ssa.Value]bool {
	forest, blind := loops.Of(f), map[*loops.Loop]bool{}
	for _, s := range sites {
		if s.inLoop && i.Calls.Of(s.call).Other == callgraph.Ref && i.staysACall(s.callee()) {
			blind[forest.Innermost(s.call.Block())] = true
		}
	}
	wanted, owners, stuck := map[ssa.Value]bool{}, map[ssa.Value]bool{}, map[ssa.Value]bool{}
	maps.Copy(wanted, i.ownersOfStructs(sites))
	for _, s := range sites {
		p, loop := i.profile(s.callee()), forest.Innermost(s.call.Block())
		e := i.Calls.Hoped(s.call)
		for n, v := range seq.Map(s.call.CallArgs(), variableOf) {
			wanted[v] = wanted[v] || s.inLoop && (blind[loop] || isInLoop(v) || swaps(s, e))
			owners[v] = owners[v] || e.Allocates && e.Args[n]&callgraph.Mod != 0 && (!s.inLoop || !i.growsOutside(s.call))
			stuck[v] = stuck[v] || p.obstacle != "" || p.callsUnknown || i.Calls.Size(s.callee()) > wholeSize
		}
	}
	maps.DeleteFunc(wanted, func(v ssa.Value, is bool) bool { return v == nil || !is || !owners[v] || stuck[v] })
	return wanted
}

// swaps guesses whether a call exchanges the contents of two variables. Once they are values, the loop is seen to rotate its buffers.
func swaps(s site, e callgraph.Effects) bool {
	args := s.call.CallArgs()
	return len(args) == 2 && !e.Allocates && e.Other == 0 && e.Args[0]&e.Args[1] == callgraph.Ref|callgraph.Mod &&
		variableOf(args[0]) != nil && variableOf(args[1]) != nil
}

// staysACall reports whether some part of a call is sure to stay a call.
func (i *inliner) staysACall(f *ssa.Func) bool {
	p := i.profile(f)
	return p.obstacle != "" || i.Calls.Size(f) > wholeSize || slices.ContainsFunc(p.sites, func(s site) bool { return i.staysACall(s.callee()) })
}
