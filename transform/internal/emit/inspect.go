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
	e.prepare(in.Loop)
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
	}, Offered.Property()) // so that it gets no version for a GPU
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
	e.cutIteration(&in.Cut, index, nil, func(p *Prober, _ *ssa.Cloner) { p.Probe(in.Probes, hulls) })
}

// Scan implements depend.Guard.
func (e *Emitter) Scan(scan *depend.Scan) {
	iterations, failed := e.Exact(scan.Loop.Count.Trips), e.NewBlock("")
	e.prepare(scan.Loop)
	e.RequireAtLeast(iterations, I64(1))
	largest := seq.Map(scan.Sizes, func(*depend.Temporary) ssa.Value { return e.Local(ssa.I64) })
	for _, place := range largest {
		e.Store(I64(0), place)
	}
	e.For(I64(0), iterations, 1, func(index ssa.Value) {
		e.cutIteration(&scan.Cut, index, failed, func(p *Prober, c *ssa.Cloner) {
			for i, t := range scan.Sizes {
				p.At(t.Call.Block(), func() {
					size, fits := c.Value(t.Call.Arg(0)), e.NewBlock("")
					e.CondBr(e.Compare(ssa.ULE, size, I64(cost.Scratch)), fits, failed)
					e.MoveToEnd(fits)
					e.Store(e.Max(e.Load(ssa.I64, largest[i]), size), largest[i])
				})
			}
		})
	}, Settled.Property())
	for i, t := range scan.Sizes {
		e.scanned[t] = e.Load(ssa.I64, largest[i])
	}
	passed := e.Block()
	e.MoveToEnd(failed)
	e.Br(e.Fallback)
	e.MoveToEnd(passed)
}

// Room returns the bytes that a temporary needs, once the checks have passed.
func (e *Emitter) Room(t *depend.Temporary) ssa.Value {
	if t.Scanned {
		return e.scanned[t]
	}
	return e.Max(e.Exact(t.Bytes), I64(0))
}

// prepare computes the invariants of a loop's inductions. The emitter remembers one where it first computes it, and
// that must not be inside a check's own loop.
func (e *Emitter) prepare(l *depend.Loop) {
	e.Counters[l.Scope.Counter(l.Loop)] = I64(0)
	for _, induction := range l.Inductions {
		e.Expr(induction.Value, induction.Phi.Type())
	}
}

// cutIteration emits one iteration of a cut, to which add adds. The early exits that it keeps lead to failed.
func (e *Emitter) cutIteration(in *depend.Cut, index ssa.Value, failed *ssa.Block, add func(*Prober, *ssa.Cloner)) {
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
	body := BodyOf(l.Loop, l.Count)
	body.Leave = failed
	end := body.Iteration(e.Writer, c, blocks)
	for _, b := range blocks {
		if copied := c.Block(b).Terminator(); b.Terminator().Op == ssa.OpInvoke {
			copied.Prev().ReplaceWith(ssa.Poison(ssa.Ptr)) // the allocation of a temporary
		}
		if in.Skip[b] != nil {
			code.BranchTo(c.Block(b), c.Block(in.Skip[b]))
		} else if backEdge := c.Block(b).Terminator(); backEdge.LoopID() != nil {
			backEdge.AddLoopProperties(Settled.Property())
		}
	}
	add(e.Prober(l, c), c)
	e.MoveToEnd(end)
}
