package random

// This file writes programs of dynamic programming and triangular recurrences. Each kernel draws its loops, its layout, its
// type and its terms by itself. Some get a flaw, such as a read of a cell that is yet to come, which weft must notice.

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const tablesPrelude = `#include <math.h>
#include <stdio.h>
#include <string.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { N = 110, PAD = 8, W = N + 2 * PAD };
static unsigned state;
static int place;
static int roll(int sides) { return (int)((state = state * 1103515245 + 12345) >> 16) % sides; }
static unsigned long hash(const void *data, size_t bytes) {
  unsigned long h = 0;
  for (size_t i = 0; i < bytes; i++) h = h * 1000003 + ((const unsigned char *)data)[i];
  return h;
}
// The kernels get pointers into the middle of the arrays, so that they may look a little beyond the ends.
#define RUN(kernel, T) do { \
  static T t[W * W], u[W * W], p[W], *ts[W], *us[W]; \
  static const int sizes[] = {1, 5, 19, 37, 70, N, N, 41}; \
  for (int run = 0; run < 8; run++) { \
    int n = sizes[run], width = run == 6 ? n - 3 : W; \
    state = run; \
    for (int i = 0; i < W * W; i++) t[i] = roll(12), u[i] = roll(5); \
    for (int i = 0; i < W; i++) p[i] = roll(run % 2 ? 4 : 30), ts[i] = t + (run == 6 ? i / 2 : i * 11 % W) * W + PAD, us[i] = u + i * W + PAD; \
    double r = kernel(n, width, t + PAD * W + PAD, (run == 7 ? t + 20 : u) + PAD * W + PAD, ts + PAD, us + PAD, p + PAD); \
    printf(#kernel " %d %a %lx %lx\n", run, r, hash(t, sizeof t), hash(u, sizeof u)); \
  } \
} while (0)
`

// A tableKernel writes one function.
type tableKernel struct {
	*rand.Rand
	element, index string
	// layout has a verb for the table, the row and the column.
	layout string
}

func (k *tableKernel) one(choices ...string) string { return choices[k.IntN(len(choices))] }

// flaw mostly returns what is sound.
func (k *tableKernel) flaw(sound string, flawed ...string) string {
	if k.IntN(14) > 0 {
		return sound
	}
	return k.one(flawed...)
}

func (k *tableKernel) cell(table, row, column string) string {
	return fmt.Sprintf(k.layout, table, row, column)
}

func (k *tableKernel) isFloat() bool { return k.element == "float" || k.element == "double" }

func generateTables(seed uint64, kernels int) string {
	var source, main strings.Builder
	r := rand.New(rand.NewPCG(seed, 0))
	for n := range kernels {
		k := &tableKernel{Rand: r}
		k.element, k.index = k.one("int", "int", "long", "unsigned", "short", "unsigned char", "float", "double"), k.one("int", "long")
		k.layout = k.one("%s[(%s) * W + (%s)]", "%s[(%s) * width + (%s)]", "%ss[%s][%s]")
		body := []func() string{k.intervals, k.alignment, k.intervals, k.alignment, k.knapsack, k.triangle}[n%6]()
		fmt.Fprintf(&source, "#define T %s\n#define I %s\n", k.element, k.index)
		fmt.Fprintf(&source, "__attribute__((noinline)) double kernel%d(I n, I width, T *t, T *u, T **ts, T **us, const T *p) {\n", n)
		fmt.Fprintf(&source, "T best = 0; I at = 0;\n%s\nreturn best + at * 1e3 + place * 1e6;\n}\n#undef T\n#undef I\n", body)
		fmt.Fprintf(&main, "RUN(kernel%d, %s);\n", n, k.element)
	}
	return tablesPrelude + source.String() + "int main(void) {\n" + main.String() + "}\n"
}

// intervals keeps each cell small, by a clamp at its end, so that no signed sum overflows.
func (k *tableKernel) intervals() string {
	if k.IntN(4) == 0 {
		k.layout = k.one("%[1]s[(%[3]s) * width + (%[2]s)]", "%[1]ss[%[3]s][%[2]s]")
	}
	own, other, shortest := k.cell("t", "i", "j"), k.cell("u", "i", "j"), []int{0, 1, 1, 2, 5}[k.IntN(5)]
	loops := fmt.Sprintf(k.flaw(k.one(
		"for (I i = n - 1; i >= 0; i--) { "+k.one("", "", k.cell("t", "i", "i")+" = p[i];")+" for (I j = i + %d; j < n; j++) {",
		"for (I j = 0; j < n; j++) { "+k.one("", "", k.cell("t", "j", "j")+" = p[j];")+" for (I i = j - %d; i >= 0; i--) {",
		"for (I d = %d; d < n; d++) { for (I i = 0; i + d < n; i++) { I j = i + d;",
		"for (I d = %d; d < n; d++) { for (I j = n - 1; j >= d; j--) { I i = j - d;",
	), "for (I i = 0; i < n; i++) { for (I j = i + %d; j < n; j++) {", "for (I i = n / 2; i >= 0; i--) { for (I j = i + %d; j < n; j++) {"), shortest)
	splits := [][3]string{
		{"i", "j - 1", "k + 1"}, {"i + 1", "j - 1", "k"}, {"i + 1", k.one("j - 2", "j - 5"), "k + 1"}, {"i", "j", "k + 1"},
	}[k.IntN(4)]
	left, right := k.cell("t", "i", k.flaw("k", "k + 2")), k.cell("t", k.flaw(splits[2], "k - 1"), k.flaw("j", "j - 1", "j + 1"))
	if splits[1] == "j" {
		left = fmt.Sprintf(k.one("%s", "(k > i ? %s : 0)"), k.cell("t", "i", "k - 1"))
		right = fmt.Sprintf(k.one("%s", "(k < j ? %s : 1)"), right)
	}
	term := left + " + " + right + k.one("", "", " + p[i] * p[k] * p[j]", " + p[j] - p[i]", " + "+other, " + (p[k] == p[j])", " + (T)(j - k)")
	total, relation := k.one(own, "s"), k.one("<", ">", "<=", ">=")
	folds := []string{
		"if (q " + relation + " @) @ = q;", "@ = " + k.one("MIN(q, @)", "MAX(@, q)", "MIN(@, q)") + ";",
		"if (q " + relation + " @) @ = q, " + k.one("w", "w", other) + " = k;", "if (" + left + " != 3 && q " + relation + " @) @ = q, w = k;",
		"if (" + right + " > 2) @ = MAX(q, @);", "@ += q;",
	}
	if k.isFloat() {
		folds = append(folds, "@ = "+k.one("fmin", "fmax")+map[string]string{"float": "f"}[k.element]+"(@, q);")
	} else {
		folds = append(folds, "@ ^= q;", "if (p[k] > 1) @ |= q;")
	}
	return fmt.Sprintf("%s\n%s T s = %s; I w = -1;\nfor (%s) { T q = %s; %s }\n%s = MAX(MIN(%s, 9000), 0) / 2 + p[j];\n%s\n} }",
		loops, k.one("", own+" += "+k.cell("t", k.flaw("i + 1", "i - 1"), "j - 1")+";"), k.one("0", "100", own),
		fmt.Sprintf(k.one("I k = %[1]s; k <= %[2]s; k++", "I k = %[2]s; k >= %[1]s; k--"), splits[0], splits[1]),
		term, strings.ReplaceAll(k.one(folds...), "@", total), own, total, k.one("", other+" = w;"))
}

func (k *tableKernel) alignment() string {
	loop, back := "for (I j = 1; j < n; j++)", "j - 1"
	switch k.IntN(4) {
	case 0:
		loop, back = "for (I j = n - 2; j >= 0; j--)", "j + 1"
	case 1:
		loop = "for (I j = MAX(i - 25, 0); j < MIN(i + 25, n); j++)"
	}
	rows := [][2]string{{"i", "i - 1"}, {"i % 2", "(i + 1) % 2"}, {"0", "0"}}[k.IntN(3)]
	own, up, diagonal := k.cell("t", rows[0], "j"), k.cell("t", rows[1], "j"), k.one(k.cell("t", rows[1], back), "old")
	left, pick := k.one("last", k.cell("t", rows[0], k.flaw(back, "j - 2", "j - 17", "j"))), k.one("MIN", "MAX")
	gap := k.one("1", "-2", "p[i]", "p[j]", "(T)0.5", k.cell("u", "i", "j"))
	value := strings.NewReplacer("PICK", pick, "UP", up, "LEFT", left, "DIAGONAL", diagonal, "GAP", gap).Replace(k.one(
		"h = PICK(PICK(UP, LEFT) + GAP, DIAGONAL + (p[i] != p[j]));",
		"if (p[i] == p[j]) h = DIAGONAL + 1; else h = PICK(UP, LEFT + GAP);",
		"h = UP + 1; if (LEFT + GAP < h) h = LEFT + GAP; if (j == 3) h = 7;",
		"e = PICK(e + GAP, LEFT + 2); h = PICK(PICK(e, UP + 1), DIAGONAL + p[j]);",
		"if (i == 1 || j == 1) h = i; else h = PICK(UP, LEFT + GAP);", "h = MAX(MIN(LEFT + GAP, UP), 2);", "h = PICK(LEFT + GAP, UP + p[(int)p[j]]);",
	))
	store := k.one("@ = h;", "@ = h;", "if (h != @) @ = h;", "if (p[j] > 0) @ = h;")
	extra := k.one("", "", "if (h > best) best = h, at = j;", "if (h > u[-9]) u[-9] = h, place = j;",
		"best = MAX(best, h);", k.cell("u", "i", "j")+" = h == "+left+";")
	return fmt.Sprintf("for (I i = 1; i < MIN(n, 30); i++) { T old = 0, last = i, e = 3;\n%s { T h, above = %s; %s %s %s old = above, last = h; } }",
		loop, up, value, extra, strings.ReplaceAll(store, "@", own))
}

func (k *tableKernel) knapsack() string {
	own, rest := k.cell("t", "0", "c"), k.cell("t", "0", "c - weight")
	return fmt.Sprintf("static int weights[12];\nfor (I i = 0; i < 12; i++) weights[i] = p[i];\n"+
		"for (I i = 0; i < 12; i++) { I weight = weights[i]; %s %s }",
		k.one("for (I c = n; c >= weight; c--)", "for (I c = weight; c <= n; c++)"),
		strings.NewReplacer("OWN", own, "REST", rest).Replace(k.one(
			"OWN = MAX(OWN, REST + p[i]);", "if (REST + 1 < OWN) OWN = REST + 1, u[c] = i;", "if (REST > 5) OWN = 1;")))
}

func (k *tableKernel) triangle() string {
	loops := [][2]string{
		{"I i = 0; i < n; i++", "I j = 0; j < " + k.flaw("i", "i + 1", "i + 3", "n") + "; j++"},
		{"I i = n - 1; i >= 0; i--", "I j = n - 1; j > i; j--"}, {"I i = 2; i < n; i++", "I j = MAX(i - 20, 0); j < i - 1; j++"},
	}[k.IntN(3)]
	total := k.one("t[i]", "s")
	term := k.one("@ += "+k.cell("u", "i", "j")+" * t[j] / 64;", "if (p[j] < p[i]) @ = MAX(@, t[j] + 1);", "@ = @ / 2 + t[j];",
		"if (p[j] <= p[i] && t[j] + p[i] > @) @ = t[j] + p[i], u[i] = j;", "if (p[j] != i % 4) @ += t[j] + (i - j);")
	return fmt.Sprintf("for (%s) { T s = %s; %s\nfor (%s) %s\nt[i] = MAX(MIN(%s, 90), 1) / (T)%s; %s }",
		loops[0], k.flaw("p[i]", "t[i - 1]", "best"), k.one("", "t[i] = s;"), loops[1],
		strings.ReplaceAll(term, "@", total), total, k.flaw("3", "MAX(t[i + 1], 1)"), k.one("", "best += t[i];"))
}
