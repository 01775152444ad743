package polyhedral

// In a factorisation such as LU or Cholesky's, a product takes its operands from the array that it
// updates, and so cannot stand alone. But if its steps stay below its rows and columns, it nearly can:
// for one block of steps, the elements beyond the block feed nothing until the next. So each block runs
// the thin rest of the nest in the usual order, and then that trailing update as a packed product.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	// blockSteps trades the share of the thin rest against the passes over the trailing elements.
	blockSteps = 48
	// The parameters for the times of a block: from the first up to, and not including, the end.
	blockFirst, blockEnd = "first", "end"
	// beyondAll stands for the open ends of the first block and the last.
	beyondAll = 1 << 48
)

// trails reports whether a product's steps stay below its rows and its columns, and it can be packed late.
func (p *product) trails() bool {
	below := func(axis int) bool {
		coefs := [3]int64{stepAxis: -1}
		coefs[axis] = 1
		return slices.ContainsFunc(p.shadows[1-axis], func(in inequality) bool { return in.coefs == coefs })
	}
	return len(p.steps) == 1 && len(p.batch) == 0 && below(rowAxis) && below(columnAxis) && !p.mayFault()
}

// mayFault reports whether an operand could trap on the wrong data. Beside a band, the panels also hold
// operands of the thin rest, which by then may have overwritten what they are computed from.
func (p *product) mayFault() bool {
	return slices.ContainsFunc(p.Accesses, func(a *scop.Access) bool { return !a.Direct }) ||
		slices.ContainsFunc(p.Prelude, func(in *ssa.Instr) bool { return in.Op.MayTrap() || in.Call != nil && !isLaneIntrinsic(in) })
}

// blockRow returns a row along which no dependence runs backwards, and that counts the products' steps.
func blockRow(bands *isl.Schedule, products []*product) isl.Row {
	for i, row := range bands.Band {
		if (i == 0 || bands.Permutable) && !slices.ContainsFunc(products, func(p *product) bool {
			time := row[p.Name]
			return len(time.Params) > 0 || !slices.Equal(time.Coefs, p.timeOf(p.steps[0])[p.Name].Coefs)
		}) {
			return row
		}
	}
	return nil
}

// inBlock returns a set or a map whose pieces may mention the ends of a block.
func (o *orderer) inBlock(pieces ...string) string {
	_, body, _ := strings.Cut(o.Notation(pieces...), "{")
	return fmt.Sprintf("[%s] -> {%s", strings.TrimSuffix(blockFirst+", "+blockEnd+", "+scop.Names("p", len(o.Params)), ", "), body)
}

// thinPart returns the instances of a block that are not left to the products. It fails if those
// that are cannot wait for them, or are not free of each other.
func (o *orderer) thinPart(part level, products []*product, row isl.Row, domain isl.Set) (rest isl.Set, ok bool) {
	c := o.isl
	var all, thin []string
	beyond := map[*scop.Statement]string{}
	for _, p := range products {
		edge := fmt.Sprint(blockEnd, " - (", row[p.Name].Const, ")")
		beyond[p.Statement] = fmt.Sprintf("%s >= %s and %s >= %s", spellTime(p.timeOf(p.row)[p.Name], "i"), edge,
			spellTime(p.timeOf(p.column)[p.Name], "i"), edge)
	}
	within := func(st *scop.Statement) string {
		return fmt.Sprintf("%s : %s <= %s < %s", st.Tuple("i"), blockFirst, spellTime(row[st.Name], "i"), blockEnd)
	}
	for _, st := range part.statements {
		all, thin = append(all, within(st)), append(thin, within(st))
		if beyond[st] != "" {
			thin[len(thin)-1] += " and not (" + beyond[st] + ")"
		}
	}
	block := c.Set(o.inBlock(all...))
	for _, p := range products {
		bulk := domain.Intersect(c.Set(o.inBlock(within(p.Statement) + " and " + beyond[p.Statement])))
		if !o.feedsOnlyItself(p, part, bulk, block) {
			return rest, false
		}
	}
	return domain.Intersect(c.Set(o.inBlock(thin...))).Coalesce(), c.Err() == nil
}

// feedsOnlyItself reports whether, within a block, all that depends on some instances of a product is the
// later steps of the same elements, and none of those takes an operand that they write.
func (o *orderer) feedsOnlyItself(p *product, part level, bulk, block isl.Set) bool {
	own := level{statements: []*scop.Statement{p.Statement}}
	for _, d := range part.deps {
		if d.from != p.Statement {
			continue
		}
		if d.pairs = d.pairs.From(bulk).To(block); d.to == p.Statement {
			own.deps = append(own.deps, d)
		} else if !d.pairs.IsEmpty() {
			return false
		}
	}
	touched := func(a *scop.Access) isl.Map { return o.isl.Map(o.Touched(p.Statement, a)).From(bulk) }
	return !o.carries(own, p.timeOf(p.row)) && !o.carries(own, p.timeOf(p.column)) &&
		!slices.ContainsFunc(p.inPlace, func(a *scop.Access) bool { return !touched(a).To(touched(p.element).Range()).IsEmpty() })
}

// inBlocks emits a section that has trailing updates.
func (g *generator) inBlocks(s section) {
	e := g.e
	shift := func(k *packer) ssa.Value { return emit.I64(s.row[k.Name].Const) }
	lead := g.packers[s.products[0].Statement]
	times := span{e.Add(lead.whole[stepAxis].first, shift(lead)), e.Add(lead.whole[stepAxis].last, shift(lead))}
	lead.pieces(times, emit.I64(lead.mostSteps), func(block span) {
		first := e.Select(e.Compare(ssa.EQ, block.first, times.first), emit.I64(-beyondAll), block.first)
		end := e.Select(e.Compare(ssa.EQ, block.last, times.last), emit.I64(beyondAll), e.Add(block.last, emit.I64(1)))
		g.under(g.values.with(blockFirst, first).with(blockEnd, end), func() { g.node(s.code) })
		for _, p := range s.products {
			k := g.packers[p.Statement]
			edge, b := e.Sub(end, shift(k)), k.whole
			b[rowAxis].first, b[columnAxis].first = e.Max(b[rowAxis].first, edge), e.Max(b[columnAxis].first, edge)
			b[stepAxis] = span{e.Max(b[stepAxis].first, e.Sub(first, shift(k))), e.Min(b[stepAxis].last, e.Sub(edge, emit.I64(1)))}
			k.emit(b)
		}
	})
}
