package cilk

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// A real run has few steals. Here each iteration has views of its own, so a missing look-up always shows.
func TestReducersWithEveryIterationStolen(t *testing.T) {
	for _, source := range programs(t) {
		if !strings.HasPrefix(filepath.Base(source), "reducer_") {
			continue
		}
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			want := elision(t, source)
			objects := cprog.Weft(t, cprog.OneOf(source, "-O0", "-O2")).With(languageFlags(source)...).Compile(t, source)
			for _, program := range objects.Reordered(t, 1) {
				program.Expect(t, want, "small")
			}
		})
	}
}
