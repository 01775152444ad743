package scop

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// An Access is a load or a store.
type Access struct {
	*depend.Access
	Array int // its index in Scop.Arrays
	// Direct says that the address is Poly bytes after Base, and so need not be computed as it was.
	Direct bool

	// Only arrays that are written have subscripts, as only they have dependences. The access is to
	// width consecutive elements of the last dimension.
	subscripts []scev.Poly
	width      int64
}

// Subscripts returns those of an access to an array that is written, and else nil. Accesses that differ in any are apart.
func (a *Access) Subscripts() []scev.Poly { return a.subscripts }

// Access returns the model of a load or store, and nil for any other instruction.
func (s *Scop) Access(in *ssa.Instr) *Access { return s.accesses[in] }

func (s *Scop) findAccesses() error {
	var all []*depend.Access
	errno := false
	for in := range ssa.InstrsOf(s.Scope.Blocks) {
		if errno = errno || s.setsErrno(in); in.Address() != nil {
			all = append(all, depend.AccessesOf(s.Scope, in)...)
		}
	}
	if errno {
		if err := depend.TouchesErrno(all, s.Scope.Alias); err != nil {
			return err
		}
	}
	s.Arrays, s.accesses = depend.Group(all), map[*ssa.Instr]*Access{}
	for i, array := range s.Arrays {
		var accesses []*Access
		for _, a := range array.Accesses {
			direct := !a.Anywhere && a.Poly.Known() && (array.Rows || array.Base.Invariant()) && s.Assume(a.Needs...)
			s.accesses[a.Instr] = &Access{Access: a, Array: i, Direct: direct}
			accesses = append(accesses, s.accesses[a.Instr])
			if array.Written() && (!direct || array.Rows && !s.knowsRow(a)) {
				return notAffine(a)
			}
		}
		if array.Written() && !s.subscript(array, accesses) {
			return notAffine(array.Accesses[0])
		}
	}
	return nil
}

func (s *Scop) knowsRow(a *depend.Access) bool {
	return isPrefix(s.Scope.LoopsAround(a.Row.Instr.Block()), s.Scope.LoopsAround(a.Instr.Block())) && s.Assume(a.Row.Needs...)
}

func notAffine(a *depend.Access) error {
	return fmt.Errorf("the subscripts of %s%s are not affine in the loop counters", a.Name(), srcname.OnLine(a.Instr))
}

// subscript finds the shape of an array, and the subscripts of each access in it.
func (s *Scop) subscript(array *depend.Array, accesses []*Access) bool {
	if array.Rows {
		var unit int64
		for _, a := range accesses {
			unit = arith.GCD(unit, a.Row.Poly.Content())
		}
		for _, a := range accesses {
			row, _ := a.Row.Poly.DivMod(scev.Const(unit))
			a.subscripts = append(a.subscripts, row)
		}
	}
	offsets := seq.Map(accesses, func(a *Access) scev.Poly { return a.Poly })
	for peeled := true; peeled; {
		peeled = slices.ContainsFunc(strideCandidates(offsets, accesses), func(stride scev.Poly) bool { return s.peel(stride, offsets, accesses) })
	}
	var unit int64
	for i, a := range accesses {
		unit = arith.GCD(arith.GCD(unit, offsets[i].Content()), a.Size.Content())
	}
	for i, a := range accesses {
		last, _ := offsets[i].DivMod(scev.Const(unit))
		a.subscripts, a.width = append(a.subscripts, last), a.Size.Content()/unit
		if slices.ContainsFunc(a.subscripts, func(p scev.Poly) bool { return !isAffine(p) }) {
			return false
		}
	}
	return true
}

// strideCandidates lists what may be the size of the outermost dimension left, the largest first.
func strideCandidates(offsets []scev.Poly, accesses []*Access) []scev.Poly {
	const narrowest = 8 // elements; isl copes with smaller multiples as they are
	var list []scev.Poly
	for i, offset := range offsets {
		for _, stride := range offset.Strides() {
			n, constant := stride.Const()
			if (!constant || n >= narrowest*accesses[i].Size.Content()) && !slices.ContainsFunc(list, stride.Equal) {
				list = append(list, stride)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b scev.Poly) int {
		return slices.Compare([]int64{int64(len(lead(b).Atoms)), lead(b).Coef}, []int64{int64(len(lead(a).Atoms)), lead(a).Coef})
	})
	// A diagonal has a stride close to that of the rows. The true one leaves the simpler subscripts.
	for rest := list; len(rest) > 0; {
		head, n := lead(rest[0]), 1
		for n < len(rest) && len(lead(rest[n]).Atoms) == len(head.Atoms) && 2*lead(rest[n]).Coef > head.Coef {
			n++
		}
		slices.SortStableFunc(rest[:n], func(a, b scev.Poly) int { return termsLeft(offsets, a) - termsLeft(offsets, b) })
		rest = rest[n:]
	}
	return list
}

func lead(p scev.Poly) scev.Term { return p.Terms()[len(p.Terms())-1] }

func termsLeft(offsets []scev.Poly, stride scev.Poly) int {
	count := 0
	for _, offset := range offsets {
		count += len(offset.Sub(offset.Quotient(stride).Mul(stride)).Terms())
	}
	return count
}

// peel takes a dimension of the given stride off every offset, if each then stays within its row:
// a[i*n + j] is a[i][j] as long as 0 <= j < n, which is tested at run time.
func (s *Scop) peel(stride scev.Poly, offsets []scev.Poly, accesses []*Access) bool {
	rows, rests := make([]scev.Poly, len(offsets)), make([]scev.Poly, len(offsets))
	var needs []scev.Need
	for i, a := range accesses {
		quotient := offsets[i].Quotient(stride)
		fits := func(shift int64) bool { // the division cannot tell a[i][n-1] from a[i+1][-1]
			rows[i] = quotient.Plus(shift)
			rests[i] = offsets[i].Sub(rows[i].Mul(stride))
			within := []scev.Need{{Poly: rests[i], At: a.Instr.Block()}, {Poly: stride.Sub(a.Size).Sub(rests[i]), At: a.Instr.Block()}}
			conditions, ok := s.Scope.Require(within)
			if ok = ok && s.Scope.Likely(conditions...); ok {
				needs = append(needs, within...)
			}
			return ok
		}
		if !isAffine(quotient) || !slices.ContainsFunc([]int64{0, -1, 1}, fits) {
			return false
		}
	}
	if slices.EqualFunc(rests, offsets, scev.Poly.Equal) || !s.Assume(needs...) {
		return false
	}
	for i, a := range accesses {
		a.subscripts, offsets[i] = append(a.subscripts, rows[i]), rests[i]
	}
	return true
}
