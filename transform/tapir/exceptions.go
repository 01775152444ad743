package tapir

// A task that may let an exception out runs where it is spawned. That is a correct schedule, and
// makes its exceptions ordinary ones: to rethrow is then to branch into the parent's landing pad,
// as the resume of an inlined function does.

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
)

// serializeThrowingTasks returns the allocas from the entries of the tasks that are gone.
func serializeThrowingTasks(f *ssa.Func) (locals []*ssa.Instr, changed bool) {
	var visit func(t *task.Task)
	visit = func(t *task.Task) {
		for _, child := range t.Children {
			visit(child)
		}
		switch {
		case t.Detach == nil:
		case throws(t):
			locals, changed = append(locals, serialize(t)...), true
		case len(t.Detach.Targets()) == 3 && !unwindsDirectly(t):
			code.DropUnwindEdge(t.Detach)
			changed = true
		}
	}
	visit(task.Of(f).Root)
	for _, rethrow := range callsOf(f, ssa.DetachedRethrow) {
		forward(rethrow)
	}
	return locals, changed
}

// throws reports whether a task rethrows. Where the parent has nothing to clean up, it has no pad
// and the task has none either; only an llvm.sync.unwind then shows that exceptions are in use.
func throws(t *task.Task) bool {
	region := t.Detach.Arg(0)
	expected := slices.ContainsFunc(ssa.UsesOf(region), func(u ssa.Use) bool { return u.User.Calls(syncUnwind) })
	return seq.Any(t.Instrs(), func(in *ssa.Instr) bool {
		return in.Calls(ssa.DetachedRethrow) && in.Arg(0) == region || expected && leavesByUnwinding(in)
	})
}

func leavesByUnwinding(in *ssa.Instr) bool {
	callee := in.CalledFunc()
	return in.Op == ssa.OpCall && !in.HasCallAttr("nounwind") && (callee == nil || !callee.IsIntrinsic())
}

// unwindsDirectly reports whether the task has an edge to the pad of its detach.
func unwindsDirectly(t *task.Task) bool {
	return slices.ContainsFunc(t.Detach.Targets()[2].Preds(), func(b *ssa.Block) bool { return slices.Contains(t.Blocks, b) })
}

func serialize(t *task.Task) (locals []*ssa.Instr) {
	locals = fixedAllocas(t.Entry.First())
	for _, alloca := range locals {
		alloca.MoveBefore(t.Detach)
	}
	elide.Borders(t)
	return locals
}

// forward turns an invoke that throws its second argument into a branch past the pad it unwinds to.
func forward(rethrow *ssa.Instr) {
	padBlock := rethrow.Targets()[1]
	pad := padBlock.InsertionPoint().Prev()
	handler := ssa.SplitBefore(pad.Next())
	from := rethrow.Block()
	for _, inner := range padsBefore(from) {
		if inner != pad && inner.Op == ssa.OpLandingPad {
			inherit(inner, pad)
		}
	}
	values := append(slices.Collect(padBlock.Phis()), pad)
	merged := make([]*ssa.Instr, len(values))
	for i, v := range values {
		merged[i] = ssa.Before(handler.First()).Phi(v.Type())
		merged[i].AddIncoming(cmp.Or(v.ValueFrom(from), rethrow.Arg(1)), from)
	}
	for i, v := range values {
		v.ReplaceUses(merged[i])
		merged[i].AddIncoming(v, padBlock)
	}
	from.FoldTerminator(padBlock)
	padBlock.DropIncoming(from)
	from.Terminator().SetTarget(0, handler)
}

// padsBefore lists the landing pads from which b is reached without another exception.
func padsBefore(b *ssa.Block) (pads []*ssa.Instr) {
	for _, before := range flood.Until((*ssa.Block).Preds, (*ssa.Block).IsPad, b) {
		if next := before.InsertionPoint(); before.IsPad() && next != nil {
			pads = append(pads, next.Prev())
		}
	}
	return pads
}

// inherit makes inner catch what outer does, since the unwinder will see only inner. A catch-all
// that leads to a rethrow is old Tapir's way to spell a cleanup.
func inherit(inner, outer *ssa.Instr) {
	own := slices.DeleteFunc(slices.Clone(inner.Args()), func(clause ssa.Value) bool { return clause == ssa.Zero(ssa.Ptr) })
	both := ssa.Before(inner).LandingPad(inner.Type())
	both.Name, both.Meta = inner.Name, inner.Meta
	for _, clause := range slices.Concat(own, outer.Args()) {
		if !slices.Contains(both.Args(), clause) {
			both.AddClause(clause)
		}
	}
	inner.ReplaceWith(both)
}
