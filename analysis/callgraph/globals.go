package callgraph

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// GlobalFacts is what the whole module shows of one global.
type GlobalFacts struct {
	// Private: its address never escapes, so no pointer that is loaded or returned leads to it.
	Private bool
	// Unpassed: it is Private, and no parameter leads to it either.
	Unpassed bool
	// ReadOnly: it is never written.
	ReadOnly bool
	// Owner is set for a pointer that holds only null or heap allocations. Globals that may hold the same
	// allocation, as the columns of a split array do, have the same one of them as their Owner.
	Owner *ssa.Global
}

// Global returns the facts about v.
func (g *Graph) Global(v *ssa.Global) GlobalFacts {
	facts := g.globals[v]
	facts.ReadOnly = facts.ReadOnly || v.Kind == ssa.Constant
	return facts
}

func (g *Graph) globalFacts(symbols *pointer.Symbols) map[*ssa.Global]GlobalFacts {
	all, tracer := map[*ssa.Global]GlobalFacts{}, &pointer.Tracer{Symbols: symbols}
	owners := map[ssa.Value]ssa.Value{} // a forest of globals and the allocations that they hold
	for _, v := range g.module.Globals() {
		if !v.IsLocal() || v.Kind != ssa.Variable || v.ExternallyInitialized || v.Section() != "" || !symbols.Traceable(v) {
			continue
		}
		u := g.follow(tracer, symbols.Uses[v])
		if u.sharing&(lent|kept) != 0 {
			continue
		}
		all[v] = GlobalFacts{Private: true, Unpassed: u.sharing == 0, ReadOnly: u.access&Mod == 0}
		if allocations, ok := g.holdings(tracer, v); ok {
			owners[v] = v
			for _, allocation := range allocations {
				owners[rootOf(owners, allocation)] = v
			}
		}
	}
	for v, facts := range all {
		if owners[v] != nil {
			facts.Owner = rootOf(owners, v).(*ssa.Global)
			all[v] = facts
		}
	}
	return all
}

func rootOf(parents map[ssa.Value]ssa.Value, v ssa.Value) ssa.Value {
	for parents[v] != nil && parents[v] != v {
		v = parents[v]
	}
	return v
}

// holdings lists the allocations that are stored in v, if it is a pointer that holds nothing else.
func (g *Graph) holdings(t *pointer.Tracer, v *ssa.Global) ([]ssa.Value, bool) {
	if v.ValueType != ssa.Ptr || !pointer.IsNothing(v.Init) {
		return nil, false
	}
	contents := t.Contents(pointer.Field{Variable: v})
	allocations := seq.Flat(contents.Written(), t.Origins)
	return allocations, contents.Known() && !slices.ContainsFunc(allocations, func(origin ssa.Value) bool { return !g.Allocation(origin) })
}
