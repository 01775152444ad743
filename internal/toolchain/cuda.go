package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// CUDAPrefixes lists the folders in which a CUDA toolkit may be installed, the likeliest first.
func CUDAPrefixes() []string {
	prefixes := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")}
	if ptxas, err := exec.LookPath("ptxas"); err == nil {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(ptxas)))
	}
	return append(slices.DeleteFunc(prefixes, func(p string) bool { return p == "" }), "/usr/local/cuda", "/opt/cuda")
}
