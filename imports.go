package weft

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	writer "github.com/weft-compiler/weft/backend/llvm"
	reader "github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/crossfile"
	"github.com/weft-compiler/weft/transform/planner"
	"github.com/weft-compiler/weft/transform/rounding"
)

// An Import is another file of the program, with functions that the module calls.
type Import struct {
	Name string
	IR   []byte // as the same clang's front end wrote it
	crossfile.Terms
}

// importInto returns nil if there is nothing to import. The names of the files' types get a tag, and a number.
func importInto(m *ssa.Module, files []Import, tag string) (*crossfile.Imports, error) {
	if len(files) == 0 {
		return nil, nil
	}
	var sources []crossfile.Source
	for i, file := range files {
		prefix := fmt.Sprintf("%s%d.", tag, i+1)
		other, err := reader.Read(file.Name, renameTypes(file.IR, prefix))
		if err != nil {
			return nil, err
		}
		keptName := func(t *ssa.Type) bool { return !strings.Contains(t.String(), prefix) }
		if other.Triple == m.Triple && !slices.ContainsFunc(other.Types, keptName) {
			writer.StripDebug(other)
			sources = append(sources, crossfile.Source{Module: other, Terms: file.Terms})
		}
	}
	return crossfile.Import(m, sources), nil
}

// renameTypes puts a prefix after the first word in the name of each of clang's types. It works on the text,
// since the reader keeps some constants as they are spelled.
func renameTypes(ir []byte, prefix string) []byte {
	renamed := make([]byte, 0, len(ir)+len(ir)/8)
	for {
		at := bytes.IndexAny(ir, `%";`)
		if at < 0 {
			return append(renamed, ir...)
		}
		start, rest := at+1, ir[at+1:]
		quoted := ir[at] == '"' || ir[at] == '%' && bytes.HasPrefix(rest, []byte(`"`))
		if ir[at] == '%' && quoted {
			start++
		}
		renamed = append(renamed, ir[:start]...)
		for _, kind := range []string{"struct.", "class.", "union."} {
			if ir[at] == '%' && bytes.HasPrefix(ir[start:], []byte(kind)) {
				renamed, start = append(append(renamed, kind...), prefix...), start+len(kind)
				break
			}
		}
		end := start
		if quoted {
			end += bytes.IndexByte(ir[start:], '"') + 1
		} else if ir[at] == ';' {
			end += bytes.IndexByte(ir[start:], '\n') + 1
		}
		renamed, ir = append(renamed, ir[start:end]...), ir[end:]
	}
}

// acrossFiles adds to the standard pipeline the passes that imports need, or the one that makes a summary.
func (o Options) acrossFiles(passes []transform.Pass, imports *crossfile.Imports, summary *crossfile.Summary) []transform.Pass {
	first := func(among ...transform.Pass) int {
		return slices.IndexFunc(passes, func(p transform.Pass) bool {
			return slices.ContainsFunc(among, func(other transform.Pass) bool { return p.Name == other.Name })
		})
	}
	marks, loopOptimisers := first(rounding.Mark), first(planner.Passes...)
	switch {
	case marks < 0 || loopOptimisers < marks:
	case imports != nil:
		passes = slices.Insert(slices.Insert(passes, loopOptimisers, imports.Shield()), marks+1, imports.Confine())
	case o.Summarize && !slices.Contains(o.Disable, crossfile.Name):
		passes = slices.Insert(passes, loopOptimisers, crossfile.Summarize(summary))
	}
	return passes
}
