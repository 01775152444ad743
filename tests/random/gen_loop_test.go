package random

import (
	"fmt"
	"slices"
	"strings"
)

// An index is a loop counter, which lies in [low, size - trim).
type index struct {
	name, size string
	low, trim  int
}

// A scalar is a variable, or an element with a fixed name, that holds data.
type scalar struct {
	name  string
	level int
}

// A scope is what a statement may use, and how the nest around it behaves.
type scope struct {
	indices []index
	scalars []scalar
	// depth is the depth of the whole nest.
	depth int
	// target is the array that the nest mainly writes.
	target *array
	// tame nests keep each iteration to its own elements of target, so that most are parallel.
	tame bool
	// affine nests have affine subscripts and conditions, so that most can be rescheduled.
	affine bool
}

func (s scope) withIndex(i index) scope {
	s.indices = append(slices.Clip(s.indices), i)
	return s
}

func (s scope) withScalar(name string, level int) scope {
	s.scalars = append(slices.Clip(s.scalars), scalar{name, level})
	return s
}

func (k *kernel) nest() string {
	s := scope{depth: pick(k, 1, 2, 2, 2, 3, 3, 3, 4), target: pick(k, k.arrays...), tame: k.chance(60), affine: k.chance(60)}
	return k.loop(s, k.body)
}

// body holds an inner loop until the nest is deep enough, and at times other things around it.
func (k *kernel) body(s scope) string {
	if len(s.indices) >= s.depth {
		statements := []string{k.statement(s)}
		for k.chance(30) {
			statements = append(statements, k.statement(s))
		}
		return lines(statements...)
	}
	parts := []string{k.inner(s)}
	if k.chance(25) {
		parts = slices.Insert(parts, 0, k.statement(s))
	}
	if k.chance(15) {
		parts = append(parts, k.inner(s))
	}
	if k.chance(15) {
		parts = append(parts, k.statement(s))
	}
	return lines(parts...)
}

func (k *kernel) inner(s scope) string {
	innermost := len(s.indices) == s.depth-1
	switch roll := k.IntN(100); {
	case innermost && roll < 20:
		return k.accumulation(s)
	case innermost && roll < 28, innermost && k.cxx && roll >= 75:
		return k.temporaryArray(s)
	case innermost && roll < 34:
		return k.pointerWalk(s)
	case roll >= 94:
		return block("if ("+k.condition(s)+")", k.loop(s, k.body))
	}
	return k.loop(s, k.body)
}

// size picks the extent of the next loop. The deepest nests alternate with the small size.
func (k *kernel) size(s scope) string {
	level := len(s.indices)
	switch {
	case s.depth > 3 && level%2 == 0 || k.chance(5):
		return "p"
	case level < 2 && k.chance(85):
		return k.sizes[level%len(k.sizes)]
	}
	return pick(k, k.sizes...)
}

func (k *kernel) loop(s scope, body func(scope) string) string {
	i := index{name: string("ijkl"[len(s.indices)]), size: k.size(s)}
	if k.chance(35) {
		i.low, i.trim = k.IntN(3), k.IntN(3)
	}
	low, high := k.bounds(s, &i)
	head := k.loopHead(&i, low, high)
	return block(head, body(s.withIndex(i)))
}

// bounds gives two expressions that are never negative, the second at most the size of i.
func (k *kernel) bounds(s scope, i *index) (low, high string) {
	low, high = fmt.Sprint(i.low), i.size
	if len(s.indices) == 0 || k.chance(65) {
		return low, high
	}
	outer := pick(k, s.indices...)
	switch k.IntN(5) {
	case 0, 1:
		low = offset(outer.name, i.low)
	case 2, 3:
		high, i.size = offset(outer.name, k.IntN(2)), outer.size
	default: // a band around the diagonal
		reach := i.low + 1 + k.IntN(9)
		low = fmt.Sprintf("MAX(%s, %d) - %d", outer.name, reach+i.low, reach)
		high = fmt.Sprintf("MIN(%s + %d, %s)", outer.name, reach, i.size)
		if k.cxx && k.chance(40) {
			high = fmt.Sprintf("std::clamp<%s>(%s + %d, 0, %s)", k.sizeType, outer.name, reach, i.size)
		}
	}
	return low, high
}

// loopHead counts over [low, high - i.trim), or clears i.trim where its form has none.
func (k *kernel) loopHead(i *index, low, high string) string {
	typ, name := pick(k, k.indexTypes...), i.name
	stride := pick(k, 1, 1, 1, 1, 1, 1, 2, 3)
	test := offset(name, i.trim) + " < " + high
	switch roll := k.IntN(100); {
	case roll < 8:
		i.trim = 0
		return fmt.Sprintf("for (%s %s = %s; %[2]s-- > %[4]s;)", typ, name, high, low)
	case roll < 16:
		i.trim = 0
		return fmt.Sprintf("if (%[3]s <= %[4]s) for (%[1]s %[2]s = %[3]s; %[2]s != %[4]s; %[2]s++)", typ, name, low, high)
	case !k.signed:
		if roll < 30 {
			test = offset(name, i.trim+1) + " <= " + high
		}
	case roll < 26 && !strings.HasPrefix(typ, "unsigned"):
		return fmt.Sprintf("for (%s %s = %s; %[2]s >= %[4]s; %[2]s -= %[5]d)", typ, name, offset(high, -i.trim-1), low, stride)
	case roll < 40:
		test = name + " <= " + offset(high, -i.trim-1)
	default:
		test = name + " < " + offset(high, -i.trim)
	}
	return fmt.Sprintf("for (%s %s = %s; %s; %[2]s += %[5]d)", typ, name, low, test, stride)
}

// accumulation sums an inner loop into a scalar, as a dot product does.
func (k *kernel) accumulation(s scope) string {
	name := k.temporary("")
	level := max(s.target.level-1, 0)
	loop := k.loop(s, func(s scope) string { return fmt.Sprintf("%s += %s;", name.use, k.term(s, level)) })
	result := name.use
	if s.target.level == 0 {
		result = k.squashed(result)
	}
	return lines(name.first+" = 0;", loop, fmt.Sprintf("%s = %s;", k.written(s), result))
}

// temporaryArray fills a scratch array in one loop and reads it in the next.
func (k *kernel) temporaryArray(s scope) string {
	name := k.temporary(pick(k, "[DIM]", "[width]"))
	i := index{name: k.fresh("at"), size: k.size(s)}
	head := fmt.Sprintf("for (%s %s = 0; %[2]s < %s; %[2]s++)", k.sizeType, i.name, i.size)
	s = s.withIndex(i)
	onHeap := k.cxx && k.chance(80)
	if onHeap {
		name.use = k.fresh("t")
	}
	element := fmt.Sprintf("%s[%s]", name.use, pick(k, i.name, i.size+" - 1 - "+i.name))
	loops := lines(
		block(head, fmt.Sprintf("%s[%s] = %s;", name.use, i.name, k.value(s, 0, 1))),
		block(head, fmt.Sprintf("%s = %s;", k.written(s), k.blend(element, k.value(s, s.target.level, 1)))))
	if onHeap {
		declaration, release := k.heapTemporary(name.use, pick(k, i.size, "width", "DIM"))
		return lines(declaration, loops, release)
	}
	if name.first == name.use {
		return loops
	}
	return lines(name.first+";", loops)
}

// pointerWalk runs a pointer along the first vector, reading or updating it.
func (k *kernel) pointerWalk(s scope) string {
	a, q, size := k.arrays[0], k.fresh("q"), k.size(s)
	start := fmt.Sprintf("%s + %s * %s", a.start(), s.indices[0].name, pick(k, size, "DIM", "1"))
	head := fmt.Sprintf("for (%s *%s = %s, *end = %[2]s + %[4]s; %[2]s %[5]s end; %[2]s++)", k.element, q, start, size, pick(k, "<", "!="))
	s = s.withScalar("(*"+q+")", a.level)
	if k.chance(60) {
		return block(head, fmt.Sprintf("*%s = %s;", q, k.blend("*"+q, k.value(s, a.level, 1))))
	}
	return block(head, k.statement(s))
}

// A temporary is spelt one way at its first mention, which may declare it, and another after.
type temporary struct {
	first, use string
}

// temporary declares a variable in place or, as older C does, at the top of the function.
func (k *kernel) temporary(extent string) temporary {
	name := k.fresh("t")
	declaration := k.element + " " + name + extent
	if k.chance(40) {
		k.hoisted = append(k.hoisted, declaration+";")
		return temporary{name, name}
	}
	return temporary{declaration, name}
}
