package gpu

import (
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestPrefetch(t *testing.T) {
	t.Parallel()
	const source = "testdata/managed/prefetch.c"
	program := build(t, source, noCostModel, managed, wholeProgram).Env("WEFT_GPUSIM_TRACE=1")
	run := program.Expect(t, cprog.Reference(t, source, "-O3"), "small")
	calls := strings.Join(regexp.MustCompile(`Prefetch|Launch`).FindAllString(run.Stderr, -1), " ")
	if want := "Prefetch Launch Launch Prefetch Launch Prefetch Prefetch Launch Prefetch Launch"; calls != want {
		t.Errorf("got %q, want %q", calls, want)
	}
}
