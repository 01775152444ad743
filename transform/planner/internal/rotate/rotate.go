// Package rotate lets the polyhedral pass tile a time loop whose buffers trade places by pointer.
//
// After as many steps as the rotation's period, every pointer is back where it was. A loop that runs
// so many steps in each iteration therefore has fixed pointers, and may be affine. That loop is
// offered to the polyhedral pass, and exists only in the order that it finds. The original runs the
// steps that remain, and all of them if a check fails.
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
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/iterate"
	"github.com/weft-compiler/weft/transform/internal/nests"
)

// Pass is the transform.
var Pass = transform.Pass{Name: "rotate-buffers", Summary: "unroll a time loop that swaps its buffers, so that it can be tiled", Func: run}

// maxStores bounds those of the unrolled loop. With more, isl would only use up its budget.
const maxStores = 4

// A timeLoop is a counted loop with other loops inside.
type timeLoop struct {
	*iterate.Body
	scope      *scev.Scope
	conditions []scev.Poly // invariant, and not negative
	events     []event
	rotation
}

func run(c *transform.Context, f *ssa.Func) {
	var headers []*ssa.Block
	for work := nests.Open(c, f); len(work) > 0; work = work[1:] {
		if l := work[0]; len(l.Children) > 0 && l.Property(ssa.GPUKernel) == nil {
			headers, work = append(headers, l.Header), append(work, nests.Inside(l)...)
		}
	}
	gained := false
	for _, header := range headers {
		t := analyse(loops.Of(f).Innermost(header), alias.Of(f, c.Calls))
		if t == nil {
			continue
		}
		loc, err := t.Loc(), t.admit()
		if err == nil {
			err = c.Admit(f, loc)
		}
		if err == nil {
			err = t.rewrite(c)
		}
		if err != nil {
			c.Missed(f, loc, "loop that rotates its buffers not tiled in time: %v", err)
			continue
		}
		c.Applied(f, loc, "loop unrolled by %d, the period of its buffers' rotation%s", t.period, t.describe())
		gained = true
	}
	if gained {
		emit.Finish(f)
		c.Improved(f)
	}
}

// analyse returns nil unless the loop rotates pointers.
func analyse(l *loops.Loop, aa *alias.Analysis) *timeLoop {
	if depend.Shape(l) != nil || !mayRotate(l) {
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
	t.Body, t.conditions = iterate.BodyOf(l, count), conditions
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
	stores := -len(t.stores)
	for _, in := range t.quiet() {
		if in.Op == ssa.OpStore {
			stores++
		}
		if err := depend.Reorderable(in, t.scope.Alias); err != nil {
			return err
		}
		if t.guardsBorder(in) {
			return fmt.Errorf("the condition%s would be left in its tiles", srcname.OnLine(in))
		}
	}
	if stores*t.period > maxStores {
		return errors.New("it has too many statements")
	}
	return nil
}

// guardsBorder reports whether in branches on the counter of an innermost loop. Splitting that loop
// then gains more than tiles do.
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
