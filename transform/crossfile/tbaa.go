package crossfile

import (
	"fmt"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A typeTable makes one node of the equal nodes of type-based aliasing that several modules have, as LLVM's
// linker does. Alias analysis would otherwise take the modules for different languages.
type typeTable struct {
	byContent map[string]*ssa.Node
	known     map[*ssa.Node]*ssa.Node
}

func (t typeTable) unify(f *ssa.Func) {
	for in := range f.Instrs() {
		if tag := in.Meta.Get("tbaa"); tag != nil && t.node(tag) != tag {
			in.Meta = in.Meta.With("tbaa", t.node(tag))
		}
	}
}

func (t typeTable) node(n *ssa.Node) *ssa.Node {
	if n.Distinct {
		return n
	}
	if t.known[n] == nil {
		t.known[n] = n // in case of a cycle
		var content []byte
		unified, fields := n, make([]ssa.Metadata, len(n.Fields))
		for i := range fields {
			fields[i] = n.At(i)
			if child, ok := fields[i].(*ssa.Node); ok {
				if fields[i] = t.node(child); fields[i] != n.At(i) {
					unified = nil
				}
				content = fmt.Appendf(content, "%p ", fields[i])
			} else {
				name, _ := fields[i].(ssa.MDString)
				offset, _ := n.IntAt(i)
				content = fmt.Appendf(content, "%q%d ", name, offset)
			}
		}
		if unified == nil {
			unified = ssa.Tuple(fields...)
		}
		t.known[n] = seq.Memo(t.byContent, string(content), func() *ssa.Node { return unified })
	}
	return t.known[n]
}
