// Package rotate is the normal form of a time loop whose buffers trade places by pointer.
//
// After as many steps as the rotation's period, every pointer is back where it was. A loop that runs
// so many steps in each iteration therefore has fixed pointers, and may be affine. The original runs
// the steps that remain, and all of them if a check fails.
//
//	for (t = 0; t < n; t++) {      for (t = 0; t + 2 <= n; t += 2) {
//	  sweep(b, a);             →     sweep(b, a);
//	  swap(a, b);                    sweep(a, b);
//	}                              }
package rotate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// Form is the normal form.
var Form = &planning.Form{Outer: find}

// A timeLoop is a counted loop with other loops inside.
type timeLoop struct {
	*emit.Body
	scope      *scev.Scope
	conditions []scev.Poly // invariant, and not negative
	events     []event
	rotation
}

func find(f *planning.Facts, l *loops.Loop) *planning.Rewrite {
	t := analyse(l, f.Alias())
	if t == nil {
		return nil
	}
	return &planning.Rewrite{
		Reason: t.admit(), Draft: t.draft, Declined: planning.Because("loop that rotates its buffers not tiled in time"),
		Verdict: fmt.Errorf("loop unrolled by %d, the period of its buffers' rotation%s", t.period, t.describe()),
	}
}

// analyse returns nil unless the loop rotates pointers.
func analyse(l *loops.Loop, aa *alias.Analysis) *timeLoop {
	if len(l.Children) == 0 || depend.Shape(l) != nil || !mayRotate(l) {
		return nil
	}
	t := &timeLoop{scope: scev.Of(l, aa)}
	count := t.scope.Count(l)
	if count == nil {
		return nil
	}
	conditions, ok := t.scope.Require(count.Needs)
	if !ok {
		return nil
	}
	t.Body, t.conditions = emit.BodyOf(l, count), conditions
	t.findEvents()
	if !t.findRotation() {
		return nil
	}
	return t
}

// admit rules out what could not be copied, or be a scop.
func (t *timeLoop) admit() error {
	const maxSize = 2000 // as for any scop
	if len(t.quiet())*t.period > maxSize {
		return errors.New("it is too large")
	}
	for _, in := range t.quiet() {
		if err := depend.Reorderable(in, t.scope.Alias); err != nil {
			return err
		}
		if t.guardsBorder(in) {
			return fmt.Errorf("the condition%s would be left in its tiles", srcname.OnLine(in))
		}
	}
	return nil
}

// guardsBorder reports whether in branches on the counter of an innermost loop, which would keep each
// tile from running in vectors.
func (t *timeLoop) guardsBorder(in *ssa.Instr) bool {
	around := t.scope.LoopsAround(in.Block())
	l := around[len(around)-1]
	if in.Op != ssa.OpCondBr || len(l.Children) > 0 || !l.Contains(in.Targets()[0]) || !l.Contains(in.Targets()[1]) {
		return false
	}
	var moves func(scev.Cond) bool
	moves = func(c scev.Cond) bool { return c.Poly.Has(t.scope.Counter(l)) || slices.ContainsFunc(c.Parts, moves) }
	return moves(t.scope.Branch(in.Block(), in.Targets()[0]))
}

// quiet lists the instructions of a step in which no event takes place.
func (t *timeLoop) quiet() []*ssa.Instr {
	return slices.DeleteFunc(slices.Collect(t.Instrs()), func(in *ssa.Instr) bool {
		return slices.ContainsFunc(t.events, func(e event) bool { return t.scope.Dominates(e.arm, in.Block()) })
	})
}

func (t *timeLoop) describe() string {
	if len(t.events) > 0 {
		return ", between the steps that do more"
	}
	return ""
}
