package polyhedral

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/finding"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// verdict says what becomes of one of the plan's nests, and in words what guard tests.
func (p *plan) verdict(nest *loops.Loop, always bool) *finding.Finding {
	found := finding.Of(finding.Loop, finding.Optimised, "loop nest ", p.describe(nest)).ForNest()
	if p.gpu {
		return found.ForGPU()
	}
	own := slices.DeleteFunc(slices.Clone(p.Statements), func(st *scop.Statement) bool { return !slices.Contains(st.Loops, nest) })
	if slices.ContainsFunc(own, func(st *scop.Statement) bool { return slices.ContainsFunc(p.paths[st], isParallel) }) {
		found.Outcome = finding.Parallel
	}
	switch {
	case always:
	case found.Outcome != finding.Parallel:
		found = found.If("it has enough work, at least " + finding.Number(cost.Parallel) + " operations")
	default:
		found = found.If("it has enough work, at least " + finding.Number(cost.Parallel) + " operations for each start of its threads")
	}
	return found.If(p.Conditions()...)
}
