package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

const (
	plainC = `#include <stdio.h>
// café
#define SQUARE(x) \
  ((x) * (x))
int a[1000];
int main(void) {
  for (int i = 0; i < 1000; i++) a[i] = SQUARE(i); /* café */
  printf("%d café\n", a[99]);
}
`
	cilkC = `#include <cilk/cilk.h>
#include <stdio.h>
// café
int a[1000];
int main(void) {
#pragma cilk grainsize \
  10
  cilk_for (int i = 0; i < 1000; i++) a[i] = i * i + !"café"[0]; /* café */
  cilk_spawn printf("%d café\n", a[99]);
}
`
	plainIR = `; café
@"café" = constant [5 x i8] c"9801\00"
@text = constant [7 x i8] c"%s caf\00"
declare i32 @printf(ptr, ...)
define i32 @main() {
entry: ; café
  call i32 (ptr, ...) @printf(ptr @text, ptr @"café")
  ret i32 0
}
`
)

// A saving is a way for a file to come.
type saving struct {
	name, path string
	encode     func(string) string
}

var savings = []saving{
	{"windows", "my file", func(text string) string {
		return "\uFEFF" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
	}},
	{"utf-8 names", `déjà vu/l'été "$1"`, func(text string) string { return text }},
	{"latin-1", "d\xe9j\xe0 vu/\xe9t\xe9", func(text string) string { return strings.ReplaceAll(text, "é", "\xe9") }},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	weft := cprog.Weft(t, "-O2", "-g", "-w", "-fweft-no-cost-model", "-Rpass=weft")
	for _, sample := range []struct {
		name, text, prints string
		loops              int
	}{
		{"plain.c", plainC, "9801 café\n", 1},
		{"cilk.c", cilkC, "9801 café\n", 1},
		{"plain.ll", plainIR, "9801 caf", 0},
	} {
		for _, s := range savings {
			t.Run(sample.name+"/"+s.name, func(t *testing.T) {
				source := filepath.Join(t.TempDir(), s.path+sample.name)
				if err := os.MkdirAll(filepath.Dir(source), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(source, []byte(s.encode(sample.text)), 0o644); err != nil {
					t.Fatal(err)
				}
				program := weft.Build(t, source)
				got := program.Threads(2).Run(t)
				if text := strings.ReplaceAll(got.Stdout, "\xe9", "é"); text != sample.prints || got.Stat("parallel_loops") != sample.loops {
					t.Errorf("got %q and %q, want %q and %d parallel loops", got.Stdout, got.Stderr, sample.prints, sample.loops)
				}
			})
		}
	}
}
