package polyhedral

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// A direction is a step in the counters of a statement.
type direction []int64

// freeDirections returns a basis of the steps that change neither the loops around nor the rows.
func freeDirections(st *scop.Statement, outer []*loop, rows ...isl.Row) []direction {
	rows = slices.Clone(rows)
	for _, l := range outer {
		if l.tile == 0 {
			rows = append(rows, l.row)
		}
	}
	basis := make([]direction, len(st.Loops))
	for i := range basis {
		basis[i] = make(direction, len(st.Loops))
		basis[i][i] = 1
	}
	for _, row := range rows {
		change := func(d direction) (sum int64) {
			for i, n := range row[st.Name].Coefs {
				sum += n * d[i]
			}
			return sum
		}
		i := slices.IndexFunc(basis, func(d direction) bool { return change(d) != 0 })
		if i < 0 {
			continue
		}
		pivot := basis[i]
		basis = slices.Delete(basis, i, i+1)
		for _, d := range basis {
			own, common := change(d), int64(0)
			for k := range d {
				d[k] = d[k]*change(pivot) - pivot[k]*own
				common = arith.GCD(common, d[k])
			}
			for k := range d {
				d[k] /= common
			}
		}
	}
	return basis
}

// freedom counts the loops that a statement needs inside these.
func freedom(st *scop.Statement, outer []*loop, rows ...isl.Row) int {
	return len(freeDirections(st, outer, rows...))
}

// along returns the step of a statement in rows[i] alone, or nil if there is not exactly one.
func along(st *scop.Statement, outer []*loop, rows []isl.Row, i int) direction {
	free := freeDirections(st, outer, slices.Delete(slices.Clone(rows), i, i+1)...)
	if len(free) != 1 || freedom(st, outer, rows...) != 0 {
		return nil
	}
	return free[0]
}

// A motion is how far an access moves in memory with one step.
type motion uint8

const (
	still motion = iota
	near         // to a neighbouring element
	far
)

// A touch is one access of a statement, to an array or to a variable.
type touch struct {
	line  int // the same for accesses that are close enough to share a cache line
	write bool
	moves func(direction) motion
}

func neighbours(a, b *scop.Access) bool { return a == b || cost.Neighbours(a.Expr, b.Expr) }

func touches(st *scop.Statement) []touch {
	var list []touch
	for _, a := range st.Accesses {
		list = append(list, touch{slices.IndexFunc(st.Accesses, func(other *scop.Access) bool { return neighbours(a, other) }), a.Write,
			func(d direction) motion {
				bytes, constant := st.Stride(a.Poly, d).Const()
				switch {
				case !a.Direct || !constant || a.Row != nil && !st.Stride(a.Row.Poly, d).IsZero():
					return far
				case bytes == 0:
					return still
				case max(bytes, -bytes) <= 4*a.Size.Content():
					return near
				}
				return far
			}})
	}
	for i, t := range slices.Concat(st.Reads, st.Writes) {
		list = append(list, touch{-1 - i, i >= len(st.Reads), func(d direction) motion {
			m := still
			for k, l := range slices.Backward(t.Variable.Loops) {
				switch {
				case d[slices.Index(st.Loops, l)] == 0:
				case k == len(t.Variable.Loops)-1:
					m = near
				default:
					m = far
				}
			}
			return m
		}})
	}
	return list
}

func accessMoves(st *scop.Statement, a *scop.Access, d direction) bool {
	return !st.Stride(a.Poly, d).IsZero() || a.Row != nil && !st.Stride(a.Row.Poly, d).IsZero()
}

// cellSteps returns how each of the counters that choose a variable's cell moves.
func cellSteps(st *scop.Statement, v *scop.Variable, d direction) []int64 {
	return seq.Map(v.Loops, func(l *loops.Loop) int64 { return d[slices.Index(st.Loops, l)] })
}

// instrsOf lists the instructions of a statement that has no branches.
func instrsOf(st *scop.Statement) []*ssa.Instr {
	own := seq.Filter(ssa.InstrsOf(st.Blocks), func(in *ssa.Instr) bool { return in.Op != ssa.OpPhi && !in.Op.IsTerminator() })
	return slices.Concat(st.Prelude, own)
}

// changing finds the values of such a statement that change with any of some steps.
func changing(s *scop.Scop, st *scop.Statement, steps ...direction) map[ssa.Value]bool {
	set := map[ssa.Value]bool{}
	for _, d := range steps {
		for _, f := range st.Formulas {
			set[f.Phi] = set[f.Phi] || !st.Stride(f.Value.Poly, d).IsZero()
		}
		for _, t := range st.Reads {
			set[t.Value] = set[t.Value] || slices.ContainsFunc(cellSteps(st, t.Variable, d), nonZero)
		}
		for _, in := range instrsOf(st) {
			a := s.Access(in)
			set[in] = set[in] || a != nil && a.Direct && accessMoves(st, a, d) ||
				slices.ContainsFunc(s.Operands(in), func(v ssa.Value) bool { return set[v] })
		}
	}
	return set
}

// slope returns how much one of isl's expressions grows with an iterator, if that is a constant.
func slope(x *isl.Expr, iterator string) (n int64, constant bool) {
	if !mentions(x, iterator) {
		return 0, true
	}
	if x.Op == isl.Name {
		return 1, true
	}
	first, ok := slope(x.Args[0], iterator)
	last, also := slope(x.Args[len(x.Args)-1], iterator)
	switch constant = ok && also && len(x.Args) <= 2; {
	case x.Op == isl.Add:
		return first + last, constant
	case x.Op == isl.Sub:
		return first - last, constant
	case x.Op == isl.Minus:
		return -first, constant
	case x.Op == isl.Mul && x.Args[0].Op == isl.Number:
		return x.Args[0].Value * last, constant
	}
	return 0, false
}

// stepOf returns the step that a statement takes with an iteration of one of isl's loops, or nil if that varies.
func stepOf(call *isl.Call, n *isl.For) direction {
	d := make(direction, len(call.Args))
	for i, arg := range call.Args {
		var constant bool
		if d[i], constant = slope(arg, n.Iterator); !constant {
			return nil
		}
	}
	return d
}
