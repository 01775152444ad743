package random

// Real loops have obstacles that only a run can clear: exits, callbacks, scatters, counters, buffers. Each kind here
// has data with which its check passes, and data with which it fails. A nest may have two at once.

import (
	"fmt"
	"strings"
)

// An obstacle is some code for the body of a loop over i, which has computed x, and for before and after that loop.
type obstacle struct{ before, body, after string }

// wild is an index far outside any array.
const wild = "((long)key[i] << 36 | 1L << 35)"

func (k *kernel) obstacles() string {
	if k.chance(12) {
		return k.throughStruct()
	}
	i, j := k.grid()
	s := scope{indices: []index{i}, target: k.productTarget(), tame: true}
	a, _ := k.factors()
	work := lines(k.element+" x = "+k.value(s, 0, 1)+";", k.sweep("x = "+k.blend("x", k.cell(s, a, "i", "j"))+";", j))
	var all obstacle
	for range 1 + k.IntN(2) {
		kinds := []func(scope) obstacle{k.exit, k.exit, k.callback, k.scatter, k.scatter, k.counter, k.buffer, k.buffer, k.carried}
		if k.cxx {
			kinds = append(kinds, k.pushBack, k.pushBack, k.pushBack, k.pushBack)
		}
		one := pick(k, kinds...)(s)
		all = obstacle{lines(all.before, one.before), lines(all.body, one.body), lines(all.after, one.after)}
	}
	body := lines(work, all.body, pick(k, k.ownCell(s, s.target), k.cell(s, k.arrays[0], "i", ""))+" = x;")
	loop := k.sweep(body, i)
	if strings.Contains(body, wild) { // it must then count up by one
		loop = block("for ("+k.sizeType+" i = 0; i < n; i++)", body)
	}
	return block("", lines(all.before, loop, all.after))
}

func (k *kernel) exit(s scope) obstacle {
	leave := pick(k, "{ sum += i; break; }", "fail(i);", "fail(i);")
	if k.chance(20) { // the exit always comes before the iterations that would fault
		cell := k.cell(s, k.arrays[0], "i > shift + 20 ? "+wild+" : i", "")
		return obstacle{body: lines("if (key[i] == key[shift + 20]) "+leave, "x = "+k.blend("x", k.squashed(cell))+";")}
	}
	test := pick(k, "key[i] == 7", "key[i] > width", "shift == 3", "i >= width", "i + shift > 70", "i == 9 * p", "!raw", "x == beta")
	test = "if (" + test + ") " + leave
	if k.chance(25) {
		test = block("for (int at = 0; at < key[i] % 4; at++)", lines("if (key[at] == key[i] + 30) fail(at);", "x = "+k.blend("x", "x")+";"))
	}
	return obstacle{body: test}
}

func (k *kernel) callback(scope) obstacle {
	table, pointer := k.freshGlobal("curves"), k.fresh("curve")
	var names string
	for range pad {
		name := k.freshGlobal("curve")
		body := pick(k, "return x / 2;", "return x / 3;", "return -x;", "return -x;",
			"if (i == 33) fail(i);\nreturn x;", "in.totals[1] += i;\nreturn x;")
		if h := (helper{k.element, name, k.element + " x, int i", body}); !k.sendsAway(h) {
			k.definitions = append(k.definitions, block("static "+h.head(), body))
		}
		names += name + ", "
	}
	k.definitions = append(k.definitions, fmt.Sprintf("%s (*%s[])(%[1]s, int) = {%[3]s};", k.element, table, names))
	return obstacle{before: fmt.Sprintf("%s (*%s)(%[1]s, int) = %[3]s[shift];", k.element, pointer, table), body: "x = " + pointer + "(x, i);"}
}

func (k *kernel) scatter(s scope) obstacle {
	update := func(at string) string {
		cell := k.cell(s, k.arrays[0], at, "")
		return cell + " = " + pick(k, k.blend(cell, "x"), k.blend(cell, "x"), "x") + ";"
	}
	if k.chance(40) {
		return obstacle{body: pick(k, "", "if (key[i] % 3) ") + update("key[i]")}
	}
	return obstacle{body: block("for (int at = 0; at < (int)m; at++)", pick(k, "", "if (key[at] % 4) ")+update("(key[i] & 127) * 4 + at"))}
}

func (k *kernel) counter(s scope) obstacle {
	kept := k.fresh("kept")
	store := k.cell(s, k.arrays[0], kept+"++", "") + " = x;"
	return obstacle{"int " + kept + " = shift;", pick(k,
		"if ("+k.condition(s)+") "+store,
		"for (int at = 0; at < (int)i; at++) "+store,
		lines(fmt.Sprintf("for (int at = 0; at < key[i] %% 5; at++) %s = x;", k.cell(s, k.arrays[0], kept+" + at", "")), kept+" += key[i] % 5;"),
	), "sum += " + kept + ";"}
}

// buffer fills a line in one of several ways. With a gap, an iteration reads what an earlier one left.
func (k *kernel) buffer(scope) obstacle {
	line, length, gap := k.fresh("line"), pick(k, "(int)m + 2", "key[i] + 2", "(int)i + 2"), pick(k, 0, 0, 0, 0, 1)
	before := fmt.Sprintf("%s %s[2 * DIM] = {0};", k.element, line)
	fill := pick(k,
		"%[1]s[0] = x;\nfor (int at = 1; at < %[2]s - %[3]d; at++) %[1]s[at] = alpha * %[1]s[at - 1] + beta * x;",
		"%[1]s[%[2]s - 1] = x;\nfor (int at = %[2]s - 2; at >= %[3]d; at--) %[1]s[at] = alpha * %[1]s[at + 1] + beta * x;",
		"%[1]s[0] = %[1]s[%[2]s - 1] = 0;\nfor (int at = 1 + %[3]d; at < %[2]s - 1; at++) %[1]s[at] = x;",
		"for (int at = 0; at < %[2]s; at++) { if (at > 0) x = alpha * x + beta * %[1]s[at - 1 + %[3]d]; %[1]s[at] = x; }",
	)
	use := fmt.Sprintf("for (int at = 0; at < %s; at++) x = %s;", length, k.blend("x", line+"[at]"))
	return obstacle{before, lines(fmt.Sprintf(fill, line, length, gap), use), pick(k, "", "last = "+line+"[shift + 3];")}
}

func (k *kernel) carried(s scope) obstacle {
	a, _ := k.factors()
	return obstacle{body: pick(k,
		"total += x * x;",
		"for (int at = 0; at < (int)m; at++) total += x * "+k.cell(s, a, "i", "at")+";",
		"for (int at = 0; at < key[i] % 7; at++) if (key[at] % 2) total += x;",
		"bits = bits * 69069 + 1; if (bits >> 31) x = -x;",
		"sum = sum * 31 + key[i];",
	)}
}

// throughStruct gives a call of a function that follows pointers only under a condition. Where that is never true,
// they may lead nowhere. The two arrays may be one.
func (k *kernel) throughStruct() string {
	name, vector := k.freshGlobal("through"), k.arrays[0].start()
	k.definitions = append(k.definitions, fmt.Sprintf("struct %s { %s *to, *from; struct %[1]s *inner; };", name, k.element),
		block(fmt.Sprintf("NOINLINE void %s(struct %[1]s *s, const int *key, int n, int least)", name),
			"for (int i = 0; i < n; i++)\n  if (key[i] >= least) s->inner->to[i] = s->inner->from[i] / 2;"))
	return block("", lines(
		fmt.Sprintf("struct %s inner = {%s, %[2]s + %s}, outer = {0, 0, shift ? &inner : (struct %[1]s *)%[4]d};",
			name, vector, pick(k, "0", "p", "DIM"), pick(k, 0, 1<<20)),
		name+"(&outer, key, n, shift ? 5 : DIM);"))
}
