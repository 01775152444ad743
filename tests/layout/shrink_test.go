package layout

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestFailedShrinkingKeepsEveryElement(t *testing.T) {
	const source, wrap = "testdata/refused/shrink.c", "-Wl,--wrap=realloc"
	want := reference(t, cprog.Clang(t, "-O2", wrap).Build(t, source))
	if !wasSplit(expect(t, want, source, noCostModel, wrap)) {
		t.Error("the array was not split")
	}
}
