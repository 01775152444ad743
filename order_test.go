package weft

import (
	"testing"

	"github.com/weft-compiler/weft/transform"
)

func TestEachPassGetsWhatItNeeds(t *testing.T) {
	var holds, needed transform.Property
	for i, pass := range pipeline {
		if missing := pass.Needs &^ holds; missing != 0 {
			t.Errorf("%s, at step %d, lacks the properties %b", pass.Name, i, missing)
		}
		holds, needed = holds&^pass.Spoils|pass.Gives, needed|pass.Needs
	}
	if needed == 0 {
		t.Error("no pass says what it needs")
	}
}
