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
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weft-compiler/weft/command/internal/inspect"
	"github.com/weft-compiler/weft/command/internal/passpage"
	reader "github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/base/limit"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// DefaultPasses is the word that stands for the standard pipeline in weft opt --passes.
const DefaultPasses = "default"

// Opt is one weft opt command. It writes IR, unless it is asked for analyses or a page.
type Opt struct {
	Study
	Print []string // names from inspect.Analyses
	HTML  string   // the file for the page
}

// Run carries out the command.
func (o Opt) Run(ctx context.Context) error {
	switch {
	case len(o.Print) > 0:
		return o.printAnalyses(ctx)
	case o.HTML != "":
		return o.writePage(ctx)
	case len(o.Functions) > 0:
		return errors.New("--function goes with --print or --html")
	}
	req, err := o.load(ctx)
	if err != nil {
		return err
	}
	ir, err := o.apply(ctx, req)
	if err != nil {
		return err
	}
	return save(o.Output, ir)
}

func (o Opt) printAnalyses(ctx context.Context) (err error) {
	views := make([]inspect.View, len(o.Print))
	for i, name := range o.Print {
		if views[i], err = inspect.Find(inspect.Analyses, "analysis", name); err != nil {
			return err
		}
	}
	text, err := o.show(ctx, views...)
	if err != nil {
		return err
	}
	return save(o.Output, text)
}

func (o Opt) writePage(ctx context.Context) error {
	if isSource(o.HTML) || slices.Contains([]string{".ll", ".bc"}, filepath.Ext(o.HTML)) {
		return fmt.Errorf("--html takes the page to write, and %s looks like an input", o.HTML)
	}
	o.Output = o.HTML
	o.needPasses()
	req, err := o.load(ctx)
	if err != nil {
		return err
	}
	result, stages, err := o.trace(ctx, req, "all")
	if err != nil {
		return err
	}
	input, err := reprint(req.Name, req.IR, false)
	if err != nil {
		return err
	}
	page := passpage.Page{Title: req.Name, Remarks: result.Remarks}
	page.Stages = slices.Concat([]passpage.Stage{{Name: "input", IR: input}}, stages, []passpage.Stage{{Name: "output", IR: result.IR}})
	if page.Shows, err = o.chosen(req.Name, input); err != nil {
		return err
	}
	html, err := page.HTML()
	if err != nil {
		return err
	}
	return save(o.Output, html)
}

// chosen tells the selected functions, and those that passes make of them, which are named after them.
func (o Opt) chosen(name string, ir []byte) (func(string) bool, error) {
	m, err := reader.Read(name, ir)
	if err != nil {
		return nil, err
	}
	funcs, err := inspect.Select(m, o.Functions)
	return func(name string) bool {
		return len(o.Functions) == 0 && m.Lookup(name) == nil ||
			slices.ContainsFunc(funcs, func(f *ssa.Func) bool { return name == f.Name || strings.HasPrefix(name, f.Name+".") })
	}, err
}

// cause strips the operation and path from an error of package os.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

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
