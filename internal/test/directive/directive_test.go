package directive_test

import (
	"fmt"
	"testing"

	"github.com/weft-compiler/weft/internal/test/directive"
)

func TestParse(t *testing.T) {
	const source = "x; // a: one // b: two; three\n// c: not asked for\n/* a: {{\\d+}} (times) */\n"
	list, err := directive.Parse("f", source, "a|b")
	if got := fmt.Sprint(list); err != nil || got != `[f:1: a: one f:1: b: two; three f:3: a: {{\d+}} (times)]` {
		t.Fatalf("got %s, %v", got, err)
	}
	if p := list[2].Pattern; !p.MatchString("runs 12 (times)") || p.MatchString("12 times") {
		t.Errorf("the pattern is %v", p)
	}
	if _, err := directive.Parse("f", "; a: {{(}}", "a"); err == nil {
		t.Error("a bad regular expression is accepted")
	}
}
