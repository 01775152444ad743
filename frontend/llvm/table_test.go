package llvm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/ssa"
)

func TestLongTablesKeepTheirSpelling(t *testing.T) {
	const n = shortestTable / 4
	for _, c := range []struct {
		typ, element string
		kept         bool
	}{
		{"i32", "7", true},
		{"[2 x double]", "[double 1.000000e+00, double 0x7FF8000000000000]", true},
		{"%pair", `{ [2 x i8] c"]@", ptr null }`, true},
		{"%pair", `{ [2 x i8] c"ab", ptr @table }`, false},
		{"%0", "{ i8 1 }", false},
	} {
		elements := "[" + strings.TrimSuffix(strings.Repeat(c.typ+" "+c.element+", ", n), ", ") + "]"
		text := fmt.Appendf(nil, "%%pair = type { [2 x i8], ptr }\n%%0 = type { i8 }\n@table = global [%d x %s] %s, align 8\n", n, c.typ, elements)
		var m *ssa.Module
		allocations := testing.AllocsPerRun(1, func() {
			var err error
			if m, err = Read("a.ll", text); err != nil {
				t.Fatal(err)
			}
		})
		_, kept := m.Globals()[0].Init.(ssa.Literal)
		if kept != c.kept || kept && allocations > 200 || !strings.Contains(string(m.Print()), elements) {
			t.Errorf("%s: kept is %v, with %v allocations", c.element, kept, allocations)
		}
	}
}
