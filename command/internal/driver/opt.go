package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weft-compiler/weft/command/internal/inspect"
	"github.com/weft-compiler/weft/command/internal/passpage"
	reader "github.com/weft-compiler/weft/frontend/llvm"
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
func (o *Opt) Run(ctx context.Context) error {
	result, err := o.result(ctx)
	if err != nil {
		return err
	}
	return save(o.Output, result)
}

func (o *Opt) result(ctx context.Context) (_ []byte, err error) {
	views := make([]inspect.View, len(o.Print))
	for i, name := range o.Print {
		if views[i], err = inspect.Find(inspect.Analyses, "analysis", name); err != nil {
			return nil, err
		}
	}
	switch {
	case len(views) > 0:
		return o.show(ctx, views...)
	case o.HTML != "":
		return o.page(ctx)
	case len(o.Functions) > 0:
		return nil, errors.New("--function goes with --print or --html")
	}
	req, err := o.load(ctx)
	if err != nil {
		return nil, err
	}
	return o.apply(ctx, req)
}

func (o *Opt) page(ctx context.Context) ([]byte, error) {
	if isSource(o.HTML) || slices.Contains([]string{".ll", ".bc"}, filepath.Ext(o.HTML)) {
		return nil, fmt.Errorf("--html takes the page to write, and %s looks like an input", o.HTML)
	}
	o.Output = o.HTML
	o.needPasses()
	req, err := o.load(ctx)
	if err != nil {
		return nil, err
	}
	result, stages, err := o.trace(ctx, req, "all")
	if err != nil {
		return nil, err
	}
	input, err := reprint(req.Name, req.IR, false)
	if err != nil {
		return nil, err
	}
	page := passpage.Page{Title: req.Name, Remarks: result.Remarks}
	page.Stages = slices.Concat([]passpage.Stage{{Name: "input", IR: input}}, stages, []passpage.Stage{{Name: "output", IR: result.IR}})
	if page.Shows, err = o.chosen(req.Name, input); err != nil {
		return nil, err
	}
	return page.HTML()
}

// chosen tells the selected functions, and those that passes make of them, which are named after them.
func (o *Opt) chosen(name string, ir []byte) (func(string) bool, error) {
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

func printTimings(w io.Writer, timings []transform.Timing) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, t := range timings {
		fmt.Fprintf(table, "%s\t%9.3f ms\n", t.Step, t.Elapsed.Seconds()*1000)
	}
	table.Flush()
}

// Graph is one weft graph command.
type Graph struct {
	Study
	Kind string // a name from inspect.Pictures
	// Format is dot or svg. When it is empty, the name of the output decides.
	Format string
}

// Run draws the picture.
func (g Graph) Run(ctx context.Context) error {
	view, err := inspect.Find(inspect.Pictures, "kind of picture", g.Kind)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"", "dot", "svg"}, g.Format) {
		return fmt.Errorf("unknown format %q; the formats are dot and svg", g.Format)
	}
	picture, err := g.show(ctx, view)
	if err == nil && (g.Format == "svg" || g.Format == "" && strings.EqualFold(filepath.Ext(g.Output), ".svg")) {
		picture, err = toSVG(ctx, picture)
	}
	if err != nil {
		return err
	}
	return save(g.Output, picture)
}

func toSVG(ctx context.Context, dot []byte) ([]byte, error) {
	program, err := exec.LookPath("dot")
	if err != nil {
		return nil, errors.New("SVG needs the program dot; install Graphviz, or ask for DOT")
	}
	done := capture(command(ctx, program, "-Tsvg"), dot)
	if done.err != nil {
		return nil, fmt.Errorf("%s failed: %w: %s", program, done.err, bytes.TrimSpace(done.stderr))
	}
	return done.stdout, nil
}
