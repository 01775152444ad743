package random

import (
	"fmt"
	"slices"
)

// A layout is a way to declare and subscript an array.
type layout int

const (
	vector layout = iota // a[i]
	flat                 // a[i * pitch + j]
	global               // a[i][j], static
	fixed                // a[i][j], a parameter with constant rows
	vla                  // a[i][j], a parameter with variable rows
	rows                 // a[i][j], through row pointers
	pairs                // a[i * pitch + j].x
	planes               // a[t % 2][i][j]
)

type array struct {
	name   string
	layout layout
	// pitch is the row length of the flat layouts. A subscript may run past it, into the next row.
	pitch string
	level int
	// container is its type, if that is a class of C++. If it is checked, so is every access to it.
	container string
	checked   bool
}

// declareArrays gives the kernel a vector and some matrices, mostly of one layout.
func (k *kernel) declareArrays() {
	layouts := []layout{flat, flat, flat, global, global, fixed, vla, vla, rows, rows, pairs, planes}
	usual, checks := pick(k, layouts...), k.cxx && k.chance(45)
	for i := range 4 + k.IntN(3) {
		a := &array{name: string(rune('a' + i)), layout: usual, pitch: k.sizes[len(k.sizes)-1]}
		switch {
		case i == 0 || i > 3 && k.chance(50):
			a.layout = vector
		case k.chance(15):
			a.layout = pick(k, layouts...)
		}
		if k.chance(15) {
			a.pitch = pick(k, "n", "width", "DIM")
		}
		if a.layout == global {
			a.name = k.name + "_" + a.name
		}
		if i != 1 && i != 2 { // two matrices stay at level 0, to be the factors of products
			a.level = k.IntN(maxLevel + 1)
		}
		if k.cxx {
			k.chooseContainer(a, checks)
		}
		k.arrays = append(k.arrays, a)
	}
}

// passedArrays lists those that are parameters.
func (k *kernel) passedArrays() []*array {
	return slices.DeleteFunc(slices.Clone(k.arrays), func(a *array) bool { return a.layout == global })
}

func (k *kernel) declaration(a *array) string {
	name := a.name
	if a.container != "" {
		return a.container + " &" + name
	}
	if k.restrict && a.layout != global {
		name = "restrict " + name
	}
	return fmt.Sprintf([...]string{
		vector: "%s *%s",
		flat:   "%s *%s",
		global: "%s %s[DIM][DIM]",
		fixed:  "%s (*%s)[DIM]",
		vla:    "%s (*%s)[width]",
		rows:   "%s **%s",
		pairs:  "struct %s_pair *%s",
		planes: "%s (*%s)[width][width]",
	}[a.layout], k.element, name)
}

func (k *kernel) allocation(a *array) string {
	memory := "array(1)"
	switch {
	case k.restrict:
		memory = "fresh_array()"
	case a.layout == pairs:
		memory = "array(2)"
	}
	if a.layout == rows {
		return fmt.Sprintf("%s_rows((%[1]s *)%s)", k.element, memory)
	}
	return memory
}

// cell names an element of a; a vector has only the row.
func (k *kernel) cell(s scope, a *array, row, col string) string {
	switch a.layout {
	case vector:
		return a.element(row)
	case flat:
		return a.element(fmt.Sprintf("(%s) * %s + (%s)", row, a.pitch, col))
	case pairs:
		return a.element(fmt.Sprintf("(%s) * %s + (%s)", row, a.pitch, col)) + pick(k, ".x", ".y")
	case planes:
		i := s.indices[0].name
		return a.element(pick(k, "0", "1", i+" % 2", "("+i+" + 1) % 2"), row, col)
	}
	return a.element(row, col)
}

// ownCell is the element that belongs to the current iteration of the outer loops.
func (k *kernel) ownCell(s scope, a *array) string {
	col := "0"
	if len(s.indices) > 1 {
		col = s.indices[1].name
	}
	return k.cell(s, a, s.indices[0].name, col)
}

// nearCell is a neighbour of ownCell, as in a stencil.
func (k *kernel) nearCell(s scope, a *array) string {
	return k.cell(s, a, k.shifted(s.indices[0]), k.shifted(s.indices[min(1, len(s.indices)-1)]))
}

// anyCell mostly subscripts a column with an index that runs along a row, as real code does.
func (k *kernel) anyCell(s scope, a *array) string {
	row, col := pick(k, s.indices...), pick(k, s.indices...)
	fitting := slices.DeleteFunc(slices.Clone(s.indices), func(i index) bool { return i.size != a.pitch || i == row })
	if len(fitting) > 0 && k.chance(85) {
		col = pick(k, fitting...)
	}
	if a.layout == vector && k.chance(15) {
		return k.cell(s, a, k.oddSubscript(row.name), "")
	}
	if a.layout == vector && k.chance(25) {
		return k.cell(s, a, pick(k, "2 * "+row.name, "2 * "+row.name+" + 1", row.name+" + "+col.name), "")
	}
	return k.cell(s, a, k.subscript(s, row), k.subscript(s, col))
}

// oddSubscript wraps round in a narrow or unsigned type, or has a stride from -2 to 1 that is known only at run time.
func (k *kernel) oddSubscript(i string) string {
	return fmt.Sprintf(pick(k,
		"(unsigned char)(%s + 200)",
		"(signed char)(%s + 100) + 128",
		"(unsigned short)(%s - 3) %% 512",
		"((unsigned)%s - 2u) + 2u",
		"2 * DIM + (long)%s * ((long)shift - 2)",
		"2 * DIM + (int)%s * ((int)shift - 2)",
	), i)
}

func (k *kernel) subscript(s scope, i index) string {
	switch {
	case k.chance(60):
		return i.name
	case k.chance(65):
		return k.shifted(i)
	case s.affine || k.chance(50):
		return pick(k, i.size+" - 1 - "+i.name, i.name+" + shift", offset(i.name, k.IntN(pad)), fmt.Sprint(k.IntN(pad)))
	}
	return pick(k, "key["+i.name+"]", i.name+" / 2", i.name+" % 3", "("+i.name+" + 1) % "+i.size)
}

// shifted stays in [0, size).
func (k *kernel) shifted(i index) string { return offset(i.name, k.IntN(i.low+i.trim+1)-i.low) }

func offset(name string, by int) string {
	switch {
	case by < 0:
		return fmt.Sprintf("%s - %d", name, -by)
	case by > 0:
		return fmt.Sprintf("%s + %d", name, by)
	}
	return name
}
