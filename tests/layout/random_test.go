package layout

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

const programsPerBatch = 10

func TestRandom(t *testing.T) { testRandom(t, 1, programsPerBatch) }

// A way is one way for weft to build a batch.
type way struct {
	name         string
	flags        []string
	preOptimized bool
	every        uint64 // it takes one batch in so many
	tried, split atomic.Uint64
}

func testRandom(t *testing.T, first, count uint64) {
	cprog.Weft(t) // skip or fail here, rather than once a batch
	ways := []*way{
		{name: "whatever is legal", flags: []string{noCostModel}, every: 1},
		{name: "what pays", flags: []string{"-march=native"}, every: 3},
		{name: "whatever is legal in optimised IR", flags: []string{noCostModel, "-fweft-disable=polyhedral"}, preOptimized: true, every: 3},
	}
	t.Run("batches", func(t *testing.T) {
		for seed := first; seed < first+count; seed += programsPerBatch {
			t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
				t.Parallel()
				due := slices.DeleteFunc(slices.Clone(ways), func(w *way) bool { return seed/programsPerBatch%w.every != 0 })
				testBatch(t, generateBatch(seed, min(programsPerBatch, first+count-seed)), due)
			})
		}
	})
	for _, w := range ways {
		t.Logf("%s: %d of %d programs were split", w.name, w.split.Load(), w.tried.Load())
	}
	if tried := ways[0].tried.Load(); tried >= programsPerBatch && 3*ways[0].split.Load() < tried {
		t.Error("fewer than a third of the programs were split")
	}
}

func testBatch(t *testing.T, b batch, ways []*way) {
	source := writeSource(t, b.source)
	want := reference(t, cprog.Clang(t, "-w", "-O1").Build(t, source))
	for _, w := range ways {
		input := source
		if w.preOptimized {
			input = preOptimize(t, source)
		}
		split := map[uint64]bool{}
		for _, r := range expect(t, want, input, w.flags...).Remarks {
			if r.Pass == pass && !r.Missed && b.seedAt[r.Line] != 0 && !b.escaping[b.seedAt[r.Line]] {
				split[b.seedAt[r.Line]] = true
			}
		}
		w.tried.Add(uint64(len(b.escaping)))
		w.split.Add(uint64(len(split)))
	}
}

// writeSource puts text in a file that outlives the test if the test fails.
func writeSource(t *testing.T, text string) string {
	dir, err := os.MkdirTemp("", "weft-layout-")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "program.c")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the source is kept in %s", path)
		} else {
			os.RemoveAll(dir)
		}
	})
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGeneratorIsSound(t *testing.T) { testGenerator(t, 1, programsPerBatch) }

// testGenerator checks that the programs are free of undefined behaviour, and read nothing that they
// have not written.
func testGenerator(t *testing.T, first, count uint64) {
	sanitized := cprog.Clang(t, "-w", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
	if _, err := sanitized.TryBuild(t, writeSource(t, "int main(void) {}")); err != nil {
		t.Log(err)
		testenv.Missing(t, "clang's sanitizer runtime")
	}
	for seed := first; seed < first+count; seed += programsPerBatch {
		n := min(programsPerBatch, first+count-seed)
		text := generateBatch(seed, n).source
		if text != generateBatch(seed, n).source {
			t.Fatal("one seed gave two programs")
		}
		source := writeSource(t, text)
		want := reference(t, sanitized.Build(t, source)) // AddressSanitizer fills new memory with a pattern
		if lines := strings.Count(want.Stdout, "\n"); lines != int(n) {
			t.Fatalf("%d programs printed %d lines", n, lines)
		}
		cprog.Clang(t, "-w").Build(t, source).Expect(t, want)
	}
}
