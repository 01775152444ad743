package clangjob

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	got := Parse(`clang version 22.1.0
Target: x86_64-pc-linux-gnu
clang: warning: argument unused during compilation: '-pie'
 (in-process)
 "clang" "-cc1" "-D" "S=\"a\\b\$
c\"" "-o" "a.s" "-x" "c" "a.c"
 "as" "-o" "a.o" "a.s"
 "objcopy" "--extract-dwo" "a.o" "a.dwo"
 "objcopy" "--strip-dwo" "a.o"
 "clang" "-cc1" "-o" "b.o" "-x" "c" "b.c"
 "ld" "-m" "elf_x86_64" "-o" "prog" "a.o" "b.o"
`)
	want := Plan{
		Triple:      "x86_64-pc-linux-gnu",
		Banner:      "clang version 22.1.0\nTarget: x86_64-pc-linux-gnu\n (in-process)\n",
		Diagnostics: "clang: warning: argument unused during compilation: '-pie'\n",
		Units: [][]Job{{
			{"clang", "-cc1", "-D", "S=\"a\\b$\nc\"", "-o", "a.s", "-x", "c", "a.c"},
			{"as", "-o", "a.o", "a.s"},
			{"objcopy", "--extract-dwo", "a.o", "a.dwo"},
			{"objcopy", "--strip-dwo", "a.o"},
		}, {
			{"clang", "-cc1", "-o", "b.o", "-x", "c", "b.c"},
		}},
		Link: Job{"ld", "-m", "elf_x86_64", "-o", "prog", "a.o", "b.o"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got.Refused() {
		t.Error("a warning was taken for an error")
	}
}

func TestRefused(t *testing.T) {
	for _, text := range []string{"clang: error: no input files\n", "clang-16: \x1b[0;1;31merror: \x1b[0mno input files\n"} {
		if !Parse(text).Refused() {
			t.Errorf("%q was not taken for an error", text)
		}
	}
}
