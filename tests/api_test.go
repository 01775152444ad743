package tests

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func isInternal(path string) bool {
	return strings.HasPrefix(path, module) && strings.Contains(path+"/", "/internal/")
}

// Another module cannot name an internal type, so it could not call what takes one, or keep what gives one.
func TestPublicAPIHasNoInternalTypes(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{if .Export}}{{.ImportPath}} {{.Export}}{{end}}",
		module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		if path, file, ok := strings.Cut(strings.TrimSpace(line), " "); ok && !isInternal(path) {
			exports[path] = file
		}
	}
	if exports[module+"/ssa"] == "" {
		t.Fatalf("package ssa is not among\n%s", listing)
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for path := range exports {
		pkg, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				(&apiWalk{t, pkg, map[types.Type]bool{}}).visit(path+"."+name, object.Type())
			}
		}
	}
}

// An apiWalk goes through all that a user of one package can reach from a type.
type apiWalk struct {
	t    *testing.T
	pkg  *types.Package
	seen map[types.Type]bool
}

func (w *apiWalk) visit(place string, typ types.Type) {
	if w.seen[typ] {
		return
	}
	w.seen[typ] = true
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		w.named(place, typ)
	case *types.Map:
		w.visit(place, typ.Key())
		w.visit(place, typ.Elem())
	case interface{ Elem() types.Type }:
		w.visit(place, typ.Elem())
	case *types.Signature:
		for _, tuple := range []*types.Tuple{typ.Params(), typ.Results()} {
			for v := range tuple.Variables() {
				w.visit(place, v.Type())
			}
		}
	case *types.Struct:
		for field := range typ.Fields() {
			if field.Exported() || field.Embedded() {
				w.visit(place+"."+field.Name(), field.Type())
			}
		}
	case *types.Interface:
		for method := range typ.Methods() {
			w.method(place, method)
		}
	}
}

func (w *apiWalk) named(place string, typ *types.Named) {
	for argument := range typ.TypeArgs().Types() {
		w.visit(place, argument)
	}
	switch home := typ.Obj().Pkg(); {
	case home == w.pkg:
		w.visit(place, typ.Underlying())
		for method := range typ.Methods() {
			w.method(place, method)
		}
	case home != nil && isInternal(home.Path()):
		w.t.Errorf("%s holds the internal type %s", place, typ)
	}
}

func (w *apiWalk) method(place string, method *types.Func) {
	if method.Exported() {
		w.visit(place+"."+method.Name(), method.Type())
	}
}
