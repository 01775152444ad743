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

// mayImport lists, for each layer, the other layers that it may use. "." is the root package.
// Packages under internal are helpers for any layer, so what they import counts against their users.
var mayImport = map[string][]string{
	"ssa":       {},
	"runtime":   {},
	"analysis":  {"ssa"},
	"frontend":  {"ssa", "analysis"},
	"transform": {"ssa", "analysis"},
	"backend":   {"ssa", "analysis", "transform", "runtime"},
	".":         {"ssa", "analysis", "transform", "runtime", "backend", "frontend"},
}

func TestImportsPointOneWay(t *testing.T) {
	graph := importGraph(t)
	if len(graph["cmd/weft"]) == 0 {
		t.Fatal("found no imports in cmd/weft")
	}
	for pkg := range graph {
		allowed, ruled := mayImport[layer(pkg)]
		if !ruled {
			continue
		}
		for _, used := range reach(graph, pkg) {
			if l := layer(used); l != layer(pkg) && l != "internal" && !slices.Contains(allowed, l) {
				t.Errorf("%s imports %s, directly or through internal, but may use only %v", pkg, used, allowed)
			}
		}
	}
}

func layer(pkg string) string {
	first, _, _ := strings.Cut(pkg, "/")
	return first
}

// reach lists what pkg imports, looking through helpers.
func reach(graph map[string][]string, pkg string) []string {
	used := slices.Clone(graph[pkg])
	for i := 0; i < len(used); i++ {
		for _, next := range graph[used[i]] {
			if layer(used[i]) == "internal" && !slices.Contains(used, next) {
				used = append(used, next)
			}
		}
	}
	return used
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
