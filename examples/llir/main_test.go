package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

func TestProductRunsInParallel(t *testing.T) {
	const n = 200
	var want int64
	for i := range int64(n) {
		for j := range int64(n) {
			for k := range int64(n) {
				want += (i + 2*k) * (k + 2*j)
			}
		}
	}
	var stderr strings.Builder
	example := exec.Command("go", "run", "-buildvcs=false", ".", "-clang", testenv.Clang(t), "-n", fmt.Sprint(n))
	example.Env, example.Stderr = append(os.Environ(), "WEFT_STATS=1", "WEFT_NUM_THREADS=2"), &stderr
	out, err := example.Output()
	if err != nil || string(out) != fmt.Sprintln(want) {
		t.Fatalf("got %q (%v), want %d\n%s", out, err, want, &stderr)
	}
	if !regexp.MustCompile(`workers=2 parallel_loops=[1-9]`).MatchString(stderr.String()) {
		t.Errorf("no loop ran in parallel:\n%s", &stderr)
	}
}
