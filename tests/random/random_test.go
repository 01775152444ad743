// Package random holds weft against clang on generated programs: Csmith's, which stress the reader
// and the scalar passes, and loop nests from a generator of its own. A seed fixes the program and
// its flags. Many more seeds run under the build tag soak:
//
//	go test -tags soak ./tests/random -v -run Soak/nests -first 500 -programs 1
//
// A seed of Csmith's is 12 programs. A program of nests holds 32 kernels, of two nests on average,
// each with its own inputs and hashes. The flag -kernel keeps just one of them, and
// -run Soak/nests/seed/O2 just one level of optimisation.
//
// Smaller programs of the same nests are written in C++ (-run Soak/cxx), with their helpers in a second
// file (Soak/files), and in both ways at once (Soak/mixed).
package random

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// forSeeds runs test on count seeds in parallel, and fails if every one that ran was skipped.
func forSeeds(t *testing.T, first, count uint64, test func(*testing.T, uint64)) {
	cprog.Weft(t) // skip or fail here, rather than once a seed
	var ran, skipped atomic.Int64
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			ran.Add(1)
			t.Cleanup(func() {
				if t.Skipped() {
					skipped.Add(1)
				}
			})
			test(t, seed)
		})
	}
	t.Cleanup(func() {
		t.Logf("%d programs, of which %d were skipped", ran.Load(), skipped.Load())
		if ran.Load() > 1 && ran.Load() == skipped.Load() {
			t.Error("every program was skipped")
		}
	})
}

// mainFile is the name of a program's first file.
const mainFile = "program"

// writeSource puts text in a file that outlives the test if the test fails.
func writeSource(t *testing.T, text string) string {
	return writeFile(t, keptOnFailure(t), mainFile+".c", text)
}

func keptOnFailure(t *testing.T) string {
	dir, err := os.MkdirTemp("", "weft-random-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the source is kept in %s", dir)
		} else {
			os.RemoveAll(dir)
		}
	})
	return dir
}

func writeFile(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// buildWithAll applies every legal transform.
func buildWithAll(t *testing.T, source string, flags ...string) cprog.Program {
	return cprog.Weft(t, flags...).With(noCostModel).Verifying().Build(t, source)
}

func expectOnThreads(t *testing.T, program cprog.Program, want cprog.Result, args ...string) {
	for _, threads := range []int{1, 3} {
		program.Threads(threads).Expect(t, want, args...)
	}
}
