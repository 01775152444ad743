package rotate

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// An event is something that only rare steps do, such as printing when t % 100 == 0. The original
// runs those, and the unrolled loop the stretches between them.
type event struct {
	fork, arm *ssa.Block
	// quietSteps is a number of steps, from the current one on, in which it does not take place.
	quietSteps scev.Poly
}

// minInterval is the fewest steps between events that are worth tiling.
const minInterval = 8

// mayPause is a quick test for a copy, or a remainder outside the loops inside.
func mayPause(l *loops.Loop) bool {
	return seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
		inner := func(child *loops.Loop) bool { return child.Contains(in.Block()) }
		return isCopy(in) || (in.Op == ssa.OpSRem || in.Op == ssa.OpURem || in.Op == ssa.OpAnd) && !slices.ContainsFunc(l.Children, inner)
	})
}

func (t *timeLoop) findEvents() {
	if t.Latch().Terminator().Op != ssa.OpBr {
		return
	}
	for _, fork := range t.Blocks {
		if fork == t.Count.Exit.From || !t.onceEachStep(fork) {
			continue
		}
		for _, arm := range fork.Succs() {
			if len(arm.Preds()) > 1 || !t.Contains(arm) || t.scope.Dominates(arm, t.Latch()) {
				continue
			}
			if quietSteps, ok := t.stepsWhileFalse(t.scope.Branch(fork, arm)); ok {
				t.events = append(t.events, event{fork, arm, quietSteps})
				break
			}
		}
	}
}

// stepsWhileFalse returns for how many steps a condition surely stays false.
func (t *timeLoop) stepsWhileFalse(c scev.Cond) (scev.Poly, bool) {
	switch c.Op {
	case scev.And:
		if quietSteps, ok := t.stepsWhileFalse(c.Parts[0]); ok {
			return quietSteps, true
		}
		return t.stepsWhileFalse(c.Parts[1])
	case scev.Or:
		x, okX := t.stepsWhileFalse(c.Parts[0])
		y, okY := t.stepsWhileFalse(c.Parts[1])
		return t.scope.Min(x, y), okX && okY
	case scev.Zero:
		quietSteps, ok := t.untilZero(c.Poly)
		conditions, met := t.scope.Require(c.Needs)
		if ok = ok && met && quietSteps.Valid(); ok {
			t.conditions = append(t.conditions, conditions...)
		}
		return quietSteps, ok
	}
	return scev.Poly{}, false
}

// untilZero takes a p that is an invariant plus or minus the step, or a remainder of that.
func (t *timeLoop) untilZero(p scev.Poly) (scev.Poly, bool) {
	const never = 1 << 40 // a step that has passed comes round again after so many
	moving := slices.DeleteFunc(slices.Clone(p.Terms()), func(term scev.Term) bool { return term.Poly().Invariant() })
	if len(moving) != 1 || len(moving[0].Atoms) != 1 || max(moving[0].Coef, -moving[0].Coef) != 1 {
		return scev.Poly{}, false
	}
	a, step := moving[0].Atoms[0], t.scope.Counter(t.Loop)
	target := a.Poly().Sub(p.Times(moving[0].Coef))
	if a == step {
		return t.scope.Mod(target.Sub(a.Poly()), scev.Const(never)), true
	}
	if a.Kind != scev.Mod || !a.X.Sub(step.Poly()).Invariant() || a.Y.Interval().Hi < minInterval {
		return scev.Poly{}, false
	}
	return t.scope.Mod(target.Sub(a.X), a.Y), true
}
