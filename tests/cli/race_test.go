package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

func TestBuildsRaceOnAColdCache(t *testing.T) {
	t.Parallel()
	testenv.Clang(t)
	weft, dir, cache, temp := testenv.Weft(t), t.TempDir(), t.TempDir(), t.TempDir()
	source := filepath.Join(dir, "main.c")
	if err := os.WriteFile(source, []byte("int main(void) {}"), 0o600); err != nil {
		t.Fatal(err)
	}
	var group errgroup.Group
	for i := range 16 {
		group.Go(func() error {
			program := filepath.Join(dir, fmt.Sprint(i))
			build := exec.Command(weft, "cc", "-fweft-strict", source, "-o", program)
			build.Env = append(os.Environ(), "WEFT_CACHE="+cache, "TMPDIR="+temp)
			if out, err := build.CombinedOutput(); err != nil || len(out) > 0 {
				t.Errorf("%v\n%s", err, out)
			}
			return exec.Command(program).Run()
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
	// The headers, and the runtime without its part for the GPU
	if folders, _ := os.ReadDir(cache); len(folders) != 2 {
		t.Errorf("the cache holds %v", folders)
	}
	if litter, _ := os.ReadDir(temp); len(litter) > 0 {
		t.Errorf("temporary files were left: %v", litter)
	}
}
