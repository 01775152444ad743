// Package device compiles functions of a host module to PTX, and says which code it cannot compile.
//
// Kernels are copied, with all that they name, into a module for NVPTX. There, whatever LLVM's back
// end would refuse, or would compute otherwise than the host, is rewritten. The user's clang does the rest.
package device

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"sync"

	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/ssa"
)

// The attributes of a kernel that give the most threads in one of its blocks, and the blocks for which a
// multiprocessor should have registers.
const (
	MaxThreadsAttr = `"weft-max-threads"`
	MinBlocksAttr  = `"weft-min-blocks"`
)

// The address spaces of NVPTX.
const (
	GlobalSpace = 1
	SharedSpace = 3
)

const triple = "nvptx64-nvidia-cuda"

// sm_75 is the oldest processor that CUDA 13 takes. Without a PTX version, clang 22 crashes on it.
var targetFlags = []string{
	"--target=" + triple, "-march=sm_75", "-Xclang", "-target-feature", "-Xclang", "+ptx78", "-ffp-contract=off", "-w",
}

// A Compiler serves one host module, and one goroutine at a time.
type Compiler struct {
	host    *ssa.Module
	clang   func() (toolchain.Clang, error)
	library func() (*library, error)
	callees map[*ssa.Func]*callee
}

// A Reader parses LLVM IR. Back ends do not import front ends.
type Reader func(name string, ir []byte) (*ssa.Module, error)

// New returns a compiler that uses the clang at that path or, for "", the one that weft would pick.
// It starts no program until it is asked something. read is for the GPU's libm.
func New(clang string, read Reader, m *ssa.Module) *Compiler {
	c := &Compiler{host: m, callees: map[*ssa.Func]*callee{}}
	c.clang = sync.OnceValues(func() (toolchain.Clang, error) { return findClang(clang) })
	c.library = sync.OnceValues(func() (*library, error) {
		clang, err := c.clang()
		if err != nil {
			return nil, err
		}
		return loadLibrary(clang, read)
	})
	return c
}

func findClang(path string) (clang toolchain.Clang, err error) {
	ctx := context.Background()
	if path == "" {
		clang, err = toolchain.Find(ctx)
	} else {
		clang, err = toolchain.Identify(ctx, path)
	}
	if err == nil && !clang.HasNVPTX(ctx) {
		err = fmt.Errorf("%s was built without the NVPTX target", clang.Path)
	}
	return clang, err
}

// PTX compiles kernels, which return nothing and have names that PTX allows. It leaves the host
// module as it is.
func (c *Compiler) PTX(kernels []*ssa.Func) ([]byte, error) {
	clang, err := c.clang()
	if err != nil {
		return nil, err
	}
	ir, err := c.deviceIR(kernels)
	if err != nil {
		return nil, err
	}
	ptx, err := run(clang, ir, "-O3", "-S", "-fno-verbose-asm", "-x", "ir", "-")
	if err != nil {
		return nil, err
	}
	if missing := externalFunc.FindSubmatch(ptx); missing != nil {
		return nil, fmt.Errorf("the PTX calls %s, which the GPU does not have", missing[1])
	}
	return narrowBeforeStores(maskRotations(ptx)), nil
}

func run(clang toolchain.Clang, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(clang.Path, slices.Concat(targetFlags, args, []string{"-o", "-"})...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s cannot compile for the GPU: %w\n%s", clang.Path, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

var externalFunc = regexp.MustCompile(`\.extern \.func\s+(?:\(.*?\)\s*)?([\w$]+)`)
