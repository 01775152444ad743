package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// CUDAPrefixes lists the folders in which a CUDA toolkit may be installed, the likeliest first.
func CUDAPrefixes() []string {
	prefixes := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")}
	if ptxas, err := exec.LookPath("ptxas"); err == nil {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(ptxas)))
	}
	return append(slices.DeleteFunc(prefixes, func(p string) bool { return p == "" }), "/usr/local/cuda", "/opt/cuda")
}

// HasNVPTX reports whether the clang can generate code for NVIDIA's GPUs.
func (c Clang) HasNVPTX(ctx context.Context) bool {
	out, _ := exec.CommandContext(ctx, c.Path, "--print-targets").Output()
	return bytes.Contains(out, []byte("nvptx64"))
}

// A DeviceLibm is a bitcode library of mathematical functions for the GPU.
type DeviceLibm struct {
	Path      string
	Libdevice bool // it is NVIDIA's, and not LLVM's libclc
}

// FindDeviceLibm returns the library that WEFT_DEVICE_LIBM names, or else the first that the clang can
// read. Its error says what to install.
func (c Clang) FindDeviceLibm() (DeviceLibm, error) {
	named := os.Getenv("WEFT_DEVICE_LIBM")
	candidates := []string{named}
	if named == "" {
		candidates = deviceLibmPaths()
	}
	for _, path := range candidates {
		if bitcode, err := os.ReadFile(path); err == nil && producer(bitcode) <= c.Major {
			return DeviceLibm{Path: path, Libdevice: strings.HasPrefix(filepath.Base(path), "libdevice")}, nil
		}
	}
	if named != "" {
		return DeviceLibm{}, fmt.Errorf("WEFT_DEVICE_LIBM names %s, which clang %d cannot read", named, c.Major)
	}
	return DeviceLibm{}, fmt.Errorf("clang %d has no libm for the GPU (sudo apt-get install libclc-%[1]d)", c.Major)
}

func deviceLibmPaths() []string {
	var paths []string
	for _, dir := range []string{"/usr/lib", "/usr/lib64", "/usr/share", "/usr/local/share"} {
		paths = append(paths, dir+"/clc/nvptx64--.bc", dir+"/clc/nvptx64--nvidiacl.bc")
	}
	for _, prefix := range append(CUDAPrefixes(), "/usr/lib/cuda") {
		paths = append(paths, filepath.Join(prefix, "nvvm", "libdevice", "libdevice.10.bc"))
	}
	return paths
}

// producer returns the major version of the clang that made the bitcode, or 0 if it does not say.
func producer(bitcode []byte) (major int) {
	_, version, _ := bytes.Cut(bitcode, []byte("clang version "))
	digits, _, _ := bytes.Cut(version, []byte("."))
	major, _ = strconv.Atoi(string(digits))
	return major
}
