package verdicts

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/command/internal/explain"
	"github.com/weft-compiler/weft/internal/test/cprog"
)

// A remedy is a kernel with an obstacle on the line that is marked HERE, and how its advice is followed. The kernel is
// the body of a function of n, a, b and to, unless it defines that itself.
type remedy struct {
	name, advice string
	kernel       string
	// edits are old and new texts in turn.
	edits []string
	// flags are those of both builds, and more those of the second.
	flags, more []string
	// without says that the second build has none of the flags.
	without bool
	// changes says that the advice allows another output.
	changes bool
	// stays says that the loop need not become parallel, but only lose this obstacle.
	stays bool
}

const (
	kernelHead = "KERNEL void kernel(int n, double *a, double *b, int *to)"
	preamble   = `#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define KERNEL __attribute__((noinline))
double elsewhere(double), total;
`
	driver = `
int main(int argc, char **argv) {
  int n = 200000 * argc, *to = (int *)malloc((n + 1) * sizeof *to);
  double *a = (double *)malloc((n + 1) * sizeof *a), *b = (double *)malloc((n + 1) * sizeof *b), hash = 0;
  for (int i = 0; i <= n; i++) a[i] = i % 97 + 0.1, b[i] = i % 89 + 0.3, to[i] = i * 7L % n;
  kernel(n, a, b, to);
  for (int i = 0; i <= n; i++) hash = hash * 0.999 + a[i] + 3 * b[i] + to[i];
  printf("%a %a\n", hash, total);
}
`
	particles = "struct particle { double x, cold[15]; };\n"
	sweep     = `for (int i = 0; i < n; i++) P[i].x = P[i].cold[3] = i;
for (int t = 0; t < n / 20000; t++) for (int i = 0; i < n; i++) P[i].x += t;
total = P[n / 2].x + P[n / 3].cold[3];
`
	each = "for (int i = 0; i < n; i++) /* HERE */ "
)

var remedies = []remedy{
	{name: "regrouping", advice: "-fassociative-math", kernel: "double s = 0;\n" + each + "s += a[i];\ntotal = s;",
		more: []string{"-fassociative-math"}, changes: true},
	{name: "assertion", advice: "-DNDEBUG", kernel: each + "{ a[i] *= 2; assert(a[i] > 0); }", more: []string{"-DNDEBUG"}},
	{name: "other file", advice: "when it gets both files", kernel: each + "a[i] = elsewhere(b[i]);", more: []string{"other.c"}},
	{name: "const", advice: "__attribute__((const))", kernel: each + "a[i] = elsewhere(b[i]);",
		edits: []string{"double elsewhere(double), ", "__attribute__((const)) double elsewhere(double);\ndouble "}},
	{name: "target", advice: "leave out -fweft-target=serial", kernel: each + "a[i] /= 3;", flags: []string{"-fweft-target=serial"},
		more: []string{"-fweft-target=cilk"}},
	{name: "output", advice: "move the call to a loop of its own", kernel: each + "{ a[i] /= 3; if (i % 50000 == 0) printf(\"%a\\n\", a[i]); }",
		edits: []string{"/= 3;", "/= 3; }\nfor (int i = 0; i < n; i++) {"}},
	{name: "rand", advice: "draw them into an array first", kernel: each + "a[i] = sqrt(rand());",
		edits: []string{each, "for (int i = 0; i < n; i++) a[i] = rand();\n" + each, "sqrt(rand())", "sqrt(a[i])"}},
	{name: "generator", advice: "seed it from the loop's counter", changes: true,
		kernel: "unsigned s = 1;\n" + each + "{ s ^= s << 13; s ^= s >> 17; a[i] = s; }", edits: []string{"{ s ^=", "{ s = i + 1; s ^="}},
	{name: "running total", advice: "a loop of its own could first store",
		kernel: "int k = 0;\n" + each + "{ k += b[i] > 9; a[i] = a[i] / 3 + (k & 1 ? 1 : b[k]); }",
		edits: []string{each + "{ k += b[i] > 9;", "int *at = malloc(n * sizeof *at);\nfor (int i = 0; i < n; i++) at[i] = k += b[i] > 9;\n" +
			each + "{ k = at[i];"},
		stays: true},
	{name: "second array", advice: "write the results to a second array", kernel: each + "a[i] = a[i + 1] / 3;",
		edits: []string{each + "a[i] = a[i + 1] / 3;",
			"double *c = malloc(n * sizeof *c);\n" + each + "c[i] = a[i + 1] / 3;\nfor (int i = 0; i < n; i++) a[i] = c[i];"}},
	{name: "restrict", advice: "declare 'a' as restrict", kernel: each + "a[i] = b[to[i]];",
		edits: []string{"(int n, double *a", "(int n, double *restrict a"}},
	{name: "restrict in C++", advice: "declare 'a' as __restrict", flags: cxx, kernel: each + "a[i] = b[to[i]];",
		edits: []string{"(int n, double *a", "(int n, double *__restrict a"}},
	{name: "members", advice: "takes them as restrict pointers",
		kernel: "struct two { double *y, *x; };\nKERNEL void gather(int n, struct two *s, int *to) {\n" + each + "s->y[i] = s->x[to[i]];\n}\n" +
			kernelHead + " { gather(n, &(struct two){a, b}, to); }",
		edits: []string{"struct two *s,", "double *restrict y, double *restrict x,", "s->y[i] = s->x", "y[i] = x", "&(struct two){a, b}",
			"a, b"}},
	{name: "vectors", advice: "each container's data() as a __restrict pointer", flags: cxx,
		kernel: "#include <vector>\nKERNEL void gather(int n, std::vector<double> &y, std::vector<double> &x, int *to) {\n" + each +
			"y[i] = x[to[i]];\n}\n" +
			kernelHead + " { std::vector<double> y(n), x(b, b + n); gather(n, y, x, to); total = y[n / 3]; }",
		edits: []string{"std::vector<double> &y, std::vector<double> &x", "double *__restrict y, double *__restrict x", "n, y, x,",
			"n, y.data(), x.data(),"}},
	{name: "presizing", advice: "give the container its size first", flags: cxx,
		kernel: "#include <vector>\n" + kernelHead + " {\nstd::vector<double> y;\n" + each + "y.push_back(b[i] / 3);\ntotal = y[n / 3];\n}",
		edits:  []string{"> y;", "> y(n);", "y.push_back(b[i] / 3)", "y[i] = b[i] / 3"}},
	{name: "bound", advice: "read it into a local variable",
		kernel: "*to = n;\nfor (int i = 0; i < *to; i++) /* HERE */ to[i] = n - i / 3 % 2 * (i < 9);",
		edits:  []string{"int i = 0; i < *to;", "int i = 0, end = *to; i < end;"}},
	{name: "bound from a call", advice: "if the bound never changes",
		kernel: "int length(int);\nfor (int i = 0; i < length(n); i++) /* HERE */ a[i] /= 3;",
		edits:  []string{"i = 0; i < length(n)", "i = 0, end = length(n); i < end"}},
	{name: "pointer", advice: "call the function by its name", edits: []string{"= pick(", "= third("},
		kernel: "double third(double x) { return x / 3 + (x < 0 ? rand() : 0); }\ndouble (*pick)(double) = third;\n" + kernelHead + " {\n" +
			each + "a[i] = pick(b[i]);\n}", stays: true},
	{name: "failures", advice: "count the failures in the loop", kernel: each + "{ a[i] /= 3; if (a[i] < 0) exit(1); }",
		edits: []string{each, "int bad = 0;\n" + each, "if (a[i] < 0) exit(1); }", "bad += a[i] < 0; }\nif (bad) exit(1);"}},
	{name: "search", advice: "note the first hit as a minimum",
		kernel: "int hit = n;\n" + each + "if (a[i] / 3 == b[i] + 9) { hit = i; break; }\ntotal = hit;",
		edits:  []string{"{ hit = i; break; }", "hit = i < hit ? i : hit;"}},
	{name: "fmax", advice: "write it as a comparison", kernel: "double best = 0;\n" + each + "best = fmax(best, a[i]);\ntotal = best;",
		edits: []string{"best = fmax(best, a[i]);", "if (a[i] > best) best = a[i];"}},
	{name: "volatile", advice: "use a plain copy", kernel: "volatile double scale = 3;\n" + each + "a[i] /= scale;",
		edits: []string{each + "a[i] /= scale", "double plain = scale;\n" + each + "a[i] /= plain"}},
	{name: "atomic", advice: "use a plain variable", kernel: "static _Atomic long count;\n" + each + "count += a[i] / 3 > b[i];\ntotal = count;",
		edits: []string{"static _Atomic long count;", "long count = 0;"}},
	{name: "pragma", advice: "remove the pragma", kernel: "#pragma clang loop vectorize(enable)\n" + each + "a[i] /= 3;",
		edits: []string{"#pragma clang loop vectorize(enable)", ""}},
	{name: "alloca", advice: "use a variable-length array", kernel: "n /= 20;\n" + each + "{ double *t = __builtin_alloca(8 * (n % 3 + 2)); " +
		"t[0] = a[i], t[1] = b[i]; b[i] = sqrt(t[to[i] & 1]); }",
		edits: []string{"double *t = __builtin_alloca(8 * (n % 3 + 2));", "double t[n % 3 + 2];"}},
	{name: "scratch", advice: "declare it in the loop's body",
		kernel: "static double t[4];\n" + each + "{ if (a[i] > 0) t[1] = a[i]; b[i] = sqrt(b[i]) + t[1]; }\ntotal = t[2];",
		edits:  []string{"{ if (a[i]", "{ double t[4]; if (a[i]"}},
	{name: "allocation", advice: "allocate one block before the loop",
		kernel: "double **rows = malloc(n * sizeof *rows);\n" + each + "*(rows[i] = malloc(8)) = a[i] / 3;\ntotal = *rows[to[9]];",
		edits:  []string{each, "double *block = malloc(8 * n);\n" + each, "= malloc(8))", "= block + i)"}},
	{name: "bins", advice: "test the subscript against both ends",
		kernel: "long *bins = (long *)b; b[0] = b[1] = b[2] = 0;\n" + each + "bins[to[i] % 3 + n % 2 * to[i]]++;",
		edits:  []string{"bins[to[i] % 3 + n % 2 * to[i]]++;", "{ int k = to[i] % 3 + n % 2 * to[i]; if (k >= 0 && k < 3) bins[k]++; }"},
		stays:  true},
	{name: "cilk_for", advice: "write the loop as a cilk_for",
		kernel: "KERNEL void kernel(int n, double *restrict a, double *b, int *to) {\n" + each + "a[to[i]] = b[i];\n}",
		edits:  []string{"#include <math.h>", "#include <math.h>\n#include <cilk/cilk.h>", each, "cilk_" + each}},
	{name: "setjmp", advice: "move the loop to a function of its own",
		kernel: "#include <setjmp.h>\n" + kernelHead + " { jmp_buf back; if (setjmp(back)) return;\n" + each + "a[i] /= 3;\n}",
		edits: []string{"kernel(int n, double *a, double *b, int *to) { jmp_buf back; if (setjmp(back)) return;", "divide(int n, double *a) {",
			"/= 3;\n}", "/= 3;\n}\n" + kernelHead + " { jmp_buf back; if (!setjmp(back)) divide(n, a); }"}},
	{name: "weak", advice: "make that function static", flags: []string{"-fPIC", "-fsemantic-interposition"},
		kernel: "KERNEL double third(double x) { return x / 3; }\n" + kernelHead + " {\n" + each + "a[i] = third(a[i]);\n}",
		edits:  []string{"KERNEL double third", "static double third"}},
	{name: "errno", advice: "-fno-math-errno", more: []string{"-fno-math-errno"}, flags: []string{"-fno-strict-aliasing"},
		kernel: each + "a[i] = log(b[i]) + *to;"},
	{name: "rounding mode", advice: "move it out of the loop",
		kernel: "int fegetround(void);\n" + each + "a[i] = b[i] / 3 + fegetround();",
		edits:  []string{"int fegetround(void);", "int fegetround(void), mode = fegetround();", "3 + fegetround()", "3 + mode"}},
	{name: "volatile in a callee", advice: "move that out of the loop",
		kernel: "volatile int seen;\nKERNEL static double third(double x) { seen = 1; return x / 3; }\n" + kernelHead + " {\n" +
			each + "a[i] = third(a[i]);\n}",
		edits: []string{"{ seen = 1;", "{", "third(a[i]);", "third(a[i]);\nseen = 1;"}},
	{name: "holder", advice: "keep it in a local or static variable",
		kernel: particles + "struct box { struct particle *all; };\nKERNEL void step(struct box *s, int n) {\n" +
			"s->all = calloc(n, sizeof *s->all); /* HERE */\n#define P s->all\n" + sweep + "}\n" + kernelHead + " { step(&(struct box){0}, n); }",
		edits: []string{"s->all = calloc", "struct particle *all = calloc", "P s->all", "P all"}},
	{name: "allocator", advice: "allocate it with one of those",
		kernel: particles + "#include <malloc.h>\n" + kernelHead +
			" {\nstruct particle *P = memalign(64, n * sizeof *P); /* HERE */\n" + sweep + "}",
		edits: []string{"memalign(64, ", "malloc("}},
	{name: "vector of structs", advice: "give the vector its size where it is declared", flags: cxx,
		kernel: particles + "#include <vector>\nKERNEL void fill(std::vector<particle> &all, int n) { all.resize(n); }\n" +
			kernelHead + " {\nstd::vector<particle> P; /* HERE */\n" +
			"fill(P, n);\n" + sweep + "}",
		edits: []string{"> P;", "> P(n);", "fill(P, n);", ""}},
	{name: "last value", advice: "keep the value in a variable that the loop's body declares", changes: true,
		kernel: each + "{ a[i] /= 3; if (a[i] > 9) total = a[i]; }", edits: []string{"total = a[i];", "{ double last = a[i]; }"}},
	{name: "conditional pointer", advice: "copy the pointer to a local variable", stays: true,
		kernel: "struct atoms { double *x; };\nstruct box { struct atoms *atoms; int *counts; };\nKERNEL void move(struct box *s, int n) {\n" +
			each + "\nfor (int k = 0; k < s->counts[i]; k++) s->atoms->x[8 * i + k] += 1;\n}\n" + kernelHead +
			" { int *counts = calloc(n, 4); counts[5] = 2; move(&(struct box){&(struct atoms){a}, counts}, n / 8); }",
		edits: []string{each, "double *x = s->atoms->x;\n" + each, "s->atoms->x[8", "x[8"}},
	{name: "passed array", advice: "pass a copy",
		kernel: particles + kernelHead + " {\nstruct particle *P = malloc(n * sizeof *P); /* HERE */\n" + sweep +
			"fwrite(&P[1].x, 8, 1, stdout);\n}",
		edits: []string{"fwrite(&P[1].x,", "double copy = P[1].x;\nfwrite(&copy,"}},
	{name: "bytes", advice: "access it field by field",
		kernel: particles + kernelHead + " {\nstruct particle *P = malloc(n * sizeof *P); /* HERE */\n" + sweep +
			"total += ((double *)P)[to[0]];\n}",
		edits: []string{"((double *)P)[to[0]]", "P[to[0]].x"}},
	{name: "rows", advice: "keep the rows in one block",
		kernel: "double **rows = malloc(n * sizeof *rows);\nfor (int i = 0; i < n; i++) rows[i] = a + i;\n" + each + "rows[i][to[i] / n] /= 3;",
		edits:  []string{"rows[i][to[i] / n]", "a[i]"}},
	{name: "input", advice: "read into an array first", kernel: each + "a[i] = sqrt(b[i] + (i < 9 ? getchar() : 0));",
		edits: []string{each, "double got[9];\nfor (int i = 0; i < 9; i++) got[i] = getchar();\n" + each, "? getchar()", "? got[i]"}},
	{name: "clock", advice: "move it out of the loop", kernel: "long clock(void);\n" + each + "a[i] = b[i] / 3 + (clock() < 0);",
		edits: []string{"long clock(void);", "long clock(void), now = clock();", "(clock() <", "(now <"}},
	{name: "many accesses", advice: "divide it into smaller loops",
		kernel: "n /= 100;\n" + each + "{ " + strings.Repeat("a[i] += b[i] / 3; b[i] -= a[i] / 5; ", 100) + "/* CUT */" +
			strings.Repeat("a[i] += b[i] / 3; b[i] -= a[i] / 5; ", 40) + "}",
		edits: []string{"/* CUT */", "}\nfor (int i = 0; i < n; i++) { ", strings.Repeat("a[i] += b[i] / 3; b[i] -= a[i] / 5; ", 50),
			strings.Repeat("a[i] += b[i] / 3; b[i] -= a[i] / 5; ", 50) + "}\nfor (int i = 0; i < n; i++) { "}},
	{name: "contraction", advice: "-ffp-contract=off", more: []string{"-ffp-contract=off"}, changes: true,
		kernel: "static inline void scale(int n, double *a, double k) {\n" + each + "a[i] = k * 0.3 + a[i];\n}\n" +
			"void (*escape)(int, double *, double) = scale;\n" + kernelHead + " { scale(n, a, n > 5 ? 0.1 : b[0]); scale(n, b, 0.7); }"},
	{name: "own file", advice: "move it to a file of its own",
		kernel: each + "to[i] = to[i] * 3 + 1;\n/* BULK */" + strings.Repeat("total = elsewhere(total + n);", 600),
		edits:  []string{strings.Repeat("total = elsewhere(total + n);", 600), ""}, changes: true},
	{name: "budget", advice: "-fweft-disable=budget", more: []string{"-fweft-disable=budget"},
		kernel: each + "a[i] = b[i];\n" + strings.Repeat("total = elsewhere(total + n);\n", 30)},
	{name: "disabled", advice: "take parallelize out", kernel: each + "a[i] /= 3;", flags: []string{"-fweft-disable=parallelize"}, without: true},
}

var cxx = []string{"--driver-mode=g++", "-x", "c++"}

func (r remedy) source() string {
	if strings.Contains(r.kernel, "void kernel(") {
		return preamble + r.kernel + "\n"
	}
	return preamble + kernelHead + " {\n" + r.kernel + "\n}\n"
}

// judge returns the verdict on the marked loop, and what the program prints.
func (r remedy) judge(t *testing.T, source string, flags []string) (explain.Verdict, string) {
	dir := folder(t, "kernel.c", source, "other.c", "double elsewhere(double x) { return x / 2; }\nint length(int n) { return n; }\n",
		"main.c", strings.Replace(preamble, ", total;", ";\nextern double total;", 1)+kernelHead+";"+driver)
	before, _, _ := strings.Cut(source, "/* HERE */")
	line := 1 + strings.Count(before, "\n")
	got := verdicts(t, dir, slices.Concat(flags, []string{"-w", "kernel.c"})...)
	i := slices.IndexFunc(got, func(v explain.Verdict) bool { return v.File == "kernel.c" && v.Line == line })
	if i < 0 {
		t.Fatalf("no verdict on line %d of\n%s", line, source)
	}
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == "other.c" })
	others := []string{"-O3", "-march=native", "-w", filepath.Join(dir, "main.c"), filepath.Join(dir, "other.c")}
	program := filepath.Join(dir, "program")
	if _, err := cprog.Weft(t, flags...).Invoke(t, append(others, filepath.Join(dir, "kernel.c"), "-o", program)...); err != nil {
		t.Fatal(err)
	}
	return got[i], cprog.ProgramAt(program).Threads(2).Run(t).Stdout
}

func gains(v explain.Verdict) bool { return isParallel(v) || v.Outcome == "split" }

func TestAdviceWorks(t *testing.T) {
	for _, r := range remedies {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			before, printed := r.judge(t, r.source(), r.flags)
			if gains(before) || !strings.Contains(wording(before), r.advice) {
				t.Fatalf("before: %s", wording(before))
			}
			edited := r.source()
			for edit := range slices.Chunk(r.edits, 2) {
				if !strings.Contains(edited, edit[0]) {
					t.Fatalf("no %q in\n%s", edit[0], edited)
				}
				edited = strings.Replace(edited, edit[0], edit[1], 1)
			}
			if r.without {
				r.flags = nil
			}
			after, printedAfter := r.judge(t, edited, slices.Concat(r.flags, r.more))
			if !gains(after) && !r.stays || strings.Contains(wording(after), r.advice) {
				t.Errorf("after: %s", wording(after))
			}
			if printed == "" || printedAfter != printed && !r.changes {
				t.Errorf("it printed %q, and now %q", printed, printedAfter)
			}
		})
	}
}
