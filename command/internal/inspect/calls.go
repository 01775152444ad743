package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

var verbs = [...]string{callgraph.Ref: "reads", callgraph.Mod: "writes", callgraph.Ref | callgraph.Mod: "reads and writes"}

func printCalls(r report) {
	if r.Calls.Recursive(r.Func) {
		r.line("it is recursive")
	}
	if !r.Calls.Live(r.Func) {
		r.line("it never runs")
	}
	for in := range r.Instrs() {
		if in.Call != nil && in.LifetimeObject() == nil {
			r.line("%s%s: %s", r.value(in.Callee()), onLine(in.Loc), describeEffects(r.Calls.Of(in)))
		}
	}
}

func describeEffects(e callgraph.Effects) string {
	var parts []string
	add := func(holds bool, part string) {
		if holds {
			parts = append(parts, part)
		}
	}
	for i, access := range e.Args {
		add(access != 0, fmt.Sprintf("%s through argument %d", verbs[access], i+1))
	}
	for _, g := range e.Globals {
		add(g.Access != 0, verbs[g.Access]+" @"+g.Global.Name)
	}
	add(e.Other != 0 && e.Opaque, verbs[e.Other]+" any memory")
	add(e.Other != 0 && !e.Opaque, verbs[e.Other]+" other memory")
	add(e.Errno, "sets errno")
	add(e.Ordered, "must keep its order")
	add(e.FloatEnv, "uses the floating-point environment")
	add(e.Allocates, "allocates or frees")
	add(e.ThreadLocal, "depends on its thread")
	add(e.MayExit, "may exit or throw")
	add(e.MayLoop, "may never end")
	add(e.Views, "looks up reducers")
	add(e.Forks, "may spawn or sync")
	add(e.Hint, "is a hint")
	return cmp.Or(strings.Join(parts, "; "), "pure")
}

// drawCalls draws the chosen functions, and all that they lead to.
func drawCalls(s Subject) []byte {
	d := newDrawing("calls")
	d.line("rankdir=LR;")
	funcs := slices.Clone(s.Funcs)
	for i := 0; i < len(funcs); i++ {
		f := funcs[i]
		d.line("f%d [label=%s%s];", i, quote(sourceName(f)), callerStyle(f, s.Calls))
		if i >= len(s.Funcs) && fromSystemHeader(f) {
			continue
		}
		callees, sites := calleesOf(f)
		for _, callee := range callees {
			target := "unknown"
			if callee == nil {
				d.line(`unknown [label="through a pointer", style=dashed];`)
			} else {
				funcs = seq.Add(funcs, callee)
				target = fmt.Sprint("f", slices.Index(funcs, callee))
			}
			if sites[callee] > 1 {
				target += fmt.Sprintf(` [label="×%d"]`, sites[callee])
			}
			d.line("f%d -> %s;", i, target)
		}
	}
	return d.finish()
}

func callerStyle(f *ssa.Func, calls *callgraph.Graph) string {
	switch {
	case f.IsDeclaration() || fromSystemHeader(f):
		return ", style=rounded, color=gray50, fontcolor=gray30"
	case calls.HasLoop(f):
		return ", fillcolor=" + accent
	}
	return ""
}

// calleesOf lists what f calls, intrinsics and assembly aside, and how often. nil stands for any pointer.
func calleesOf(f *ssa.Func) (callees []*ssa.Func, sites map[*ssa.Func]int) {
	sites = map[*ssa.Func]int{}
	for in := range f.Instrs() {
		if in.Call == nil {
			continue
		}
		callee, _ := in.Callee().(*ssa.Func)
		if in.CallsAssembly() || callee != nil && callee.IsIntrinsic() {
			continue
		}
		if sites[callee]++; sites[callee] == 1 {
			callees = append(callees, callee)
		}
	}
	return callees, sites
}
