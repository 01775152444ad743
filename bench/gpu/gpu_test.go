package gpu

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/testenv"
)

// flags are those of the bundle's timed programs.
var flags = strings.Fields("-O3 -march=x86-64-v3 -fweft-target=cuda -fweft-no-cost-model")

func TestHotLoopsBecomeKernelsThatDoNotSpill(t *testing.T) {
	for _, source := range cprog.Sources(t, "programs") {
		name := cprog.Name(source)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ptx := filepath.Join(t.TempDir(), "kernels.ptx")
			program := cprog.Weft(t, flags...).With(cprog.DemandsOf(t, source).Flags...).
				With("-Rpass=weft-gpu-kernels", "-fweft-emit-ptx="+ptx).Build(t, source)
			want := "loop runs on the GPU"
			if strings.HasPrefix(name, "product_") {
				want += ", tiled"
				if !strings.Contains(string(read(t, ptx)), ".minnctapersm 2") {
					t.Error("ptxas is not held to the registers that let two blocks fit")
				}
			}
			if !slices.ContainsFunc(program.Remarks, func(r cprog.Remark) bool {
				return strings.HasPrefix(r.Message, want) && onHotLoop(t, r)
			}) {
				t.Errorf("no remark %q on the hot loop among %v", want, program.Remarks)
			}
			if spilled := testenv.Assemble(t, read(t, ptx)); spilled > 0 {
				t.Errorf("ptxas spills %d bytes", spilled)
			}
		})
	}
}

func onHotLoop(t *testing.T, r cprog.Remark) bool {
	lines := strings.Split(string(read(t, r.File)), "\n")
	return strings.HasSuffix(lines[r.Line-1], "// hot")
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
