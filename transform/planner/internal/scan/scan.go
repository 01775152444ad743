// Package scan runs a row of dynamic programming in vectors.
//
// In edit distances and alignments, a cell is the best of its left neighbour plus a cost, and of what the rows before give. Such
// steps compose to one of the same form, so a vector of cells is a prefix scan (Blelloch, Prefix Sums and Their Applications, 1990).
//
//	for (j = 1; j <= m; j++)                    for (J = each vector of j) {
//	  d[j] = min(d[j-1] + 1, f(up, j));    →      x = scan(d[first of J - 1], 1, f(up, J));
//	                                              if (x != min(shifted(x) + 1, f(up, J))) break;
//	                                              d[J] = x;
//	                                            }
//
// The scan is only a guess. Each lane then does its iteration as written, on its neighbour's guess, and if all get what was guessed,
// all are right by induction. So no overflow or rounding of the scan can change a result, and the original goes on where it fails.
//
// A row that reads its own cells at a distance from the data, as a knapsack's does, needs no scan but only a test of that distance.
package scan

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

// Anywhere is the candidate, for a row that has no loop around it to give way to.
var Anywhere = &planning.Candidate{Takes: takes, Propose: propose, Quick: true}

// ForCPU gives way to a loop that will get threads.
var ForCPU = recur.Yielding(Anywhere, nil)

const (
	// leastCycles pays for the call and the checks of a row.
	leastCycles = 300
	leastLanes  = 8
	// gainPerLane is what a scan keeps of the width of its vectors.
	gainPerLane = 0.3
)

var (
	errNoRow    = errors.New("it is no row of dynamic programming")
	errCarries  = errors.New("its iterations depend on each other in ways that lanes cannot follow")
	errNoScan   = errors.New("its recurrence is no choice of the best among sums")
	errTooSmall = errors.New("its rows or its vectors are too short")
)

type plan struct {
	*recur.Nest
	*recur.Formulas
	// stores are the Updates of elements, and variables all that an iteration takes from the one before.
	stores    []recur.Update
	variables []*variable
	// kept are the variables that live in memory, as a global best score does. They follow the phis.
	kept []*recur.Node
	// steps say how the variables are guessed, in that order.
	steps []step
	// gaps are the distances from each store to the other accesses of its array, along the row.
	gaps []gap
	// laneBytes is the size of the widest type that is scanned or stored.
	laneBytes int64
}

// A variable is a phi, an element that does not move, or the element that the iteration before has written.
type variable struct{ old, next *recur.Node }

// A gap must be at least a vector, or else at most minus one element. Between two stores it must be a vector either way.
type gap struct {
	bytes scev.Poly
	size  int64
	both  bool
}

func takes(f *planning.Facts, l *loops.Loop) bool {
	return f.Machine.VectorBytes > 0 && !f.Func.Attrs.Has("noimplicitfloat") && len(l.Children) == 0 && l.Parent != nil &&
		seq.Any(l.Instrs(), recur.IsStore)
}

func propose(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	nest, err := recur.Open(f, l)
	if err != nil {
		return nil, err
	}
	p := &plan{Nest: nest}
	if p.Formulas, err = nest.Formulas(l, nil); err != nil {
		return nil, err
	}
	if !p.findVariables() || len(p.stores) == 0 {
		return nil, errCarries
	}
	if !p.findSteps() {
		return nil, errNoScan
	}
	if !p.isRow() {
		return nil, errNoRow
	}
	if err := finding.All(planning.Regrouped(l), p.Separate(p.Arrays)); err != nil {
		return nil, err
	}
	if recur.HasFloats(p.All()) {
		p.Checks.Others = append(p.Checks.Others, depend.UsualEnvironment{})
	}
	version, machines := p.Version(leastCycles), p.Machines()
	widest := p.lanesOf(machines[len(machines)-1])
	tooNear := func(g gap) bool { return g.clear(widest)[0].Negative() && g.clear(widest)[1].Negative() }
	if slices.ContainsFunc(p.gaps, tooNear) || !f.NoCostModel && widest < leastLanes || p.TooShort(version, leastCycles) {
		return nil, errTooSmall
	}
	version.Require, version.Code, version.Unsure = func(e *emit.Emitter) { p.require(e, widest) }, p.write, true
	return &planning.Plan{Version: version, Gain: max(gainPerLane*float64(widest), 2), Verdict: func(*loops.Loop) *finding.Finding {
		how := "by a prefix scan of its recurrence"
		if !p.scans() {
			how = "if what it reads of its own array is far enough"
		}
		return finding.Of(finding.Loop, finding.Optimised, "loop vectorised, ", how).If(append([]string{"it has enough work"}, p.Conditions()...)...)
	}}, nil
}

func (p *plan) lanesOf(m machine.Machine) int64 { return m.VectorBytes / p.laneBytes }

func (p *plan) sizeOf(t *ssa.Type) int64 { return p.Loop.Header.Func().Module().Layout.Size(t) }

// clear returns two polynomials, of which one must not be negative.
func (g gap) clear(lanes int64) [2]scev.Poly {
	if g.both {
		return [2]scev.Poly{g.bytes.Plus(-lanes * g.size), g.bytes.Neg().Plus(-lanes * g.size)}
	}
	return [2]scev.Poly{g.bytes.Plus(-lanes * g.size), g.bytes.Neg().Plus(-g.size)}
}

// slope returns by how much a polynomial grows in each iteration, if that is invariant.
func (p *plan) slope(x scev.Poly) (scev.Poly, bool) {
	slope, rest := x.Split(p.Scope.Counter(p.Loop))
	return slope, slope.Invariant() && rest.Invariant()
}

// direction returns 1 or -1 for an element that moves to a neighbour in each iteration, and else 0.
func (p *plan) direction(element *recur.Node) int64 {
	slope, ok := p.slope(element.Access.Poly)
	if step, constant := slope.Const(); ok && constant && max(step, -step) == p.sizeOf(element.Type) {
		return step / p.sizeOf(element.Type)
	}
	return 0
}

// findVariables reports whether an iteration depends on the earlier ones only through variables, or across a gap.
func (p *plan) findVariables() bool {
	phis := len(p.Variables(p.Loop))
	for _, u := range p.Updates[:phis] {
		p.variables = append(p.variables, &variable{u.Old, u.New})
	}
	for _, u := range p.Updates[phis:] {
		if !u.Old.Access.Poly.Invariant() {
			p.stores = append(p.stores, u)
		} else if p.variables, p.kept = append(p.variables, &variable{u.Old, u.New}), append(p.kept, u.Old); !p.canKeep(u.Old) {
			return false
		}
	}
	for _, store := range p.stores {
		way, size, array := p.direction(store.Old), p.sizeOf(store.Old.Type), p.ArrayOf(store.Old.Access)
		if p.laneBytes = max(p.laneBytes, size); way == 0 || array.Rows {
			return false
		}
		for _, other := range recur.Parts(append(p.All(), seq.Map(p.stores, func(u recur.Update) *recur.Node { return u.Old })...)...) {
			if other.Kind != recur.Element || other == store.Old || p.ArrayOf(other.Access) != array {
				continue
			}
			written := slices.ContainsFunc(p.stores, func(u recur.Update) bool { return u.Old == other })
			switch bytes := store.Old.Access.Poly.Sub(other.Access.Poly).Times(way); {
			case p.direction(other) != way || other.Type != store.Old.Type:
				return false
			case !bytes.Equal(scev.Const(size)) || written:
				p.gaps = append(p.gaps, gap{bytes, size, written})
			case store.When != p.True && p.Loaded(store.Old) != p.True:
				return false
			default:
				p.variables = append(p.variables, &variable{other, store.New})
			}
		}
	}
	olds := seq.Map(p.variables, func(v *variable) *recur.Node { return v.old })
	return !slices.ContainsFunc(p.All(), func(n *recur.Node) bool { return !slices.Contains(olds, n) && !p.canCompute(n, olds) })
}

// canKeep reports whether an element that does not move can be loaded before the row, and is all that the loop accesses of its bytes.
func (p *plan) canKeep(element *recur.Node) bool {
	own := element.Access
	overlaps := func(a *depend.Access) bool {
		after := a.Poly.Sub(own.Poly)
		return !after.IsZero() && !after.Sub(own.Size).NonNegative() && !after.Neg().Sub(a.Size).NonNegative()
	}
	exists := p.Loaded(element) == p.True || p.Scope.Alias.Dereferenceable(own.Instr.Address(), p.sizeOf(element.Type), 1)
	return exists && own.Row == nil && !slices.ContainsFunc(p.ArrayOf(own).Accesses, overlaps)
}

// canCompute reports whether lanes can compute a node before they have the variables, if it is a load or an index.
func (p *plan) canCompute(n *recur.Node, variables []*recur.Node) bool {
	switch {
	case n.IsLoad() && (n.Uses(variables...) || p.Loaded(n).Uses(variables...)):
		return false
	case n.Kind == recur.Element:
		_, ok := p.slope(n.Access.Poly)
		return ok && n.Access.Row == nil
	case n.Kind == recur.Index:
		_, ok := p.slope(n.Poly)
		return ok
	}
	return true
}

// isRow reports whether the loop has what keeps LLVM's vectors from dynamic programming: a minimum or a maximum of what it has just
// stored, or a read of its own array at a distance that was loaded.
func (p *plan) isRow() bool {
	for _, s := range p.steps {
		if s.winner != "" && slices.ContainsFunc(p.stores, func(u recur.Update) bool { return u.New.Uses(s.old) }) {
			return true
		}
	}
	return !p.scans() && slices.ContainsFunc(p.gaps, func(g gap) bool {
		terms := g.bytes.Terms()
		return len(terms) == 1 && len(terms[0].Atoms) == 1 && max(terms[0].Coef, -terms[0].Coef) == g.size && !g.both &&
			ssa.Match(terms[0].Atoms[0].Value, ssa.OpLoad) != nil
	})
}

func (p *plan) scans() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.form != nil })
}
