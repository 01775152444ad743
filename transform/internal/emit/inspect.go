package emit

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// inspectedChunks is how many hulls an array gets where its iterations need not be told apart.
const inspectedChunks = 32

// Inspect implements depend.Guard. The inspector runs in parallel, and each of its tasks fills in one row of a table
// of the runtime's struct weft_hull.
func (e *Emitter) Inspect(in *depend.Inspection) {
	const hullBytes = 16
	arrays, iterations := int64(len(in.Arrays)), e.Exact(in.Loop.Count.Trips)
	// The emitter remembers an invariant where it first computes it, and that must not be inside a task.
	e.Counters[in.Loop.Scope.Counter(in.Loop.Loop)] = I64(0)
	for _, induction := range in.Loop.Inductions {
		e.Expr(induction.Value, induction.Phi.Type())
	}
	e.RequireAtLeast(iterations, I64(1))
	rows, each := e.Min(iterations, I64(inspectedChunks)), int64(0)
	if in.EachIteration {
		rows, each = iterations, 1
		e.RequireAtLeast(I64(cost.Scratch/2/hullBytes/arrays), rows)
	}
	e.Afford(e.Mul(rows, I64(arrays)))
	table := e.Scratch(e.Mul(rows, I64(arrays*hullBytes)))
	e.Parallel(rows, func(row ssa.Value) {
		var ends []ssa.Value
		for range in.Arrays {
			ends = append(ends, e.Alloca(ssa.I64), e.Alloca(ssa.I64))
		}
		for i, end := range ends {
			e.Store(I64([]int64{math.MaxInt64, math.MinInt64}[i%2]), end)
		}
		if in.EachIteration {
			e.inspectIteration(in, row, ends)
		} else {
			first, end := e.BoundsOfChunk(row, rows, iterations)
			e.For(first, end, 1, func(index ssa.Value) { e.inspectIteration(in, index, ends) })
		}
		for i, end := range ends {
			e.Store(e.Load(ssa.I64, end), e.GEP(ssa.InBounds, ssa.I64, table, e.Add(e.Mul(row, I64(2*arrays)), I64(int64(i)))))
		}
	})
	var written int64
	for i, array := range in.Arrays {
		if array.Written() {
			written |= 1 << i
		}
	}
	apart := e.CallNamed("weft_rt_hulls_apart", ssa.I64, RuntimeAttrs, table, rows, I64(arrays), I64(written), I64(each))
	e.Release(table)
	e.Require(e.Compare(ssa.NE, apart, I64(0)))
}

// inspectIteration widens the hulls, whose low and high ends are in memory.
func (e *Emitter) inspectIteration(in *depend.Inspection, index ssa.Value, ends []ssa.Value) {
	l, c := in.Loop, ssa.NewCloner()
	for original := range l.Instrs() {
		switch {
		case in.Slice[original], original.Op.IsTerminator():
		case original.Type() == ssa.Void:
			c.Values[original] = nil
		default:
			c.Values[original] = ssa.Poison(original.Type())
		}
	}
	e.Counters[l.Scope.Counter(l.Loop)] = index
	for _, induction := range l.Inductions {
		if in.Slice[induction.Phi] {
			c.Values[induction.Phi] = e.Expr(induction.Value, induction.Phi.Type())
		}
	}
	reached := flood.From(func(b *ssa.Block) []*ssa.Block {
		if in.Skip[b] != nil {
			return []*ssa.Block{in.Skip[b]}
		}
		return seq.Keep(b.Succs(), l.Contains)
	}, l.Header)
	blocks := seq.Keep(l.Blocks, func(b *ssa.Block) bool { return slices.Contains(reached, b) })
	end := BodyOf(l.Loop, l.Count).Iteration(e.Writer, c, blocks)
	for _, b := range blocks {
		if in.Skip[b] != nil {
			code.BranchTo(c.Block(b), c.Block(in.Skip[b]))
		} else if backEdge := c.Block(b).Terminator(); backEdge.LoopID() != nil {
			backEdge.AddLoopProperties(Settled.Property())
		}
	}
	for _, probe := range in.Probes {
		w := code.At(ssa.Before(c.Block(probe.At).Terminator()))
		var compute func(v ssa.Value) ssa.Value
		compute = func(v ssa.Value) ssa.Value {
			if in.Available(v, probe.At) {
				return c.Value(v)
			}
			again := ssa.NewCloner()
			for _, arg := range v.(*ssa.Instr).Args() {
				again.Values[arg] = compute(arg)
			}
			return w.Insert(again.CloneInstr(v.(*ssa.Instr), e.Func()))
		}
		size, _ := probe.Size.Const()
		var address ssa.Value = w.Emit(ssa.OpPtrToInt, ssa.I64, compute(probe.Location.Ptr))
		if probe.At != probe.Instr.Block() { // where the access is not made, its address may be poison
			address = w.Emit(ssa.OpFreeze, ssa.I64, address)
		}
		low, high := ends[2*probe.Array], ends[2*probe.Array+1]
		w.Store(w.Min(w.Load(ssa.I64, low), address), low)
		w.Store(w.Max(w.Load(ssa.I64, high), w.Add(address, I64(size))), high)
	}
	e.MoveToEnd(end)
}
