package slowdown

import (
	"fmt"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// Over so many rounds the chooser runs both versions of a kernel, in turns that differ from run to run.
func TestKernelsAgreeWhateverIsChosen(t *testing.T) {
	seeds := []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	source := write(t, t.TempDir(), seeds, 1<<18)
	clang, weft := cprog.Clang(t, "-O2", "-lm").Build(t, source), cprog.Weft(t, "-O2", "-lm").Verifying().Build(t, source)
	for _, seed := range seeds {
		weft.Threads(2).Expect(t, clang.Run(t, fmt.Sprint(seed), "200"), fmt.Sprint(seed), "200")
	}
}
