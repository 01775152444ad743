// Package tests holds the checks that span the whole module.
package tests

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/weft-compiler/weft"

// ranks lists the layers from the lowest up, each by the folders that make it. A package may import from
// its own folder, and from any lower rank.
var ranks = [][]string{
	{"internal/base"},
	{"ssa", "internal/system"},
	{"internal/ir", "runtime"},
	{"analysis"},
	{"internal/opt"},
	{"frontend", "transform"},
	{"backend", "internal/survey"},
	{"."},
	{"command"},
	{"cmd"},
	{"internal/test"},
	{"bench", "examples", "tests"},
}

func TestImportsPointOneWay(t *testing.T) {
	graph := importGraph(t)
	if len(graph["cmd/weft"]) == 0 {
		t.Fatal("found no imports in cmd/weft")
	}
	for pkg, imports := range graph {
		folder, rank := layerOf(pkg)
		if rank < 0 {
			t.Errorf("%s has no rank", pkg)
		}
		for _, used := range imports {
			if other, lower := layerOf(used); other != folder && lower >= rank {
				t.Errorf("%s imports %s, which is not below %s", pkg, used, folder)
			}
			if folder == "backend" && strings.HasPrefix(used, "frontend") {
				t.Errorf("%s imports %s, but a target must serve every front end alike", pkg, used)
			}
		}
	}
}

// layerOf returns a rank of -1 for a package that none of the folders holds.
func layerOf(pkg string) (folder string, rank int) {
	rank = -1
	for i, folders := range ranks {
		for _, f := range folders {
			if pkg == f || strings.HasPrefix(pkg, f+"/") {
				folder, rank = f, i
			}
		}
	}
	return folder, rank
}

// importGraph maps each package of the module to those of the module that it imports, tests aside.
func importGraph(t *testing.T) map[string][]string {
	graph := map[string][]string{}
	err := filepath.WalkDir("..", func(file string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() && file != ".." && (d.Name() == "testdata" || strings.HasPrefix(d.Name(), ".")) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Dir(strings.TrimPrefix(file, "../"))
		graph[pkg] = slices.Clip(graph[pkg]) // one that imports nothing needs a rank too
		for _, spec := range parsed.Imports {
			rest, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if used := path.Clean("." + rest); ours && !slices.Contains(graph[pkg], used) {
				graph[pkg] = append(graph[pkg], used)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return graph
}
