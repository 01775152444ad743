package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/command/internal/inspect"
)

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
