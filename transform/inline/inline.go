// Package inline replaces calls by the bodies of their callees, where that shows the loop optimiser
// more: the whole body of a loop, which arrays it works on, or how long it runs. It also brings
// tasks together, which LLVM cannot do. Inlining for its own sake is left to LLVM.
//
// Callees go first, so that a body is copied with all that was inlined into it. The calls in a copy
// are considered again, as their arguments may now be known. No function is deleted.
//
//	a = malloc(n), b = malloc(n);      a = malloc(n), b = malloc(n);
//	copy(a, b, n);                 →   for (i = 0; i < n; i++) a[i] = b[i];    // a and b are known apart
package inline

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

// Pass is the inliner.
var Pass = transform.Pass{
	Name:  "inline",
	Needs: transform.Values | transform.RoundingMarks, Spoils: transform.Values | transform.LoopForm | transform.Hoisted,
	Summary: "inline the calls that hide something from the loop optimiser",
	Module: func(c *transform.Context, m *ssa.Module) {
		i := &inliner{
			Context: c, profiles: map[*ssa.Func]*profile{}, budget: moduleGrowth,
			failing: map[*ssa.Func]bool{}, layered: map[*ssa.Func]bool{}, flat: map[*ssa.Func]bool{},
		}
		for _, f := range m.Funcs() {
			i.budget += size(f) / moduleGrowthDivisor
		}
		for _, f := range c.Calls.BottomUp() {
			if c.Wants(f) && c.Calls.Live(f) {
				i.inlineInto(f)
			}
		}
	},
}

// The instructions by which a caller may grow, and a module beyond a fraction of its size.
// Tiny callees are hardly larger than their calls, so the module does not count them.
const (
	callerGrowth        = 5000
	moduleGrowth        = 10000
	moduleGrowthDivisor = 8
)

type inliner struct {
	*transform.Context
	profiles map[*ssa.Func]*profile
	failing  map[*ssa.Func]bool // those that never return
	layered  map[*ssa.Func]bool // those that called an inline function, or one of these
	flat     map[*ssa.Func]bool // those into which all is inlined
	budget   int

	// Of the function that is being inlined into. Each takes a walk over all of it to find.
	callerSpawns bool
	// callerInherits says that its bits depend on whether LLVM inlines it, so it should keep its size.
	callerInherits bool
	// opened are the variables that no call should be left to see.
	opened map[ssa.Value]bool
}

// A site is a direct call of a definition.
type site struct {
	call   *ssa.Instr
	inLoop bool       // in one that is promising
	whole  bool       // it is part of a call that is inlined with all that it calls
	frame  *ssa.Block // the entry of the function or task, where its allocas are
}

func (s site) caller() *ssa.Func { return s.call.Block().Func() }
func (s site) callee() *ssa.Func { return s.call.CalledFunc() }

func (i *inliner) inlineInto(f *ssa.Func) {
	i.endAtFailures(f)
	work, budget := sitesOf(f, i.promisingLoops(f)), callerGrowth
	i.flattenAppends(work)
	for n := range work {
		work[n].whole = i.flat[f]
	}
	i.callerSpawns = task.Spawns(f)
	i.callerInherits = slices.ContainsFunc(slices.Collect(f.Instrs()), inheritsMark)
	i.layered[f] = slices.ContainsFunc(work, func(s site) bool { return i.reachesInline(s.callee()) })
	i.opened = i.variablesToOpen(f, work)
	before := f.Version()
	cutLongBlocks(work)
	slices.Reverse(work) // in program order, so that a constructor has shown its objects to later calls
	for len(work) > 0 {
		s := seq.Pop(&work)
		callee := s.callee()
		p := i.profile(callee)
		gain := i.gain(s, p)
		if reason := i.wholeGain(s, p); reason != "" {
			gain, s.whole = cmp.Or(gain, reason), true
		}
		if gain == "" {
			continue
		}
		obstacle := i.obstacle(s, p)
		if obstacle == "" && (p.size > budget || p.size > max(i.budget, tinySize)) {
			obstacle = "the code has grown enough"
		}
		if obstacle != "" {
			i.Missed(f, s.call.Loc, "%s not inlined: %s", srcname.Demangled(callee.Name), obstacle)
			continue
		}
		if i.Admit(f, s.call.Loc) != nil {
			continue
		}
		i.Applied(f, s.call.Loc, "%s inlined: %s", srcname.Demangled(callee.Name), gain)
		budget -= p.size
		if p.size > tinySize {
			i.budget -= p.size
		}
		inner := i.expand(s, p.sites)
		slices.Reverse(inner)
		work = append(work, inner...)
		i.callerSpawns = i.callerSpawns || p.spawns
		if p.spawns {
			i.Improved(f)
		}
	}
	if f.Version() != before {
		flow.Prune(f) // a handler may have lost its last invoke
		i.tidy(f)
	}
	delete(i.profiles, f) // a member of its cycle may have asked already
}

// tidy cleans up after inlining into a function that is built on inline ones. A library wraps a few instructions in many of those, and
// each would else count, and be copied, with the temporaries of all the others.
func (i *inliner) tidy(f *ssa.Func) {
	if !i.reachesInline(f) || i.callerSpawns || i.Calls.CallSites(f) == 0 {
		return
	}
	for _, pass := range []transform.Pass{promote.Pass, scalar.Simplify, scalar.CFG, scalar.Choices, promote.Pass, scalar.CFG} {
		pass.Func(i.Context, f)
	}
}

// endAtFailures ends each block that calls a function which never returns, though nobody has declared it so. The
// same goes for a trap. The block then lies outside its loop, as one that calls exit does.
func (i *inliner) endAtFailures(f *ssa.Func) {
	fails := func(in *ssa.Instr) bool {
		callee := in.CalledFunc()
		return in.Op == ssa.OpCall && (i.failing[callee] || in.Calls("llvm.trap")) &&
			in.Next().Op != ssa.OpUnreachable && !in.IsMustTail() && !task.Spawns(f)
	}
	calls := seq.Filter(f.Instrs(), fails)
	for _, call := range calls {
		b, _ := code.CutBefore(call.Next())
		b.Emit(ssa.OpUnreachable, ssa.Void)
	}
	if len(calls) > 0 {
		flow.Prune(f)
	}
	i.failing[f] = !f.Module().Interposable(&f.Symbol) && !f.Attrs.Has("naked") && !callgraph.Returning(f)[f.Entry()]
}

// cutLongBlocks bounds what an expansion has to move, which is the rest of its block.
func cutLongBlocks(sites []site) {
	const most = 64
	for n := len(sites) - 1; n >= most; n -= most {
		if sites[n].call.Block() == sites[n-most].call.Block() {
			ssa.SplitBefore(sites[n].call)
		}
	}
}

func sitesOf(f *ssa.Func, promising map[*loops.Loop]bool) []site {
	var sites []site
	forest, tasks := loops.Of(f), task.Of(f)
	for in := range ssa.InstrsOf(f.ReversePostorder()) {
		if callee := in.CalledFunc(); callee != nil && !callee.IsDeclaration() {
			sites = append(sites, site{call: in, inLoop: promising[forest.Innermost(in.Block())], frame: tasks.Innermost(in.Block()).Entry})
		}
	}
	return sites
}
