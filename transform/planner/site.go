package planner

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// writeVersion writes a version, with a site for the runtime if it may have one, and returns what Write does.
func (p *planner) writeVersion(v *emit.Version) *ssa.Instr {
	timed, dropped := p.mayTime(v), v.Original == emit.Dropped
	if least := v.Least; !timed && !dropped && least != nil && !v.GPU && !p.Repeatable() { // nothing will correct a near miss
		v.Least = func(e *emit.Emitter) ssa.Value { return e.Mul(least(e), emit.I64(cost.Confidence)) }
	}
	// With a GPU, host code that reads a variable more could bring the data back from the device.
	if !timed && (p.GPU || v.Least == nil || p.Calls.Recursive(p.Func)) {
		return v.Write(p.NoCostModel)
	}
	found := &finding.Finding{Subject: finding.Version, Key: p.newKey(v.Nests)}
	found.Sites = seq.Map(v.Nests, func(l *loops.Loop) finding.Site { return finding.SiteOf(p.Func, l.Loc()) })
	v.Site = emit.NewSite(p.Unit.Name, found.Key)
	v.Site.Clocked, v.Site.Counted = timed, !p.GPU
	p.AddGlobal(v.Site.Global)
	toOriginal := v.Write(p.NoCostModel)
	if p.AllReasons {
		found.Conditions = seq.Map(v.Site.Stages, func(condition func() string) string { return condition() })
	}
	p.Versioned(found)
	return toOriginal
}

// mayTime reports whether the clock may choose between a version and its original.
func (p *planner) mayTime(v *emit.Version) bool {
	if p.Calls.Recursive(p.Func) { // the clock's token would add to each of its frames
		return false
	}
	return !p.NoCostModel && !p.Repeatable() && !v.GPU && v.Least != nil && !v.IsUntimable() && p.Exact(v.Scope.Blocks)
}

// newKey names a site by nothing that -g changes, since most builds know no lines. weft explain compiles the source
// again, with lines, and comes to the same key.
func (p *planner) newKey(nests []*loops.Loop) uint64 {
	hash := fnv.New32a()
	fmt.Fprint(hash, p.Func.Name, p.name, p.Only)
	for _, l := range nests {
		fmt.Fprint(hash, l.Depth, seq.Count(l.Nest()), len(seq.Filter(l.Instrs(), func(in *ssa.Instr) bool { return in.Address() != nil })))
	}
	// clang names OpenMP's regions in another way under -g, so their keys too may not be found again.
	unit := p.Unit
	unit.Linked = unit.Linked || strings.Contains(p.Func.Name, "omp_outlined")
	for slices.Contains(p.keys, unit.Key(hash.Sum32())) {
		fmt.Fprint(hash, "again")
	}
	p.keys = append(p.keys, unit.Key(hash.Sum32()))
	return p.keys[len(p.keys)-1]
}
