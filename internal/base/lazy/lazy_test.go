package lazy

import "testing"

func TestRegexpIsCompiledOnceAndOnDemand(t *testing.T) {
	Regexp("(") // this would panic if it were compiled
	digits := Regexp(`\d+`)
	if first := digits(); first != digits() || first.FindString("a12") != "12" {
		t.Errorf("got %v, and then %v", first, digits())
	}
}
