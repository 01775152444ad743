package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/internal/toolchain"
	"github.com/weft-compiler/weft/transform"
)

// A Picture is a kind of drawing.
type Picture struct {
	Name, Summary string
	// draw returns DOT. Its errors are in the form that the user is to see.
	draw func(name string, ir []byte) ([]byte, error)
}

// Pictures lists what weft graph draws.
var Pictures = []Picture{
	{"dataflow", "the hierarchy of each dataflow graph", drawDataflow},
}

func drawDataflow(name string, ir []byte) ([]byte, error) {
	graphs, err := weft.Graphs(name, ir)
	if err != nil {
		return nil, err
	}
	if len(graphs.Launches) == 0 {
		return nil, fmt.Errorf("%s: error: this file launches no dataflow graph; name the one that calls __hpvm__launch", name)
	}
	return graphs.DOT(), nil
}

// Graph is one weft graph command. "-" names the standard streams.
type Graph struct {
	Kind, Input, Output string
	// Format is dot or svg. When it is empty, the name of the output decides.
	Format string
	// Flags are for clang, if the input is source.
	Flags []string
}

// Run draws the picture.
func (g Graph) Run(ctx context.Context) error {
	kind := slices.IndexFunc(Pictures, func(p Picture) bool { return p.Name == g.Kind })
	switch {
	case kind < 0:
		return fmt.Errorf("unknown kind of picture %q; weft graph --help lists the kinds", g.Kind)
	case !slices.Contains([]string{"", "dot", "svg"}, g.Format):
		return fmt.Errorf("unknown format %q; the formats are dot and svg", g.Format)
	}
	ir, err := g.readInput(ctx)
	if err != nil {
		return err
	}
	picture, err := Pictures[kind].draw(displayName(g.Input), ir)
	if _, crashed := errors.AsType[*transform.Crash](err); crashed {
		return err
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return errReported
	}
	if g.Format == "svg" || g.Format == "" && strings.EqualFold(filepath.Ext(g.Output), ".svg") {
		if picture, err = toSVG(ctx, picture); err != nil {
			return err
		}
	}
	if err := writeOutput(g.Output, picture); err != nil {
		return fmt.Errorf("cannot write %s: %w", g.Output, cause(err))
	}
	return nil
}

// readInput returns IR as it is, and source as unoptimised IR with the names of its variables.
func (g Graph) readInput(ctx context.Context) ([]byte, error) {
	if g.Input == "-" || slices.Contains([]string{".ll", ".bc"}, filepath.Ext(g.Input)) {
		return readIR(ctx, g.Input)
	}
	clang, err := toolchain.Find(ctx)
	if err != nil {
		return nil, err
	}
	b := &build{headers: cilkHeaders}
	front := []string{"-g", "-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-", g.Input}
	done := capture(command(ctx, slices.Concat([]string{clang.Path}, g.Flags, b.elisionOptions(), front)...), nil)
	fmt.Fprintf(os.Stderr, "%s", done.stderr)
	return done.stdout, explain(clang.Path, done.err)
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
