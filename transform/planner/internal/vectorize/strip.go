package vectorize

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// stripMine gives each task of the parallel loop a strip of iterations, and returns the loop over those.
func (p *plan) stripMine(always bool) *loops.Loop {
	l, launch := p.parallel, p.Preheader().Terminator()
	size := p.stripSize(launch, always)
	w := code.At(ssa.Before(launch))
	w.Loc = p.Loc()
	step := l.Latch.First()
	step.Next().SetArg(1, w.Add(w.Binary(ssa.OpUDiv, 0, w.Sub(l.Count, code.I64(1)), size), code.I64(1)))
	if l.Grain > 1 {
		dropGrain(l.Latch.Terminator())
	}

	entry := l.Task.Entry
	for _, alloca := range seq.Filter(p.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca }) {
		if alloca != entry.First() {
			alloca.MoveBefore(entry.First())
		}
	}
	body := ssa.SplitBefore(seq.Find(entry.Instrs(), func(in *ssa.Instr) bool { return in.Op != ssa.OpAlloca }))
	ends := slices.DeleteFunc(slices.Clone(l.Latch.Preds()), func(b *ssa.Block) bool { return b == l.Header })
	entry.Terminator().Erase()
	w.MoveToEnd(entry)
	// Frozen, the ends of the strip are plain parameters to scalar evolution.
	product := w.Binary(ssa.OpMul, 0, l.Index, size)
	first := w.Emit(ssa.OpFreeze, ssa.I64, product)
	count := w.Math("llvm.umin", size, w.Sub(l.Count, first))
	count = w.Emit(ssa.OpFreeze, ssa.I64, count)
	below := func(index ssa.Value) ssa.Value { return w.Compare(ssa.SLT, index, count) }
	w.While(code.I64(0), code.I64(1), below, nil, func(index ssa.Value, _ []ssa.Value) []ssa.Value {
		l.Index.ReplaceUses(w.Binary(ssa.OpAdd, ssa.NSW|ssa.NUW, first, index))
		product.SetArg(0, l.Index)
		step.SetArg(0, l.Index)
		w.Br(body)
		latch := w.Func().NewBlockAfter(ends[len(ends)-1], "")
		for _, end := range ends {
			end.Terminator().Erase()
			w.MoveToEnd(end)
			w.Br(latch)
		}
		w.MoveToEnd(latch)
		return nil
	}, emit.Independent.Property())
	w.Reattach(l.Task.Region(), l.Latch)
	return loops.Of(entry.Func()).Innermost(body)
}

// stripSize is whole vectors, unless that would leave workers with nothing to do. A loop that is
// not worth sharing is all one strip.
func (p *plan) stripSize(launch *ssa.Instr, always bool) ssa.Value {
	const small = cost.Parallel / 4 * cost.Tick
	l, w := p.parallel, code.At(ssa.Before(launch))
	grain := max(l.Grain, 1)
	whole := func(s shape) ssa.Value { return code.I64((grain + s.width - 1) / s.width * s.width) }
	size := whole(p.widest())
	if always {
		return size
	}
	if l.Task.Parent.Parent == nil && grain < p.widest().width {
		size = code.I64(grain)
		for _, s := range p.shapes {
			size = w.Select(w.Compare(ssa.UGE, l.Count, w.Mul(w.Workers(), code.I64(s.width/2))), whole(s), size)
		}
	}
	if l.Grain > 0 || emit.Settled.On(p.Loop.Loop) || !p.bounded() {
		return size
	}
	e := emit.Before(launch, p.Scope, p.Loc())
	e.Require(e.Compare(ssa.ULT, e.Work(p.work, cost.LikelyTicks), code.I64(small)))
	return e.Resume()(size, l.Count)
}

// bounded reports whether the estimate of the work rests on no guess.
func (p *plan) bounded() bool {
	return len(p.trips) == len(slices.Collect(p.Nest())) && !slices.ContainsFunc(slices.Collect(p.Instrs()), func(in *ssa.Instr) bool {
		return in.Call != nil && p.needed[in] && code.Elementwise(in) == "" && !code.IsSqrt(in)
	})
}

// dropGrain makes the grain 1, as a strip now holds the iterations that were to run together.
func dropGrain(backEdge *ssa.Instr) {
	const name = "tapir.loop.grainsize"
	backEdge.Meta = backEdge.Meta.With("llvm.loop", code.KeepProperties(backEdge.LoopID(), func(other string) bool { return other != name }))
	backEdge.AddLoopProperties(ssa.NewProperty(name, ssa.MDValue{Value: ssa.ConstInt(ssa.I32, 1)}))
}
