// Command llir is the back half of a compiler written in Go: it builds a serial loop nest with
// github.com/llir/llvm, has weft make it parallel, and runs it.
//
//	WEFT_STATS=1 go run ./examples/llir -clang clang-22
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/llir/llvm/ir"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/frontend/llir"
	"github.com/weft-compiler/weft/runtime"
)

func main() {
	clang := flag.String("clang", "clang", "the `program` that makes machine code: clang 16 or later")
	size := flag.Int64("n", 500, "the number of rows and columns")
	flag.Parse()
	log.SetFlags(0)

	parallel, err := parallelize(matrixProduct(*size))
	if err == nil {
		err = buildAndRun(context.Background(), *clang, parallel)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// parallelize returns IR for stock LLVM that calls weft's runtime.
func parallelize(m *ir.Module) ([]byte, error) {
	module, err := llir.Import("product", m)
	if err != nil {
		return nil, err
	}
	result, err := weft.Compile("product", module.Print(), weft.Options{Optimize: true, Target: "cilk"})
	if err != nil {
		return nil, err
	}
	for _, remark := range result.Remarks {
		if !remark.Missed {
			log.Printf("%s: %s", remark.Func, remark.Message)
		}
	}
	return result.IR, nil
}

func buildAndRun(ctx context.Context, clang string, code []byte) error {
	version, err := exec.CommandContext(ctx, clang, "--version").Output()
	if err != nil {
		return fmt.Errorf("%w; name a clang with -clang", err)
	}
	archive, err := runtime.Archive(ctx, runtime.Toolchain{Clang: clang, Version: string(version)})
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "weft-llir-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	program := filepath.Join(dir, "product")
	build := exec.CommandContext(ctx, clang, "-O2", "-Wno-override-module", "-x", "ir", "-", "-x", "none",
		archive, "-Wl,-u,"+runtime.StatsSymbol, "-pthread", "-lm", "-o", program)
	build.Stdin, build.Stderr = bytes.NewReader(code), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	run := exec.CommandContext(ctx, program)
	run.Stdout, run.Stderr = os.Stdout, os.Stderr
	return run.Run()
}
