package polyhedral

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A scalar that is expanded along two loops would take memory for all their iterations. So the nest is run
// in slabs, each a range of the first of those loops within one iteration of the loops around it. Slabs
// keep the order of the source, so any cut is legal, and only one slab's elements exist at a time.
//
//	for (low = 0; low < n; low += rows)
//	  the new order for low <= i < low + rows, with s[i - low][j]

const (
	// slabBytes stays in the cache between the statements that share it.
	slabBytes = 4 << 20
	// slabRows is enough to pay for packing a product's columns once for each slab, and is whole panels.
	slabRows = 48
	// tilesPerSlab makes slabs follow the tiles that the user asks for.
	tilesPerSlab = 8
)

func (p *plan) bytesOf(v *scop.Variable, extents []scev.Poly) scev.Poly {
	bytes := scev.Const(p.facts.Func.Module().Layout.Size(v.Type))
	for _, extent := range extents {
		bytes = bytes.Mul(extent)
	}
	return bytes
}

// isLarge reports whether the variables may need more memory than a version can have.
func (p *plan) isLarge() bool {
	var total scev.Poly
	for _, v := range p.Variables {
		if len(v.Loops) > 1 {
			total = total.Add(p.bytesOf(v, v.Extents))
		}
	}
	return total.Interval().Hi > cost.Scratch
}

// findSlabs lists the loops that slabs cut, from the outside in, if slabs are needed and all statements are in them.
func (p *plan) findSlabs() {
	if p.gpu || len(p.Nests) > 1 || !p.isLarge() {
		return
	}
	v := p.Variables[slices.IndexFunc(p.Variables, func(v *scop.Variable) bool { return len(v.Loops) > 1 })]
	cut := p.Scope.LoopsAround(v.Loops[0].Header)
	for _, st := range p.Statements {
		if len(st.Loops) > 0 && !slices.Contains(st.Loops, v.Loops[0]) || p.products[st] != nil && !p.products[st].fitsSlabs(len(cut)) {
			return
		}
	}
	for _, l := range cut[:len(cut)-1] {
		if trips := p.Scope.Count(l).Trips; !trips.Invariant() {
			return
		}
	}
	p.slabs = cut
}

// fitsSlabs reports whether so many of a product's outer loops can be cut. Its panels reach beyond a slab, where
// an operand must not be a variable, nor fault.
func (p *product) fitsSlabs(depth int) bool {
	foreign := func(t scop.Transfer) bool { return t.Variable != p.variable && len(t.Variable.Loops) > 0 }
	for dim, d := range p.basis[:min(depth, len(p.basis))] {
		if slices.ContainsFunc(d[dim+1:max(depth, dim+1)], nonZero) { // the dimensions are not the counters
			return false
		}
	}
	return p.steps[0] >= depth && !p.mayFault() && !slices.ContainsFunc(p.Reads, foreign)
}

func slabEnds(depth int) (low, high string) {
	return fmt.Sprint("low", depth), fmt.Sprint("high", depth)
}

// inSlab returns the instances of a domain that one slab runs. The statements before the nest are in the first.
func (o *orderer) inSlab(domain isl.Set) isl.Set {
	var params, pieces []string
	for depth := range o.slabs {
		low, high := slabEnds(depth)
		params = append(params, low, high)
	}
	for _, st := range o.Statements {
		var terms []string
		for depth := range o.slabs {
			if low, high := slabEnds(depth); len(st.Loops) == 0 {
				terms = append(terms, low+" = 0")
			} else {
				terms = append(terms, fmt.Sprintf("0 <= %s <= i%d < %s", low, depth, high))
			}
		}
		pieces = append(pieces, st.Tuple("i")+" : "+strings.Join(terms, " and "))
	}
	return domain.Intersect(o.isl.Set(fmt.Sprintf("[%s] -> { %s }", strings.Join(params, ", "), strings.Join(pieces, "; "))))
}

// sizeSlabs returns the iterations of the innermost loop that slabs cut which each has, and how many there are.
func (g *generator) sizeSlabs() (rows, all ssa.Value) {
	var row scev.Poly
	for _, v := range g.Variables {
		if g.isCut(v) {
			row, all = row.Add(g.bytesOf(v, v.Extents[1:])), g.e.Exact(v.Extents[0])
		}
	}
	e := g.e
	fitting := func(bytes int64) ssa.Value {
		return e.Binary(ssa.OpUDiv, 0, emit.I64(bytes), e.Max(e.Exact(row), emit.I64(1)))
	}
	rows = fitting(cost.Scratch * 31 / 32) // the rest is for the other variables
	if !slices.ContainsFunc(g.sections, func(s section) bool { return s.row != nil }) && len(g.products) > 0 {
		rows = e.Min(rows, e.Max(fitting(slabBytes), emit.I64(slabRows)))
	}
	if len(g.tile) > 0 {
		rows = e.Min(rows, emit.I64(tileAt(g.tile, 0)*tilesPerSlab))
	}
	e.RequireAtLeast(rows, emit.I64(1))
	rows = g.ceilDiv(all, g.ceilDiv(all, rows))
	whole := e.Mul(e.FloorDiv(rows, emit.I64(slabRows)), emit.I64(slabRows))
	return e.Select(g.all(e.Compare(ssa.SLT, rows, all), e.Compare(ssa.NE, whole, emit.I64(0))), whole, rows), all
}

func (g *generator) isCut(v *scop.Variable) bool {
	return len(g.slabs) > 0 && len(v.Loops) > 0 && v.Loops[0] == g.slabs[len(g.slabs)-1]
}

// eachSlab emits body for each slab of the loops from a depth on.
func (g *generator) eachSlab(depth int, rows, all ssa.Value, body func()) {
	if depth == len(g.slabs) {
		body()
		return
	}
	e, length, end := g.e, rows, all
	if depth < len(g.slabs)-1 { // if the memory is enough for all of the last loop, these need no cut either
		end = e.Max(e.Poly(g.Scope.Count(g.slabs[depth]).Trips.Plus(1)), emit.I64(1))
		length = e.Select(e.Compare(ssa.SLT, rows, all), emit.I64(1), end)
	}
	below := func(first ssa.Value) ssa.Value { return e.Compare(ssa.SLT, first, end) }
	e.While(emit.I64(0), length, below, nil, func(first ssa.Value, _ []ssa.Value) []ssa.Value {
		low, high := slabEnds(depth)
		g.under(g.values.with(low, first).with(high, e.Add(first, length)), func() { g.eachSlab(depth+1, rows, all, body) })
		return nil
	}, plainly()...)
}

// inSlab narrows the span of a product's dimension to the current slab.
func (g *generator) inSlab(dim int, s span) span {
	if dim >= len(g.slabs) {
		return s
	}
	low, high := slabEnds(dim)
	return span{g.e.Max(s.first, g.values[low]), g.e.Min(s.last, g.e.Sub(g.values[high], emit.I64(1)))}
}
