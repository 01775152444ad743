package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Where addresses come from tables, no formula bounds them. An inspector finds them instead: a copy of the
// loop with nothing left but what leads to those addresses.
//
//	for (i...)                       for (i...)
//	  for (k...)                 →     for (k...) hull[i][X] |= &x[col[i*m + k]], hull[i][Y] |= &y[i];
//	    y[i] += x[col[i*m + k]];     if (no written hull meets another) run in parallel
//
// It may load only what nothing in the loop can write. So it reads just what the original will read, and
// gets the same values, whether or not the check then passes.

// An Inspection is the check that the addresses which an inspector finds lie apart.
type Inspection struct {
	Cut
	Arrays []*Array
	// EachIteration says that no iteration may touch the hull of what another writes. Otherwise the hull of a
	// written array, over the whole loop, may meet that of no other.
	EachIteration bool
	// Reason is why the loop is not independent without the check.
	Reason error

	// A probe may stand above the conditions on its access. The address is then computed again from what the Slice has.
	Probes []Probe
	// Written says of each hull whether it is.
	Written []bool
}

// Condition implements Check.
func (in *Inspection) Condition() string {
	if in.EachIteration {
		return "a scan of its subscripts finds that no two iterations meet"
	}
	return "a scan of its subscripts finds that its arrays do not overlap"
}

// Require implements Check.
func (in *Inspection) Require(g Guard) { g.Inspect(in) }

// Declined is the Reason with its advice, for a caller that does without the check.
func (in *Inspection) Declined() error {
	return adviseOnDoubt(in.Reason, in.Loop.Loop, in.Loop.Scope.Alias)
}

// inspect adds arrays to the inspection, if the caller can have one.
func (p *Prover) inspect(h hazard, eachIteration bool, arrays ...*Array) bool {
	in := p.inspection
	if in == nil {
		return false
	}
	if in.Reason == nil {
		in.Reason = h.reason()
	}
	for _, array := range arrays {
		in.Arrays = seq.Add(in.Arrays, array)
	}
	in.EachIteration = in.EachIteration || eachIteration
	return true
}

func inspectPair(p *Prover, h overlap) bool {
	return p.inspect(h, !h.arrays[0].Base.Invariant() || !h.arrays[1].Base.Invariant(), h.arrays[:]...)
}

func inspectRows(p *Prover, h amongRows) bool {
	others := seq.Keep(h.all, func(other *Array) bool { return len(p.clashing(h.array, other)) > 0 })
	return p.inspect(h, true, append(others, h.array)...)
}

// inspectIterations leaves the loops whose iterations most likely do meet: their subscripts are all known, or
// one array is walked in order and at random too, or its elements are updated at random.
func inspectIterations(p *Prover, h carried) bool {
	l, accesses := h.loop, h.array.Accesses
	for _, a := range accesses {
		scatters := a.Write && a.Base.Invariant() && !a.affine() && isUpdate(a.Instr, l.Loop)
		if a.affine() != h.write.affine() || a.Write && !l.Moves(a.Location.Ptr) || scatters {
			return false
		}
	}
	bounded := func(a *Access) bool { return p.upper(a.Poly, a.Instr.Block()) != nil }
	known := (h.write.affine() || h.write.Row != nil) && bounded(h.write) && bounded(h.other)
	return !known && l.distance(h.write, h.other) == 0 && p.inspect(h, true, h.array)
}

// finish makes a check of the inspection, if it has any arrays.
func (in *Inspection) finish() error {
	const mostHulls = 32
	l := in.Loop
	if len(in.Arrays) == 0 {
		return nil
	}
	copied := func(c *Copy) bool { return in.EachIteration && slices.Contains(in.Arrays, c.Array) }
	if slices.ContainsFunc(l.Copies, copied) || !in.slice() || len(in.Written) > mostHulls {
		return in.Reason
	}
	// The inspector, and the checks before it, already rest on what was presumed to keep its value. And within
	// one iteration, a write may still reach that.
	presumed := l.Scope.Presumed()
	for _, array := range l.Arrays {
		for _, a := range array.Accesses {
			if a.Row != nil {
				presumed = append(presumed, a.Row.Instr)
			}
		}
	}
	for _, probe := range in.Probes {
		if slices.Contains(presumed, probe.Instr) && l.mayChange(probe.Instr) {
			return in.Reason
		}
	}
	l.Inspection, l.Checks.Others = in, append(l.Checks.Others, in)
	return nil
}

// mayChange reports whether a load might see a value that the loop has written, in any iteration.
func (l *Loop) mayChange(load *ssa.Instr) bool {
	read := &Access{Location: alias.LocationOf(load)}
	return l.private(read) || slices.ContainsFunc(l.Arrays, func(array *Array) bool {
		return slices.ContainsFunc(array.Accesses, func(w *Access) bool { return w.Write && !l.Scope.Alias.NeverSees(w.Location, read.Location) })
	})
}
