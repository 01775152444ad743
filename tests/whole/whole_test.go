// Package whole tests calls across files, -fweft-whole-program and -fweft-emit-ptx, with one script in testdata per topic.
package whole

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

func TestScripts(t *testing.T) {
	clang, weft, cache := testenv.Clang(t), testenv.Weft(t), t.TempDir()
	for _, tool := range []string{"nm", "ar", "objcopy"} {
		testenv.Tool(t, tool)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(weft)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("CLANG", clang)
			env.Setenv("WEFT_CLANG", clang)
			env.Setenv("WEFT_VERIFY_EACH", "1")
			env.Setenv("XDG_CACHE_HOME", cache)
			return nil
		},
	})
}
