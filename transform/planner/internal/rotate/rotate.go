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
//
// A time loop that rotates nothing has a period of one step. It gains from this form if rare steps do more, such
// as a test of convergence, or if it copies a buffer back with memcpy.
package rotate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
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
	copies     []gridCopy
	rotation
}

func find(f *planning.Facts, l *loops.Loop) *planning.Rewrite {
	t := analyse(l, f.Alias())
	if t == nil {
		return nil
	}
	if t.period == 1 {
		return &planning.Rewrite{Reason: t.admit(), Draft: t.draft, Verdict: fmt.Errorf("loop tiled in time%s", t.describe())}
	}
	return &planning.Rewrite{
		Reason: t.admit(), Draft: t.draft, Declined: planning.Because("loop that rotates its buffers not tiled in time"),
		Verdict: fmt.Errorf("loop unrolled by %d, the period of its buffers' rotation%s", t.period, t.describe()),
	}
}

// analyse returns nil unless the loop rotates pointers, or has events or copies between its sweeps.
func analyse(l *loops.Loop, aa *alias.Analysis) *timeLoop {
	if len(l.Children) == 0 || depend.ShapeUntilLeft(l) != nil || !mayRotate(l) && !mayPause(l) {
		return nil
	}
	t := &timeLoop{scope: scev.Of(l, aa)}
	if len(l.Exits()) > 1 {
		t.scope = scev.UntilLeft(l, aa)
		_ = t.scope.Seal(nil) // it has presumed nothing yet, and now never will
	}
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
	if slices.ContainsFunc(count.Early, func(exit loops.Edge) bool { return !t.inEvent(exit.From) }) || !t.findRotation() {
		return nil
	}
	if t.findCopies(); t.period == 1 && (len(t.events)+len(t.copies) == 0 || !t.sweepsAgain()) {
		return nil
	}
	return t
}

// sweepsAgain reports whether each step stores to the same elements, each of them once.
func (t *timeLoop) sweepsAgain() bool {
	stores := t.innerStores()
	return len(stores) > 0 && !slices.ContainsFunc(stores, func(a *depend.Access) bool {
		around := t.scope.LoopsAround(a.Instr.Block())
		return !a.Poly.Known() || a.Poly.Has(t.scope.Counter(t.Loop)) ||
			a.Row == nil && slices.ContainsFunc(around[1:], func(l *loops.Loop) bool { return !a.Poly.Has(t.scope.Counter(l)) })
	})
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
	return seq.Filter(t.Instrs(), func(in *ssa.Instr) bool { return !t.inEvent(in.Block()) })
}

func (t *timeLoop) inEvent(b *ssa.Block) bool {
	return slices.ContainsFunc(t.events, func(e event) bool { return t.scope.Dominates(e.arm, b) })
}

func (t *timeLoop) describe() string {
	switch {
	case len(t.events) > 0:
		return ", between the steps that do more"
	case len(t.copies) > 0:
		return ", with its memcpy as loops"
	}
	return ""
}
