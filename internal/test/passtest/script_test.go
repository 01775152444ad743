package passtest

import (
	"testing"

	"github.com/weft-compiler/weft/transform"
)

func TestExpectations(t *testing.T) {
	const ir = "define @f\n  a = add 1\n  b = mul 2\n  ret b\ndefine @g\n  c = sub 3\n"
	remarks := []transform.Remark{{Line: 2, Message: "loop is parallel"}, {Line: 2, Missed: true, Message: "too small"}}
	for directives, holds := range map[string]bool{
		"; CHECK: add ; CHECK: ret":                            true,
		"; CHECK: ret ; CHECK: add":                            false,
		"; CHECK: a = {{add|sub}} {{\\d$}}":                    true,
		"; CHECK: a . add":                                     false,
		"; CHECK: add ; CHECK-NEXT: mul":                       true,
		"; CHECK: add ; CHECK-NEXT: ret":                       false,
		"; CHECK: add ; CHECK-NOT: mul ; CHECK: ret":           false,
		"; CHECK: mul ; CHECK-NOT: add":                        true,
		"; CHECK-LABEL: @f ; CHECK-NOT: sub":                   false,
		"; CHECK-LABEL: @f ; CHECK-NOT: sub ; CHECK-LABEL: @g": true,
		"; CHECK-LABEL: @f ; CHECK: sub ; CHECK-LABEL: @g":     false,
		"; CHECK-LABEL: @h":                                    false,
		"/* REMARK: parallel */ // MISSED: small":              true,
		"// MISSED: parallel":                                  false,
		"\n// REMARK: parallel":                                false,
	} {
		s, err := parseScript("test", "; PASSES: p\n"+directives)
		if err != nil {
			t.Fatal(err)
		}
		if errs := append(s.matchIR(ir), s.matchRemarks(remarks)...); holds != (len(errs) == 0) {
			t.Errorf("%q: got %v, want it to hold: %v", directives, errs, holds)
		}
	}
}

func TestBadScripts(t *testing.T) {
	for _, source := range []string{"; CHECK: x", "; PASSES: p ; CHECK-DAG: x", "; PASSES: p ; CHECK: {{(}}", "; PASSES: p ; OPTIONS: fast"} {
		if _, err := parseScript("test", source); err == nil {
			t.Errorf("%q is accepted", source)
		}
	}
}
