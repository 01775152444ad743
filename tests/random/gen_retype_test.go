package random

// A store gives allocated memory a new effective type (C11 6.5p6), so accesses of two types may
// overlap. These nests fill a buffer with one type, convert it to another and read that. Every load has
// the type of the last store to its bytes, so they are valid C.

import (
	"fmt"
	"slices"
)

type itemType struct {
	name string
	size int
	real bool
}

var itemTypes = []itemType{
	{"double", 8, true}, {"double", 8, true}, {"float", 4, true}, {"float", 4, true},
	{"uint64_t", 8, false}, {"unsigned", 4, false}, {"unsigned short", 2, false},
}

// A retyping is the shape that the three loops over one buffer share.
type retyping struct {
	*kernel
	scope
	from, to itemType
	// source and result are the pointers of those types.
	source, result string
	// byRows converts each row within its own bytes, so that rows are independent.
	byRows bool
}

func (k *kernel) retyping() string {
	r := retyping{kernel: k, scope: k.elementwise(), source: k.fresh("source"), result: k.fresh("result"), from: pick(k, itemTypes...)}
	r.to = pick(k, slices.DeleteFunc(slices.Clone(itemTypes), func(t itemType) bool { return t == r.from })...)
	r.byRows = len(r.indices) > 1 && k.chance(40)

	before, after, memory, other := "", "", "raw", pick(k, "raw", "twin", "twin")
	if k.chance(40) {
		memory = k.fresh("memory")
		before, after, other = "void *"+memory+" = malloc(2 * DIM * DIM * sizeof(uint64_t));", "free("+memory+");", memory
	}
	if k.chance(15) { // the second half is clear of the first
		other = "(void *)((uint64_t *)" + other + " + DIM * DIM)"
	}
	element := itemType{name: k.element, real: k.element != "unsigned"}
	source, result := r.item(r.source, r.from), r.item(r.result, r.to)
	return lines(before,
		fmt.Sprintf("%s *%s = (%[1]s *)%[3]s;", r.from.name, r.source, memory),
		fmt.Sprintf("%s *%s = (%[1]s *)%[3]s;", r.to.name, r.result, other),
		r.exactSweep(source+" = "+converted(k.value(r.scope, 0, 1), element, r.from)+";", false),
		r.exactSweep(result+" = "+converted(source, r.from, r.to)+";", r.to.size > r.from.size),
		r.exactSweep(k.ownCell(r.scope, r.target)+" = "+converted(result, r.to, element)+";", k.chance(15)),
		after)
}

// item names the current iteration's item in the buffer.
func (r retyping) item(pointer string, t itemType) string {
	switch {
	case len(r.indices) == 1:
		return pointer + "[i]"
	case r.byRows:
		return fmt.Sprintf("%s[i * width * %d + j]", pointer, max(r.from.size, r.to.size)/t.size)
	}
	return fmt.Sprintf("%s[i * %s + j]", pointer, r.indices[1].size)
}

// exactSweep visits every item in order. Widening must go backwards, or it would overwrite what it has yet to read.
func (r retyping) exactSweep(body string, backwards bool) string {
	for _, i := range slices.Backward(r.indices) {
		head := "for (%s %s = 0; %[2]s < %s; %[2]s++)"
		if backwards {
			head = "for (%s %s = %s; %[2]s-- > 0;)"
		}
		body = block(fmt.Sprintf(head, r.sizeType, i.name, i.size), body)
	}
	return body
}

// converted keeps a real of level 0 at that level, and makes an integer of it only by comparing.
func converted(x string, from, to itemType) string {
	switch {
	case from.real && to.real:
		return fmt.Sprintf("(%s)%s", to.name, x)
	case from.real:
		return fmt.Sprintf("(%s > beta ? 3 * i + 1 : i + 100)", x)
	case to.real:
		return fmt.Sprintf("(%s)(%s %% 256) / 256", to.name, x)
	}
	return fmt.Sprintf("(%s)(%s * 3u + 1)", to.name, x)
}
