package polyhedral

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// This file judges a plan.

// shortLoop is the most iterations that LLVM unrolls away, and the fewest that are worth vectorising.
const shortLoop = 8

// heavy lists the statements that are nested deepest, and so do nearly all the work.
func (p *plan) heavy() []*scop.Statement { return level{statements: p.Statements}.deepest() }

// promising reports whether a statement has what a new order could improve, which spares isl the many
// nests that only sweep over their arrays once.
func (p *plan) promising(independent func(*loops.Loop) bool) bool {
	return slices.ContainsFunc(p.heavy(), func(st *scop.Statement) bool {
		long := slices.DeleteFunc(slices.Clone(st.Loops), func(l *loops.Loop) bool { return p.Scope.Count(l).Trips.Plus(-shortLoop).Negative() })
		if len(long) < len(st.Loops) && len(long) < 3 {
			return false
		}
		return p.sharesArrays() || slices.ContainsFunc(touches(st), func(t touch) bool { return !sweeps(t, len(st.Loops)) }) ||
			!independent(st.Loops[0])
	})
}

// findProducts notes the statements that have the form of one, unless they are sure to be thin.
func (p *plan) findProducts(always bool) {
	p.products = map[*scop.Statement]*product{}
	if p.gpu || p.machine.VectorBytes == 0 {
		return
	}
	for _, st := range p.Statements {
		if found := productOf(p.Scop, st); found != nil && (always || !found.thin(false)) {
			p.products[st] = found
		}
	}
}

// thin reports whether a product has too few rows, columns or steps, given the answer for unknown ones.
func (p *product) thin(unknown bool) bool {
	points := 1.0
	for axis := range 3 {
		length, constant := p.length(axis)
		if !constant && !unknown {
			length = fewestPoints
		}
		if points *= float64(length); length < shortestSide {
			return true
		}
	}
	return points < fewestPoints
}

func (p *plan) mayBeThin() bool {
	return slices.ContainsFunc(p.Statements, func(st *scop.Statement) bool { return p.products[st] != nil && p.products[st].thin(true) })
}

// sweeps reports whether an access moves with every loop, and least with the innermost.
func sweeps(t touch, depth int) bool {
	for i := range depth {
		step := make(direction, depth)
		step[i] = 1
		if m := t.moves(step); m == still || i == depth-1 && m == far {
			return false
		}
	}
	return true
}

// sharesArrays reports whether two nests use one array, so that fusing them may save a pass over it.
func (p *plan) sharesArrays() bool {
	user := map[int]*loops.Loop{}
	for _, st := range p.heavy() {
		for _, a := range st.Accesses {
			if user[a.Array] != nil && user[a.Array] != st.Loops[0] {
				return true
			}
			user[a.Array] = st.Loops[0]
		}
	}
	return false
}

// pays reports whether the new order does more for some heavy statement than running one of its
// loops in parallel as it stands would.
func (p *plan) pays(independent func(*loops.Loop) bool) bool {
	return slices.ContainsFunc(p.heavy(), func(st *scop.Statement) bool {
		path := p.paths[st]
		parallel := slices.IndexFunc(path, isParallel)
		switch {
		case p.products[st] != nil:
			return true
		case !vectorisable(st) && !slices.ContainsFunc(path, func(l *loop) bool { return l.moved }) && independent(st.Loops[0]):
			return false // its calls take the time, and the outer loop can still be vectorised as it stands
		case !p.gpu && slices.ContainsFunc(path, p.staysScalar) && independent(st.Loops[0]):
			return false // as it stands, it can have vectors whose idle lanes raise nothing
		case parallel < 0:
			return slices.ContainsFunc(path, func(l *loop) bool { return l.moved }) && !slices.ContainsFunc(st.Loops, independent)
		case slices.ContainsFunc(path, func(l *loop) bool { return l.moved || l.tile != 0 }) || p.fused(st):
			return true
		}
		return !slices.ContainsFunc(st.Loops[:min(parallel+1, len(st.Loops))], independent)
	})
}

// staysScalar reports whether a loop was moved innermost and has arithmetic that may raise a flag under a
// condition on data.
func (p *plan) staysScalar(l *loop) bool {
	for _, st := range p.Statements {
		if !l.moved || len(st.Blocks) < 2 || !slices.Contains(p.paths[st], l) {
			continue
		}
		for _, b := range st.Blocks[1:] {
			if b != st.Last && slices.ContainsFunc(slices.Collect(b.Instrs()), emit.Raises) {
				return true
			}
		}
	}
	return false
}

// holdsBack reports whether the plan leaves serial a nest that could run in parallel by itself, as
// one with a reduction can.
func (p *plan) holdsBack(independent func(*loops.Loop) bool) bool {
	return slices.ContainsFunc(p.Nests, func(nest *loops.Loop) bool {
		own := level{statements: p.Statements}.only(func(st *scop.Statement) bool { return slices.Contains(st.Loops, nest) })
		return slices.ContainsFunc(own.deepest(), p.serial) && independent(nest)
	})
}

// vectorLengths lists the trip counts of the loops that the plan moves innermost for the heavy
// statements. If one is short at run time, the original order is the better.
func (p *plan) vectorLengths() []scev.Poly {
	var lengths []scev.Poly
	for _, st := range p.heavy() {
		for i, l := range p.paths[st] {
			if !l.moved {
				continue
			}
			for depth, step := range along(st, p.paths[st][:i], []isl.Row{l.row}, 0) {
				if most, ok := p.Scope.MostTrips(st.Loops[depth]); ok && step != 0 {
					lengths = append(lengths, most)
				}
			}
		}
	}
	return lengths
}

func isParallel(l *loop) bool { return l.parallel || l.wavefront }

func (p *plan) serial(st *scop.Statement) bool { return !slices.ContainsFunc(p.paths[st], isParallel) }

// fused reports whether a statement now shares a loop with one from another nest.
func (p *plan) fused(st *scop.Statement) bool {
	return len(st.Loops) > 0 && len(p.paths[st]) > 0 && slices.ContainsFunc(p.Statements, func(other *scop.Statement) bool {
		return len(other.Loops) > 0 && other.Loops[0] != st.Loops[0] && slices.Contains(p.paths[other], p.paths[st][0])
	})
}
