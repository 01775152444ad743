package random

import (
	"fmt"
	"strings"
)

// A border says what a stencil does where a neighbour would lie outside the grid.
type border int

const (
	skipped  border = iota // the loops keep to the interior
	clamped                // the nearest element stands in
	periodic               // the grid wraps round
	zeroed                 // zero stands in
)

// A stencil is the shape that all the sweeps of one time loop share.
type stencil struct {
	*kernel
	scope
	axes   []index
	border border
	reach  int
}

// stencil steps in time between two buffers, in one of the ways that programs do, or in place.
func (k *kernel) stencil() string {
	i, j := k.grid()
	time := index{name: "t", size: pick(k, "p", "p", k.sizes[0])}
	st := stencil{kernel: k, axes: pick(k, []index{j}, []index{i, j}, []index{i, j}), border: border(k.IntN(4)), reach: pick(k, 1, 1, 2)}
	st.indices = append([]index{time}, st.axes...)
	a, b := k.factors()
	switch roll := k.IntN(100); {
	case roll < 10:
		st.indices = st.axes
		return st.pass(a, b)
	case roll < 20:
		return k.sweep(st.pass(a, a), time)
	case roll < 35 || !a.isLike(b):
		back := k.sweep(st.at(a, 0, 0)+" = "+st.at(b, 0, 0)+";", st.axes...)
		return k.sweep(lines(st.pass(a, b), pick(k, st.pass(b, a), back)), time)
	case a.container != "":
		return k.sweep(lines(st.pass(a, b), "std::swap("+a.name+", "+b.name+");"), time)
	}
	return st.throughPointers(a, b)
}

func (st stencil) throughPointers(a, b *array) string {
	from, to := *a, *a
	from.name, to.name = st.fresh("from"), st.fresh("to")
	pointer, pass, time := "__typeof__("+a.name+" + 0)", st.pass(&from, &to), st.indices[0]
	if st.chance(30) {
		choice := fmt.Sprintf("%s %s = t %% 2 ? %s : %s, %s = t %% 2 ? %[4]s : %[3]s;", pointer, from.name, b.name, a.name, to.name)
		return st.sweep(lines(choice, pass), time)
	}
	swap := fmt.Sprintf("%s old = %s;\n%[2]s = %s;\n%[3]s = old;", pointer, from.name, to.name)
	return lines(
		fmt.Sprintf("%s %s = %s, %s = %s;", pointer, from.name, a.name, to.name, b.name),
		st.sweep(lines(pass, swap), time),
		fmt.Sprintf("last = %s;", st.cell(scope{indices: []index{{name: "shift"}}}, &from, "0", "1")))
}

// pass writes each element of to from its neighbours in from, and at times then sets an edge.
func (st stencil) pass(from, to *array) string {
	terms := []string{st.at(from, 0, 0)}
	for range 1 + st.IntN(5) {
		terms = append(terms, st.at(from, st.IntN(2*st.reach+1)-st.reach, st.IntN(2*st.reach+1)-st.reach))
	}
	mean := "(" + strings.Join(terms, " + ") + ")" + st.unlessUnsigned(fmt.Sprint(" / ", len(terms)))
	body := st.at(to, 0, 0) + " = " + pick(st.kernel, mean, st.blend(terms[0], mean)) + ";"
	if st.border != skipped {
		return st.sweep(body, st.axes...)
	}
	for axis := len(st.axes) - 1; axis >= 0; axis-- {
		i := st.axes[axis]
		high := offset(i.size, -st.reach)
		if !st.signed {
			high = fmt.Sprintf("MAX(%s, %d) - %[2]d", i.size, st.reach)
		}
		body = st.plainLoop(i, fmt.Sprint(st.reach), high, body)
	}
	if len(st.axes) == 2 && st.chance(30) {
		body = lines(body, st.sweep(st.cell(st.scope, to, "i", "0")+" = "+st.cell(st.scope, to, "i", "1")+";", st.axes[0]))
	}
	return body
}

// at reads a neighbour. A grid with one axis is the first row.
func (st stencil) at(a *array, down, right int) string {
	subscripts, inside := []string{"0", "0"}, []string{}
	for axis, i := range st.axes {
		place := axis + 2 - len(st.axes)
		by := [...]int{down, right}[place]
		subscripts[place] = st.neighbour(i, by)
		if by != 0 {
			inside = append(inside, within(i, by))
		}
	}
	cell := st.cell(st.scope, a, subscripts[0], subscripts[1])
	if st.border == zeroed && len(inside) > 0 {
		return fmt.Sprintf("(%s ? %s : 0)", strings.Join(inside, " && "), cell)
	}
	return cell
}

func within(i index, by int) string {
	if by < 0 {
		return fmt.Sprintf("%s >= %d", i.name, -by)
	}
	return offset(i.name, by) + " < " + i.size
}

func (st stencil) neighbour(i index, by int) string {
	moved, last := offset(i.name, by), i.size+" - 1"
	otherwise := func(stand string) string { return fmt.Sprintf("(%s ? %s : %s)", within(i, by), moved, stand) }
	switch {
	case by == 0 || st.border == skipped || st.border == zeroed:
		return moved
	case st.border == clamped && by > 0:
		return pick(st.kernel, otherwise(last), fmt.Sprintf("MIN(%s, %s)", moved, last))
	case st.border == clamped:
		return pick(st.kernel, otherwise("0"), fmt.Sprintf("MAX((int)(%s), 0)", moved))
	case by == 1 && st.chance(40):
		return otherwise("0")
	case by == -1 && st.chance(40):
		return otherwise(last)
	case by > 0:
		return fmt.Sprintf("(%s) %% %s", moved, i.size)
	}
	return fmt.Sprintf("(%s + %s) %% %s", moved, strings.Repeat(i.size+" + ", -by-1)+i.size, i.size)
}
