package random

import (
	"fmt"
	"slices"
)

// maxLevel keeps the largest values, near 1e7 to this power, well within a float.
const maxLevel = 2

func (k *kernel) statement(s scope) string {
	switch roll := k.IntN(100); {
	case roll < 8:
		return block("if ("+k.condition(s)+")", k.statement(s))
	case roll < 12:
		return block("if ("+k.condition(s)+")", k.statement(s)) + block(" else", k.statement(s))
	case roll < 20:
		t := k.temporary("")
		return lines(fmt.Sprintf("%s = %s;", t.first, k.value(s, 0, 2)), k.statement(s.withScalar(t.use, 0)))
	case roll < 24:
		return fmt.Sprintf("last = %s;", k.value(s, 0, 1))
	case roll < 26:
		return fmt.Sprintf("total += %s;", k.term(s, maxLevel))
	case roll < 40 && !s.affine:
		return k.reduction(s)
	case roll < 42 && !s.affine && !s.tame:
		return fmt.Sprintf("if (%s) %s;", k.condition(s), pick(k, "break", "continue"))
	case roll < 55 && !s.tame:
		s.target = pick(k, k.arrays...)
	}
	return k.assignment(s)
}

func (k *kernel) assignment(s scope) string {
	cell, level := k.written(s), s.target.level
	switch roll := k.IntN(100); {
	case k.callsHelper():
		return k.helperAssignment(cell, k.value(s, level, 1))
	case roll < 55 && (level > 0 || k.element == "unsigned"):
		return fmt.Sprintf("%s %s %s;", cell, pick(k, "+=", "+=", "-="), k.term(s, max(level-1, 0)))
	case roll < 70:
		return fmt.Sprintf("%s = %s;", cell, k.blend(cell, k.value(s, level, 1)))
	case roll < 75:
		return cell + pick(k, " = 0;", " *= beta;")
	}
	return fmt.Sprintf("%s = %s;", cell, k.value(s, level, 2))
}

func (k *kernel) reduction(s scope) string {
	if k.cxx && k.chance(40) {
		return k.cxxReduction(s)
	}
	v := k.integer(s)
	return fmt.Sprintf(pick(k,
		"sum += %s;",
		"sum -= %s;",
		"bits ^= %s * 2654435761u;",
		"least = MIN(least, (int)%s - 9);",
		"if ((int)%[1]s > most) most = %[1]s;",
		"totals[%s %% BINS]++;",
		"totals[%[1]s %% BINS] += %[1]s;",
		"sum = sum * 3 + %s;", // looks like one, and is not
	), v)
}

// integer gives a small value that is never negative.
func (k *kernel) integer(s scope) string {
	i, j := pick(k, s.indices...).name, pick(k, s.indices...).name
	switch {
	case k.chance(40):
		return fmt.Sprintf("(key[%s] + 3 * %s)", i, j)
	case k.element == "unsigned":
		return fmt.Sprintf("(%s >> 20)", k.read(s, maxLevel))
	}
	return fmt.Sprintf("(%s > beta ? key[%s] : 5)", k.read(s, maxLevel), i)
}

func (k *kernel) condition(s scope) string {
	i, j := pick(k, s.indices...), pick(k, s.indices...)
	relation := pick(k, "<", "<=", ">", ">=", "==", "!=")
	switch roll := k.IntN(100); {
	case roll < 10:
		return fmt.Sprintf("(%s) %s (%s)", k.condition(s), pick(k, "&&", "||"), k.condition(s))
	case roll < 35:
		return fmt.Sprintf("(%s %s %s) %% %d %s %d", i.name, pick(k, "+", "+ 2 *", "-"), pick(k, j.name, "shift"), 2+k.IntN(2),
			pick(k, "==", "!="), k.IntN(2))
	case roll < 70 && !s.affine:
		return fmt.Sprintf("%s %s %s", k.read(s, maxLevel), pick(k, "<", ">="), k.read(s, maxLevel))
	}
	return fmt.Sprintf("%s %s %s", offset(i.name, k.IntN(3)), relation, pick(k, j.name, "2 * "+j.name, j.size+" - "+j.name, "p", "33"))
}

func (k *kernel) written(s scope) string {
	if s.tame || k.chance(50) {
		return k.ownCell(s, s.target)
	}
	return k.anyCell(s, s.target)
}

// read names data of at most the given level.
func (k *kernel) read(s scope, level int) string {
	if k.element == "unsigned" {
		level = maxLevel
	}
	if len(s.scalars) > 0 && k.chance(50) {
		if v := pick(k, s.scalars...); v.level <= level {
			return v.name
		}
	}
	if !s.tame && k.chance(3) {
		return "last"
	}
	a := pick(k, slices.DeleteFunc(slices.Clone(k.arrays), func(a *array) bool { return a.level > level })...)
	if !s.tame && s.target.level <= level && k.chance(30) {
		a = s.target
	}
	switch {
	case a == s.target && s.tame:
		return k.ownCell(s, a)
	case k.chance(35):
		return k.nearCell(s, a)
	}
	return k.anyCell(s, a)
}

// term is what a sum adds up: mostly a bare product, which contracts with the addition.
func (k *kernel) term(s scope, level int) string {
	if k.callsHelper() {
		return k.helperValue(s, level)
	}
	if k.chance(65) {
		return pick(k, "", "", "alpha * ") + k.read(s, level) + " * " + k.read(s, 0)
	}
	return k.value(s, level, 1)
}

// value gives an expression of at most the given level and depth.
func (k *kernel) value(s scope, level, depth int) string {
	if depth > 0 && k.constants.some() && k.chance(50) {
		return k.foldableValue(s)
	}
	if depth > 0 && k.callsLibm && k.chance(30) {
		return k.libmCall(s)
	}
	if depth > 0 && k.callsHelper() {
		return k.helperValue(s, level)
	}
	if depth > 0 && k.cxx && k.chance(12) {
		return k.cxxValue(k.value(s, level, depth-1))
	}
	if depth == 0 || k.chance(15) {
		if k.chance(8) {
			return fmt.Sprintf("((%s)((%s + 2 * %s) %% 5) / 4)", k.element, pick(k, s.indices...).name, pick(k, s.indices...).name)
		}
		return k.read(s, level)
	}
	x, y := k.value(s, level, depth-1), k.value(s, level, depth-1)
	switch roll := k.IntN(100); {
	case roll < 40:
		return k.blend(x, y)
	case roll < 65:
		return fmt.Sprintf("((%s * %s + %s) / 2)", x, k.read(s, 0), y)
	case roll < 75:
		return fmt.Sprintf("%s(%s, %s)", pick(k, "MIN", "MAX"), x, y)
	case roll < 82:
		return fmt.Sprintf("(%s ? %s : %s)", k.condition(s), x, y)
	case k.element == "unsigned":
		return fmt.Sprintf("(%s %s %s)", x, pick(k, "+", "-", "^"), y)
	case roll < 90:
		return k.squashed(k.read(s, maxLevel))
	case roll < 94:
		return fmt.Sprintf("%s(%s(alpha * %s))", k.libm("sqrt"), k.libm("fabs"), k.read(s, 0))
	}
	return fmt.Sprintf("((%s - %s) / 2)", x, y)
}

// blend keeps the level of its operands, since |alpha| + |beta| < 1.
func (k *kernel) blend(x, y string) string { return fmt.Sprintf("(alpha * %s + beta * %s)", x, y) }

// squashed brings a value of any level to level 0.
func (k *kernel) squashed(x string) string {
	if k.element == "unsigned" {
		return x
	}
	return fmt.Sprintf("(%s / (alpha + %s(%[1]s)))", x, k.libm("fabs"))
}
