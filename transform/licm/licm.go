// Package licm moves what a loop computes anew in each iteration to its preheader.
//
// Inner loops go first, so that an instruction climbs as far as it can. A loop may run no iteration,
// or skip part of one, so an instruction moves only if it is sure to run, or can do no harm. It is
// meant to show the loop optimiser which values are invariant; stores stay where they are.
//
//	for (i...)                     first = m->first;
//	  a[i] = m->first + i;     →   for (i...) a[i] = first + i;
package licm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/scalar"
)

// Pass is loop-invariant code motion.
var Pass = transform.Pass{
	Name:  "licm",
	Needs: transform.LoopForm | transform.RoundingMarks, Gives: transform.Hoisted,
	Calls:   transform.TrueCalls,
	Summary: "hoist invariant computations and loads out of loops",
	Func: func(c *transform.Context, f *ssa.Func) {
		forest, aliases := loops.Of(f), alias.Of(f, c.Calls)
		for _, l := range slices.Backward(slices.Collect(forest.All())) {
			if l.Preheader() != nil {
				h := &hoister{loop: l, aliases: aliases, checked: checksAccesses(f)}
				if h.run(forest) {
					c.Applied(f, l.Loc(), "invariant code leaves the loop's tasks")
				}
			}
		}
	},
}

type hoister struct {
	loop    *loops.Loop
	aliases *alias.Analysis
	sets    *alias.Sets // made when first needed
	checked bool
}

// checksAccesses reports whether a sanitizer would object to a load that the program does not make.
func checksAccesses(f *ssa.Func) bool {
	return slices.ContainsFunc(f.Attrs, func(a ssa.Attr) bool { return strings.HasPrefix(a.Name, "sanitize_") })
}

// run reports whether anything has left a task.
func (h *hoister) run(forest *loops.Forest) (fromTask bool) {
	sure, end := h.sureToRun(), h.loop.Preheader().Terminator()
	tasks := task.Of(end.Block().Func())
	for _, b := range h.loop.Blocks {
		if forest.Innermost(b) != h.loop {
			continue
		}
		for in := range b.Instrs() {
			if h.movable(in) && (sure[in] || h.harmless(in)) && !h.clobbered(in) {
				if !sure[in] {
					forgetPromises(in)
				}
				fromTask = fromTask || tasks.Innermost(b) != tasks.Innermost(end.Block())
				in.MoveBefore(end)
			}
		}
	}
	return fromTask
}

func (h *hoister) movable(in *ssa.Instr) bool {
	return !slices.ContainsFunc(in.Args(), h.loop.Defines) && h.aliases.OnlyComputes(in) && (in.Op != ssa.OpLoad || !in.IsFoldable()) &&
		(in.Op == ssa.OpGEP || !slices.ContainsFunc(in.Args(), h.isDeclaredInside)) && (in.Call == nil || h.aliases.Effects(in).Removable())
}

// isDeclaredInside reports whether v points into a variable of the loop's body. Each task is to have its own.
func (h *hoister) isDeclaredInside(v ssa.Value) bool {
	if v.Type() != ssa.Ptr {
		return false
	}
	base, _ := h.aliases.Split(v)
	variable := ssa.Match(base, ssa.OpAlloca)
	return variable != nil && slices.ContainsFunc(variable.Users(), func(in *ssa.Instr) bool {
		return in.Calls("llvm.lifetime.start") && h.loop.Defines(in)
	})
}

// harmless reports whether the instruction may run where the program would not have run it.
func (h *hoister) harmless(in *ssa.Instr) bool {
	switch {
	case alias.Rounds(in):
		return false
	case in.Op == ssa.OpLoad:
		loc := alias.LocationOf(in)
		return !h.checked && h.aliases.Dereferenceable(loc.Ptr, loc.Size, in.Align)
	case in.Calls(ssa.ReducerView): // a view that nobody updates is the identity, and adds nothing
		return h.aliases.Dereferenceable(in.Arg(0), 1, 1)
	case in.Op == ssa.OpCall:
		return in.HasCallAttr("speculatable")
	case in.Op.MayTrap():
		divisor, ok := in.Arg(1).(ssa.Int)
		return ok && divisor.Int64() != 0 && divisor.Int64() != -1
	}
	return true
}

func (h *hoister) clobbered(in *ssa.Instr) bool {
	if !h.aliases.Sensitive(in) {
		return false
	}
	if h.sets == nil {
		h.sets = alias.NewSets(h.aliases)
		for other := range h.loop.Instrs() {
			if h.aliases.Disturbs(other) {
				h.sets.Add(other)
			}
		}
	}
	return h.sets.Clobbers(in)
}

// forgetPromises drops what may have held only under the conditions that guarded the instruction.
func forgetPromises(in *ssa.Instr) {
	in.Meta = in.Meta.Only("tbaa")
	if in.Call == nil {
		return
	}
	undefinedIfBroken := []string{"noundef", "dereferenceable", "dereferenceable_or_null"}
	in.Call.RetAttrs = in.Call.RetAttrs.Without(undefinedIfBroken...)
	in.Call.ArgAttrs = seq.Map(in.Call.ArgAttrs, func(attrs ssa.Attrs) ssa.Attrs { return attrs.Without(undefinedIfBroken...) })
}

// sureToRun finds the instructions that run whenever the loop is entered, before anything can be
// observed. It follows the first iteration for as long as it knows where each branch goes, which
// takes it past the test of a loop with constant bounds, and through the tasks that it spawns.
func (h *hoister) sureToRun() map[*ssa.Instr]bool {
	sure := map[*ssa.Instr]bool{}
	first := firstValues{}
	for from, b := h.loop.Preheader(), h.loop.Header; b != nil && h.loop.Contains(b) && !sure[b.First()]; {
		for in := range b.Instrs() {
			sure[in] = true
			if in.Op == ssa.OpPhi {
				first[in] = first.of(in.ValueFrom(from))
			} else if h.mayStop(in) {
				return sure
			}
		}
		from, b = b, first.successor(b.Terminator())
	}
	return sure
}

func (h *hoister) mayStop(in *ssa.Instr) bool {
	if in.Call != nil {
		e := h.aliases.Effects(in)
		return e.MayExit || e.MayLoop || e.Ordered
	}
	return (in.Op.MayRead() || in.Op.MayWrite()) && !in.IsPlainAccess() && in.Op != ssa.OpDetach
}

// firstValues holds what the phis are in the first iteration.
type firstValues map[ssa.Value]ssa.Value

func (f firstValues) of(v ssa.Value) ssa.Value { return cmp.Or(f[v], v) }

// successor returns where a terminator goes, or nil if that is not known.
func (f firstValues) successor(term *ssa.Instr) *ssa.Block {
	if term.Op == ssa.OpBr || term.Op == ssa.OpDetach || term.Op == ssa.OpReattach {
		return term.Targets()[0]
	}
	return code.DecidedTarget(term, func(v ssa.Value) ssa.Value {
		if test, ok := v.(*ssa.Instr); ok && test.Op == ssa.OpICmp {
			return scalar.Evaluate(test, f.of)
		}
		return nil
	})
}
