package cprog

import (
	"path/filepath"
	"slices"
	"testing"
)

// Objects is a program that is compiled, and can be linked in several ways. It lasts as long as the test.
type Objects struct {
	Paths []string

	compiler Compiler
	source   string
	remarks  []Remark
}

// Compile makes an object of each file of source.
func (c Compiler) Compile(t testing.TB, source string) Objects {
	t.Helper()
	objects, err := c.tryCompile(t, source)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func (c Compiler) tryCompile(t testing.TB, source string) (Objects, error) {
	t.Helper()
	o, dir := Objects{compiler: c, source: source}, t.TempDir()
	for _, file := range filesOf(t, source) {
		path := filepath.Join(dir, filepath.Base(file)+".o")
		r, err := c.Invoke(t, "-c", file, "-o", path)
		if err != nil {
			return o, err
		}
		o.Paths = append(o.Paths, path)
		o.remarks = append(o.remarks, parseRemarks(r.Stderr)...)
	}
	return o, nil
}

// Link makes a program of o and of any more inputs.
func (o Objects) Link(t testing.TB, inputs ...string) Program {
	t.Helper()
	p, err := o.tryLink(t, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (o Objects) tryLink(t testing.TB, inputs ...string) (Program, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), Name(o.source))
	r, err := o.compiler.With(o.Paths...).With(inputs...).Invoke(t, "-lm", "-lpthread", "-o", path)
	remarks := slices.Concat(o.remarks, parseRemarks(r.Stderr))
	return Program{Remarks: remarks, path: path, builtBy: o.compiler.With(o.source), limit: runLimit}, err
}
