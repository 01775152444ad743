package driver

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/frontend/cilk/rewrite"
	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

func isSource(path string) bool {
	return slices.Contains([]string{".c", ".i"}, filepath.Ext(path)) || isCXXSource(path)
}

// unoptimizedIR returns what weft cc -O2 would give its passes, with names for the values. It has debug
// information, and addedDebug says that the flags did not ask for that.
func unoptimizedIR(ctx context.Context, source string, clangFlags []string) (ir []byte, addedDebug bool, err error) {
	b, err := newBuild(ctx, slices.Concat([]string{"-O2", "-w", "-fno-discard-value-names"}, clangFlags,
		[]string{"-S", "-emit-llvm", "-o", "-", source}), toolchain.Find)
	if err != nil {
		return nil, false, err
	}
	defer b.close()
	plan, ok := b.plan(ctx)
	if fmt.Fprint(os.Stderr, plan.Diagnostics); !ok && plan.Diagnostics != "" {
		return nil, false, errReported
	}
	jobs := slices.Concat(plan.Units...)
	if !ok || len(jobs) != 1 || !jobs[0].Splits() {
		return nil, false, fmt.Errorf("with the flags after --, clang would not just compile %s", source)
	}
	if err := checkOverwrite(source, jobs[0].SideFiles()...); err != nil {
		return nil, false, err
	}
	job := b.including(jobs[0], cilk.IncludeDir, cilk.IncludeDir)
	addedDebug = !job.NeedsLocations()
	done, misuse := anyFrontEnd(ctx, job, addedDebug)
	if misuse != nil {
		fmt.Fprintln(os.Stderr, misuse)
		return nil, false, errReported
	}
	fmt.Fprintf(os.Stderr, "%s", done.stderr)
	return done.stdout, addedDebug, childError(b.clang.Path, done.err)
}

// anyFrontEnd is the first half of a job, whether or not its source is Cilk.
func anyFrontEnd(ctx context.Context, job clangjob.Job, debugInfo bool) (_ outcome, misuse error) {
	text := capture(command(ctx, job.Expanding().Preprocess().With("-dD")...), nil)
	if text.err != nil || !rewrite.IsCilk(text.stdout) {
		return capture(command(ctx, job.FrontEnd(debugInfo)...), nil), nil
	}
	_, input := job.Input()
	source, err := rewrite.Source(input, text.stdout)
	if err != nil {
		return outcome{}, err
	}
	return rewrittenFrontEnd(ctx, job.FromPreprocessed(), source, debugInfo), nil
}

// readIR reads a module as text; clang disassembles bitcode.
func readIR(ctx context.Context, path string) (ir []byte, err error) {
	ir, err = readInput(ctx, path, limit.FileSize+1)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", displayName(path), cause(err))
	}
	if !isBitcode(ir) {
		return ir, nil
	}
	clang, err := toolchain.Find(ctx)
	if err != nil {
		return nil, err
	}
	done := capture(command(ctx, clang.Path, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-x", "ir", "-", "-o", "-"), ir)
	if done.err != nil {
		return nil, fmt.Errorf("%s cannot read the bitcode in %s: %s", clang.Path, displayName(path), firstLine(string(done.stderr)))
	}
	fmt.Fprintf(os.Stderr, "%s", done.stderr)
	return done.stdout, nil
}

// readInput reads up to most bytes of a file, or of standard input for "-". An interrupt does not wait
// for a terminal or a pipe.
func readInput(ctx context.Context, path string, most int64) ([]byte, error) {
	var data bytes.Buffer
	read := func() (err error) {
		file := os.Stdin
		if path != "-" {
			if file, err = os.Open(path); err != nil {
				return err
			}
			defer file.Close()
		}
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), most)) + bytes.MinRead)
		}
		_, err = data.ReadFrom(io.LimitReader(file, most))
		return err
	}
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return data.Bytes(), err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
