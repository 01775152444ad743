// Package nesttest makes small random loop nests and interprets them, as the brute-force oracle of
// scalar evolution and of the dependence tests.
package nesttest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/gvn"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

// A Nest is a function that consists of one loop, in canonical form.
type Nest struct {
	Source string
	Loop   *loops.Loop
	Alias  *alias.Analysis
}

// Random returns up to count nests: the clean-up may find that one is no loop.
func Random(t testing.TB, random *rand.Rand, count int) []Nest {
	sources := make([]string, count)
	for i := range sources {
		sources[i] = generator{Rand: random}.function(i)
	}
	path := filepath.Join(t.TempDir(), "nests.c")
	testenv.Check(t, os.WriteFile(path, []byte(strings.Join(sources, "\n")), 0o644))
	m := passtest.Read(t, path, passtest.Lower(t, path, "-w"))
	passtest.Apply(t, &transform.Manager{}, m,
		promote.Pass, scalar.Constants, scalar.Simplify, scalar.CFG, gvn.Pass, scalar.Simplify, scalar.DeadCode, scalar.Loops)
	calls := callgraph.Build(m)
	var nests []Nest
	for i, source := range sources {
		f := m.Lookup(fmt.Sprint("f", i)).(*ssa.Func)
		if roots := loops.Of(f).Roots; len(roots) == 1 {
			nests = append(nests, Nest{source, roots[0], alias.Of(f, calls)})
		}
	}
	return nests
}

// Arguments returns values for the parameters of any nest. Its two arrays overlap now and then.
func Arguments(random *rand.Rand) []int64 {
	const a, far, table = 1 << 40, 1 << 38, 1 << 44
	b := int64(a + far)
	if random.IntN(3) == 0 {
		b = a + 8*(random.Int64N(81)-40)
	}
	return []int64{a, b, table, random.Int64N(11) - 1, random.Int64N(9) - 1, random.Int64N(17) - 5, 1 + random.Int64N(6)}
}

type generator struct {
	*rand.Rand
	counters []string
}

func (g generator) function(number int) string {
	return fmt.Sprintf("void f%d(double *a, double *b, const int *table, int n, int m, int s, int d) {\n%s}\n", number, g.loop())
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// expand chooses one of the templates, and fills in each $ with a counter and each # with a digit.
func (g generator) expand(templates ...string) string {
	var out strings.Builder
	for _, c := range g.pick(templates...) {
		switch {
		case c == '$' && len(g.counters) > 0:
			out.WriteString(g.pick(g.counters...))
		case c == '$', c == '#':
			out.WriteString(g.pick("1", "2", "3", "4"))
		default:
			out.WriteRune(c)
		}
	}
	return out.String()
}

func (g generator) loop() string {
	name := string(rune('i' + len(g.counters)))
	kind := g.pick("int", "int", "int", "long", "unsigned", "unsigned long", "unsigned char", "short")
	low, high := g.expand("0", "0", "0", "#", "$", "s", "$ + 1"), g.expand("n", "n", "m", "m", "# + 3", "n - 1", "$ + m", "n / 2")
	form := g.expand(
		"for (T I = L; I < H; I++) {B}", "for (T I = L; I < H; I++) {B}", "for (T I = L; I <= H; I += #) {B}",
		"for (T I = L; I < H; I += d) {B}", "for (T I = L; I != H; I++) {B}", "for (T I = H; I-- > L;) {B}",
		"for (T I = H; I >= L; I -= #) {B}", "for (T I = L; I < H && I < m; I++) {B}", "{ T I = L; do {B} while (++I < H); }",
	)
	g.counters = append(g.counters[:len(g.counters):len(g.counters)], name)
	body := g.statement()
	if g.IntN(4) == 0 {
		body += g.statement()
	}
	return strings.NewReplacer("T", kind, "I", name, "L", low, "H", high, "B", "\n"+body).Replace(form) + "\n"
}

func (g generator) statement() string {
	if g.IntN(1+len(g.counters)) == 0 && len(g.counters) < 3 {
		return g.loop()
	}
	guard := g.expand("", "", "", "", "if ($ > 0) ", "if ($ != n - 1) ", "if ($ + $ < m) ", "if ($ % 2 == 0) ", "if ($ == s) ")
	written := g.subscript()
	read := g.pick("a["+written+"]", "a["+written+g.expand(" + #", " - m")+"]", "a["+g.subscript()+"]", "b["+g.subscript()+"]",
		"b["+g.subscript()+"]")
	if g.IntN(12) == 0 {
		read = fmt.Sprintf("*(table[i] > 0 ? &%s : &b[%s])", read, g.subscript())
	}
	return fmt.Sprintf("%sa[%s] = %s + 1;\n", guard, written, read)
}

func (g generator) subscript() string {
	if g.IntN(4) > 0 {
		return g.expand("i", "$ + #", "# * i + $", "i * m + $", "$ * n + i", "i * s", "n - $", "(i * m + $) * # + #", "i * 16 + $")
	}
	return g.expand(
		"$ / #", "($ + s) % d", "($ + #) & 3", "$ >> 1", "$ * $", "i * 8 + (table[$] & 7)", "(unsigned char)($ * 100)",
		"$ == 0 ? n - 1 : $ - 1", "i < s ? s : i >= n ? n - 1 : i", "i * m + (table[$] < m ? table[$] : 0)",
	)
}
