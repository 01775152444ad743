package polyhedral

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// verdict says what becomes of one of the plan's nests, and in words what the version tests.
func (p *plan) verdict(nest *loops.Loop) *finding.Finding {
	done := p.describe(nest)
	found := finding.Of(finding.Loop, finding.Optimised, "loop nest ", done).ForNest()
	if p.gpu {
		return found.ForGPU()
	}
	own := slices.DeleteFunc(slices.Clone(p.Statements), func(st *scop.Statement) bool { return !slices.Contains(st.Loops, nest) })
	if slices.ContainsFunc(own, func(st *scop.Statement) bool { return !p.serial(st) }) {
		found.Outcome = finding.Parallel
	}
	switch {
	case p.always:
	case found.Outcome != finding.Parallel, p.gainsAlone():
		found = found.If("it has enough work, at least " + finding.Number(cost.Parallel) + " cycles")
	default:
		found = found.If("it has enough work, at least " + finding.Number(cost.Parallel) + " cycles for each start of its threads")
	}
	if found.Outcome == finding.Parallel && strings.Contains(done, tiled) {
		found = found.If("it is large enough for several tiles that can run at once")
	}
	return found.If(p.Conditions()...)
}

const tiled = "tiled"

// describe says what happens to a nest.
func (p *plan) describe(nest *loops.Loop) string {
	if p.gpu {
		return "rescheduled for the GPU"
	}
	var done []string
	note := func(what string, holds func(*scop.Statement, *loop) bool) {
		if slices.ContainsFunc(p.Statements, func(st *scop.Statement) bool {
			return slices.Contains(st.Loops, nest) && slices.ContainsFunc(p.paths[st], func(l *loop) bool { return holds(st, l) })
		}) {
			done = append(done, what)
		}
	}
	note("fused", func(st *scop.Statement, _ *loop) bool { return p.fused(st) })
	note("interchanged", func(_ *scop.Statement, l *loop) bool { return l.moved })
	note("computed as a packed product", func(st *scop.Statement, _ *loop) bool { return p.products[st] != nil })
	note(tiled, func(_ *scop.Statement, l *loop) bool { return l.tile != 0 })
	note("unrolled and jammed", func(_ *scop.Statement, l *loop) bool { return l.jam > 1 && !l.banded })
	note("swept in wavefronts", func(_ *scop.Statement, l *loop) bool { return l.wavefront })
	note("run in parallel", func(_ *scop.Statement, l *loop) bool { return isParallel(l) })
	note("with rows in aligned vectors", func(st *scop.Statement, _ *loop) bool { return p.hasAlignedRows(st) })
	note("with a row in each lane of its vectors", func(_ *scop.Statement, l *loop) bool { return l.banded })
	if len(done) == 0 {
		return "rescheduled"
	}
	return strings.Join(done, ", ")
}
