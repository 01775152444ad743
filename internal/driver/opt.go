package driver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/internal/toolchain"
	"github.com/weft-compiler/weft/transform"
)

// DefaultPasses is the word that stands for the standard pipeline in weft opt --passes.
const DefaultPasses = "default"

// Opt is one weft opt command. "-" names the standard streams.
type Opt struct {
	Input, Output string
	Options       weft.Options
	Remarks, Time bool
}

// Run compiles IR to IR.
func (o Opt) Run(ctx context.Context) error {
	if err := o.Options.Check(); err != nil {
		return err
	}
	ir, err := readIR(ctx, o.Input)
	if err != nil {
		return err
	}
	name := displayName(o.Input)
	result, failed := request{Name: name, IR: ir, Options: o.Options}.compile(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failed != nil {
		if _, ok := failed.inputError(); ok {
			fmt.Fprintln(os.Stderr, failed.summary)
		} else {
			failed.report(os.Stderr, "error", "this is a bug in weft")
		}
		return errReported
	}
	for _, warning := range result.Warnings {
		warn(warning)
	}
	if o.Remarks {
		printRemarks(os.Stderr, name, result.Remarks, true)
	}
	if o.Time {
		printTimings(os.Stderr, result.Timings)
	}
	if err := writeOutput(o.Output, result.IR); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.Output, cause(err))
	}
	return nil
}

// cause strips the operation and path from an error of package os.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

// readIR reads a module as text; clang disassembles bitcode.
func readIR(ctx context.Context, path string) (ir []byte, err error) {
	if path == "-" {
		ir, err = io.ReadAll(os.Stdin)
	} else {
		ir, err = os.ReadFile(path)
	}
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

func printTimings(w io.Writer, timings []transform.Timing) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, t := range timings {
		fmt.Fprintf(table, "%s\t%9.3f ms\n", t.Step, t.Elapsed.Seconds()*1000)
	}
	table.Flush()
}

// writeOutput replaces a file in one step. A device, pipe or symbolic link is written through.
func writeOutput(path string, data []byte) error {
	if path == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	temp := filepath.Join(filepath.Dir(path), ".weft-"+rand.Text())
	defer os.Remove(temp)
	if err := os.WriteFile(temp, data, 0o666); err != nil {
		return err
	}
	return os.Rename(temp, path)
}
