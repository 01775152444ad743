// Package triangular runs the sums of several rows of a triangular recurrence together.
//
// In forward substitution each row has an ordered sum over the results of the rows before it, and so waits for one addition after
// another. All but the last few terms of neighbouring rows read results that are there already. So those run in one loop, where
// their chains overlap, and each row then goes on by itself.
//
//	for (i = 0; i < n; i++) {          for (i = 0; i + 8 <= n; i += 8) {
//	  s = b[i];                          s0 = b[i], ..., s7 = b[i+7];
//	  for (j = 0; j < i; j++)      →     for (j = 0; j < i; j++) s0 -= L[i][j] * x[j], ..., s7 -= L[i+7][j] * x[j];
//	    s -= L[i][j] * x[j];             for (each row r) { its terms from i on; x[i+r] = sr / L[i+r][i+r]; }
//	  x[i] = s / L[i][i];              }
//	}
//
// No operation changes its order within a row, so the inner loop may compute anything.
package triangular

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

// ForCPU is the candidate. It gives way to a loop around it that will get threads, and lanes for its chains.
var ForCPU = recur.Yielding(&planning.Candidate{Takes: takes, Propose: propose, Quick: true}, nil)

const (
	// together is how many chains it takes to keep two units busy that each need four cycles.
	together = 8
	// mostInstrs bounds a nest, which is copied so many times.
	mostInstrs = 120
	// mostIssue is the most cycles for a term that still leave its chain the bottleneck.
	mostIssue = 2 * cost.Accumulation
	// leastCycles is what the cost model gives some 24 rows.
	leastCycles = 2500
	// gain is above that of a wavefront, which has a single chain on each thread and must wait for each tile of the diagonal.
	gain = 10
)

var (
	errNoTriangle = errors.New("it is no triangular recurrence")
	errNoChain    = errors.New("its rows do not wait for a chain of operations")
)

type plan struct {
	*recur.Nest
	rows, terms *loops.Loop
	// before are the blocks of a row ahead of its terms.
	before []*ssa.Block
	// starts has, for each read of earlier results, the row whose result the first term reads. Each term reads the next.
	starts []scev.Poly
	// sums has the accesses of the terms to each element of their own row that they write.
	sums [][]*depend.Access
	// lanes, if set, are the terms as the lanes of a vector compute them.
	lanes *recur.Formulas
}

func takes(_ *planning.Facts, l *loops.Loop) bool {
	return len(l.Children) == 1 && len(l.Children[0].Children) == 0 && seq.Count(l.Instrs()) <= mostInstrs
}

func propose(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	nest, err := recur.Open(f, l)
	if err != nil {
		return nil, err
	}
	p := &plan{Nest: nest, rows: l, terms: l.Children[0]}
	if !p.findBefore() || slices.ContainsFunc(p.Arrays, func(a *depend.Array) bool { return a.Written() && !p.hasResults(a) }) || len(p.starts) == 0 {
		return nil, errNoTriangle
	}
	if p.isInFactorisation(f) {
		return nil, errNoTriangle
	}
	if p.hasBranches() {
		p.lanes = p.findLanes()
	}
	if p.lanes != nil && recur.HasFloats(p.lanes.All()) {
		p.Checks.Others = append(p.Checks.Others, depend.UsualEnvironment{})
	}
	if err := finding.All(planning.Regrouped(l), p.Separate(p.Arrays)); err != nil {
		return nil, err
	}
	version := p.Version(leastCycles)
	pays := !p.hasBranches() && p.hasChain(f) && version.Work[0].Inner[0].Scalar <= mostIssue
	if p.lanes != nil {
		pays = len(p.sums) > 0 || !cost.For(p.Scope, f.Calls).Vectorised(p.terms)
	}
	if !f.NoCostModel && !pays || p.TooShort(version, leastCycles) {
		return nil, errNoChain
	}
	version.Code = p.write
	return &planning.Plan{Version: version, Gain: gain, Verdict: func(*loops.Loop) *finding.Finding {
		return finding.Of(finding.Loop, finding.Optimised, "triangular recurrence unrolled and jammed, ", together, " rows at once").
			ForNest().If(append([]string{"it has enough work"}, p.Conditions()...)...)
	}}, nil
}

// findBefore reports whether each row has its terms, and needs no variable of the row before until those are done.
func (p *plan) findBefore() bool {
	p.before = p.rows.Blocks[:slices.Index(p.rows.Blocks, p.terms.Header)]
	early := func(user *ssa.Instr) bool { return p.terms.Defines(user) || slices.Contains(p.before, user.Block()) }
	return p.Scope.Dominates(p.terms.Header, p.rows.Latch()) &&
		!slices.ContainsFunc(p.Variables(p.rows), func(phi *ssa.Instr) bool { return slices.ContainsFunc(phi.Users(), early) })
}

// hasResults reports whether each row writes one element of an array, and reads only that and those of earlier rows.
func (p *plan) hasResults(array *depend.Array) bool {
	own := seq.Find(slices.Values(array.Accesses), func(a *depend.Access) bool { return a.Write })
	row, term := p.Scope.Counter(p.rows), p.Scope.Counter(p.terms)
	stride, origin := own.Poly.Split(row)
	if array.Rows || !stride.Invariant() || !origin.Invariant() || !p.Assume(scev.Need{Poly: stride.Abs().Sub(own.Size), At: p.rows.Header}) {
		return false
	}
	var sum []*depend.Access
	for _, a := range array.Accesses {
		index, left := a.Poly.Sub(origin).DivMod(stride)
		slope, start := index.Split(term)
		switch at := a.Instr.Block(); {
		case !p.Placed(a) || !left.IsZero() || a.Instr.AccessType() != own.Instr.AccessType():
			return false
		case index.Equal(row.Poly()):
			if p.terms.Contains(at) {
				sum = append(sum, a)
			}
		case a.Write || slices.Contains(p.before, at) || !p.Assume(scev.Need{Poly: row.Poly().Sub(index), At: at}):
			return false
		case !p.terms.Contains(at):
		case !slope.Equal(scev.Const(1)) || start.Has(term):
			return false
		default:
			p.starts = append(p.starts, start)
		}
	}
	always := func(a *depend.Access) bool {
		return p.Scope.Dominates(a.Instr.Block(), p.rows.Latch()) || p.Scope.Dominates(a.Instr.Block(), p.terms.Latch())
	}
	if t := own.Instr.AccessType(); !t.IsInt() && !t.IsFloat() || !slices.ContainsFunc(sum, func(a *depend.Access) bool { return a.Write }) {
		return true
	}
	if !slices.ContainsFunc(array.Accesses, func(a *depend.Access) bool { return recur.SamePlace(a, own) && always(a) }) {
		last := origin.Add(stride.Mul(p.Scope.Count(p.rows).Trips.Plus(-1)))
		p.TestReadable(own.Base, depend.Range{Lo: p.Scope.Min(origin, last), Hi: p.Scope.Max(origin, last).Add(own.Size)})
	}
	p.sums = append(p.sums, sum)
	return true
}

// isInFactorisation reports whether the nest is a row or a column of an affine one around it, which can be run as products.
func (p *plan) isInFactorisation(f *planning.Facts) bool {
	around := p.rows.Parent
	if around == nil || !seq.Any(p.rows.Instrs(), func(in *ssa.Instr) bool { return recur.IsStore(in) && around.Moves(in.Address()) }) {
		return false
	}
	_, err := f.Affine(around)
	return err == nil
}

// hasChain reports whether each term waits for the one before, through memory or a sum that must keep its order.
func (p *plan) hasChain(f *planning.Facts) bool {
	ordered := func(phi *ssa.Instr) bool {
		step := ssa.Match(phi.ValueFrom(p.terms.Latch()), ssa.OpFAdd, ssa.OpFSub, ssa.OpFMul, ssa.OpCall, ssa.OpSelect)
		return phi.Type().IsFloat() && !f.Reassociate && step != nil && !step.Flags.Has(ssa.Reassoc)
	}
	return len(p.sums) > 0 || slices.ContainsFunc(p.Variables(p.terms), ordered)
}
