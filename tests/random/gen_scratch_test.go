package random

import "fmt"

// A scratch is a small array that each iteration fills with indices, or with pointers into the first
// vector, and then takes addresses from. An analysis that takes one of its loads for invariant goes wrong.
type scratch struct {
	*kernel
	scope
	array    string
	length   int
	pointers bool
}

func (k *kernel) scratchAddresses() string {
	sc := scratch{kernel: k, scope: k.elementwise(), array: k.freshGlobal("scratch"), length: 2 + k.IntN(5), pointers: k.chance(20)}
	typ := pick(k, "int ", "int ", "long ", "unsigned ", "unsigned char ")
	if sc.pointers {
		typ = k.element + " *"
	}
	declaration := fmt.Sprintf("%s%s[%d];", typ, sc.array, sc.length)
	use, after := sc.use()
	if k.chance(25) {
		return lines(k.sweep(lines(declaration, sc.fill(), use), sc.indices...), after)
	}

	before, body := sc.eachSlot(sc.slot("at")+" = "+sc.content("at")+";"), lines(sc.fill(), use)
	switch roll := k.IntN(100); {
	case roll < 45:
		k.definitions = append(k.definitions, pick(k, "", "static ")+declaration)
	case roll < 80:
		k.hoisted = append(k.hoisted, declaration)
	default:
		before = lines(fmt.Sprintf("%s*%s = (%[1]s*)raw;", typ, sc.array), before)
	}
	switch roll := k.IntN(100); { // In these, an iteration uses what an earlier one left.
	case roll < 8:
		body = lines(use, sc.fill())
	case roll < 16:
		body = lines(block("if ("+k.condition(sc.scope)+")", sc.fill()), use)
	}
	if k.chance(40) {
		after = lines(after, "sum += "+sc.chosen()+";")
	}
	return lines(before, k.sweep(body, sc.indices...), after)
}

func (sc scratch) slot(at string) string { return sc.array + "[" + at + "]" }

func (sc scratch) eachSlot(body string) string {
	return block(fmt.Sprintf("for (int at = 0; at < %d; at++)", sc.length), body)
}

// content is what a slot holds to stand for an index.
func (sc scratch) content(i string) string {
	if sc.pointers {
		return "&" + sc.cell(sc.scope, sc.arrays[0], i, "")
	}
	return i
}

// chosen reads an index back. It is less than the width.
func (sc scratch) chosen() string {
	slot := sc.slot(fmt.Sprint(pick(sc.kernel, 0, 0, sc.IntN(sc.length))))
	if sc.pointers {
		return fmt.Sprintf("(%s - %s)", slot, sc.arrays[0].start())
	}
	return slot
}

// fill sets every slot. Some ways leave the nest affine, and others have a loop of unknown length.
func (sc scratch) fill() string {
	i := pick(sc.kernel, sc.indices...).name
	set := func(to string) string { return sc.slot("at") + " = " + sc.content(to) + ";" }
	switch sc.IntN(4) {
	case 0:
		return sc.eachSlot(set(pick(sc.kernel, "("+i+" + at) / 2", "key["+i+"]", "key[("+i+" + at) % DIM]")))
	case 1:
		return sc.eachSlot(set(fmt.Sprintf("(%s + at) %% PAD", sc.integer(sc.scope))))
	}
	return sc.eachSlot(lines("int rest = "+i+" * 7 + at;", "while (rest >= PAD) rest = rest / PAD + rest % PAD;", set("rest")))
}

// use gives statements that depend on the slots, and at times a loop to follow the nest.
func (sc scratch) use() (body, after string) {
	own, first := sc.ownCell(sc.scope, sc.target), sc.arrays[0]
	a, _ := sc.factors()
	picked := sc.cell(sc.scope, a, sc.chosen(), pick(sc.kernel, sc.chosen(), sc.indices[0].name))
	switch roll := sc.IntN(100); {
	case roll < 35:
		return sc.addressTable()
	case roll < 60:
		return own + " = " + sc.blend(picked, sc.value(sc.scope, 0, 1)) + ";", ""
	case roll < 70:
		return fmt.Sprintf("totals[%s %% BINS]++;", sc.chosen()), ""
	case roll < 80:
		return sc.cell(sc.scope, sc.target, sc.indices[0].name, sc.chosen()) + " = " + sc.value(sc.scope, 0, 1) + ";", ""
	case roll < 87:
		return sc.cell(sc.scope, first, sc.chosen(), "") + " = " + sc.value(sc.scope, 0, 1) + ";", ""
	}
	return block("for (int k = 0; k < "+sc.chosen()+"; k++)", own+" = "+sc.blend(own, sc.cell(sc.scope, a, "k", sc.indices[0].name))+";"), ""
}

// addressTable stores an address that the nest never follows, and hashes the table afterwards.
func (sc scratch) addressTable() (body, after string) {
	table, base, at := sc.freshGlobal("home"), sc.arrays[0].name, "i"
	if len(sc.indices) > 1 {
		at = "i * DIM + j"
	}
	// The cost model looks harder at a subscript of an array of known length. An exception would leave
	// addresses in the table for a later run, so in C++ the array must last too.
	if sc.cxx || sc.chance(70) {
		base = sc.freshGlobal("bucket")
		sc.definitions = append(sc.definitions, fmt.Sprintf("%s %s[DIM];", sc.element, base))
	}
	sc.definitions = append(sc.definitions, fmt.Sprintf("%s *%s[DIM * DIM];", sc.element, table))
	return fmt.Sprintf("%s[%s] = &%s[%s];", table, at, base, sc.chosen()), block("for (int at = 0; at < DIM * DIM; at++)",
		fmt.Sprintf("if (%s[at]) sum = sum * 3 + (%[1]s[at] - %s), %[1]s[at] = 0;", table, base))
}
