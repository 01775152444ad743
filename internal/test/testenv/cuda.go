package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// CUDA returns the prefix of a CUDA toolkit that has bin/ptxas and cuda.h.
func CUDA(t testing.TB) string {
	t.Helper()
	for _, prefix := range append([]string{Source(t, ".tools/cuda")}, toolchain.CUDAPrefixes()...) {
		if _, err := os.Stat(filepath.Join(prefix, "bin", "ptxas")); err == nil && includeFolder(prefix) != "" {
			return prefix
		}
	}
	Missing(t, "ptxas with cuda.h")
	return ""
}

// CUDAInclude returns the folder that holds cuda.h.
func CUDAInclude(t testing.TB) string {
	t.Helper()
	return includeFolder(CUDA(t))
}

// includeFolder knows NVIDIA's layout and conda's.
func includeFolder(prefix string) string {
	for _, pattern := range []string{"include/cuda.h", "targets/*/include/cuda.h"} {
		if found, _ := filepath.Glob(filepath.Join(prefix, pattern)); len(found) > 0 {
			return filepath.Dir(found[0])
		}
	}
	return ""
}

var spillStores = regexp.MustCompile(`(\d+) bytes spill stores`)

// Assemble ends the test unless ptxas takes ptx for sm_75 and for sm_90. It returns the bytes of
// registers that all functions spill, for the processor on which that is more.
func Assemble(t testing.TB, ptx []byte) (spillBytes int) {
	t.Helper()
	ptxas, dir := filepath.Join(CUDA(t), "bin", "ptxas"), t.TempDir()
	source := filepath.Join(dir, "kernels.ptx")
	Check(t, os.WriteFile(source, ptx, 0o644))
	for _, processor := range []string{"sm_75", "sm_90"} {
		out, err := exec.Command(ptxas, "-v", "-arch="+processor, source, "-o", filepath.Join(dir, "kernels.cubin")).CombinedOutput()
		if err != nil {
			t.Fatalf("ptxas for %s: %v\n%s", processor, err, out)
		}
		total := 0
		for _, match := range spillStores.FindAllSubmatch(out, -1) {
			n, _ := strconv.Atoi(string(match[1]))
			total += n
		}
		spillBytes = max(spillBytes, total)
	}
	return spillBytes
}
