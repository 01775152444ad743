package clangjob

import (
	"slices"
	"strings"
	"testing"
)

func portable(options string) Job {
	return Job(strings.Fields("/bin/clang -cc1 -emit-obj " + options + " -o /tmp/a.o -x c src/a.c")).Portable()
}

func TestPortable(t *testing.T) {
	got := portable("-O2 -I /usr/x -D A=/b -fdebug-compilation-dir=/home -Wall -mllvm -treat-scalable-fixed-error-as-warning -target-cpu k8")
	if want := Job(strings.Fields("-cc1 -emit-obj -O2 -target-cpu k8")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if again := got.Resume("clang", "/tmp/b.o").Portable(); !slices.Equal(again, got) {
		t.Errorf("a resumed job has %q", again)
	}
	for _, options := range []string{"-load plugin.so", "-mllvm -debug", "-fsanitize=address", "-flto=thin", "-funknown=some/file"} {
		if got := portable(options); got != nil {
			t.Errorf("%s: got %q, want nil", options, got)
		}
	}
}

func TestRoundsLike(t *testing.T) {
	for options, want := range map[string]bool{
		"-O2 -ffp-contract=on -mrelocation-model pic -pic-level 2 -debug-info-kind=constructor -std=c11": true,
		"-O3 -ffp-contract=on":                      false,
		"-O2 -ffp-contract=fast":                    false,
		"-O2 -ffp-contract=on -target-feature +fma": false,
	} {
		if got := portable(options).RoundsLike(portable("-O2 -ffp-contract=on")); got != want {
			t.Errorf("%s: got %v", options, got)
		}
	}
}
