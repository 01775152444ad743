package rewrite

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/base/limit"
)

func inCilkFunction(body string) []byte { return []byte("void f(int x) { _Cilk_sync; " + body + " }") }

func TestSourcePastALimitIsRefused(t *testing.T) {
	const n = 2 * limit.CilkNesting
	for _, text := range [][]byte{
		inCilkFunction(strings.Repeat("{", n) + strings.Repeat("}", n)),
		inCilkFunction(strings.Repeat("(", n) + strings.Repeat(")", n) + ";"),
		inCilkFunction(strings.Repeat("if (x) ", n) + ";"),
		inCilkFunction(strings.Repeat("while (x) ", n) + ";"),
		inCilkFunction(strings.Repeat("_Cilk_for (int i = 0; i < x; i++) ", limit.TaskNesting+1) + ";"),
		inCilkFunction(strings.Repeat("_Cilk_scope ", n) + ";"),
		inCilkFunction(strings.Repeat("[[a]] ", n) + ";"),
		make([]byte, limit.CilkSize+1),
	} {
		_, err := Source("a.c", text)
		if _, ok := errors.AsType[*limit.Error](err); !ok || !regexp.MustCompile(`^a.c:1:\d+: error: `).MatchString(err.Error()) {
			t.Errorf("%.60q: got %v, want a located limit", text, err)
		}
	}
}

func TestLongChainsAreNotNesting(t *testing.T) {
	for _, link := range []string{"if (x) x++; else ", "case 1: ", "{ x++; } "} {
		if _, err := Source("a.c", inCilkFunction("switch (x) { "+strings.Repeat(link, 2*limit.CilkNesting)+"; }")); err != nil {
			t.Errorf("%s: %v", link, err)
		}
	}
}
