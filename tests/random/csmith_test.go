package random

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/weft-compiler/weft/internal/cprog"
	"github.com/weft-compiler/weft/internal/testenv"
)

func TestCsmith(t *testing.T) { testCsmith(t, 1, 10) }

func testCsmith(t *testing.T, first, count uint64) {
	csmith := testenv.Tool(t, "csmith")
	include := filepath.Dir(testenv.File(t, "/usr/include/csmith/csmith.h"))
	limit, err := filepath.Abs("testdata/cpu_limit.h")
	if err != nil {
		t.Fatal(err)
	}
	forSeeds(t, first, count, func(t *testing.T, seed uint64) {
		args := []string{"--seed", fmt.Sprint(seed)}
		if seed%11 != 0 { // small programs cost a third as much
			args = append(args, "--max-funcs", "3", "--max-block-depth", "3")
		}
		generate := exec.CommandContext(t.Context(), csmith, args...)
		generate.Dir = t.TempDir() // it leaves platform.info behind
		text, err := generate.Output()
		if err != nil {
			t.Fatalf("csmith: %v", err)
		}
		source := writeSource(t, string(text))
		flags := []string{"-w", "-I", include, []string{"-O1", "-O2", "-O3"}[seed%3], []string{"-g0", "-g"}[seed%2]}
		// Unoptimised, because a program with an endless loop, which is undefined, may seem to end at -O2.
		want := cprog.Clang(t, flags...).With("-O0", "-include", limit).Build(t, source).Run(t)
		if !want.Succeeded() {
			t.Skipf("clang's own build: %s", want.Status)
		}
		expectSame(t, source, want, flags...)
	})
}
