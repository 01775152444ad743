package callgraph

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/internal/pointer"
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

// mentions stands in for the use lists that symbols lack.
type mentions struct {
	uses  map[*ssa.Global][]ssa.Use // of pointers into internal globals
	taken map[ssa.Value]bool        // symbols whose address goes where nobody follows it
}

func newMentions(m *ssa.Module) *mentions {
	found := &mentions{uses: map[*ssa.Global][]ssa.Use{}, taken: map[ssa.Value]bool{}}
	for _, g := range m.Globals() {
		ssa.VisitSymbols(g.Init, found.take)
	}
	for _, f := range m.Funcs() {
		for _, v := range []ssa.Value{f.PrefixData, f.Prologue, f.Personality} {
			ssa.VisitSymbols(v, found.take)
		}
	}
	return found
}

func (m *mentions) take(symbol ssa.Value) { m.taken[symbol] = true }

func (m *mentions) operand(u ssa.Use, v ssa.Value) {
	root := pointer.Root(v)
	if root == nil {
		ssa.VisitSymbols(v, m.take)
		return
	}
	if root.IsLocal() {
		m.uses[root] = append(m.uses[root], u)
	}
	for c, ok := v.(*ssa.ConstExpr); ok; c, ok = c.Args[0].(*ssa.ConstExpr) {
		for _, index := range c.Args[1:] {
			ssa.VisitSymbols(index, m.take)
		}
	}
}

func (g *Graph) globalFacts(found *mentions) map[*ssa.Global]GlobalFacts {
	all := map[*ssa.Global]GlobalFacts{}
	var tracer pointer.Tracer
	owners := map[ssa.Value]ssa.Value{} // a forest of globals and the allocations that they hold
	for _, v := range g.module.Globals() {
		if !isInternalVariable(v) || found.taken[v] {
			continue
		}
		u := g.follow(&tracer, found.uses[v])
		if u.sharing&(lent|kept) != 0 {
			continue
		}
		all[v] = GlobalFacts{Private: true, Unpassed: u.sharing == 0, ReadOnly: u.access&Mod == 0}
		if allocations, ok := g.holdings(&tracer, v, found.uses[v]); ok {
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

// isInternalVariable leaves out variables in a named section, which the linker lets others find.
func isInternalVariable(v *ssa.Global) bool {
	return v.IsLocal() && v.Kind == ssa.Variable && !v.ExternallyInitialized &&
		!slices.ContainsFunc(v.Placement, func(p string) bool { return strings.HasPrefix(p, "section") })
}

// holdings lists the allocations that are stored in v, if it is a pointer that holds nothing else.
func (g *Graph) holdings(t *pointer.Tracer, v *ssa.Global, uses []ssa.Use) ([]ssa.Value, bool) {
	if v.ValueType != ssa.Ptr || !pointer.IsNothing(v.Init) {
		return nil, false
	}
	var allocations []ssa.Value
	for _, u := range uses {
		if !pointer.IsVariableAccess(u) || u.User.Arg(u.Index) != ssa.Value(v) {
			return nil, false
		}
		if u.User.Op != ssa.OpLoad {
			allocations = append(allocations, t.Origins(pointer.Written(u.User))...)
		}
	}
	if slices.ContainsFunc(allocations, func(origin ssa.Value) bool { return !g.Allocation(origin) }) {
		return nil, false
	}
	return allocations, true
}
