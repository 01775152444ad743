package code_test

import (
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

func TestWiden(t *testing.T) {
	f := irtest.Func(t, `
declare double @sqrt(double)
declare double @llvm.fabs.f64(double)
define void @f(double %x, <4 x double> %v) {
  %sum = fadd nsz double %x, %x
  %less = fcmp olt double %x, %x
  %size = call double @llvm.fabs.f64(double %x)
  %root = call double @sqrt(double %x)
  ret void
}`)
	w, v := code.At(ssa.Before(f.Entry().Terminator())), f.Params[1]
	for name, want := range map[string]string{
		"sum": "fadd nsz <4 x double>", "less": "fcmp olt <4 x double>", "size": "@llvm.fabs.v4f64", "root": "@llvm.sqrt.v4f64",
	} {
		in, operands := irtest.Instr(f, name), []ssa.Value{v, v}
		if in.Call != nil {
			operands = operands[:1]
		}
		if got := w.Widen(in, 4, operands).String(); !strings.Contains(got, want) {
			t.Errorf("%%%s becomes %s, want %s", name, got, want)
		}
	}
	if err := f.Verify(); err != nil {
		t.Error(err)
	}
}

func TestDecidedTarget(t *testing.T) {
	f := irtest.Func(t, `
define void @f(i32 %n) {
  switch i32 %n, label %other [ i32 7, label %seven ]
seven:
  ret void
other:
  ret void
}`)
	for v, want := range map[ssa.Value]*ssa.Block{
		ssa.ConstInt(ssa.I32, 7): irtest.Block(f, "seven"), ssa.ConstInt(ssa.I32, 8): irtest.Block(f, "other"), f.Params[0]: nil,
	} {
		if got := code.DecidedTarget(f.Entry().Terminator(), func(ssa.Value) ssa.Value { return v }); got != want {
			t.Errorf("for %s the switch goes to %v, want %v", f.Spell(v), got, want)
		}
	}
}
