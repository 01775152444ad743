// Package inspect shows what the analyses know of a module, as text and as pictures for Graphviz.
package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Subject is a module, and the part of it that is to be shown.
type Subject struct {
	Funcs       []*ssa.Func
	Calls       *callgraph.Graph
	Reassociate bool
	// Graphs is for the views that say NeedsGraphs.
	Graphs *dataflow.Graphs
}

// A View is one way to show a subject.
type View struct {
	Name, Summary string
	// NeedsValues says that it finds little until variables are SSA values, and that loops must be in
	// canonical form.
	NeedsValues bool
	NeedsGraphs bool
	Show        func(Subject) []byte
}

// Analyses lists the views that are text.
var Analyses = []View{
	{Name: "dom", Summary: "the dominator tree", Show: eachFunc("dominators", printDominators)},
	{Name: "postdom", Summary: "the post-dominator tree", Show: eachFunc("post-dominators", printPostDominators)},
	{Name: "loops", Summary: "natural loops, with their latches and exits", Show: eachFunc("loops", printLoops)},
	{Name: "regions", Summary: "single-entry single-exit regions", Show: eachFunc("regions", printRegions)},
	{Name: "tasks", Summary: "tasks, what runs beside each, and their syncs", Show: eachFunc("tasks", printTasks)},
	{Name: "calls", Summary: "each call, and its effects", Show: eachFunc("calls", printCalls)},
	{Name: "alias", Summary: "the alias sets of each loop nest, and of the function", NeedsValues: true,
		Show: eachFunc("alias sets", printAliasSets)},
	{Name: "scev", Summary: "scalar evolution: trip counts, inductions and addresses", NeedsValues: true,
		Show: eachFunc("scalar evolution", printEvolution)},
	{Name: "deps", Summary: "whether each loop's iterations are independent, and on what terms", NeedsValues: true,
		Show: eachFunc("dependences", printDependences)},
	{Name: "scops", Summary: "the polyhedral model of each loop nest", NeedsValues: true, Show: eachFunc("SCoPs", printScops)},
	{Name: "dataflow", Summary: "the nodes and links of each dataflow graph", NeedsGraphs: true, Show: printDataflow},
}

// Pictures lists the views that are DOT.
var Pictures = []View{
	{Name: "cfg", Summary: "the blocks with their instructions, and the branches", Show: drawEach("cfg", drawCFG)},
	{Name: "dom", Summary: "the dominator tree", Show: drawEach("dom", drawDominators)},
	{Name: "regions", Summary: "the blocks, framed by single-entry single-exit regions", Show: drawEach("regions", drawRegions)},
	{Name: "tasks", Summary: "the blocks, framed by tasks", Show: drawEach("tasks", drawTasks)},
	{Name: "calls", Summary: "who calls whom", Show: drawCalls},
	{Name: "dataflow", Summary: "the hierarchy of each dataflow graph", NeedsGraphs: true, Show: func(s Subject) []byte { return s.Graphs.DOT() }},
}

// Find returns one of views. The error calls it by the noun.
func Find(views []View, noun, name string) (View, error) {
	var names []string
	for _, v := range views {
		if v.Name == name {
			return v, nil
		}
		names = append(names, v.Name)
	}
	return View{}, fmt.Errorf("unknown %s %q; choose from %s", noun, name, strings.Join(names, ", "))
}

// Select returns the definitions that have one of the names, in the IR or in the source. With no names it
// returns all but those of the system's headers.
func Select(m *ssa.Module, names []string) ([]*ssa.Func, error) {
	defined := slices.DeleteFunc(m.Funcs(), (*ssa.Func).IsDeclaration)
	own := slices.DeleteFunc(slices.Clone(defined), fromSystemHeader)
	if len(names) == 0 {
		return own, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(defined, func(f *ssa.Func) bool { return f.Name == name || sourceName(f) == name }) {
			return nil, fmt.Errorf("no function %q is defined; %s", name, choices(own))
		}
	}
	return slices.DeleteFunc(defined, func(f *ssa.Func) bool {
		return !slices.Contains(names, f.Name) && !slices.Contains(names, sourceName(f))
	}), nil
}

func choices(funcs []*ssa.Func) string {
	const most = 20
	names := seq.Map(funcs, sourceName)
	switch {
	case len(names) == 0:
		return "there are none"
	case len(names) > most:
		names = append(names[:most], "...")
	}
	return "choose from " + strings.Join(names, ", ")
}

func fromSystemHeader(f *ssa.Func) bool {
	file := f.Subprogram().Node("file").Text("filename")
	return f.Linkage == "available_externally" || strings.HasPrefix(file, "/usr/") && strings.Contains(file, "/include/")
}

// sourceName leaves out the arguments of a template.
func sourceName(f *ssa.Func) string {
	name := f.Subprogram().Text("name")
	if name == "" {
		return f.Name
	}
	if !strings.HasPrefix(name, "operator") {
		name, _, _ = strings.Cut(name, "<")
	}
	return name
}

func list[T any](items []T, spell func(T) string) string {
	return strings.Join(seq.Map(items, spell), ", ")
}
