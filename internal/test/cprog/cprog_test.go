package cprog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const puppet = `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
  char mode = argc > 1 ? argv[1][0] : 0;
  if (mode == 'h') pause();
  if (mode == 'c') abort();
  puts(mode == 't' ? getenv("WEFT_NUM_THREADS") : "3");
  return mode == 'f';
}`

func TestDiffSeesEveryWayToDiffer(t *testing.T) {
	source := filepath.Join(t.TempDir(), "puppet.c")
	if err := os.WriteFile(source, []byte(puppet), 0o600); err != nil {
		t.Fatal(err)
	}
	p := Clang(t).Build(t, source)
	want := p.Run(t)
	p.Threads(3).Expect(t, want, "threads")
	for text, got := range map[string]Result{
		"output differs":  p.Threads(4).Run(t, "threads"),
		"exit status 1":   p.Run(t, "fail"),
		"signal: aborted": p.Run(t, "crash"),
		"no end within":   p.Within(50*time.Millisecond).Run(t, "hang"),
	} {
		if diff := Diff(want, got); !strings.Contains(diff, text) {
			t.Errorf("diff lacks %q:\n%s", text, diff)
		}
	}
	if _, err := Clang(t, "-Dmain=+").TryBuild(t, source); err == nil {
		t.Error("a failed build gave no error")
	}
}

func TestParseRemarks(t *testing.T) {
	got := ParseRemarks(`a.c:3:5: remark: runs in parallel [-Rpass=weft-parallelize]
    3 | for (;;)
a.c:4:1: remark: vectorized loop [-Rpass=loop-vectorize]
b.c:9:2: remark: 'a[i]' is carried [-Rpass-missed=weft-parallelize]
`)
	want := []Remark{
		{File: "a.c", Line: 3, Message: "runs in parallel", Pass: "weft-parallelize"},
		{File: "b.c", Line: 9, Message: "'a[i]' is carried", Pass: "weft-parallelize", Missed: true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStat(t *testing.T) {
	r := Result{Stderr: "steals=9\nweft: workers=2 parallel_loops=31 steals=0\n"}
	for name, want := range map[string]int{"workers": 2, "parallel_loops": 31, "steals": 0, "loops": 0} {
		if got := r.Stat(name); got != want {
			t.Errorf("%s = %d, want %d", name, got, want)
		}
	}
}
