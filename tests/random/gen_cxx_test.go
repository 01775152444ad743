package random

// In C++ most arrays are containers, of which testdata/nests/containers.h has the types. A checked container
// is too short in some runs, so that its check throws. The handler is around the nest or in the kernel's caller,
// and all memory is hashed after it.

import (
	"fmt"
	"slices"
	"strings"
)

// containerTypes has the layouts that can be containers.
var containerTypes = map[layout]string{
	vector: "std::vector<%s>", flat: "std::vector<%s>", pairs: "std::vector<%s_pair>",
	vla: "Grid<%s>", rows: "Rows<%s>", planes: "std::vector<Rows<%s>>",
}

// chooseContainer makes a container of most arrays, and of all whose type C++ lacks.
func (k *kernel) chooseContainer(a *array, checks bool) {
	if format, ok := containerTypes[a.layout]; ok && (a.layout == vla || a.layout == planes || k.chance(85)) {
		// The first vector is also reached through pointers, which nothing checks.
		a.container, a.checked = fmt.Sprintf(format, k.element), checks && len(k.arrays) > 0 && k.chance(75)
	}
}

// element subscripts an array once for each of its dimensions.
func (a *array) element(subscripts ...string) string {
	open, between, end := "[", "][", "]"
	switch grid := a.container != "" && a.layout == vla; {
	case grid && a.checked:
		open, between, end = ".at(", ", ", ")"
	case grid:
		open, between, end = "(", ", ", ")"
	case a.checked:
		open, between, end = ".at(", ").at(", ")"
	}
	return a.name + open + strings.Join(subscripts, between) + end
}

// start points to the first element of a vector.
func (a *array) start() string {
	if a.container != "" {
		return a.name + ".data()"
	}
	return a.name
}

func (a *array) isLike(b *array) bool {
	return a.layout == b.layout && a.container == b.container && a.checked == b.checked
}

// construction makes a container for the kernel's caller. In some runs an earlier one is passed in its place.
func (k *kernel) construction(a *array) (before, after string) {
	first := k.arrays[slices.IndexFunc(k.arrays, a.isLike)]
	return lines(
		fmt.Sprintf("%s own_%s;", a.container, a.name),
		fmt.Sprintf("prepare(own_%s, %v);", a.name, a.checked),
		fmt.Sprintf("auto &%s = overlaps() ? own_%s : own_%[1]s;", a.name, first.name),
	), fmt.Sprintf("absorb_all(own_%s);", a.name)
}

// handled hashes any exception that leaves the code, and goes on.
func handled(code string) string {
	return block("try", code) + block(" catch (const std::exception &e)", "absorb_text(e.what());")
}

// cxxHelper defines h as an inline function, a template, a member or a lambda, and returns what to call.
func (k *kernel) cxxHelper(h helper) string {
	member := func(name, head string) string {
		return block("struct "+h.name, block(fmt.Sprintf(head, h.result, name, h.params), h.body)) + ";"
	}
	var definition, suffix string
	switch k.IntN(6) {
	case 0:
		definition = block("inline "+h.head(), h.body)
	case 1:
		definition = "template <class T> " + strings.ReplaceAll(block(h.head(), h.body), k.element+" x", "T x")
		suffix = "<" + k.element + ">"
	case 2:
		definition, suffix = member("apply", "static %s %s(%s)"), "::apply"
	case 3:
		definition, suffix = member("apply", "%s %s(%s) const"), "().apply"
	case 4:
		definition, suffix = member("operator()", "%s %s(%s) const"), "{}"
	default:
		definition = block(fmt.Sprintf("static auto %s = [](%s) -> %s", h.name, h.params, h.result), h.body) + ";"
	}
	k.definitions = append(k.definitions, definition)
	return h.name + suffix
}

// cxxValue keeps the level of x.
func (k *kernel) cxxValue(x string) string {
	limits := "-alpha, alpha"
	if k.element == "unsigned" {
		limits = "alpha, 3u << 30"
	}
	return pick(k, "[&] { return "+x+"; }()", fmt.Sprintf("std::clamp<%s>(%s, %s)", k.element, x, limits))
}

func (k *kernel) cxxReduction(s scope) string {
	return pick(k,
		"most = std::max(most, (int)"+k.integer(s)+");",
		"most = std::clamp((int)"+k.integer(s)+", most, 1 << 30);",
		"last = std::"+pick(k, "min", "max")+"<"+k.element+">(last, "+k.read(s, 0)+");")
}

// heapTemporary declares an array of that length on the heap, and says how to release it.
func (k *kernel) heapTemporary(name, length string) (declaration, release string) {
	spell := strings.NewReplacer("$", k.element, "NAME", name, "LENGTH", length).Replace
	switch k.IntN(5) {
	case 0:
		return spell("$ *NAME = new $[LENGTH];"), spell("delete[] NAME;")
	case 1:
		return spell("auto NAME = std::make_unique<$[]>(LENGTH);"), ""
	case 2:
		k.hoisted = append(k.hoisted, spell("std::vector<$> NAME;"))
		return spell(pick(k, "NAME.resize(LENGTH);", "NAME.assign(LENGTH, 0);")), ""
	}
	return spell(pick(k, "std::vector<$> NAME(LENGTH);", "std::vector<$> NAME(LENGTH, alpha);")), ""
}

// pushBack collects results. Those that are Kept are hashed even if an exception leaves the nest.
func (k *kernel) pushBack(s scope) obstacle {
	list := k.fresh("list")
	return obstacle{
		before: lines(fmt.Sprintf("%s<%s> %s;", pick(k, "std::vector", "Kept"), k.element, list), pick(k, "", list+".reserve(n);")),
		body:   pick(k, "", "if ("+k.condition(s)+") ", "for (int at = 0; at < key[i] % 3; at++) ") + list + ".push_back(x);",
		after:  lines("absorb_all("+list+");", "sum += "+list+".size();"),
	}
}

// ownLengths gives a nest over nested vectors, whose rows differ in length.
func (k *kernel) ownLengths(a *array) string {
	s := scope{indices: []index{{name: "shift", size: "PAD"}}, target: a}
	update := func(cell string) string { return cell + " = " + k.blend(cell, k.read(s, 0)) + ";" }
	row := pick(k,
		block("for (auto &x : row)", update("x")),
		block("for (size_t j = 0; j < row.size(); j++)", update("row[j]")),
		"std::transform(row.begin(), row.end(), row.begin(), [&](auto x) { return "+update("x")+" });",
		"if (!row.empty()) row.back() = "+k.squashed("std::accumulate(row.begin(), row.end(), beta)")+";",
		"if (!row.empty()) row.front() = *std::max_element(row.begin(), row.end());")
	return pick(k, block("for (auto &row : "+a.name+")", row),
		block("for (size_t i = 0; i < "+a.name+".size(); i++)", lines("auto &row = "+a.element("i")+";", row)))
}

// cxxPart mostly gives one of C's, and at times a handler around it.
func (k *kernel) cxxPart() string {
	makePart := k.part
	a := pick(k, k.arrays...)
	if a.layout == rows && a.container != "" && k.chance(60) {
		makePart = func() string { return marked("rows", k.ownLengths(a)) }
	}
	if k.chance(40) {
		return handled(makePart())
	}
	return makePart()
}
