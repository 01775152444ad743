package depend

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/ssa"
)

// maxPairs is the most pairs of arrays that are compared inline. Beyond that, the runtime sorts a table of them.
const maxPairs = 48

// Separate makes sure that what is written to one array is not seen through another, that the rows
// of a written array are distinct, and that nothing overwrites the pointers and sizes that were
// presumed invariant. It seals the scope, so that later questions presume no more.
func (p *Prover) Separate(arrays []*Array) error {
	var spanned []*Array
	var overlaps []overlap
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
			default:
				overlaps = append(overlaps, overlap{[2]*Array{x, y}, xs, ys})
			}
		}
	}
	for _, h := range overlaps {
		if len(overlaps) > maxPairs && p.hasRange(h.arrays[0]) && p.hasRange(h.arrays[1]) {
			spanned = append(spanned, h.arrays[:]...)
		} else if err := p.overcome(h); err != nil {
			return err
		}
	}
	for _, array := range arrays {
		if slices.Contains(spanned, array) {
			if err := p.overcome(amongRows{array, arrays}); err != nil {
				return err
			}
		}
	}
	if err := p.protect(arrays); err != nil {
		return err
	}
	if p.Checks.terms() > maxCheckTerms+p.moreTerms {
		return errTooManyChecks
	}
	return nil
}

// hasRange reports whether an array could be one of Spans.
func (p *Prover) hasRange(array *Array) bool {
	defer p.rewind(p.mark())
	_, ok := p.extent(array.Accesses)
	return ok && array.Base.Invariant()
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

// compareRanges tests that all of one array's accesses lie below or above all of the other's.
func compareRanges(p *Prover, h overlap) bool {
	xs, ys := h.xs, h.ys
	if !xs[0].Base.Invariant() || !ys[0].Base.Invariant() {
		return false
	}
	x, okX := p.extent(xs)
	y, okY := p.extent(ys)
	distance := ys[0].Base.Poly().Sub(xs[0].Base.Poly())
	before := len(p.Checks.Clauses)
	ok := okX && okY && p.choose(Clause{{distance.Add(y.Lo).Sub(x.Hi)}, {x.Lo.Sub(distance).Sub(y.Hi)}}, p.inPlace(xs, ys)...)
	if len(p.Checks.Clauses) > before {
		p.noteApart(xs, ys)
	}
	return ok
}

// noteApart records that the newest clause tests two arrays, the written one first, for the conditions of a verdict.
func (p *Prover) noteApart(xs, ys []*Access) {
	if !slices.ContainsFunc(xs, isWrite) {
		xs, ys = ys, xs
	}
	p.toldApart = append(p.toldApart, [2]*Access{xs[0], ys[0]})
	p.Checks.pairs[fmt.Sprint(p.Checks.Clauses[len(p.Checks.Clauses)-1])] = [2]*Access{xs[0], ys[0]}
}

// protect makes sure that no array overwrites its own pointers or sizes.
func (p *Prover) protect(arrays []*Array) error {
	unchanged := func(load *ssa.Instr) error {
		if slices.Contains(p.setAside, load) {
			return nil
		}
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
			return mayChangeBound(load, w)
		}
	}
	return nil
}

// A changingBound is the reason that a loop may overwrite what it takes for invariant.
type changingBound struct{ *finding.Finding }

func (c changingBound) Unwrap() error { return c.Finding }

func mayChangeBound(load, write *Access) error {
	return changingBound{finding.New("a bound or an address comes from ", load.mention(), finding.Note(load.Instr, "read here"),
		", which the loop may change", write.line()).Advise("if it never does, read it into a local variable before the loop")}
}
