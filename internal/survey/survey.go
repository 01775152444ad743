// Package survey lists what weft explain must account for. Its passes report in remarks, whose findings
// are the verdicts that stand unless a transform says more.
package survey

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/planner"
)

// Source runs first. It reports each function, loop, task and heap array of structs, with the verdict
// for when no copy of it is left.
var Source = transform.Pass{Name: "survey-source", Module: func(c *transform.Context, m *ssa.Module) {
	for _, f := range described(m) {
		source(c, f)
	}
	if conditions := threadConditions(m); conditions != nil && len(described(m)) > 0 {
		c.Applied(described(m)[0], nil, "%v", finding.Of(finding.Program, "").If(conditions...))
	}
}}

// Copies runs just before the loop optimisers. It reports each loop and task that inlining and clean-up
// have left, and what is around it, and each call that leads to loops.
var Copies = transform.Pass{Name: "survey-copies", Module: func(c *transform.Context, m *ssa.Module) {
	estimates := planner.Estimates(m, c.Calls)
	for _, f := range described(m) {
		copies(c, f, estimates)
	}
}}

// described lists the definitions that have debug information, also those which no pass may change.
func described(m *ssa.Module) []*ssa.Func {
	return seq.Keep(m.Funcs(), func(f *ssa.Func) bool { return !f.IsDeclaration() && f.Subprogram() != nil })
}

// threadConditions lists what the runtime asks before it starts threads, and the module gives cause to doubt.
func threadConditions(m *ssa.Module) (conditions []string) {
	if libc.OwnAllocator(m) {
		conditions = append(conditions, "the program's own malloc is not in use, which would keep it on one thread")
	}
	setsLimits := func(f *ssa.Func) bool {
		return strings.HasPrefix(f.Name, "setrlimit") || strings.HasPrefix(f.Name, "prlimit")
	}
	if slices.ContainsFunc(m.Funcs(), setsLimits) {
		conditions = append(conditions, "the program's limits on memory leave room for threads, and it allocates nothing under one")
	}
	return conditions
}

func source(c *transform.Context, f *ssa.Func) {
	c.Applied(f, nil, "%v", extentOf(f))
	removed := func(subject finding.Subject, fate string) *finding.Finding {
		if !c.Calls.Live(f) {
			fate = "its function is never called"
		}
		return finding.Of(subject, finding.Removed, subject, " left out: ", fate)
	}
	report := func(subject finding.Subject, loc *ssa.Node, fate string) {
		c.Applied(f, loc, "%v", removed(subject, fate))
	}
	for _, backEdge := range numberLoops(f) {
		found := removed(finding.Loop, "with the values that weft knows, it is never reached or never repeats")
		if c.Calls.Live(f) && isEnteredSideways(backEdge) {
			found = serial("a goto or a case label leads into it")
		}
		if end, ok := backEdge.LoopID().At(2).(*ssa.Node); ok && end.Kind == "DILocation" {
			found.Ends = finding.PlaceOf(end)
		}
		c.Applied(f, backEdge.LoopID().At(1).(*ssa.Node), "%v", found)
	}
	for in := range f.Instrs() {
		if in.Op == ssa.OpDetach && !isLoopOfTasks(in) {
			report(finding.Task, in.Loc, "with the values that weft knows, it is never reached")
		}
	}
	for call, found := range arraysOf(f) {
		if c.Calls.Live(f) {
			c.Applied(f, call.Loc, "%v", found)
		} else {
			report(finding.Array, call.Loc, "")
		}
	}
	if c.Calls.Live(f) {
		for _, found := range vectorsOf(f) {
			c.Applied(f, nil, "%v", found)
		}
	}
}

func extentOf(f *ssa.Func) *finding.Finding {
	first := ssa.NewLocation(f.Subprogram().Int("line"), 0, f.Subprogram(), nil)
	last := first
	for in := range f.Instrs() {
		if in.Loc.Int("line") > last.Int("line") {
			last = in.Loc
		}
	}
	return &finding.Finding{Subject: finding.Function, Sites: []finding.Site{finding.SiteOf(f, first), finding.SiteOf(f, last)}}
}

// numberLoops returns a back edge of each loop, reachable or not. It tells apart the loops that a macro has
// put in one place, in a way that their copies inherit.
func numberLoops(f *ssa.Func) (backEdges []*ssa.Instr) {
	renamed, count := map[*ssa.Node]*ssa.Node{}, map[finding.Place]int{}
	for b := range f.Blocks() {
		backEdge := b.Terminator()
		id := backEdge.LoopID()
		start, _ := id.At(1).(*ssa.Node)
		if start == nil || start.Kind != "DILocation" {
			continue
		}
		if renamed[id] == nil {
			place := finding.PlaceOf(start)
			fields := []ssa.Metadata{finding.Numbered(start, count[place])}
			for _, field := range id.Fields[2:] {
				fields = append(fields, field.Value)
			}
			count[place]++
			renamed[id], backEdges = ssa.SelfTuple(fields...), append(backEdges, backEdge)
		}
		backEdge.Meta = backEdge.Meta.With("llvm.loop", renamed[id])
	}
	return backEdges
}

// isEnteredSideways reports whether a back edge can be reached other than through the top of its loop.
func isEnteredSideways(backEdge *ssa.Instr) bool {
	from, tree := backEdge.Block(), dom.Of(backEdge.Block().Func())
	return tree.Reachable(from) && !slices.ContainsFunc(from.Succs(), func(top *ssa.Block) bool { return tree.Dominates(top, from) })
}

func serial(reason any) *finding.Finding {
	return finding.Of(finding.Loop, finding.Serial, "loop not parallelised: ", reason)
}

func isLoopOfTasks(detach *ssa.Instr) bool {
	t := task.Of(detach.Block().Func()).Innermost(detach.Targets()[0])
	return t != nil && t.Loop() != nil
}

func copies(c *transform.Context, f *ssa.Func, estimates map[*loops.Loop]planner.Estimate) {
	if !c.Calls.Live(f) || f.Attrs.Has(ssa.OutlinedAttr) { // a raised copy runs in its place
		return
	}
	report := func(loc, around *ssa.Node, found *finding.Finding) {
		found.Uncalled = c.Calls.CallSites(f) == 0 && f.Name != "main"
		if around != nil {
			found.Around = new(finding.SiteOf(f, around))
		}
		c.Applied(f, loc, "%v", found)
	}
	aa, forest := alias.Of(f, c.Calls), loops.Of(f)
	for l := range forest.All() {
		found := loopAsItIs(c, l, aa)
		found.Cycles, found.Trivial = estimates[l].Cycles, estimates[l].Trivial
		report(l.Loc(), innermostOf(l.Parent, l.Header), found)
	}
	for in := range f.Instrs() {
		if callee := in.CalledFunc(); callee != nil && in.Loc != nil && c.Calls.HasLoop(callee) {
			c.Applied(f, in.Loc, "%v", finding.Of(finding.Call, "", callee.Name))
		}
	}
	for _, b := range f.ReversePostorder() {
		if in := b.Terminator(); in.Op == ssa.OpDetach && !isLoopOfTasks(in) {
			report(in.Loc, innermostOf(forest.Innermost(b), b),
				finding.Of(finding.Task, finding.Parallel, "task may run in parallel with the code after it, up to the next sync"))
		}
	}
}

// innermostOf returns where l or the task of b starts, whichever is inside the other. l may be nil.
func innermostOf(l *loops.Loop, b *ssa.Block) *ssa.Node {
	t := task.At(b)
	switch {
	case l != nil && (t.Loop() != nil || t.Detach == nil || !l.Contains(t.Detach.Block())):
		return l.Loc()
	case t.Detach != nil:
		return t.Detach.Loc
	}
	return nil
}

// loopAsItIs says why a loop is parallel or not, before a change to it or inside it can obscure that.
func loopAsItIs(c *transform.Context, l *loops.Loop, aa *alias.Analysis) *finding.Finding {
	f := l.Header.Func()
	if in := l.Header.Terminator(); in.Op == ssa.OpDetach && isLoopOfTasks(in) {
		return finding.Of(finding.Loop, finding.Parallel, "loop runs in parallel, as it is written to")
	}
	if reason := transform.Untouchable(f); reason != "" {
		return serial(reason).Advise("move the loop to a function of its own")
	}
	if c.Calls.Recursive(f) && task.Spawns(f) {
		return serial("its function is recursive and spawns tasks, which is parallelism enough").Advise(depend.AdviseCilkFor(l, aa, "it is long"))
	}
	if err := planner.Obstacles(c, l); err != nil {
		return serial(err)
	}
	if !c.Precedes("parallelize") {
		return serial("the pass that would run it in parallel is disabled").Advise("take parallelize out of -fweft-disable")
	}
	if _, err := depend.Independent(l, aa, c.Reassociate); err != nil { // only costly checks would do, and those inside it need none
		return serial(err)
	}
	return serial("its iterations are independent, but no pass has taken it up").Weakly()
}
