// Package slowdown generates small kernels of the kinds that ordinary programs have, and times each beside
// clang's build. The soak test lists the worst ratios.
package slowdown

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A kind is the body of a kernel. It has matrices A(i,j), B(i,j) and C(i,j) of n rows and m columns, and
// vectors x and y that are as long as either; it writes C or y. T is the type of the elements, and S that of
// their sums. A loop written as {i,j} is two loops, in either order.
type kind struct {
	name, body string
	// square kinds have n = m and a third loop of p iterations, at most n.
	square, floats bool
}

var kinds = []kind{
	{name: "sum/all", body: "S s = 0; {i,j} s += A(i,j); y[0] = s;"},
	{name: "sum/rows", body: "for (I i = 0; i < n; i++) { S s = 0; for (I j = 0; j < m; j++) s += A(i,j); y[i] = s; }"},
	{name: "sum/columns", body: "{i,j} y[j] += A(i,j);"},
	{name: "sum/rare", body: "S s = 0; {i,j} s += A(i,j) > 4 ? exp(A(i,j)) * log(B(i,j)) : A(i,j); y[0] = s;", floats: true},
	{name: "sum/histogram", body: "int bins[8] = {0}; {i,j} bins[(int)A(i,j) & 7]++; y[0] = bins[2];"},
	{name: "copy/plain", body: "{i,j} C(i,j) = A(i,j);"},
	{name: "copy/fill", body: "{i,j} C(i,j) = 3;"},
	{name: "copy/reversed", body: "{i,j} C(i,j) = A(n - 1 - i,m - 1 - j);"},
	{name: "copy/transposed", body: "{i,j} C(i,j) = A(j,i);", square: true},
	{name: "copy/gather", body: "{i,j} C(i,j) = A(i,(I)B(i,j));"},
	{name: "search/largest", body: "T best = 0; {i,j} if (A(i,j) > best) best = A(i,j); y[0] = best;"},
	{name: "search/where", body: "for (I i = 0; i < n; i++) { I at = 0; for (I j = 1; j < m; j++) if (A(i,j) > A(i,at)) at = j; y[i] = at % 100; }"},
	{name: "search/count", body: "int count = 0; {i,j} count += A(i,j) == B(i,j); y[0] = count % 100;"},
	{name: "search/first", body: "for (I i = 0; i < n; i++) { I j = 0; while (j < m && A(i,j) != (i % 16 ? 2 : 9)) j++; y[i] = j % 100; }"},
	{name: "search/nearest", square: true, body: "for (I i = 0; i < n; i++) { S best = 1000000; for (I j = 0; j < n; j++) { S s = 0; " +
		"for (I k = 0; k < p; k++) s += (A(i,k) - B(j,k)) * (A(i,k) - B(j,k)); best = s < best ? s : best; } y[i] = best; }"},
	{name: "filter/scale", body: "{i,j} C(i,j) = A(i,j) * 3 + B(i,j);"},
	{name: "filter/threshold", body: "{i,j} if (A(i,j) > 2) C(i,j) = B(i,j);"},
	{name: "filter/clamp", body: "{i,j} C(i,j) = A(i,j) < 2 ? 2 : A(i,j) > B(i,j) ? B(i,j) : A(i,j);"},
	{name: "filter/root", body: "{i,j} C(i,j) = sqrt(A(i,j)) / B(i,j);", floats: true},
	{name: "filter/taps", body: "{i,j} if (j + 5 < m) { S s = 0; for (I k = 0; k < 5; k++) s += x[k] * A(i,j + k); C(i,j) = s; }"},
	{name: "filter/recursive", body: "{i,j} C(i,j) = j ? (C(i,j - 1) + A(i,j)) / 2 : 1;"},
	{name: "product/vector", body: "{i,j} y[i] += A(i,j) * x[j];"},
	{name: "product/transposed", body: "{i,j} y[j] += A(i,j) * x[i];"},
	{name: "product/outer", body: "{i,j} C(i,j) = x[i] * x[j];"},
	{name: "product/sums", body: "{i,j} { S s = 0; for (I k = 0; k < p; k++) s += A(i,k) * B(k,j); C(i,j) = s; }", square: true},
	{name: "product/dots", body: "{i,j} { S s = 0; for (I k = 0; k < p; k++) s += A(i,k) * B(j,k); C(i,j) = s; }", square: true},
	{name: "product/rows", square: true,
		body: "for (I i = 0; i < n; i++) for (I k = 0; k < p; k++) for (I j = 0; j < m; j++) C(i,j) += A(i,k) * B(k,j);"},
	{name: "stencil/cross", body: "for (I i = 1; i < n - 1; i++) for (I j = 1; j < m - 1; j++) " +
		"C(i,j) = (A(i - 1,j) + A(i + 1,j) + A(i,j - 1) + A(i,j + 1)) / 4;"},
	{name: "stencil/clamped", body: "{i,j} C(i,j) = (A(i,j > 0 ? j - 1 : 0) + A(i,j < m - 1 ? j + 1 : j)) / 2;"},
	{name: "stencil/periodic", body: "{i,j} C(i,j) = A((i + 1) % n,j) + A(i,(j + 1) % m);"},
	{name: "stencil/steps", body: "for (int t = 0; t < 4; t++) { " +
		"for (I i = 1; i < n - 1; i++) for (I j = 1; j < m - 1; j++) C(i,j) = (B(i - 1,j) + B(i + 1,j) + B(i,j - 1) + B(i,j + 1)) / 4; " +
		"for (I i = 1; i < n - 1; i++) for (I j = 1; j < m - 1; j++) B(i,j) = C(i,j); }"},
}

// A layout is a way to keep a matrix a, whose elements are at the pointer da.
type layout struct{ name, parameter, element, setUp string }

var layouts = []layout{
	{"flat", "T *a", "a[($1) * m + ($2)]", "T *a = da;"},
	{"restrict", "T *restrict a", "a[($1) * m + ($2)]", "T *a = da;"},
	{"array", "T a[][m]", "a[$1][$2]", "void *a = da;"},
	{"rows", "T **a", "a[$1][$2]", "T **a = room(n * sizeof *a); ROWS(a, da, n, m);"},
	{"shuffled", "T **a", "a[$1][$2]", "T **a = room(n * sizeof *a); ROWS(a, da, n, m); SHUFFLE(a, n);"},
	{"member", "struct M *a", "a->data[($1) * a->width + ($2)]", "struct M *a = &(struct M){m, da};"},
}

type element struct{ name, sum string }

var (
	floats   = []element{{"float", "float"}, {"double", "double"}}
	elements = append([]element{{"uint8_t", "int"}, {"uint16_t", "int"}, {"int", "int"}, {"long", "long"}}, floats...)
)

type kernel struct{ title, code string }

func pick[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

// between is as likely to be in any one octave as in another.
func between(r *rand.Rand, least, most int) int {
	return int(float64(least) * math.Pow(float64(most)/float64(least), r.Float64()))
}

// generate makes the kernel of a seed, with up to so many elements in a matrix.
func generate(seed uint64, mostElements int) kernel {
	r := rand.New(rand.NewPCG(seed, 0))
	k, l, e, index := pick(r, kinds), pick(r, layouts), pick(r, elements), pick(r, []string{"int", "long"})
	if k.floats {
		e = pick(r, floats)
	}
	size := between(r, 8, mostElements)
	m := between(r, 8, size)
	n, p := size/m, 0
	if k.square {
		n = max(int(math.Sqrt(float64(size)/8)), 8)
		m, p = n, between(r, 2, n)
	}
	loops := []string{"for (I i = 0; i < n; i++) for (I j = 0; j < m; j++)", "for (I j = 0; j < m; j++) for (I i = 0; i < n; i++)"}
	order, fixed, between := r.IntN(4)/3, r.IntN(5) == 0, pick(r, []string{"", "", "memcpy(da, db, n * m * sizeof(T));"})

	body := strings.ReplaceAll(k.body, "{i,j}", loops[order])
	var parameters, setUp []string
	for _, name := range []string{"a", "b", "c"} {
		own := func(text string) string { return regexp.MustCompile(`\b(d?)a\b`).ReplaceAllString(text, "${1}"+name) }
		parameters, setUp = append(parameters, own(l.parameter)), append(setUp, own(l.setUp))
		body = fmt.Sprintf("\n#define %s(i, j) %s\n%s\n#undef %[1]s\n", strings.ToUpper(name),
			strings.NewReplacer("$1", "i", "$2", "j").Replace(own(l.element)), body)
	}
	sizes := "I n, I m, I p"
	if fixed {
		sizes = "I n_, I m_, I p_"
	}
	code := strings.NewReplacer("$SEED", fmt.Sprint(seed), "$SIZES", sizes, "$PARAMETERS", strings.Join(parameters, ", "), "$BODY", body,
		"$SETUP", strings.Join(setUp, "\n  "), "$BETWEEN", between, "$N", fmt.Sprint(n), "$M", fmt.Sprint(m), "$P", fmt.Sprint(p)).Replace(template)
	if fixed {
		code = fmt.Sprintf("#define n %d\n#define m %d\n#define p %d\n", n, m, p) +
			strings.Replace(code, "// sizes\n", "#undef n\n#undef m\n#undef p\n", 1)
	}
	words := map[string]string{"T": e.name, "S": e.sum, "I": index, "M": fmt.Sprint("matrix", seed)}
	return kernel{
		title: fmt.Sprintf("seed %d: %s, %s, %s, %d x %d x %d%s%s%s", seed, k.name, e.name, l.name, n, m, p, []string{"", ", by columns"}[order],
			map[bool]string{true: ", constant sizes"}[fixed], map[bool]string{true: ", between copies"}[between != ""]),
		code: regexp.MustCompile(`\b[TSIM]\b`).ReplaceAllStringFunc(code, func(word string) string { return words[word] }),
	}
}

const template = `
struct M { I width; T *data; };
__attribute__((noinline)) void kernel$SEED($SIZES, $PARAMETERS, T *x, T *y) {$BODY}
// sizes
static void run$SEED(long rounds) {
  long n = hide($N), m = hide($M), longest = n > m ? n : m;
  T *da = room(n * m * sizeof(T)), *db = room(n * m * sizeof(T)), *dc = room(n * m * sizeof(T));
  T *x = room(longest * sizeof(T)), *y = room(longest * sizeof(T));
  FILL(da, n * m); FILL(db, n * m); FILL(dc, n * m); FILL(x, longest); FILL(y, longest);
  $SETUP
  long long start = now();
  for (long round = 0; round < rounds; round++) {
    if (round % 16 == 15) memset(y, 0, longest * sizeof(T)), memset(dc, 0, n * m * sizeof(T));
    kernel$SEED(n, m, hide($P), a, b, c, x, y);
    $BETWEEN
  }
  fprintf(stderr, "%lld\n", now() - start);
  absorb(da, n * m * sizeof(T)), absorb(db, n * m * sizeof(T)), absorb(dc, n * m * sizeof(T)), absorb(y, longest * sizeof(T));
}
`

// write makes a program of the kernels for some seeds, and returns its path.
func write(t *testing.T, dir string, seeds []uint64, mostElements int) string {
	harness, err := os.ReadFile("testdata/harness.h")
	if err != nil {
		t.Fatal(err)
	}
	code, cases := string(harness), ""
	for _, seed := range seeds {
		code += generate(seed, mostElements).code
		cases += fmt.Sprintf("  case %d: run%[1]d(atol(argv[2])); break;\n", seed)
	}
	code += "int main(int argc, char **argv) {\n  switch (atol(argv[1])) {\n" + cases +
		"  }\n  printf(\"%016llx\\n\", (unsigned long long)digest);\n}\n"
	path := filepath.Join(dir, fmt.Sprintf("kernels%d.c", seeds[0]))
	if err := os.WriteFile(path, []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
