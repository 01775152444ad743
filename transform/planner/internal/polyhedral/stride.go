package polyhedral

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/internal/system/isl"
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
