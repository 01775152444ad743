package inspect

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

func printDataflow(s Subject) []byte {
	var o outline
	for _, l := range s.Graphs.Launches {
		kind := "graph"
		if l.Streaming {
			kind = "streaming graph"
		}
		o.under(fmt.Sprintf("%s %s, launched in %s%s:", kind, l.Root.Label(), title(l.Call.Block().Func()), onLine(l.Call.Loc)), func() {
			o.graph(l.Root)
		})
	}
	return o.Bytes()
}

func (o *outline) graph(f *dataflow.Function) {
	for i, n := range f.Children {
		o.under(fmt.Sprintf("node %d, %s", i, n.Label()), func() {
			o.field("grid", list(n.Extents, func(v ssa.Value) string { return srcname.Of(v, f.Spell(v)) }))
			o.field("hint", [...]string{dataflow.CPU: "CPU", dataflow.GPU: "GPU"}[n.Hint])
			for port, l := range n.Inputs {
				o.line("input %s <- %s", inputName(n.Function, port), source(f, l))
			}
			o.graph(n.Function)
		})
	}
	for port, l := range f.Outputs {
		o.line("output %d <- %s", port, source(f, l))
	}
}

func inputName(f *dataflow.Function, port int) string {
	return srcname.Of(f.Params[port], fmt.Sprint(port))
}

func source(parent *dataflow.Function, l dataflow.Link) (text string) {
	if l.From == nil {
		text = fmt.Sprintf("input %s of %s", inputName(parent, l.Port), parent.Label())
	} else {
		text = fmt.Sprintf("output %d of node %d", l.Port, slices.Index(parent.Children, l.From))
	}
	if l.OneToOne {
		text += ", one to one"
	}
	if l.Streaming {
		text += ", streaming"
	}
	return text
}
