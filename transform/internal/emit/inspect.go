package emit

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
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
	arrays, iterations := int64(len(in.Written)), e.Exact(in.Loop.Count.Trips)
	// The emitter remembers an invariant where it first computes it, and that must not be inside a task.
	e.Counters[in.Loop.Scope.Counter(in.Loop.Loop)] = I64(0)
	for _, induction := range in.Loop.Inductions {
		e.Expr(induction.Value, induction.Phi.Type())
	}
	for _, probe := range in.Probes {
		for _, a := range seq.Keep(probe.Atoms(), (*scev.Atom).Invariant) {
			e.atom(a)
		}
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
		hulls := e.NewHulls(len(in.Written))
		if in.EachIteration {
			e.inspectIteration(in, row, hulls)
		} else {
			first, end := e.BoundsOfChunk(row, rows, iterations)
			e.For(first, end, 1, func(index ssa.Value) { e.inspectIteration(in, index, hulls) })
		}
		hulls.Save(e.Writer, e.Offset(table, e.Mul(row, I64(arrays*hullBytes))))
	})
	var written int64
	for i, is := range in.Written {
		if is {
			written |= 1 << i
		}
	}
	apart := e.CallNamed("weft_rt_hulls_apart", ssa.I64, RuntimeAttrs, table, rows, I64(arrays), I64(written), I64(each))
	e.Release(table)
	e.Require(e.Compare(ssa.NE, apart, I64(0)))
}

func (e *Emitter) inspectIteration(in *depend.Inspection, index ssa.Value, hulls Hulls) {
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
	e.Prober(l, c).Probe(in.Probes, hulls)
	e.MoveToEnd(end)
}
