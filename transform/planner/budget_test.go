package planner_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

func lower(t *testing.T, name, source string) []byte {
	path := filepath.Join(t.TempDir(), name)
	testenv.Check(t, os.WriteFile(path, []byte(source), 0o600))
	return passtest.Lower(t, path)
}

// verdicts returns the output, and the last verdict on each function.
func verdicts(t *testing.T, ir []byte, disable ...string) ([]byte, map[string]string) {
	result, err := weft.Compile("a.ll", ir, weft.Options{Optimize: true, Target: "cilk", Disable: disable})
	testenv.Check(t, err)
	said := map[string]string{}
	for _, r := range result.Remarks {
		if r.Pass == "parallelize" || r.Pass == "polyhedral" && !r.Missed {
			said[r.Func] = r.Message
		}
	}
	return result.IR, said
}

func expect(t *testing.T, said map[string]string, fn, words string) {
	t.Helper()
	if !strings.Contains(said[fn], words) {
		t.Errorf("of %s it says %q, want %q", fn, said[fn], words)
	}
}

func lightLoops(n int) (source string) {
	for i := range n {
		source += fmt.Sprintf("void light%d(int *a, int n) { for (int i = 0; i < n; i++) a[i] = a[i] * 3 + %d; }\n", i, i+1)
	}
	return source
}

func TestTheBudgetGoesToThePromisingNests(t *testing.T) {
	ir := lower(t, "a.c", lightLoops(100)+`
void divides(int *a, int n, int d) { for (int i = 0; i < n; i++) a[i] /= d; }
void heavy(double *a, int n) { for (int i = 0; i < n; i++) for (int j = 0; j < 99; j++) a[i] = 1 / (a[i] + j); }
void carried(int *a, int n) { for (int i = 1; i < n; i++) a[i] += a[i - 1]; }
__attribute__((noinline)) void hot(int *a, int n) { for (int i = 0; i < n; i++) a[i] += 7; }
void steps(int *a, int n) { for (int t = 0; t < n; t++) hot(a, n); }`)
	out, said := verdicts(t, ir)
	for _, fn := range []string{"light0", "divides", "heavy", "hot"} {
		expect(t, said, fn, " in parallel")
	}
	expect(t, said, "light99", "budget")
	if strings.Contains(said["carried"], "budget") {
		t.Errorf("a loop that could get no version is told %q", said["carried"])
	}
	if n := bytes.Count(out, []byte("call void @weft_rt_parallel_for")); n < 10 || n > 30 {
		t.Errorf("%d loops have a version", n)
	}
	_, said = verdicts(t, ir, "budget")
	expect(t, said, "light99", "runs in parallel")

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	if again, _ := verdicts(t, ir); !bytes.Equal(out, again) {
		t.Error("the output depends on GOMAXPROCS")
	}
}

func TestMoversNeedCompany(t *testing.T) {
	const movers = `
void fill(long *a, int n) { for (int i = 0; i < n; i++) a[2 * i] = n; }
void copy(char *to, const char *from, int n) { while (n--) *to++ = *from++; }
`
	other := "void g(void); void other(void) {" + strings.Repeat("g();", 200) + "}\n"
	const gather = "void gather(int *restrict a, int *b, int *k, int n) { for (int i = 0; i < n; i++) a[i] = b[k[i]]; }"
	const pick = "void pick(int *restrict a, int *b, int n) { for (int i = 0; i < n; i++) a[i] = b[4 * i]; }"
	for source, words := range map[string]string{
		movers: "runs in parallel", movers + other: "only copies or fills", movers + other + gather: "runs in parallel",
		movers + other + pick: "runs in parallel",
	} {
		_, said := verdicts(t, lower(t, "a.c", source))
		expect(t, said, "fill", words)
		expect(t, said, "copy", words)
	}
}

func TestTheSpellingOfAPointerDoesNotMatter(t *testing.T) {
	_, said := verdicts(t, lower(t, "a.cpp", `#include <vector>
struct V { int *d; };
extern "C" {
void plain(int *a, int n) { for (int i = 0; i < n; i++) a[i] = a[i] * 3 + 1; }
void field(V *v, int n) { for (int i = 0; i < n; i++) v->d[i] = v->d[i] * 3 + 1; }
void narrow(short *a, int n) { for (int i = 0; i < n; i++) a[i] = a[i] * 3 + 1; }
void vector(std::vector<int> &a) { for (std::size_t i = 0; i < a.size(); i++) a[i] = a[i] * 3 + 1; }
}`))
	for _, fn := range []string{"plain", "field", "narrow", "vector"} {
		expect(t, said, fn, "runs in parallel")
	}
}

func TestALightIntegerLoopInALargeFileIsLeft(t *testing.T) {
	large := "int other(int);\nint bulk(int x) {" + strings.Repeat("x = other(x + 1);", 1500) + "return x; }\n" + lightLoops(1)
	_, said := verdicts(t, lower(t, "a.c", large))
	expect(t, said, "light0", "light loop on integers")
	_, said = verdicts(t, lower(t, "a.c", large+"void scale(double *a, int n) { for (int i = 0; i < n; i++) a[i] *= 3; }"))
	expect(t, said, "light0", " in parallel")
}
