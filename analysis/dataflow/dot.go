package dataflow

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// DOT draws the graphs for Graphviz. An internal node is a frame around its children, with a bar for its
// inputs and one for its outputs. All links of one kind between two nodes share an arrow.
func (g *Graphs) DOT() []byte {
	d := &drawing{}
	d.line("digraph dataflow {")
	d.depth++
	d.line(`graph [fontname=Helvetica, fontsize=11, labeljust=l, style=rounded, color=gray50, ranksep=0.3];`)
	d.line(`node [fontname=Helvetica, fontsize=11, shape=box, style="rounded,filled"];`)
	d.line(`edge [fontname=Helvetica, fontsize=9];`)
	var drawn []*Function
	for _, l := range g.Launches {
		if !slices.Contains(drawn, l.Root) {
			drawn = append(drawn, l.Root)
			d.node(&Node{Function: l.Root})
		}
	}
	d.WriteString("}\n")
	return d.Bytes()
}

type drawing struct {
	bytes.Buffer
	count, depth int
}

// ends names the shapes at which arrows enter and leave a node.
type ends struct{ in, out string }

var colours = [...]string{Anywhere: "gray92", CPU: "lightblue", GPU: "palegreen"}

func (d *drawing) line(format string, args ...any) {
	fmt.Fprintf(d, "%s%s\n", strings.Repeat("  ", d.depth), fmt.Sprintf(format, args...))
}

func (d *drawing) node(n *Node) ends {
	d.count++
	id := fmt.Sprint("n", d.count)
	if n.IsLeaf() {
		d.line("%s [label=%q, fillcolor=%s];", id, caption(n, "\n")+[...]string{CPU: "\nCPU", GPU: "\nGPU"}[n.Hint], colours[n.Hint])
		return ends{id, id}
	}
	own := ends{id + "_in", id + "_out"}
	d.line("subgraph cluster_%s {", id)
	d.depth++
	d.line("label=%q;", caption(n, " "))
	const bar = "%s [label=%s, fontsize=9, height=0.2, style=solid, color=gray50];"
	d.line(bar, own.in, "inputs")
	if len(n.Outputs) > 0 {
		d.line(bar, own.out, "outputs")
	}
	children := map[*Node]ends{}
	for _, child := range n.Children {
		children[child] = d.node(child)
	}
	for _, child := range n.Children {
		d.arrows(own, children, child.Inputs, children[child].in, func(port int) string { return name(child.Params[port], strconv.Itoa(port)) })
	}
	d.arrows(own, children, n.Outputs, own.out, strconv.Itoa)
	d.depth--
	d.line("}")
	return own
}

func (d *drawing) arrows(parent ends, children map[*Node]ends, links []Link, to string, portName func(int) string) {
	var kinds []string
	ports := map[string][]string{}
	for port, l := range links {
		from, style := parent.in, "color=gray50, fontcolor=gray40"
		if l.From != nil {
			from = children[l.From].out
		}
		switch {
		case l.OneToOne:
			style = "arrowhead=vee"
		case hpvmir.Intrinsic(l.Call) == hpvmir.CreateEdge:
			style = "penwidth=2.5"
		}
		if l.Streaming {
			style += ", style=dashed"
		}
		kind := fmt.Sprintf("%s -> %s [%s", from, to, style)
		if ports[kind] == nil {
			kinds = append(kinds, kind)
		}
		ports[kind] = append(ports[kind], " "+portName(port))
	}
	for _, kind := range kinds {
		rows := seq.Map(slices.Collect(slices.Chunk(ports[kind], 2)), func(row []string) string { return strings.Join(row, ",") })
		d.line("%s, label=%q];", kind, strings.Join(rows, ",\n"))
	}
}

func caption(n *Node, separator string) string {
	if !n.Replicated() {
		return n.Label()
	}
	extents := seq.Map(n.Extents, func(extent ssa.Value) string { return name(extent, "?") })
	return fmt.Sprintf("%s%s[%s]", n.Label(), separator, strings.Join(extents, " × "))
}

func name(v ssa.Value, otherwise string) string {
	switch v := v.(type) {
	case ssa.Int:
		return fmt.Sprint(v.Int64())
	case *ssa.Instr:
		if v.Op != ssa.OpSExt && v.Op != ssa.OpZExt && len(v.Records()) == 0 {
			return otherwise // and not the name of one of its operands
		}
	}
	return strings.Trim(srcname.Of(v, otherwise), "'")
}
