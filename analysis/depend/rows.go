package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/ssa"
)

// Spans is the check that no written span overlaps another, nor two of its own rows.
type Spans []Span

// A Span is a range of bytes after Base or, if Stride is not 0, after each of the pointers that are
// Stride bytes apart in the Table range after Base.
type Span struct {
	Range
	Base    *scev.Atom
	Table   Range
	Stride  int64
	Written bool

	count scev.Poly // of its rows
}

// Condition implements Check.
func (spans *Spans) Condition() string {
	if slices.ContainsFunc(*spans, func(s Span) bool { return s.Stride != 0 }) {
		return "no row that it writes overlaps another row or array, and it has work enough to pay for that test"
	}
	return "no array that it writes overlaps another"
}

// Require fills in an array of the runtime's struct weft_span.
func (spans *Spans) Require(g Guard) {
	var words []ssa.Value
	var rows scev.Poly
	for _, s := range *spans {
		written := int64(0)
		if s.Written {
			written = 1
		}
		rows = rows.Add(s.count)
		words = append(words, g.Address(s.Base, s.Table.Lo), ssa.ConstInt(ssa.I64, s.Stride), g.Exact(s.count), g.Exact(s.Lo), g.Exact(s.Hi),
			ssa.ConstInt(ssa.I64, written))
	}
	g.Afford(g.Exact(rows))
	g.Ask("weft_rt_apart", words, ssa.ConstInt(ssa.I64, int64(len(*spans))))
}

func compareRows(p *Prover, h amongRows) bool {
	array, all := h.array, h.all
	span := Span{Base: array.Base, Written: array.Written(), count: scev.Const(1)}
	var ok bool
	if span.Range, ok = p.extent(array.Accesses); !ok || !array.Base.Invariant() {
		return false
	}
	if array.Rows {
		var loads []*Access
		for _, a := range array.Accesses {
			// The entries are counted from the lower bound, so it must be one of them.
			if !p.Assume(a.Row.Needs...) || p.upper(a.Row.Poly.Neg(), a.Row.Instr.Block()) == nil {
				return false
			}
			loads = append(loads, a.Row)
			span.Stride = arith.GCD(span.Stride, stepsOf(a.Row.Poly, array.Accesses[0].Row.Poly))
		}
		if span.Table, ok = p.extent(loads); !ok || span.Stride == 0 || !p.readable(span.Table, loads, all) && !p.testTable(array.Base, span.Table) {
			return false
		}
		span.count = p.Scope.Div(span.Table.Hi.Sub(span.Table.Lo).Plus(span.Stride-1), scev.Const(span.Stride))
	}
	for _, check := range p.Checks.Others {
		if spans, ok := check.(*Spans); ok {
			*spans = append(*spans, span)
			return true
		}
	}
	p.Checks.Others = append(p.Checks.Others, &Spans{span})
	return true
}

// stepsOf returns a number that divides every distance from a value of offset to one of first.
func stepsOf(offset, first scev.Poly) int64 {
	steps := offset.Sub(first).Content()
	for _, t := range offset.Terms() {
		if !t.Poly().Invariant() {
			steps = arith.GCD(steps, t.Coef)
		}
	}
	return steps
}

// readable makes sure that the check of the rows reads no further in a table than the program will.
// The program surely reaches the bounds of a load that is linear, unconditional, and in loops that
// all run, unless a write to a row changes those bounds. Failing that, the size of the table may be
// known.
func (p *Prover) readable(table Range, loads []*Access, arrays []*Array) bool {
	var low, high Clause
	if size, ok := objectSize(p.Scope, loads[0].Base); ok {
		allocated := loads[0].Base.Poly().Plus(-1)
		low, high = Clause{{allocated, table.Lo}}, Clause{{allocated, size.Sub(table.Hi)}}
	}
	for _, load := range loads {
		var twins []*ssa.Block
		around := p.Scope.LoopsAround(load.Instr.Block())
		for _, other := range loads {
			if other.Poly.Equal(load.Poly) && slices.Equal(p.Scope.LoopsAround(other.Instr.Block()), around) {
				twins = append(twins, other.Instr.Block())
			}
		}
		runs, ok := p.Scope.Unavoidable(twins...)
		if !ok || !p.attainsBounds(load.Poly) {
			continue
		}
		if r, ok := p.extentOf(load); ok && !p.rowsMayChange(arrays, append(slices.Clone(runs), r.Lo, r.Hi)) {
			low = append(low, append(slices.Clone(runs), table.Lo.Sub(r.Lo)))
			high = append(high, append(slices.Clone(runs), r.Hi.Sub(table.Hi)))
		}
	}
	return p.choose(low) && p.choose(high)
}

// rowsMayChange reports whether a write to a row may reach a load that values were presumed to
// come from. Only the check of the rows would tell.
func (p *Prover) rowsMayChange(arrays []*Array, values []scev.Poly) bool {
	seen := map[ssa.Value]bool{}
	var exposed func(v ssa.Value) bool
	exposed = func(v ssa.Value) bool {
		if !p.Scope.Defines(v) || seen[v] {
			return false
		}
		seen[v] = true
		in := v.(*ssa.Instr)
		return slices.ContainsFunc(in.Args(), exposed) || in.Op == ssa.OpLoad && slices.ContainsFunc(arrays, func(array *Array) bool {
			return array.Rows && slices.ContainsFunc(array.Accesses, func(w *Access) bool {
				return w.Write && !p.Scope.Alias.NeverSees(w.Location, alias.LocationOf(in))
			})
		})
	}
	return slices.ContainsFunc(values, func(value scev.Poly) bool {
		return value.Mentions(func(a *scev.Atom) bool { return a.Kind == scev.Param && exposed(a.Value) })
	})
}

func (p *Prover) attainsBounds(offset scev.Poly) bool {
	for _, t := range offset.Terms() {
		moving := slices.DeleteFunc(slices.Clone(t.Atoms), (*scev.Atom).Invariant)
		if len(moving) == 0 {
			continue
		}
		if a := moving[0]; len(moving) == 1 && (a.Kind == scev.Min || a.Kind == scev.Max) { // a clamp keeps the order of what it is given
			return offset.Sub(t.Poly()).Invariant() && (a.X.Invariant() || a.Y.Invariant()) && p.attainsBounds(a.X) && p.attainsBounds(a.Y)
		}
		if len(moving) > 1 || moving[0].Kind != scev.Counter {
			return false
		}
		if count := p.Scope.Count(moving[0].Loop); count == nil || !p.attainsBounds(count.Trips) {
			return false
		}
	}
	return true
}
