package gemm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/opt/gemm"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

func TestSplit(t *testing.T) {
	f := irtest.Func(t, `define void @f(i32 %old, i32 %a, i32 %b, i32 %scale) {
  %scaled = mul i32 %a, %scale
  %term = mul i32 %scaled, %b
  %shifted = add i32 %term, %scale
  %new = add i32 %old, %shifted
  ret void
}`)
	// changing returns some parameters, and what is computed from them.
	changing := func(names string) map[ssa.Value]bool {
		set := map[ssa.Value]bool{}
		for _, p := range f.Params {
			set[p] = slices.Contains(strings.Fields(names), p.Name)
		}
		for in := range f.Instrs() {
			set[in] = slices.ContainsFunc(in.Args(), func(v ssa.Value) bool { return set[v] })
		}
		return set
	}
	spell := func(values []ssa.Value) (names []string) {
		for _, v := range values {
			names = append(names, f.Spell(v))
		}
		return names
	}
	for _, c := range []struct{ name, row, column, step, want string }{
		{"a matrix product", "old a", "old b", "a b", "true 3 [] [%scaled] [%b] [%scale]"},
		{"the same operand in each step", "old a", "old b", "a", "false 3 [] [%scaled] [%b] [%scale]"},
		{"an operand for each element", "old a b", "old b", "a b", "false 3 [%b] [%scaled] [] [%scale]"},
	} {
		body := gemm.Body{Instrs: slices.Collect(f.Instrs()), State: []ssa.Value{f.Params[0]}}
		body.Along = [...]map[ssa.Value]bool{changing(c.row), changing(c.column), changing(c.step)}
		form := body.Split(irtest.Instr(f, "new"))
		got := fmt.Sprint(body.IsProduct(form), len(form.Arithmetic), spell(form.Private), spell(form.Operands[gemm.Row]),
			spell(form.Operands[gemm.Column]), spell(form.Fixed))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
