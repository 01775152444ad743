package polyhedral

// A scratch row that each iteration fills anew makes them all depend on each other:
//
//	for (i...) {
//	  for (j...) { sum[j] = 0; for (k...) sum[j] += a[i][k] * c[k][j]; }
//	  for (j...) a[i][j] = sum[j];
//	}
//
// So it is expanded: each iteration of the outermost loop gets a row of scratch memory, but the last, which leaves its
// values in the array itself.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A scratchRow is an array that is expanded.
type scratchRow struct {
	start scev.Poly // the offset of its first element
	bytes scev.Poly
}

// findScratchRows looks for them where they are all that orders the outermost loop, and each element sums over a loop.
func (p *plan) findScratchRows() {
	if len(p.Nests) > 1 || len(p.products) > 0 || len(p.Variables) > 0 || p.Depth() < productLoops {
		return
	}
	for array := range p.Arrays {
		if row, ok := p.scratchRowOf(array); ok && p.facts.Independent(p.Nests[0]) {
			if p.scratchRows == nil {
				p.scratchRows = map[int]scratchRow{}
			}
			p.scratchRows[array] = row
		}
	}
}

// scratchRowOf succeeds if the first statement to use an array fills it, in a loop of its own, and all others stay within that part.
func (p *plan) scratchRowOf(array int) (row scratchRow, ok bool) {
	var around []*loops.Loop
	var filler *scop.Statement
	summed := false
	for _, st := range p.Statements {
		for _, a := range st.Accesses {
			if a.Array != array {
				continue
			}
			if around == nil {
				if !a.Write || st.Blocks != nil || len(st.Loops) < 2 || !st.Unconditional() || !p.runsAlike(st.Loops) {
					return row, false
				}
				filler, around = st, st.Loops[:len(st.Loops)-1]
			}
			if !a.Direct || a.Row != nil || len(st.Loops) <= len(around) || !slices.Equal(st.Loops[:len(around)], around) {
				return row, false
			}
			i := slices.IndexFunc(st.Loops, func(l *loops.Loop) bool { return a.Poly.Has(p.Scope.Counter(l)) })
			if i < len(around) || !p.runsAlike(st.Loops[i:i+1]) || a.Instr.Block() == st.Loops[i].Header {
				return row, false
			}
			if unfilled := st.Loops[len(around)] == filler.Loops[len(around)] && i != len(around); unfilled || st == filler && !a.Write {
				return row, false
			}
			stride, start := a.Poly.Split(p.Scope.Counter(st.Loops[i]))
			own := scratchRow{start, p.Scope.Count(st.Loops[i]).Trips.Mul(a.Size)}
			if !ok {
				row, ok = own, true
			}
			if !stride.Equal(a.Size) || !start.Invariant() || !own.start.Equal(row.start) || !own.bytes.Equal(row.bytes) ||
				!a.Size.Equal(p.Arrays[array].Accesses[0].Size) {
				return row, false
			}
			summed = summed || len(st.Loops) > len(around)+1
		}
	}
	return row, ok && summed
}

// runsAlike reports whether some loops are tested first, and always have the same length.
func (p *plan) runsAlike(list []*loops.Loop) bool {
	return !slices.ContainsFunc(list, func(l *loops.Loop) bool {
		count := p.Scope.Count(l)
		return !count.Trips.Invariant() || count.Exit.From != l.Header || l.Header == l.Latch()
	})
}

// placeScratchRows notes where each one's rows start, after a total of bytes. It returns the new total, and their share of it.
func (g *generator) placeScratchRows(total ssa.Value) (sum ssa.Value, bytes scev.Poly) {
	g.rowOffsets = map[int]ssa.Value{}
	for array := range g.Arrays {
		if row, ok := g.scratchRows[array]; ok {
			all := g.Scope.Max(g.Scope.Count(g.Nests[0]).Trips, scev.Poly{}).Mul(g.Scope.Max(row.bytes, scev.Poly{}).Plus(2 * emit.ScratchAlign))
			g.rowOffsets[array], total, bytes = total, g.e.Add(total, g.e.Exact(all)), bytes.Add(all)
		}
	}
	return total, bytes
}

// baseOfRow returns what stands for the base of an array in the current iteration.
func (g *generator) baseOfRow(array int, base ssa.Value) ssa.Value {
	row, expanded := g.scratchRows[array]
	if !expanded {
		return base
	}
	e, index := g.e, g.e.Counters[g.Scope.Counter(g.Nests[0])]
	lines := func(bytes ssa.Value) ssa.Value {
		return e.Binary(ssa.OpAnd, 0, e.Add(bytes, emit.I64(emit.ScratchAlign-1)), emit.I64(-emit.ScratchAlign))
	}
	own := e.Sub(e.Add(lines(g.rowOffsets[array]), e.Mul(index, lines(e.Poly(row.bytes)))), e.Poly(row.start))
	last := e.Compare(ssa.EQ, index, e.Poly(g.Scope.Count(g.Nests[0]).Trips.Plus(-1)))
	return e.Select(last, base, e.Offset(g.panels, own))
}
