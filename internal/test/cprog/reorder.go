package cprog

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

// Reordered links o, which must be for the cilk target, with a scheduler that runs the iterations of
// each parallel loop on one thread and out of order. A race between iterations then shows in every run.
// It returns the program set to run them in reverse, and set to shuffle them by seed.
func (o Objects) Reordered(t testing.TB, seed uint64, inputs ...string) []Program {
	t.Helper()
	p := o.Link(t, append([]string{reorderingScheduler(t)}, inputs...)...)
	return []Program{p.Env("WEFT_TEST_ORDER=reverse"), p.Env(fmt.Sprint("WEFT_TEST_ORDER=", seed))}
}

// reorderingScheduler compiles the scheduler once per test binary, into the folder of the weft command.
func reorderingScheduler(t testing.TB) string {
	t.Helper()
	clang, source := Clang(t, "-O2", "-D_GNU_SOURCE"), testenv.Source(t, "runtime/testdata/reorder.c")
	object := filepath.Join(filepath.Dir(testenv.Weft(t)), "reorder.o")
	scheduler.Do(func() { _, scheduler.err = clang.Invoke(t, "-c", source, "-o", object) })
	if scheduler.err != nil {
		t.Fatal(scheduler.err)
	}
	return object
}

var scheduler struct {
	sync.Once
	err error
}
