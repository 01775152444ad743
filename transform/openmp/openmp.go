// Package openmp raises OpenMP's parallel regions to fork-join, from the calls of libomp that clang writes.
//
// A region that cannot see its team means what a team of one makes of it, and its pragmas say which
// iterations and tasks may run at once:
//
//	#pragma omp parallel                 for (t...) {
//	for (t...) {                           cilk_for (i...) v[i] = f(u, i);
//	  #pragma omp for              →       swap(&u, &v);
//	  for (i...) v[i] = f(u, i);         }
//	  #pragma omp single
//	  swap(&u, &v);
//	}
//
// That takes two passes. Copy writes such a copy of each region while the code still has clang's shape.
// Whether a thread keeps anything of its own from one iteration to the next shows only after clean-up
// and inlining, so Finish judges the copy then, and either makes its loops parallel or drops it.
//
// The original stays, for the runs in which the runtime prefers libomp. The copy is called through a pointer
// that LLVM cannot follow, so that no constant crosses the region's border that does not cross it for clang.
package openmp

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// The passes. Copy must come first in its pipeline.
var (
	Copy   = mode{}.copyPass()
	Finish = mode{}.finishPass()
)

// ForTool raises regions for a tool that watches a serial run. Nothing is left to libomp at run time, and no
// region is left alone for the sake of speed, or because it has a race.
var ForTool = []transform.Pass{mode{serial: true}.copyPass(), mode{serial: true}.finishPass()}

type mode struct{ serial bool }

func (o mode) copyPass() transform.Pass {
	return transform.Pass{
		Name: "openmp", Summary: "copy each OpenMP region that cannot see its team, as fork-join", Calls: transform.NoCalls,
		Module: func(c *transform.Context, m *ssa.Module) {
			if regions := regionsOf(m); len(regions) > 0 && m.Layout.IntPtr() == ssa.I64 {
				c.Calls = callgraph.Build(m) // for the remarks; most modules need none so early
				newCopier(c, m, o).copyRegions(regions)
			}
		},
	}
}

func (o mode) finishPass() transform.Pass {
	return transform.Pass{
		Name: "openmp-finish", Summary: "make the loops of those copies parallel, or leave their regions to libomp",
		Required: true, Spoils: transform.LoopForm,
		Module: func(c *transform.Context, m *ssa.Module) {
			if slices.ContainsFunc(m.Funcs(), isCopy) {
				(&finisher{c, o, newTeam(), m}).finish()
			}
		},
	}
}

// A region is a function that clang has outlined for a team to run, with the calls that start it.
type region struct {
	body  *ssa.Func
	forks []*ssa.Instr
}

func regionsOf(m *ssa.Module) (regions []*region) {
	if m.Lookup(prefix+forkCall) == nil {
		return nil
	}
	byBody := map[*ssa.Func]*region{}
	for in := range m.Instrs() {
		if body := forked(in); body != nil {
			if byBody[body] == nil {
				byBody[body] = &region{body: body}
				regions = append(regions, byBody[body])
			}
			byBody[body].forks = append(byBody[body].forks, in)
		}
	}
	return regions
}

// stays reports why the region is left to libomp.
func (r *region) stays(c *transform.Context, reason error) {
	fork := r.forks[0]
	c.Missed(fork.Block().Func(), fork.Loc, "%v", r.describe(finding.Of(finding.Region, finding.OpenMP, "OpenMP region stays on libomp: ", reason)))
}

// describe adds where the region ends to a finding about it.
func (r *region) describe(found *finding.Finding) *finding.Finding {
	for _, f := range append(seq.Keep(functionsIn(r.body), isHelper), r.body) {
		for in := range f.Instrs() {
			if trail := finding.Trail(in.Loc); len(trail) > 0 && trail[len(trail)-1].Line > found.Ends.Line {
				found.Ends = trail[len(trail)-1]
			}
		}
	}
	return found
}

// These tell Finish what Copy has made.
const (
	// worksharing is the property of a loop whose iterations the team would share. Its counter goes from 0 up to
	// a count of at least 1, and is tested at the bottom.
	worksharing = "weft.openmp.loop"
	// chunked is a further property, if the program has said which of those iterations go to one thread.
	chunked = "weft.openmp.chunked"
	// chunk is the property of a loop over the iterations that reduce into one partial result.
	chunk = "weft.openmp.chunk"
	// partials is attached to the alloca of those results.
	partials = "weft.openmp.partials"
	// once, i1 (i1 last), guards code that only one thread would run: any, or that which has run a loop's last iteration.
	once = "weft.openmp.once"
)

func isCopy(f *ssa.Func) bool { return f.Attrs.Has(ssa.RaisedAttr) }

// functionsIn lists those that f names.
func functionsIn(f *ssa.Func) (list []*ssa.Func) {
	for in := range f.Instrs() {
		in.VisitSymbols(func(symbol ssa.Value) {
			if named, ok := symbol.(*ssa.Func); ok {
				list = seq.Add(list, named)
			}
		})
	}
	return list
}

// copiesUnder lists some copies, and those that they lead to.
func copiesUnder(roots ...*ssa.Func) []*ssa.Func {
	return flood.From(func(f *ssa.Func) []*ssa.Func { return seq.Keep(functionsIn(f), isCopy) }, roots...)
}

// dropCopies removes all copies but those that some roots lead to.
func dropCopies(m *ssa.Module, roots []*ssa.Func) {
	kept := seq.Set(copiesUnder(roots...))
	m.RemoveFuncs(func(f *ssa.Func) bool { return isCopy(f) && !kept[f] })
}
