package random

// Some passes wait for a whole shape that random statements would hardly ever make. The idioms are
// those shapes, with everything else about them left to chance.

import (
	"fmt"
	"slices"
)

func (k *kernel) idiom() string {
	return pick(k, k.product, k.product, k.stencil, k.stencil, k.pivoting, k.divergent)()
}

// plainLoop mostly counts up by one over [low, high).
func (k *kernel) plainLoop(i index, low, high, body string) string {
	if k.chance(12) {
		return block(k.loopHead(&i, low, high), body)
	}
	return block(fmt.Sprintf("for (%s %s = %s; %[2]s < %[4]s; %[2]s++)", pick(k, k.indexTypes...), i.name, low, high), body)
}

// sweep runs body over the whole of each index, the first outermost.
func (k *kernel) sweep(body string, indices ...index) string {
	for _, i := range slices.Backward(indices) {
		body = k.plainLoop(i, "0", i.size, body)
	}
	return body
}

// grid gives the indices of a matrix's rows and columns.
func (k *kernel) grid() (row, col index) {
	return index{name: "i", size: k.sizes[0]}, index{name: "j", size: k.sizes[len(k.sizes)-1]}
}

// elementwise gives the scope of one or two loops whose iterations each write their own element.
func (k *kernel) elementwise() scope {
	i, j := k.grid()
	s := scope{indices: []index{i, j}[:1+k.IntN(2)], target: k.productTarget(), tame: true}
	if s.target.layout == vector {
		s.indices = s.indices[:1]
	}
	return s
}

// factors are the two matrices of level 0, in either order.
func (k *kernel) factors() (a, b *array) {
	first := k.IntN(2)
	return k.arrays[1+first], k.arrays[2-first]
}

// product is a contraction: in any loop order, and at times transposed, triangular, batched or sliding.
func (k *kernel) product() string {
	i, j := k.grid()
	sum := index{name: "k", size: pick(k, k.sizes...)}
	sliding := k.chance(12)
	if sliding {
		sum.size = "p"
	}
	s := scope{target: k.productTarget()}
	inScalar := s.target.level == 0 && k.element != "unsigned" || k.chance(35)
	order := []index{i, j, sum}
	if inScalar {
		k.shuffle(order[:2])
	} else {
		k.shuffle(order)
	}
	if k.chance(10) {
		order = slices.Insert(order, 0, index{name: "l", size: "p"})
	}
	s.indices = order

	cell, term := k.transposable(s, s.target, i.name, j.name), k.productTerm(s, sliding)
	inner, outer := len(order)-1, len(order)-2
	loop := func(depth int, body string) string {
		low, high := "0", order[depth].size
		if !sliding && k.chance(45) {
			low, high = k.bounds(scope{indices: order[:depth]}, &order[depth])
		}
		return k.plainLoop(order[depth], low, high, body)
	}
	add := pick(k, " += ", " += ", " -= ")
	var body string
	switch {
	case inScalar:
		t := k.temporary("")
		body = lines(t.first+" = "+pick(k, "0", "0", cell)+";", loop(inner, t.use+add+term+";"), cell+" = "+k.stored(s.target, cell, t.use)+";")
	case order[inner] == sum && k.chance(50):
		body = lines(cell+pick(k, " = 0;", " *= beta;"), loop(inner, cell+add+term+";"))
	default:
		body = loop(inner, cell+add+term+";")
	}
	for depth := outer; depth >= 0; depth-- {
		body = loop(depth, body)
	}
	return body
}

func (k *kernel) shuffle(indices []index) {
	k.Shuffle(len(indices), func(a, b int) { indices[a], indices[b] = indices[b], indices[a] })
}

// productTarget is mostly a matrix other than the factors.
func (k *kernel) productTarget() *array {
	if k.chance(80) && k.arrays[3].layout != vector {
		return k.arrays[3]
	}
	return pick(k, k.arrays...)
}

func (k *kernel) transposable(s scope, a *array, row, col string) string {
	if k.chance(25) {
		row, col = col, row
	}
	return k.cell(s, a, row, col)
}

func (k *kernel) productTerm(s scope, sliding bool) string {
	a, b := k.factors()
	if k.chance(15) {
		b = a
	}
	if sliding {
		return k.cell(s, a, "i", "j + k") + " * " + k.cell(s, b, pick(k, "0", "i"), "k")
	}
	term := pick(k, "", "", "alpha * ") + k.transposable(s, a, "i", "k") + " * " + k.transposable(s, b, "k", "j")
	if k.chance(10) {
		term += " + " + k.cell(s, b, "i", "k") + " * " + k.cell(s, a, "j", "k")
	}
	return term
}

// stored is what a finished sum leaves in its cell.
func (k *kernel) stored(target *array, cell, sum string) string {
	if target.level == 0 {
		return k.squashed(sum)
	}
	return pick(k, sum, k.blend(sum, cell))
}

// pivoting updates a matrix in place from its row and column k, as in Floyd-Warshall and elimination.
func (k *kernel) pivoting() string {
	a, _ := k.factors()
	size := k.sizes[len(k.sizes)-1]
	pivot, i, j := index{name: "k", size: size}, index{name: "i", size: size}, index{name: "j", size: size}
	s := scope{indices: []index{pivot, i, j}}
	left, before := k.cell(s, a, "i", "k"), ""
	if k.chance(25) {
		t := k.temporary("")
		left, before = t.use, t.first+" = "+left+";\n"
	}
	row := before + k.plainLoop(j, pick(k, "0", "0", "0", "k", "k + 1"), size, k.relaxation(k.cell(s, a, "i", "j"), left, k.cell(s, a, "k", "j")))
	if k.chance(20) {
		row = block("if (i != k)", row)
	}
	step := k.plainLoop(i, pick(k, "0", "0", "k + 1"), size, row)
	if k.chance(20) {
		step = lines(k.rowExchange(s, a), step)
	}
	return k.sweep(step, pivot)
}

// relaxation changes the pivot's own row and column too, so their place in the order shows.
func (k *kernel) relaxation(cell, left, above string) string {
	path := fmt.Sprintf("(%s + %s)", left, above) + k.unlessUnsigned(" / 2")
	product := fmt.Sprintf("%s = alpha * %[1]s + beta * (1 - %s * %s) / 2;", cell, left, above)
	if k.element == "unsigned" {
		product = fmt.Sprintf("%s -= %s * %s;", cell, left, above)
	}
	return pick(k, product,
		fmt.Sprintf("%s = %s(%[1]s, %[3]s);", cell, pick(k, "MIN", "MAX"), path),
		fmt.Sprintf("if (%s < %s) %[2]s = %[1]s;", path, cell))
}

// rowExchange brings the row with the largest element of column k to row k.
func (k *kernel) rowExchange(s scope, a *array) string {
	i, j, best, t := s.indices[1], s.indices[2], k.fresh("best"), k.temporary("")
	own, other := k.cell(s, a, "k", "j"), k.cell(s, a, best, "j")
	return lines(
		fmt.Sprintf("%s %s = k;", k.sizeType, best),
		k.plainLoop(i, "k + 1", i.size, fmt.Sprintf("if (%s > %s) %s = i;", k.cell(s, a, "i", "k"), k.cell(s, a, best, "k"), best)),
		k.sweep(lines(t.first+" = "+own+";", own+" = "+other+";", other+" = "+t.use+";"), j))
}

// divergent gives each element an inner loop whose length or path depends on its data.
func (k *kernel) divergent() string {
	_, j := k.grid()
	s := k.elementwise()
	x, count := k.temporary(""), k.fresh("count")
	start := lines(x.first+" = "+k.read(s, 0)+";", "int "+count+" = 0;")
	inner := s.withIndex(index{name: "k", size: "(width - PAD)"}).withScalar(x.use, 0)
	body := lines(k.divergentStep(inner, x.use), count+"++;")
	key, going := "key["+pick(k, s.indices...).name+"]", x.use+" < "+k.read(s, 0)

	var loop string
	switch k.IntN(5) {
	case 0:
		loop = block("for (int k = 0; k < "+j.size+" && "+going+"; k++)", body)
	case 1:
		loop = block("for (int k = 0; k < "+key+"; k++)", body)
	case 2:
		loop = block("for (int k = "+key+"; k < key[i + 1]; k++)", body)
	case 3:
		exit := fmt.Sprintf("if (%s) %s;", pick(k, going, "k == i", k.condition(inner)), pick(k, "break", "continue"))
		loop = block("for (int k = 0; k < "+j.size+"; k++)", pick(k, lines(exit, body), lines(body, exit)))
	default:
		loop = lines("int k = 0;", block("do", body)+" while (++k < "+key+" && "+going+");")
	}
	result := k.blend(x.use, fmt.Sprintf("(%s)%s", k.element, count)+k.unlessUnsigned(" / 128"))
	return k.sweep(lines(start, loop, k.ownCell(s, s.target)+" = "+result+";"), s.indices...)
}

// divergentStep may hold a division that traps if it runs where the source skips it.
func (k *kernel) divergentStep(s scope, x string) string {
	step := fmt.Sprintf("%s = %s;", x, k.blend(x, k.value(s, 0, 2)))
	switch roll := k.IntN(100); {
	case roll < 30 && k.element == "unsigned":
		return lines(step, fmt.Sprintf("if (%s %% 4) %[1]s += %s / (%[1]s %% 4);", x, k.read(s, 0)))
	case roll < 50:
		return block("if ("+k.condition(s)+")", step)
	}
	return step
}

func (k *kernel) unlessUnsigned(text string) string {
	if k.element == "unsigned" {
		return ""
	}
	return text
}
