package emit

// An inspector or a scan takes the host longer than a GPU takes for the loop. So it runs only once the GPU is wanted, and
// its verdict is kept for as long as its inputs and the memory that it reads stay the same:
//
//	if (!(verdict = recall())) remember(verdict = the check passes ? 1 : 2);
//	if (verdict == 1) the kernels

import (
	"maps"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/ssa"
)

// walksLoop reports whether a check is a copy of the loop.
func walksLoop(check depend.Check) bool {
	switch check.(type) {
	case *depend.Inspection, *depend.Scan:
		return true
	}
	return false
}

func (e *Emitter) requireRemembered(check depend.Check) {
	if scan, ok := check.(*depend.Scan); ok && len(scan.Sizes) > 0 { // it has more results than a verdict
		check.Require(e)
		return
	}
	const passed, failed = 1, 2
	known := e.CallNamed(ssa.GPURecall, ssa.I64, askingAttrs)
	verdict := e.Choose(e.Compare(ssa.EQ, known, I64(0)), func() []ssa.Value {
		fallback, invariants, computed, hoisted := e.Fallback, maps.Clone(e.invariants), maps.Clone(e.computed), maps.Clone(e.hoisted.Values)
		e.Fallback = e.NewBlock("")
		check.Require(e)
		e.Require(ssa.True)
		end := e.NewBlock("")
		found := ssa.AtEnd(end).Phi(ssa.I64)
		found.AddIncoming(I64(passed), e.Br(end).Block())
		found.AddIncoming(I64(failed), ssa.AtEnd(e.Fallback).Br(end).Block())
		e.MoveToEnd(end)
		e.CallNamed(ssa.GPURemember, ssa.Void, askingAttrs, known, found)
		// What the check has computed is not at hand where it is skipped.
		e.Fallback, e.invariants, e.computed, e.hoisted.Values = fallback, invariants, computed, hoisted
		return []ssa.Value{found}
	}, func() []ssa.Value { return []ssa.Value{known} })
	e.Require(e.Compare(ssa.EQ, verdict[0], I64(passed)))
}
