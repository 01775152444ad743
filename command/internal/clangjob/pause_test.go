package clangjob

import (
	"slices"
	"testing"
)

func TestOnlyJob(t *testing.T) {
	const line = ` "clang" "-cc1" "-O2" "-mllvm" "-x" "-o" "a.o"` + "\n"
	passed := []string{"-mllvm", "-x"}
	job, ok := OnlyJob("[Logging clang options]\n (in-process)\n"+line, passed)
	if !ok || !slices.Equal(job, Job{"clang", "-cc1", "-O2", "-o", "a.o"}) {
		t.Errorf("got %q, %v", job, ok)
	}
	for _, log := range []string{"", "[Logging clang options]\n" + line, " (in-process)\n" + ` "clang" "-cc1as"`} {
		if job, ok := OnlyJob(log, passed); ok {
			t.Errorf("%q: got %q", log, job)
		}
	}
}
