package programs

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

// reproducibleBuilds gives flags, and the passes that must then act for the comparison to mean anything.
var reproducibleBuilds = []struct{ name, flags, passes string }{
	{"cilk", "-g", "promote inline heap-sra rotate-buffers polyhedral split-loops parallelize vectorize-outer"},
	{"openmp", "-fweft-target=openmp", "polyhedral parallelize"},
	{"cuda", "-g -fweft-target=cuda", "gpu-kernels"},
}

func TestObjectDoesNotDependOnGOMAXPROCS(t *testing.T) {
	for _, build := range reproducibleBuilds {
		t.Run(build.name, func(t *testing.T) {
			t.Parallel()
			args := append(strings.Fields(build.flags), "-O2", noCostModel, "-Rpass=weft", "-Rpass-missed=weft", "testdata/reproducible/passes.c")
			object, remarks := compileOn(t, 1, args)
			for pass := range strings.FieldsSeq(build.passes) {
				if !strings.Contains(remarks, "[-Rpass=weft-"+pass+"]") {
					t.Errorf("%s did nothing", pass)
				}
			}
			again, remarksAgain := compileOn(t, 8, args)
			if !bytes.Equal(object, again) {
				t.Error("the objects differ")
			}
			if remarks != remarksAgain {
				t.Errorf("the remarks differ:\n%s\nagainst\n%s", remarks, remarksAgain)
			}
		})
	}
}

func compileOn(t *testing.T, processors int, args []string) (object []byte, remarks string) {
	path := filepath.Join(t.TempDir(), "out.o")
	cmd := exec.CommandContext(t.Context(), testenv.Weft(t), slices.Concat([]string{"cc", "-fweft-strict", "-c", "-o", path}, args)...)
	cmd.Env = append(os.Environ(), "WEFT_CLANG="+testenv.Clang(t), fmt.Sprint("GOMAXPROCS=", processors))
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, printed)
	}
	if object, err = os.ReadFile(path); err != nil {
		t.Fatal(err)
	}
	return object, string(printed)
}
