package logic_test

import (
	"fmt"
	"testing"

	"github.com/weft-compiler/weft/internal/ir/logic"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

func TestImplied(t *testing.T) {
	f := irtest.Func(t, `define void @f(i32 %x, float %y) {
  %a = icmp slt i32 %x, 9
  %b = fcmp oeq float %y, 0.0
  %and = and i1 %a, %b
  %then = select i1 %a, i1 %b, i1 false
  %else = select i1 %a, i1 true, i1 %b
  %not = xor i1 %a, true
  %or = or i1 %not, %b
  ret void
}`)
	for name, want := range map[string][2]string{ // if it is true, and if it is false
		"and":  {"a=true b=true ", ""},
		"then": {"a=true b=true ", ""},
		"else": {"", "a=false b=false "},
		"or":   {"", "a=true b=false "},
	} {
		var got [2]string
		for i, holds := range []bool{true, false} {
			logic.Implied(irtest.Instr(f, name), holds, func(test *ssa.Instr, holds bool) { got[i] += fmt.Sprint(test.Name, "=", holds, " ") })
		}
		if got != want {
			t.Errorf("%%%s implies %q, want %q", name, got, want)
		}
	}
}
