package libc_test

import (
	"fmt"
	"testing"

	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

func TestWhatCountsAsTheLibrarys(t *testing.T) {
	for _, c := range []struct{ callee, call, name string }{
		{"declare double @sin(double)", "double @sin(double 1.0)", "sin"},
		{"declare double @sin(double)", "double @sin(double 1.0) nobuiltin", ""},
		{"declare double @sin(ptr)", "double @sin(ptr null)", ""},
		{"define double @sin(double %x) { ret double %x }", "double @sin(double 1.0)", ""},
		{"declare double @y1(double)", "double @y1(double 1.0)", ""},
		{"declare double @y1(double) nounwind", "double @y1(double 1.0)", "y1"},
		{"declare i64 @__isoc23_strtol(ptr, ptr, i32)", "i64 @__isoc23_strtol(ptr null, ptr null, i32 0)", "strtol"},
		{"declare i32 @malloc(i64)", "i32 @malloc(i64 1)", ""},
		{"declare float @llvm.minnum.f32(float, float)", "float @llvm.minnum.f32(float 1.0, float 2.0)", "fmin"},
	} {
		m, err := llvm.Read("test.ll", fmt.Appendf(nil, "%s\ndefine void @f() {\n%%r = call %s\nret void\n}", c.callee, c.call))
		if err != nil {
			t.Fatal(err)
		}
		if got := libc.Computed(m.Lookup("f").(*ssa.Func).Entry().First()).Name; got != c.name {
			t.Errorf("%s, %s: got %q, want %q", c.callee, c.call, got, c.name)
		}
	}
}
