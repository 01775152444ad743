package interval

// This file finds the coordinates, and shows that a cell depends only on the intervals inside it.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
)

// A triangle has the cells (i, j) with first <= i, j < end and j - i >= shortest. A cell's splits are the k from i up to j.
type triangle struct {
	i, j       scev.Poly // in the counters
	counters   [3]linear
	first, end scev.Poly
	shortest   int64
	// closed says that no other bound cuts off a corner.
	closed []scev.Need
}

// A linear has invariant coefficients for i, j and k, and then a constant term.
type linear [4]scev.Poly

const (
	byI = iota
	byJ
	byK
	rest
)

// farthest bounds the constant distances between cells.
const farthest = 7

func (l linear) plus(times scev.Poly, other linear) linear {
	for n := range l {
		l[n] = l[n].Add(times.Mul(other[n]))
	}
	return l
}

// slopes returns the coefficients of i and j, if they are constants.
func (l linear) slopes() (slopes [2]int64, ok bool) {
	i, okI := l[byI].Const()
	j, okJ := l[byJ].Const()
	return [2]int64{i, j}, okI && okJ
}

func (p *plan) counterAtoms() [3]*scev.Atom {
	return [3]*scev.Atom{p.Scope.Counter(p.rows), p.Scope.Counter(p.cells), p.Scope.Counter(p.splits)}
}

// inCounters writes a polynomial as a linear in the three counters.
func (p *plan) inCounters(x scev.Poly) (l linear, ok bool) {
	for n, counter := range p.counterAtoms() {
		l[n], x = x.Split(counter)
	}
	l[rest] = x
	return l, !slices.ContainsFunc(l[:], func(c scev.Poly) bool { return !c.Valid() || !c.Invariant() })
}

// linear writes a polynomial in the coordinates of a triangle.
func (p *plan) linear(t *triangle, x scev.Poly) (linear, bool) {
	by, ok := p.inCounters(x)
	l := linear{rest: by[rest]}
	for n, counter := range t.counters {
		l = l.plus(by[n], counter)
	}
	return l, ok
}

// triangles lists the coordinates in which the nest goes over a triangle, from the short intervals to the long ones.
func (p *plan) triangles() (found []triangle) {
	length := p.Scope.Count(p.splits).Trips
	by, ok := p.inCounters(length)
	l, constant := by.slopes()
	if !ok || !constant {
		return nil
	}
	atoms, c := p.counterAtoms(), scev.Const
	for _, a := range [][2]int64{{-1, 0}, {0, 1}, {0, -1}, {-1, 1}, {-1, -1}, {1, -1}} {
		b := [2]int64{a[0] + l[0], a[1] + l[1]}
		det := a[0]*b[1] - a[1]*b[0]
		// These are the steps of the counters to the cells (i + 1, j) and (i, j - 1), which must come earlier.
		below, left := []int64{det * b[1], -det * b[0]}, []int64{det * a[1], -det * a[0]}
		if det*det != 1 || slices.Compare(below, []int64{0, 0}) >= 0 || slices.Compare(left, []int64{0, 0}) >= 0 {
			continue
		}
		t := triangle{i: atoms[0].Poly().Times(a[0]).Add(atoms[1].Poly().Times(a[1]))}
		t.j = t.i.Add(length)
		for n := range 2 {
			t.counters[n] = linear{byI: c(below[n]), byJ: c(-left[n]), rest: by[rest].Times(left[n])}
		}
		if t.counters[2] = (linear{byI: c(-1), byK: c(1)}); p.findBounds(&t) {
			found = append(found, t)
		}
	}
	return found
}

// findBounds reports whether three of the four bounds of the outer loops are the sides of a triangle.
func (p *plan) findBounds(t *triangle) bool {
	atoms := p.counterAtoms()
	sides := map[[2]int64]linear{}
	for _, bound := range []scev.Poly{
		atoms[0].Poly(), p.Scope.Count(p.rows).Trips.Plus(-1).Sub(atoms[0].Poly()),
		atoms[1].Poly(), p.Scope.Count(p.cells).Trips.Plus(-1).Sub(atoms[1].Poly()),
	} {
		side, ok := p.linear(t, bound)
		slopes, constant := side.slopes()
		if _, twice := sides[slopes]; !ok || !constant || twice {
			return false
		}
		sides[slopes] = side
	}
	take := func(i, j int64) (scev.Poly, bool) {
		side, ok := sides[[2]int64{i, j}]
		delete(sides, [2]int64{i, j})
		return side[rest], ok
	}
	top, hasTop := take(1, 0)
	right, hasRight := take(0, -1)
	diagonal, hasDiagonal := take(-1, 1)
	shortest, constant := diagonal.Neg().Const()
	if !hasTop || !hasRight || !hasDiagonal || !constant || max(shortest, -shortest) > farthest {
		return false
	}
	t.first, t.end, t.shortest = top.Neg(), right.Plus(1), shortest
	for _, other := range sides { // there is one
		for _, corner := range [][2]scev.Poly{{t.first, right}, {t.first, t.first.Plus(shortest)}, {right.Plus(-shortest), right}} {
			room := other[byI].Mul(corner[0]).Add(other[byJ].Mul(corner[1])).Add(other[rest])
			t.closed = append(t.closed, scev.Need{Poly: room, At: p.rows.Header})
		}
	}
	return true
}

// A read says which cell an access is to: (i + down, j - left), where its part may put another coordinate for i or j.
type read struct {
	part       part
	down, left int64
}

type part uint8

const (
	whole       part = iota
	firstPart        // (i, k)
	secondPart       // (k, j)
	endOfRow         // (i, i)
	endOfColumn      // (j, j)
)

var coordinates = [...][2]int{whole: {byI, byJ}, firstPart: {byI, byK}, secondPart: {byK, byJ}, endOfRow: {byI, byI}, endOfColumn: {byJ, byJ}}

// A place is the offset of a row's pointer in its table, if there is one, and the offset from there.
type place [2]linear

func (p *plan) placeOf(a *depend.Access) (at place, ok bool) {
	at[1], ok = p.linear(&p.triangle, a.Poly)
	if a.Row != nil && ok {
		at[0], ok = p.linear(&p.triangle, a.Row.Poly)
	}
	return at, ok
}

// moved returns the place of the cell that is read, given that of the cell itself.
func (at place) moved(r read) place {
	for n, l := range at {
		at[n] = linear{rest: l[rest].Add(l[byI].Times(r.down)).Sub(l[byJ].Times(r.left))}
		for from, to := range coordinates[r.part] {
			at[n][to] = at[n][to].Add(l[from])
		}
	}
	return at
}

func (at place) equal(other place) bool {
	return slices.EqualFunc(at[0][:], other[0][:], scev.Poly.Equal) && slices.EqualFunc(at[1][:], other[1][:], scev.Poly.Equal)
}

// own returns the store that says where the cells of a table lie, or nil.
func (p *plan) own(table *depend.Array) *depend.Access {
	return seq.Find(slices.Values(table.Accesses), func(a *depend.Access) bool { return a.Write && p.cells.Defines(a.Instr) })
}

// findReads reports whether each cell writes only itself, and reads only the cells inside it.
func (p *plan) findReads() bool {
	p.reads = map[*depend.Access]read{}
	splits := false
	for _, table := range seq.Keep(p.Arrays, (*depend.Array).Written) {
		own := p.own(table)
		if own == nil {
			return false
		}
		cell, ok := p.placeOf(own)
		if !ok || !cell[0][byK].IsZero() || !cell[1][byK].IsZero() {
			return false
		}
		for _, a := range table.Accesses {
			r, ok := p.readBy(a, cell)
			if !ok || a.Instr.AccessType() != own.Instr.AccessType() {
				return false
			}
			p.reads[a], splits = r, splits || r.part == firstPart || r.part == secondPart
		}
	}
	return splits
}

func (p *plan) readBy(a *depend.Access, cell place) (read, bool) {
	at, ok := p.placeOf(a)
	if !p.cells.Defines(a.Instr) {
		return p.diagonalWrite(a, cell)
	}
	for part := range secondPart + 1 {
		for n := range int64((farthest + 1) * (farthest + 1)) {
			if r := (read{part, n / (farthest + 1), n % (farthest + 1)}); ok && cell.moved(r).equal(at) {
				// At the first split, the second part may be the cell itself.
				itself := r.part == secondPart && r.down+r.left == 0
				return r, !itself && (!a.Write || r == read{}) && (r.part == whole || p.splits.Defines(a.Instr))
			}
		}
	}
	return read{}, false
}

// diagonalWrite accepts a store before the cells of a row or a column, to a cell in it that is too short for the triangle. Only
// later cells read that, so all such stores can be made first.
func (p *plan) diagonalWrite(a *depend.Access, cell place) (read, bool) {
	at, ok := p.placeOf(a)
	outer, _ := p.counters[0].slopes()
	for n := int64(1); n <= farthest && ok && a.Write && outer[byI]*outer[byJ] == 0; n++ {
		r := read{part: endOfRow, left: n - p.shortest}
		if outer[byI] == 0 {
			r = read{part: endOfColumn, down: n - p.shortest}
		}
		if cell.moved(r).equal(at) {
			return r, true
		}
	}
	return read{}, false
}

// cellsDiffer makes sure that the accesses to a table are where their polynomials say, and that no two cells share a byte.
func (p *plan) cellsDiffer(table *depend.Array) bool {
	if slices.ContainsFunc(table.Accesses, func(a *depend.Access) bool { return !p.Placed(a) }) {
		return false
	}
	own := p.own(table)
	cell, _ := p.placeOf(own)
	size, _ := own.Size.Const()
	independent := func(row, column linear) bool {
		r, okRow := row.slopes()
		c, okColumn := column.slopes()
		return okRow && okColumn && r[0]*c[1] != r[1]*c[0] && c[0]%size == 0 && c[1]%size == 0
	}
	if table.Rows { // whose own check keeps them apart
		return independent(cell[0], cell[1])
	}
	const widestElement = 64
	for _, stride := range []scev.Poly{cell[1][byI].Abs(), cell[1][byJ].Abs()} {
		if stride.IsZero() || stride.Plus(-widestElement-1).Negative() {
			continue
		}
		row := linear{byI: cell[1][byI].Quotient(stride), byJ: cell[1][byJ].Quotient(stride)}
		for _, n := range []int{byI, byJ} { // a column may also count down
			if left, _ := cell[1][n].Sub(row[n].Mul(stride)).Const(); left > widestElement {
				row[n] = row[n].Plus(1)
			}
		}
		if column := cell[1].plus(stride.Neg(), row); independent(row, column) {
			return p.fitRow(table, row, stride)
		}
	}
	return false
}

// fitRow makes sure that each access to a table and each store lie within one stride, apart from their rows.
func (p *plan) fitRow(table *depend.Array, row linear, stride scev.Poly) bool {
	values := [...]scev.Poly{p.i, p.j, p.i.Add(p.Scope.Counter(p.splits).Poly())}
	column := func(a *depend.Access) scev.Poly {
		r := p.reads[a]
		i, j := values[coordinates[r.part][0]], values[coordinates[r.part][1]]
		return a.Poly.Sub(stride.Mul(row[byI].Mul(i.Plus(r.down)).Add(row[byJ].Mul(j.Plus(-r.left)))))
	}
	for _, store := range seq.Keep(table.Accesses, func(a *depend.Access) bool { return a.Write }) {
		lowest, okLow := p.Scope.Lower(column(store), store.Instr.Block())
		highest, okHigh := p.Scope.Upper(column(store), store.Instr.Block())
		var needs []scev.Need
		for _, given := range slices.Concat(lowest.Given, highest.Given) {
			needs = append(needs, scev.Need{Poly: given, At: p.rows.Header})
		}
		for _, a := range table.Accesses {
			for _, apart := range []scev.Poly{column(a).Sub(lowest.Poly), highest.Poly.Sub(column(a))} {
				needs = append(needs, scev.Need{Poly: stride.Sub(a.Size).Sub(apart), At: a.Instr.Block()})
			}
		}
		if !okLow || !okHigh || !p.Assume(needs...) {
			return false
		}
	}
	return true
}
