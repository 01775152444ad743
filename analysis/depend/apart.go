package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/ssa"
)

// Separate makes sure that what is written to one array is not seen through another, that the rows
// of a written array are distinct, and that nothing overwrites the pointers and sizes that were
// presumed invariant. It seals the scope, so that later questions presume no more.
func (p *Prover) Separate(arrays []*Array) error {
	var spanned []*Array
	for i, x := range arrays {
		if x.Rows && x.Written() {
			spanned = append(spanned, x)
		}
		for _, y := range arrays[:i] {
			xs, ys := p.clashing(x, y), p.clashing(y, x)
			switch {
			case len(xs) == 0:
			case x.Rows || y.Rows:
				spanned = append(spanned, x, y)
			case !x.Base.Invariant() || !y.Base.Invariant() || !p.apart(xs, ys):
				return mayOverlap(xs, ys)
			}
		}
	}
	for _, array := range arrays {
		if slices.Contains(spanned, array) && !p.addSpan(array, arrays) {
			if array.Rows {
				return uncheckedRows(array)
			}
			return finding.New("the extent of ", array.Name(), " is not known in advance, so it cannot be told apart from the rows of a table",
				finding.Note(array.Accesses[0].Instr, "accessed here")).Advise(adviseRestrict)
		}
	}
	return p.protect(arrays)
}

// clashing lists the accesses of x that may depend on one of y.
func (p *Prover) clashing(x, y *Array) []*Access {
	return slices.DeleteFunc(slices.Clone(x.Accesses), func(a *Access) bool {
		return !slices.ContainsFunc(y.Accesses, func(b *Access) bool { return p.mayConflict(a, b) })
	})
}

// mayConflict reports whether alias analysis leaves room for a dependence between two accesses.
func (p *Prover) mayConflict(a, b *Access) bool {
	return (a.Write || b.Write) && !p.excused.coversPair(a, b) && !p.Scope.Alias.Disjoint(a.Location, b.Location)
}

func (p *Prover) apart(xs, ys []*Access) bool {
	x, okX := p.extent(xs)
	y, okY := p.extent(ys)
	distance := ys[0].Base.Poly().Sub(xs[0].Base.Poly())
	before := len(p.Checks.Clauses)
	ok := okX && okY && p.choose(Clause{{distance.Add(y.Lo).Sub(x.Hi)}, {x.Lo.Sub(distance).Sub(y.Hi)}})
	if len(p.Checks.Clauses) > before {
		if !slices.ContainsFunc(xs, isWrite) {
			xs, ys = ys, xs
		}
		p.toldApart = append(p.toldApart, [2]*Access{xs[0], ys[0]})
	}
	return ok
}

func (p *Prover) addSpan(array *Array, all []*Array) bool {
	span := Span{Base: array.Base, Written: array.Written()}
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
		if span.Table, ok = p.extent(loads); !ok || span.Stride == 0 || !p.readable(span.Table, loads, all) {
			return false
		}
	}
	p.Checks.Spans = append(p.Checks.Spans, span)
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
		if len(moving) > 1 || moving[0].Kind != scev.Counter {
			return false
		}
		if count := p.Scope.Count(moving[0].Loop); count == nil || !p.attainsBounds(count.Trips) {
			return false
		}
	}
	return true
}

// protect makes sure that no array overwrites its own pointers or sizes.
func (p *Prover) protect(arrays []*Array) error {
	unchanged := func(load *ssa.Instr) error {
		for _, array := range arrays {
			if i := slices.IndexFunc(array.Accesses, func(a *Access) bool { return a.Instr == load }); i >= 0 {
				return p.unchanged(array.Accesses[i], array)
			}
		}
		return finding.New("a bound or an address", finding.Line(load, "read here"), " comes from a variable that each iteration has for itself")
	}
	for _, array := range arrays {
		for _, a := range array.Accesses {
			if a.Row != nil {
				if err := unchanged(a.Row.Instr); err != nil {
					return err
				}
			}
		}
	}
	return p.Scope.Seal(unchanged)
}

func (p *Prover) unchanged(load *Access, array *Array) error {
	for _, w := range array.Accesses {
		if p.mayConflict(w, load) && !p.neverMeet(w, load, nil) {
			return finding.New("a bound or an address comes from ", load.mention(), finding.Note(load.Instr, "read here"),
				", which the loop may change", w.line()).
				Advise("if it never does, read it into a local variable before the loop")
		}
	}
	return nil
}
